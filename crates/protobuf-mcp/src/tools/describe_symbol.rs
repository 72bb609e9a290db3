use std::sync::Arc;

use mcp_kit::{Call, Reply, Tool, ToolResult};
use proto_index::NOT_FOUND;
use schemars::JsonSchema;
use serde::Deserialize;

use super::query::{Scope, lookup, omit_missing_imports, warnings};
use crate::Workspace;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Show a symbol as .proto source with comments, options, its place, its import and the next free number, \
        and the types that it uses. One call is enough to use an RPC. With no name: an overview of the project.";
    Tool::reads("describe_symbol", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A full name, its last parts (`User`, `UserService.Get`), a file or a package.
    name: Option<String>,
    /// How many levels of used types to show.
    #[serde(default = "one")]
    #[schemars(range(min = 0, max = 100))]
    depth: usize,
    #[serde(flatten)]
    scope: Scope,
}

fn one() -> usize {
    1
}

async fn run(
    workspace: Arc<Workspace>,
    call: Call,
    Arguments { name, depth, scope }: Arguments,
) -> ToolResult {
    let budget = call.max_result_bytes();
    scope
        .read(&workspace, &call, move |index| {
            let target = name.map(|name| lookup(index, &name)).transpose()?;
            let mut warnings = warnings(index);
            let room = budget.saturating_sub(comments(&warnings).len());
            let text = index.describe(target.as_ref(), depth, room);
            if target.is_some() && !text.contains(NOT_FOUND) {
                omit_missing_imports(&mut warnings, index);
            }
            Ok(Reply::text(text + &comments(&warnings)))
        })
        .await
}

fn comments(warnings: &[String]) -> String {
    let line =
        |warning: &String| format!("// warning: {}\n", warning.replace(char::is_control, " "));
    warnings.iter().map(line).collect()
}
