//! What a user picks from a client's menus: prompts, symbols as resources, and the names for both.

use std::sync::Arc;

use mcp_kit::{
    Call, Completions, Prompt, PromptArguments, Reply, ResourceTemplate, Tool, ToolResult, Typed,
};
use serde_json::json;

use super::query::Scope;
use crate::Workspace;

pub(super) const PROMPTS: [Prompt; 4] = [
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
    Prompt {
        name: "change_schema",
        aliases: &[],
        description: "Change a schema: check what uses it, edit it, and verify the result.",
        arguments: &[
            ("change", "What to change, in your own words."),
            ("name", "The symbol to change."),
        ],
        tools: &[
            "check_project",
            "find_references",
            "edit_symbol",
            "find_breaking_changes",
        ],
        required: &["change"],
        write: change_schema,
    },
    Prompt {
        name: "debug_rpc",
        aliases: &[],
        description: "Find out why an RPC of a running server fails.",
        arguments: &[
            ("name", "The RPC."),
            ("address", "The server, such as localhost:50051."),
        ],
        tools: &[
            "compare_server",
            "example_request",
            "convert_message",
            "call_rpc",
            "find_references",
        ],
        required: &["name", "address"],
        write: debug_rpc,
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

fn change_schema(arguments: &PromptArguments<'_>) -> String {
    let change = arguments.get("change").unwrap_or(&"");
    let subject = match arguments.get("name") {
        Some(name) => format!("with {}", json!({ "name": name, "code": true })),
        None => "with code true on each symbol that will change".to_owned(),
    };
    format!(
        "Make this change to the .proto files: {change}\n\
         1. Check: call check_project, to know what is broken already, and find_references {subject}. \
         Keep its usages, since the old name finds none after the edit.\n\
         2. Edit: call edit_symbol with dry_run true. If its changes would break clients, ask me first. Then call it without dry_run.\n\
         3. Verify: call check_project and find_breaking_changes.\n\
         Then tell me what changed, what breaks, and which source must follow once the code is generated again."
    )
}

fn debug_rpc(arguments: &PromptArguments<'_>) -> String {
    let name = json!({ "name": arguments.get("name") });
    let address = json!({ "address": arguments.get("address") });
    format!(
        "Find out why the RPC {name} fails on the server {address}.\n\
         1. Call compare_server, to see whether the server has the same schema as the files.\n\
         2. Take my request, or else one from example_request, and check it with convert_message.\n\
         3. Call call_rpc with it. If the RPC changes data, ask me first.\n\
         4. Call find_references with code true, and read the handler.\n\
         Then tell me the cause, and what shows it."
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
