//! What the tools that read a project have in common.

use std::sync::Arc;

use mcp_kit::{Call, Entry, Pager, Paging, ToolError, ToolResult};
use proto_index::{Index, SchemaFile, Target};
use schemars::JsonSchema;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::NO_FILES;
use crate::workspace::{Workspace, with_current_index};

/// How many findings a page holds where no `limit` is given.
const DEFAULT_FINDINGS: usize = 25;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Scope {
    /// Project root for this call. Default: the active one.
    pub(super) project_path: Option<String>,
}

impl Scope {
    /// Runs `answer` on the project as it is now, on a thread of its own.
    pub(super) async fn read(
        self,
        workspace: &Workspace,
        call: &Call,
        answer: impl FnOnce(&Index) -> ToolResult + Send + 'static,
    ) -> ToolResult {
        let project = workspace.project(call, self.project_path.as_deref())?;
        with_current_index(call, project, |index| answer(index)).await
    }
}

/// The arguments that every query for a list takes.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Query {
    #[serde(flatten)]
    pub(super) scope: Scope,
    #[serde(flatten)]
    pub(super) paging: Paging,
}

impl Query {
    /// For a list of findings, which one edit can make longer than a small model can read.
    pub(super) fn brief(mut self) -> Query {
        self.paging.limit.get_or_insert(DEFAULT_FINDINGS);
        self
    }

    /// As [`Scope::read`], with the page that was asked for.
    pub(super) async fn page(
        self,
        workspace: &Workspace,
        call: &Call,
        answer: impl FnOnce(&Index, Pager) -> ToolResult + Send + 'static,
    ) -> ToolResult {
        let project = workspace.project(call, self.scope.project_path.as_deref())?;
        if let Some(reply) = workspace.replies.get(call, &project) {
            return Ok(reply);
        }
        let pager = call.pager(&self.paging, project.root())?;
        let (replies, asked) = (Arc::clone(&workspace.replies), call.clone());
        with_current_index(call, project, move |index| {
            answer(index, pager).inspect(|reply| replies.keep(&asked, index, reply))
        })
        .await
    }
}

/// What stands around the items of a list.
pub(super) struct List<'a> {
    message: &'a str,
    /// The field that holds the items.
    key: &'static str,
    warnings: Vec<String>,
    extra: Option<(&'static str, Value)>,
}

impl<'a> List<'a> {
    pub(super) fn new(index: &Index, key: &'static str, message: &'a str) -> List<'a> {
        List {
            message,
            key,
            warnings: warnings(index),
            extra: None,
        }
    }

    pub(super) fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.extra = Some((name, value.into()));
        self
    }

    pub(super) fn warn(&mut self, warnings: impl Iterator<Item = String>) {
        self.warnings.extend(warnings);
    }

    /// For an answer that a missing import does not bear on, or that tells of it in its rows.
    pub(super) fn omit_missing_imports(&mut self, index: &Index) {
        omit_missing_imports(&mut self.warnings, index);
    }

    pub(super) fn page<M: Clone, T: Serialize>(
        &self,
        pager: Pager,
        matches: impl ExactSizeIterator<Item = M>,
        build: impl Fn(&M) -> T,
    ) -> ToolResult {
        let total = matches.len();
        let row = |it: &M| serde_json::to_vec(&build(it)).ok();
        pager
            .of_changing(matches, row)
            .object(&build, |entries| ListPage {
                list: self,
                entries,
                total,
            })
    }
}

struct ListPage<'a, M> {
    list: &'a List<'a>,
    entries: Vec<Entry<M>>,
    total: usize,
}

impl<M> Serialize for ListPage<'_, M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("success", &true)?;
        object.serialize_entry("message", self.list.message)?;
        object.serialize_entry(self.list.key, &self.entries)?;
        if let Some((name, value)) = &self.list.extra {
            object.serialize_entry(name, value)?;
        }
        object.serialize_entry("count", &self.entries.len())?;
        object.serialize_entry("total", &self.total)?;
        if !self.list.warnings.is_empty() {
            object.serialize_entry("warnings", &self.list.warnings)?;
        }
        object.end()
    }
}

/// To be flattened into an item of a list.
#[derive(Serialize)]
pub(super) struct Place<'a> {
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    line: u32,
}

impl<'a> Place<'a> {
    pub(super) fn new(file: SchemaFile<'a>, line: u32) -> Place<'a> {
        Place {
            file: file.name(),
            path: Some(file.path()).filter(|path| *path != file.name()),
            line,
        }
    }
}

/// A failure carries the project's warnings, since a file that could not be read may be its cause.
pub(super) fn lookup<'a>(index: &'a Index, name: &str) -> Result<Target<'a>, ToolError> {
    index.lookup(name).map_err(|error| match warnings(index) {
        warnings if warnings.is_empty() => error.into(),
        warnings => ToolError::from(error).with("warnings", warnings),
    })
}

/// Why an answer from this project may be incomplete.
pub(crate) fn warnings(index: &Index) -> Vec<String> {
    let no_files = (index.files().len() == 0).then(|| NO_FILES.to_owned());
    index.warnings().iter().cloned().chain(no_files).collect()
}

pub(crate) fn omit_missing_imports(warnings: &mut Vec<String>, index: &Index) {
    warnings.retain(|it| Some(it) != index.missing_imports_warning());
}

/// Such as `1 reference` or `3 references`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
