use std::path::Path;
use std::sync::Arc;

use mcp_kit::{Call, Entry, Pager, Tool, ToolError, ToolResult};
use proto_index::{Against, BreakingChange, Comparison, Index, Item, Level};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::{Place, Query, counted, omit_missing_imports, warnings};
use crate::workspace::{Workspace, current_index, load};

const DEFAULT_REVISION: &str = "HEAD";

/// How many RPCs a change names.
const NAMED_METHODS: usize = 5;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Find the edits that break existing clients, by buf's rules, with the RPCs that each affects. \
        Cautions name changed HTTP routes and stricter validation. Compares the files on disk with a git revision or a directory.";
    Tool::reads("find_breaking_changes", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A git branch, tag or commit. Default: HEAD.
    against: Option<String>,
    /// In place of git: a directory with the earlier version, from the project root.
    against_dir: Option<String>,
    /// What must keep working: wire (binary), json (also JSON) or source (also generated code). Default: as buf.yaml says, else json.
    level: Option<LevelName>,
    /// Also list additions, for a changelog.
    #[serde(default)]
    all: bool,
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
        all,
        query,
    } = arguments;
    let query = query.brief();
    let revision = against.unwrap_or_else(|| DEFAULT_REVISION.to_owned());
    // Some clients send every default.
    if against_dir.is_some() && revision != DEFAULT_REVISION {
        return Err(ToolError::new(
            "Pass either against or against_dir, not both.",
        ));
    }
    let level = level.map(|name| match name {
        LevelName::Wire => Level::Wire,
        LevelName::Json => Level::Json,
        LevelName::Source => Level::Source,
    });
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
    call.blocking(move |_| answer(&index, &index.compare(&baseline, level), all, &label, pager))
        .await
}

/// The three lists are paged as one, in this order.
#[derive(Clone, Copy)]
enum Row<'c, 'a> {
    Change(&'c BreakingChange<'a>),
    Caution(&'c BreakingChange<'a>),
    Addition(Item<'a>),
}

#[derive(Serialize)]
struct Page<'p, E> {
    success: bool,
    message: &'p str,
    changes: Vec<E>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cautions: Vec<E>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additions: Option<Vec<E>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
    count: usize,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    cautions_total: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additions_total: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'p [String],
}

fn answer(
    index: &Index,
    comparison: &Comparison,
    all: bool,
    against: &str,
    pager: Pager,
) -> ToolResult {
    let message = summary(comparison, all, against);
    let mut warnings = [&warnings(index)[..], &comparison.gaps, &comparison.notes].concat();
    if !comparison.needs_imports {
        omit_missing_imports(&mut warnings, index);
    }
    let additions = comparison.additions.iter().filter(|_| all);
    let rows = (comparison.changes.iter().map(Row::Change))
        .chain(comparison.cautions.iter().map(Row::Caution))
        .chain(additions.copied().map(Row::Addition));
    let build = |row: &_| match *row {
        Row::Change(change) | Row::Caution(change) => {
            Shown::Change(Change::new(comparison, change))
        }
        Row::Addition(item) => Shown::Addition {
            kind: item.kind().word(),
            full_name: item.full_name().into_owned(),
            place: Place::new(item.file(), item.line()),
        },
    };
    let identity = |row: &_| match *row {
        Row::Change(it) | Row::Caution(it) => (it.rule, it.file.path(), it.full_name.clone()),
        Row::Addition(item) => ("", item.file().path(), item.full_name().into_owned()),
    };
    pager
        .of_changing(rows, identity)
        .object(build, |entries: Vec<Entry<Row>>| {
            let (changes, rest): (Vec<_>, Vec<_>) = entries
                .into_iter()
                .partition(|it| matches!(it.source(), Row::Change(_)));
            let (cautions, additions) = rest
                .into_iter()
                .partition(|it| matches!(it.source(), Row::Caution(_)));
            Page {
                success: true,
                message: &message,
                count: changes.len(),
                total: comparison.changes.len(),
                changes,
                cautions,
                additions: all.then_some(additions),
                incomplete: !comparison.gaps.is_empty(),
                cautions_total: Some(comparison.cautions.len()).filter(|total| *total > 0),
                additions_total: all.then_some(comparison.additions.len()),
                warnings: &warnings,
            }
        })
}

fn summary(comparison: &Comparison, all: bool, against: &str) -> String {
    let followed = match (&comparison.sections, comparison.level.map(word)) {
        (Some(sections), Some(level)) => {
            format!(" by buf.yaml ({sections}), elsewhere at level {level},")
        }
        (Some(sections), None) => format!(" by buf.yaml ({sections})"),
        (None, Some(level)) => format!(" at level {level}"),
        (None, None) => String::new(),
    };
    let changes = counted(comparison.changes.len(), "breaking change");
    let mut summary = format!("Found {changes}{followed} against {against:.100}");
    if comparison.stricter > 0 {
        summary += &format!(", and {} more at level source", comparison.stricter);
    }
    if !comparison.cautions.is_empty() {
        summary += &format!("; {}", counted(comparison.cautions.len(), "caution"));
    }
    if all {
        summary += &format!("; {}", counted(comparison.additions.len(), "addition"));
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
#[serde(untagged)]
enum Shown<'a> {
    Change(Change<'a>),
    Addition {
        kind: &'static str,
        full_name: String,
        #[serde(flatten)]
        place: Place<'a>,
    },
}

#[derive(Serialize)]
pub(super) struct Change<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<&'static str>,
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
    pub(super) fn new<'i>(
        comparison: &Comparison<'i>,
        change: &'a BreakingChange<'i>,
    ) -> Change<'a> {
        let methods = comparison.affected(change);
        Change {
            level: change.level.map(word),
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
