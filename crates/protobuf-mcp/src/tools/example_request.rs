use std::sync::Arc;

use mcp_kit::{Call, Reply, Tool, ToolResult};
use proto_index::{Example, ExampleError, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::query::{Scope, counted, lookup, warnings};
use crate::Workspace;

const MOST_UNRESOLVED: usize = 5;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Give valid JSON for a message or an RPC's request, and for an RPC the curl (Connect) and grpcurl commands.";
    Tool::reads("example_request", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// An RPC or a message, by its full name or its last parts.
    name: String,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Serialize)]
struct Answer {
    success: bool,
    message: String,
    json: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    curl: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grpcurl: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

async fn run(
    workspace: Arc<Workspace>,
    call: Call,
    Arguments { name, scope }: Arguments,
) -> ToolResult {
    scope
        .read(&workspace, &call, move |index| {
            let example = match lookup(index, &name)? {
                Target::Item(copies) => Example::of(copies[0])?,
                Target::Package(_) => {
                    return Err(ExampleError::WrongKind {
                        name,
                        kind: "package",
                    }
                    .into());
                }
            };
            let mut message = format!("An example of {}", example.message.full_name());
            if let Some(levels) = example.whole_levels {
                message += &format!(
                    ". Below {}, optional fields are mostly left out",
                    counted(levels, "level")
                );
            }
            let mut warnings = warnings(index);
            if !example.unresolved.is_empty() {
                let names = &example.unresolved[..example.unresolved.len().min(MOST_UNRESOLVED)];
                warnings.push(format!(
                    "fields of types that were not found are left out: {:.500}",
                    names.join(", ")
                ));
            }
            let (curl, grpcurl) = example.commands.map(|it| (it.curl, it.grpcurl)).unzip();
            Reply::json(&Answer {
                success: true,
                message,
                json: example.json,
                curl,
                grpcurl,
                warnings,
            })
        })
        .await
}
