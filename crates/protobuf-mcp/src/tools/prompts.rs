//! What a user picks from a client's menus: prompts, symbols as resources, and the names for both.

use std::sync::Arc;

use mcp_kit::{
    Call, Completions, Prompt, PromptArguments, Reply, ResourceTemplate, Tool, ToolResult, Typed,
};
use serde_json::json;

use super::query::Scope;
use crate::Workspace;

pub(super) const PROMPTS: [Prompt; 2] = [
    Prompt {
        name: "onboarding",
        aliases: &[],
        description: "Set up a project and get a tour of its schemas.",
        arguments: &[
            (
                "project_path",
                "The project's root directory. Default: the current project.",
            ),
            ("name", "A service, message or package to start from."),
        ],
        tools: &["activate_project", "describe_symbol", "check_project"],
        required: &[],
        write: onboarding,
    },
    Prompt {
        name: "review_schema_change",
        aliases: &[],
        description: "Review the edits to .proto files: are they valid, and do they break clients?",
        arguments: &[
            (
                "against",
                "The git revision to compare with. Default: HEAD.",
            ),
            ("name", "A symbol to pay most attention to."),
        ],
        tools: &[
            "check_project",
            "find_breaking_changes",
            "describe_symbol",
            "find_references",
        ],
        required: &[],
        write: review_schema_change,
    },
];

pub(super) const SYMBOLS: ResourceTemplate = ResourceTemplate {
    name: "symbol",
    description: "A service, RPC, message, enum, file or package as .proto source, with the types that it uses.",
    prefix: "proto://symbol/",
    argument: "name",
    tool: "describe_symbol",
};

fn onboarding(arguments: &PromptArguments<'_>) -> String {
    let project = json!({ "project_path": arguments.get("project_path").unwrap_or(&".") });
    let subject = match arguments.get("name") {
        Some(name) => format!("with {}", json!({ "name": name })),
        None => "on the main service".to_owned(),
    };
    format!(
        "Introduce me to this project's Protocol Buffers schemas.\n\
         1. Call activate_project with {project}. If it finds the wrong files, offer to call onboarding, which writes a config to edit.\n\
         2. Call describe_symbol with no name, for an overview, and then {subject}.\n\
         3. Call check_project.\n\
         Then tell me briefly what the services are for, which types matter most, and what is broken or missing."
    )
}

fn review_schema_change(arguments: &PromptArguments<'_>) -> String {
    let against = json!({ "against": arguments.get("against").unwrap_or(&"HEAD") });
    let subject = match arguments.get("name") {
        Some(name) => format!("with {}", json!({ "name": name })),
        None => "on each changed type".to_owned(),
    };
    format!(
        "Review my changes to the .proto files.\n\
         1. Call check_project.\n\
         2. Call find_breaking_changes with {against}.\n\
         3. Call describe_symbol, and find_references with transitive true, {subject}.\n\
         Report errors first. Then give each breaking change with its level (wire: binary clients and stored data; \
         json: also JSON clients; source: only generated code), the RPCs affected, and a compatible way to the same end. \
         Then give the cautions. Say so if nothing is wrong."
    )
}

pub(super) fn symbol_names() -> Tool<Workspace> {
    Tool::reads("name", "", complete)
}

async fn complete(workspace: Arc<Workspace>, call: Call, Typed { typed }: Typed) -> ToolResult {
    let scope = Scope { project_path: None };
    scope
        .read(&workspace, &call, move |index| {
            let (values, total) = index.complete(&typed.unwrap_or_default(), Completions::MOST);
            Reply::json(&Completions { values, total })
        })
        .await
}
