use std::sync::Arc;

use mcp_kit::{Call, Pager, Tool, ToolResult};
use proto_index::{Index, Lint, Severity};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Row;
use super::query::{List, Query, counted};
use crate::Workspace;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Check .proto files by protoc's rules and buf's lint. Lists every error with its line and fix. Use it after each edit.";
    Tool::reads("check_project", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Only this file, by path or import name. Default: all.
    file: Option<String>,
    /// Add buf's lint rules. Default: where a buf.yaml applies.
    lint: Option<bool>,
    #[serde(flatten)]
    query: Query,
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    let Arguments { file, lint, query } = arguments;
    query
        .brief()
        .page(&workspace, &call, move |index, pager| {
            answer(index, file.as_deref(), lint, pager)
        })
        .await
}

fn answer(index: &Index, file: Option<&str>, lint: Option<bool>, pager: Pager) -> ToolResult {
    let file = file.map(|name| index.file_to_check(name)).transpose()?;
    let lint = match lint {
        Some(false) => Lint::default(),
        asked => index.lint(file, asked.is_some()),
    };
    let diagnostics = lint.after(index.check(file));
    let warnings = (diagnostics.iter())
        .filter(|it| it.severity != Severity::Error)
        .count();
    // These have no place in a file, so the message tells of them.
    let empty_modules = file.map_or_else(|| index.empty_modules(), |_| Default::default());
    let errors = diagnostics.len() - warnings + empty_modules.len();
    let subject = file.map_or_else(
        || counted(index.files().len(), "file"),
        |file| file.path().to_owned(),
    );
    let mut message = format!(
        "Checked {subject}: {}, {}",
        counted(errors, "error"),
        counted(warnings, "warning")
    );
    message.extend(empty_modules.first().map(|error| format!(". {error}")));
    if diagnostics.iter().any(|it| it.rule == "IMPORT_NOT_FOUND") {
        message += ". Names that only a missing import could define are not checked";
    }
    let built_in = index.built_in_dependencies();
    if file.is_none() && !built_in.is_empty() {
        message += &format!(". Used built-in copies of {}", built_in.join(", "));
    }
    let mut list = List::new(index, "diagnostics", &message).with("errors", errors);
    list.omit_missing_imports(index);
    list.warn(lint.config_errors.into_iter().chain(lint.not_run));
    list.page(pager, diagnostics.into_iter(), |diagnostic| {
        Row::new(index, diagnostic)
    })
}
