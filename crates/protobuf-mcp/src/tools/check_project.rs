use std::sync::Arc;

use mcp_kit::{Call, Pager, Tool, ToolResult};
use proto_index::{Diagnostic, Index, Severity};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::{List, Place, Query, counted};
use crate::Workspace;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Check .proto files by protoc's rules. Lists every error with its line and fix. Use it after each edit.";
    Tool::reads("check_project", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Only this file, by path or import name. Default: all.
    file: Option<String>,
    #[serde(flatten)]
    query: Query,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    column: u32,
    severity: &'static str,
    message: &'a str,
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    let Arguments { file, query } = arguments;
    query
        .page(&workspace, &call, move |index, pager| {
            answer(index, file.as_deref(), pager)
        })
        .await
}

fn answer(index: &Index, file: Option<&str>, pager: Pager) -> ToolResult {
    let file = file.map(|name| index.file_to_check(name)).transpose()?;
    let diagnostics = index.check(file);
    let total = diagnostics.len();
    let errors = (diagnostics.iter())
        .filter(|it| it.severity == Severity::Error)
        .count();
    let subject = file.map_or_else(
        || counted(index.files().len(), "file"),
        |file| file.path().to_owned(),
    );
    let mut message = format!(
        "Checked {subject}: {}, {}",
        counted(errors, "error"),
        counted(total - errors, "warning")
    );
    let missing = diagnostics
        .iter()
        .filter(|it| it.rule == "IMPORT_NOT_FOUND")
        .count();
    if missing > 0 {
        message += &format!(
            ". Missing imports are the last {missing} of the errors; names that they may define are not checked"
        );
    }
    let list = List::new(index, "diagnostics", &message).with("errors", errors);
    list.page(pager, diagnostics.iter(), |diagnostic| {
        row(index, diagnostic)
    })
}

fn row<'a>(index: &'a Index, diagnostic: &'a Diagnostic) -> Row<'a> {
    let (file, [position, _]) = (diagnostic.file(index), diagnostic.range(index));
    Row {
        place: Place::new(file, position.line),
        column: position.column,
        severity: match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        },
        message: &diagnostic.message,
    }
}
