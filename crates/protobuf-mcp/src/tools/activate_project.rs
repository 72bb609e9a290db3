use std::borrow::Cow;
use std::sync::Arc;

use mcp_kit::{Call, Reply, Tool, ToolError, ToolResult};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NO_FILES;
use crate::workspace::{STATELESS, Workspace, current_index};

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Choose the protobuf project that later calls are about, and count its files and types. Needs no config.";
    Tool::reads("activate_project", description, run).barrier()
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The project's root directory.
    project_path: String,
}

#[derive(Serialize)]
struct Activated<'a> {
    success: bool,
    message: String,
    project_root: Cow<'a, str>,
    proto_files: usize,
    services: usize,
    messages: usize,
    enums: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    built_in_dependencies: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'static str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    let project = workspace.open(&arguments.project_path)?;
    let index = current_index(&call, &project).await?;
    let project_root = project.root().to_string_lossy();
    if index.files().len() == 0 {
        let error = ToolError::new(NO_FILES).with("project_root", project_root);
        return Err(if index.warnings().is_empty() {
            error
        } else {
            error.with("warnings", index.warnings())
        });
    }
    // After the wait, so that a call which was cancelled or timed out changes nothing.
    let message = if workspace.activate(&call, &project) {
        "Project activated successfully".to_owned()
    } else {
        format!("Project checked, not activated. {STATELESS}")
    };
    let counts = index.counts();
    Reply::json(&Activated {
        success: true,
        message,
        project_root,
        proto_files: index.files().len(),
        services: counts.services,
        messages: counts.messages,
        enums: counts.enums,
        built_in_dependencies: index.built_in_dependencies(),
        hint: (!index.has_config()).then_some("The files were found by detection. To write that down as a config you can edit, run onboarding."),
        warnings: index.warnings(),
    })
}
