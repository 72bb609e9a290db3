use std::path::Path;
use std::sync::Arc;

use mcp_kit::{Call, Pager, Tool, ToolError, ToolResult};
use proto_index::{Against, BreakingChange, Comparison, Index, Item, Level};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::{List, Place, Query, counted};
use crate::workspace::{Workspace, current_index, load};

const DEFAULT_REVISION: &str = "HEAD";

/// How many RPCs a change names.
const NAMED_METHODS: usize = 5;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Find the edits that break existing clients, by buf's rules, with the RPCs that each affects. \
        Compares the files on disk with a git revision or a directory.";
    Tool::reads("find_breaking_changes", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A git branch, tag or commit. Default: HEAD.
    against: Option<String>,
    /// In place of git: a directory with the earlier version, from the project root.
    against_dir: Option<String>,
    /// What must keep working: wire (binary), json (also JSON; the default) or source (also generated code).
    level: Option<LevelName>,
    #[serde(flatten)]
    query: Query,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LevelName {
    Wire,
    Json,
    Source,
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    let Arguments {
        against,
        against_dir,
        level,
        query,
    } = arguments;
    let revision = against.unwrap_or_else(|| DEFAULT_REVISION.to_owned());
    // Some clients send every default.
    if against_dir.is_some() && revision != DEFAULT_REVISION {
        return Err(ToolError::new(
            "Pass either against or against_dir, not both.",
        ));
    }
    let level = match level.unwrap_or(LevelName::Json) {
        LevelName::Wire => Level::Wire,
        LevelName::Json => Level::Json,
        LevelName::Source => Level::Source,
    };
    let label = against_dir.clone().unwrap_or_else(|| revision.clone());

    let project = workspace.project(&call, query.scope.project_path.as_deref())?;
    let pager = call.pager(&query.paging, project.root())?;
    let index = current_index(&call, &project).await?;
    let current = Arc::clone(&index);
    let baseline = load(&call, move || {
        let directory = against_dir.as_deref().map(Path::new);
        project.baseline(
            directory.map_or(Against::Revision(&revision), Against::Directory),
            &current,
        )
    });
    let baseline = baseline.await?;
    call.blocking(move |_| {
        answer(
            &index,
            &index.compare(&baseline, level),
            level,
            &label,
            pager,
        )
    })
    .await
}

fn answer(
    index: &Index,
    comparison: &Comparison,
    level: Level,
    against: &str,
    pager: Pager,
) -> ToolResult {
    let lost_methods = comparison.lost_methods.iter().map(|names| {
        format!("calls to deleted or renamed RPCs will fail, though only level source counts them: {names}")
    });
    let message = summary(comparison, level, against);
    let mut list = List::new(index, "changes", &message);
    list.warn(comparison.gaps.iter().cloned().chain(lost_methods));
    if !comparison.gaps.is_empty() {
        list = list.with("incomplete", true);
    }
    list.page(pager, comparison.changes.iter(), |change| {
        Change::new(comparison, change)
    })
}

fn summary(comparison: &Comparison, level: Level, against: &str) -> String {
    let mut summary = format!(
        "Found {} at level {} against {against:.100}",
        counted(comparison.changes.len(), "breaking change"),
        word(level)
    );
    if comparison.stricter > 0 {
        summary += &format!(", and {} more at level source", comparison.stricter);
    }
    if !comparison.gaps.is_empty() {
        summary += ". The comparison is incomplete; see warnings";
    }
    summary
}

fn word(level: Level) -> &'static str {
    match level {
        Level::Wire => "wire",
        Level::Json => "json",
        Level::Source => "source",
    }
}

#[derive(Serialize)]
struct Change<'a> {
    level: &'static str,
    rule: &'static str,
    full_name: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    message: &'a str,
    affects: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    affects_total: Option<usize>,
}

impl<'a> Change<'a> {
    fn new<'i>(comparison: &Comparison<'i>, change: &'a BreakingChange<'i>) -> Change<'a> {
        let methods = comparison.affected(change);
        Change {
            level: word(change.level),
            rule: change.rule,
            full_name: &change.full_name,
            place: Place::new(change.file, change.line),
            message: &change.message,
            affects: (methods.iter().take(NAMED_METHODS))
                .map(|method| Item::Method(*method).full_name().into_owned())
                .collect(),
            affects_total: Some(methods.len()).filter(|total| *total > NAMED_METHODS),
        }
    }
}
