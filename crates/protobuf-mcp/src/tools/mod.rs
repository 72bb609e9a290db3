//! The registry of tools.

mod activate_project;
mod find_breaking_changes;
mod get_schema;
mod list_services;
mod onboarding;
mod page;
mod query;

use std::sync::Arc;

use mcp_kit::{FailureFormat, Registry, ServeError, Server, ToolSettings};

use crate::Workspace;

const INSTRUCTIONS: &str = "Answers from the project's .proto files as they are on disk now. Ask it \
    before you write code against a schema. list_services gives the RPCs; get_schema with a name gives \
    exact fields, types and enum values. If no project is active, call activate_project or pass project_path.";

const NO_FILES: &str = "No .proto files found. Check the path, or run onboarding and set proto_files in .protobuf-mcp.yml.";

pub fn server(workspace: Workspace, settings: &ToolSettings) -> Result<Server, ServeError> {
    Registry::new(
        env!("CARGO_PKG_NAME"),
        env!("CARGO_PKG_VERSION"),
        INSTRUCTIONS,
    )
    .failure_format(FailureFormat::Json)
    .toolset(
        "core",
        [
            activate_project::tool(),
            onboarding::tool(),
            list_services::tool(),
            get_schema::tool(),
        ],
    )
    .toolset("query", [find_breaking_changes::tool()])
    .build(Arc::new(workspace), settings)
}
