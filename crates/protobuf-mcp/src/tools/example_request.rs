use std::sync::Arc;

use mcp_kit::{Call, Reply, Tool, ToolResult};
use proto_index::{Commands, Example, ExampleError, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::query::{Scope, counted, lookup, omit_missing_imports, warnings};
use super::violation::Violation;
use crate::workspace::{Workspace, with_current_index};

const MOST_OMITTED: usize = 5;
const MOST_VIOLATIONS: usize = 10;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Give JSON for a message or an RPC's request that meets its validation rules, and the curl or grpcurl command.";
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    violations: Vec<Violation>,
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
    let project = workspace.project(&call, scope.project_path.as_deref())?;
    with_current_index(&call, Arc::clone(&project), move |index| {
        let example = match lookup(index, &name)? {
            Target::Item(copies) => Example::of(copies[0], &project)?,
            Target::Package(_) => {
                let kind = "package";
                return Err(ExampleError::WrongKind { name, kind }.into());
            }
        };
        let violations = example.violations.iter().take(MOST_VIOLATIONS);
        let commands = example.commands.as_ref();
        let mut warnings = warnings(index);
        // A rule that cannot be checked may be declared in the file that is missing.
        if example.unresolved.is_empty() && !example.violations.iter().any(|it| it.is_undecided) {
            omit_missing_imports(&mut warnings, index);
        }
        warnings.extend(omissions(&example));
        Reply::json(&Answer {
            success: true,
            message: summary(&example),
            violations: violations.map(Violation::new).collect(),
            curl: commands.and_then(|it| it.curl.clone()),
            grpcurl: commands.and_then(|it| it.grpcurl.clone()),
            warnings,
            json: example.json,
        })
    })
    .await
}

fn summary(example: &Example) -> String {
    let mut message = format!("An example of {}", example.message.full_name());
    let undecided = example
        .violations
        .iter()
        .filter(|it| it.is_undecided)
        .count();
    let broken = example.violations.len() - undecided;
    if broken > 0 {
        let rules = counted(broken, "validation rule");
        message += &format!(". It breaks {rules}, for which no value was found");
    }
    if undecided > 0 {
        message += &format!(
            ". {} could not be checked",
            counted(undecided, "validation rule")
        );
    }
    if let Some(levels) = example.whole_levels {
        let levels = counted(levels, "level");
        message += &format!(". Below {levels}, optional fields are mostly left out");
    }
    if example
        .commands
        .as_ref()
        .is_some_and(|it| it.curl.is_some() || it.grpcurl.is_some())
    {
        message += &format!(". To send it, save the JSON as {}", Commands::BODY);
    }
    message
}

fn omissions(example: &Example) -> impl Iterator<Item = String> {
    let unmet = example
        .unmet
        .iter()
        .map(|(field, rule)| format!("{field} ({rule})"));
    let kinds = [
        (
            "fields of types that were not found",
            example.unresolved.clone(),
        ),
        (
            "optional fields whose rules no value was found for",
            unmet.collect(),
        ),
    ];
    let present = kinds.into_iter().filter(|(_, names)| !names.is_empty());
    present.map(|(kind, names)| {
        let names = names[..names.len().min(MOST_OMITTED)].join(", ");
        format!("{kind} are left out: {names:.500}")
    })
}
