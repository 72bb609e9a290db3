use std::sync::Arc;

use mcp_kit::{Call, Reply, Tool, ToolError, ToolResult};
use proto_edit::{Action, EditError, Edited};
use proto_index::{BreakingChange, Comparison, Project};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Row;
use super::find_breaking_changes::Change;
use super::query::{Scope, counted, warnings};
use crate::Workspace;

/// What a small model can still read.
const BRIEF: Bounds = Bounds {
    diff_bytes: 6000,
    rows: 10,
};

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Edit .proto files by symbol, all or nothing; refused if it adds an error. Keeps imports right. \
        Returns the diff, new diagnostics and breaking changes.";
    Tool::writes("edit_symbol", description, run).destructive()
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// rename also changes every use. insert adds text inside name. remove reserves a field's number. fix takes a file or package.
    action: ActionName,
    /// A symbol or file.
    name: String,
    new_name: Option<String>,
    /// For move; may be new.
    to_file: Option<String>,
    /// .proto source for insert or replace. Omit numbers to get safe ones.
    text: Option<String>,
    #[serde(default)]
    dry_run: bool,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ActionName {
    Rename,
    Move,
    Insert,
    Replace,
    Remove,
    Fix,
}

impl Arguments {
    /// An argument that the action would ignore shows that another was meant.
    fn action(&self) -> Result<Action<'_>, ToolError> {
        let given = [&self.new_name, &self.to_file, &self.text].map(Option::as_deref);
        Ok(match (self.action, given) {
            (ActionName::Rename, [Some(new_name), None, None]) => Action::Rename { new_name },
            (ActionName::Move, [None, Some(to_file), None]) => Action::Move { to_file },
            (ActionName::Insert, [None, None, Some(text)]) => Action::Insert { text },
            (ActionName::Replace, [None, None, Some(text)]) => Action::Replace { text },
            (ActionName::Remove, [None, None, None]) => Action::Remove,
            (ActionName::Fix, [None, None, None]) => Action::Fix,
            _ => {
                return Err(ToolError::new(
                    "Beside name, rename needs only new_name, move only to_file, insert and replace only text, and remove and fix nothing.",
                ));
            }
        })
    }
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    call.blocking(move |call| {
        let (action, is_dry_run) = (arguments.action()?, arguments.dry_run);
        let project = workspace.project(call, arguments.scope.project_path.as_deref())?;
        let report = |edited: &Edited| reply(edited, is_dry_run, call.max_result_bytes());
        proto_edit::edit(&project, &arguments.name, action, is_dry_run, report)
            .map_err(|error| explained(error, &project))?
    })
    .await
}

/// The edit is made whatever its reply holds, so that must not fail for its size.
fn reply(edited: &Edited, is_dry_run: bool, most_bytes: usize) -> ToolResult {
    let baseline = edited.preview.baseline();
    let comparison = edited.preview.index().compare_edit(&baseline);
    let mut bounds = BRIEF;
    loop {
        let reply = Reply::json(&Outcome::new(edited, &comparison, is_dry_run, bounds))?;
        if reply.size() <= most_bytes || bounds.diff_bytes == 0 {
            return Ok(reply);
        }
        bounds.diff_bytes /= 2;
        bounds.rows /= 2;
    }
}

/// A file that could not be read may be why a name was not found.
fn explained(error: EditError, project: &Project) -> ToolError {
    let index = matches!(error, EditError::Lookup(_)).then(|| project.index());
    match index.and_then(Result::ok).map(|index| warnings(&index)) {
        Some(warnings) if !warnings.is_empty() => ToolError::from(error).with("warnings", warnings),
        _ => error.into(),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) diff_bytes: usize,
    /// For each list.
    pub(crate) rows: usize,
}

/// The result of the tool and of its commands.
#[derive(Serialize)]
pub(crate) struct Outcome<'a> {
    success: bool,
    message: String,
    diff: String,
    files: usize,
    diagnostics: Vec<Row<'a>>,
    changes: Vec<Change<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cautions: Vec<Change<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl<'a> Outcome<'a> {
    pub(crate) fn new(
        edited: &'a Edited,
        comparison: &'a Comparison<'a>,
        is_dry_run: bool,
        bounds: Bounds,
    ) -> Outcome<'a> {
        let (index, diff) = (edited.preview.index(), edited.diff(bounds.diff_bytes));
        let files = edited.preview.drafts().count();
        let tally = |count: usize, noun| match count > bounds.rows {
            true => format!("{} ({} shown)", counted(count, noun), bounds.rows),
            false => counted(count, noun),
        };
        let mut message = format!(
            "{} {} for {:.200}: {}, {}",
            if is_dry_run {
                "Dry run: would change"
            } else {
                "Changed"
            },
            counted(files, "file"),
            edited.subject,
            tally(edited.diagnostics.len(), "new diagnostic"),
            tally(comparison.changes.len(), "breaking change"),
        );
        if comparison.stricter > 0 {
            message += &format!(", {} more in generated code", comparison.stricter);
        }
        if !comparison.cautions.is_empty() {
            message += &format!(", {}", tally(comparison.cautions.len(), "caution"));
        }
        if !edited.dropped.is_empty() {
            message += &format!("; the text drops {}, now reserved", edited.dropped);
        }
        if !comparison.gaps.is_empty() {
            message += "; not all could be compared, as warnings says";
        }
        message.extend(diff.left_out.map(|it| format!("; {it}")));
        let rows = |changes: &'a [BreakingChange<'a>]| {
            let shown = changes.iter().take(bounds.rows);
            shown.map(|it| Change::new(comparison, it)).collect()
        };
        let most_notes = bounds.rows.max(1);
        let mut notes = [&edited.notes[..], &comparison.notes].concat();
        if notes.len() > most_notes {
            let rest = notes.split_off(most_notes);
            notes.push(format!("and {}", counted(rest.len(), "more note")));
        }
        let diagnostics = edited.diagnostics.iter().take(bounds.rows);
        Outcome {
            success: true,
            message,
            diff: diff.text,
            files,
            diagnostics: diagnostics.map(|it| Row::new(index, it)).collect(),
            changes: rows(&comparison.changes),
            cautions: rows(&comparison.cautions),
            notes,
            warnings: [&warnings(index)[..], &comparison.gaps].concat(),
        }
    }
}
