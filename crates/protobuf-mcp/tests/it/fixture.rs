//! A project in a temporary directory, and a client of a server that answers about it.

use std::fs;
use std::path::{Path, PathBuf};

use mcp_kit::testing::TestClient;
use mcp_kit::{ToolSettings, Transport};
use proto_index::Environment;
use protobuf_mcp::Workspace;
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const CONFIG: &str = ".protobuf-mcp.yml";

pub(crate) fn example_project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../examples/library")
        .canonicalize()
        .unwrap()
}

pub(crate) struct Client(pub(crate) TestClient);

impl Client {
    pub(crate) fn connect(workspace: Workspace, transport: Transport) -> Client {
        let server = protobuf_mcp::server(workspace, &ToolSettings::default()).unwrap();
        Client(TestClient::connect_as(&server, transport))
    }

    pub(crate) fn of(project: &Path) -> Client {
        Client::connect(
            Workspace::new(Environment::default(), Some(project.to_owned())),
            Transport::Stdio,
        )
    }

    pub(crate) async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let outcome = self.0.call(tool, arguments).await;
        let result = outcome.json();
        assert_eq!(result["success"], !outcome.is_error, "{result}");
        result
    }

    /// The message of a call that must fail.
    pub(crate) async fn failure(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await;
        assert_eq!(result["success"], false, "{result}");
        result["message"].as_str().unwrap().to_owned()
    }

    /// The text of `describe_symbol`.
    pub(crate) async fn describe(&mut self, arguments: Value) -> String {
        let outcome = self.0.call("describe_symbol", arguments).await;
        assert!(!outcome.is_error, "{outcome:?}");
        outcome.text().to_owned()
    }

    pub(crate) async fn schema(&mut self) -> Schema {
        let result = self.call("get_schema", json!({})).await;
        assert_eq!(result["success"], true, "{result}");
        Schema(result)
    }
}

/// A result of `get_schema`.
#[derive(Debug, PartialEq)]
pub(crate) struct Schema(pub(crate) Value);

impl Schema {
    pub(crate) fn items(&self) -> impl Iterator<Item = &Value> {
        ["messages", "services", "enums"]
            .into_iter()
            .flat_map(|kind| self.0["schema"][kind].as_array().unwrap())
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.items()
            .map(|item| item["full_name"].as_str().unwrap())
            .collect()
    }

    #[track_caller]
    pub(crate) fn item(&self, full_name: &str) -> &Value {
        self.items()
            .find(|item| item["full_name"] == full_name)
            .unwrap_or_else(|| panic!("no {full_name} in {}", self.0))
    }

    #[track_caller]
    pub(crate) fn field(&self, full_name: &str) -> &Value {
        let (message, name) = full_name.rsplit_once('.').unwrap();
        self.item(message)["fields"]
            .as_array()
            .unwrap()
            .iter()
            .find(|field| field["name"] == name)
            .unwrap()
    }

    pub(crate) fn warnings(&self) -> Vec<&str> {
        self.0["warnings"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|warning| warning.as_str().unwrap())
            .collect()
    }

    /// Checks that these are all the declarations, and that nothing is amiss.
    #[track_caller]
    pub(crate) fn assert_clean(&self, names: &[&str]) {
        assert_eq!((self.names(), self.warnings()), (names.to_vec(), vec![]));
    }

    /// Checks that there is one warning, and that it holds `text`.
    #[track_caller]
    pub(crate) fn assert_warns(&self, text: &str) {
        assert!(
            matches!(self.warnings()[..], [warning] if warning.contains(text)),
            "{:?}",
            self.warnings()
        );
    }
}

pub(crate) struct Project {
    _directory: TempDir,
    pub(crate) root: PathBuf,
}

impl Project {
    /// The root is a subdirectory, so that `../` paths stay within the temporary one.
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let project = Project {
            _directory: directory,
            root,
        };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    fn prepare(&self, path: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::write(self.prepare(path), content).unwrap();
    }

    pub(crate) fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.prepare(path)).unwrap();
    }

    pub(crate) fn client(&self) -> Client {
        Client::of(&self.root)
    }

    /// From a server that has not seen the project before.
    pub(crate) async fn schema(&self) -> Schema {
        self.client().schema().await
    }
}
