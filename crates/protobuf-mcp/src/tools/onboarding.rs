use std::sync::Arc;

use mcp_kit::{Call, Reply, Tool, ToolError, ToolResult};
use proto_index::{CONFIG_FILE, Error};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::Workspace;

const GUIDE: &str = "In .protobuf-mcp.yml, proto_files selects the files (globs; `!` excludes) and import_paths says \
    where imports are found. Call activate_project, then describe_symbol for an overview or one definition, search_symbols \
    to find a name, list_services for the RPCs, and get_schema for types as JSON. Edits to the config or the files are seen by the next call.";

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Write .protobuf-mcp.yml for a project from its detected layout, and explain the tools. Never overwrites.";
    Tool::writes("onboarding", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The project's root directory.
    project_path: String,
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    call.blocking(move |_| {
        let project = workspace.open(&arguments.project_path)?;
        let project_root = project.root().to_string_lossy();
        match project.write_config() {
            Err(error @ Error::AlreadyInitialized) => {
                let error = ToolError::from(error).with("hint", GUIDE);
                return Err(error
                    .with("project_root", project_root)
                    .with("config_file", CONFIG_FILE));
            }
            written => written?,
        }
        let files = project.index()?.files().len();
        Reply::json(&json!({
            "success": true,
            "message": format!("Wrote {CONFIG_FILE}, which finds {files} .proto files. {GUIDE}"),
            "project_root": project_root,
            "config_file": CONFIG_FILE,
        }))
    })
    .await
}
