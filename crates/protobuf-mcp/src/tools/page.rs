//! One page of declarations, as `list_services` and `get_schema` return it.

use std::cell::RefCell;

use mcp_kit::{Call, Entry, Pager, ToolResult};
use proto_index::{Counts, Declaration, Index, Kind, SchemaFile};
use serde::Serialize;

use super::query::{self, Query};
use crate::wire::{self, Spelling};
use crate::workspace::Workspace;

/// How many unresolved names a warning spells out.
const EXAMPLES: usize = 3;

/// A declaration with its place among the matches.
pub(super) type Match<'a> = (usize, Declaration<'a>);

/// What one tool makes of its matches.
pub(super) trait Form {
    const SPELLING: Spelling;

    fn message(totals: Counts) -> String;

    /// The fields of the result that hold the items.
    fn body<'a>(entries: Vec<Entry<Match<'a>>>) -> impl Serialize + 'a;
}

#[derive(Serialize)]
struct Page<'a, B> {
    success: bool,
    message: &'a str,
    #[serde(flatten)]
    body: B,
    count: usize,
    total: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

pub(super) async fn answer<F: Form>(
    workspace: &Workspace,
    call: &Call,
    query: Query,
    name: String,
    only: Option<Kind>,
) -> ToolResult {
    query
        .page(workspace, call, move |index, pager| {
            fill::<F>(pager, index, &index.find(&name, only), name.is_empty())
        })
        .await
}

fn fill<F: Form>(
    pager: Pager,
    index: &Index,
    matches: &[Declaration],
    is_unfiltered: bool,
) -> ToolResult {
    let message = F::message(
        matches
            .iter()
            .map(|declaration| declaration.kind())
            .collect(),
    );

    let unresolved = RefCell::new(Vec::new());
    // To build the items of all earlier pages would cost too much, so their names stand for them.
    let identity = |&(place, _): &Match| {
        let item = matches[place].item();
        (item.file().path(), item.full_name())
    };
    pager
        .of_changing(matches.iter().copied().enumerate(), identity)
        .object(
            |&(place, declaration)| {
                let (item, names) = wire::item(declaration, F::SPELLING);
                unresolved
                    .borrow_mut()
                    .extend(names.into_iter().map(|name| (place, name)));
                item
            },
            |entries| {
                // More items are built than fit, and a warning about one that is not shown would mislead.
                let last = entries.last().map(|entry| entry.source().0);
                let unresolved = unresolved.borrow();
                let shown = unresolved
                    .iter()
                    .filter(|(place, _)| Some(*place) <= last)
                    .map(|(place, name)| (matches[*place].item().file(), name.as_str()));
                Page {
                    success: true,
                    message: &message,
                    count: entries.len(),
                    total: matches.len(),
                    warnings: warnings(index, shown, is_unfiltered || matches.is_empty()),
                    body: F::body(entries),
                }
            },
        )
}

fn warnings<'a>(
    index: &Index,
    unresolved: impl Iterator<Item = (SchemaFile<'a>, &'a str)>,
    must_name_imports: bool,
) -> Vec<String> {
    let mut warnings = query::warnings(index);
    let (explained, undefined): (Vec<_>, Vec<_>) =
        unresolved.partition(|(file, _)| file.lacks_import());
    if explained.is_empty() && !must_name_imports {
        query::omit_missing_imports(&mut warnings, index);
    }
    let mut examples = Vec::new();
    for (_, name) in undefined {
        if examples.contains(&name) {
            continue;
        }
        if examples.len() == EXAMPLES {
            examples.push("and more");
            break;
        }
        examples.push(name);
    }
    if !examples.is_empty() {
        warnings.push(format!(
            "not defined in the file or its imports, so shown as written: {}",
            examples.join(", ")
        ));
    }
    warnings
}
