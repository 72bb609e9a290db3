//! The answer of `find_references` when the application's source is searched too.

use mcp_kit::{Call, Entry, Pager, ToolResult};
use proto_index::{Index, Item, Project};
use proto_usages::Found;
use serde::Serialize;
use tokio::time::Instant;

use super::find_references::User;
use super::query::{counted, omit_missing_imports, warnings};

#[derive(Serialize)]
#[serde(untagged)]
enum Row<'a> {
    Reference(&'a User<'a>),
    Usage {
        file: &'a str,
        line: u32,
        role: &'static str,
        text: &'a str,
    },
}

#[derive(Serialize)]
struct Page<'a> {
    success: bool,
    message: &'a str,
    references: Vec<Entry<usize>>,
    usages: Vec<Entry<usize>>,
    count: usize,
    total: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
}

/// Nothing is searched for a name that the project lacks, since its generated names are unknown.
pub(super) fn search(
    call: &Call,
    project: &Project,
    index: &Index,
    items: &[Item],
) -> Option<Found> {
    // The rest of the time is for the page.
    let now = Instant::now();
    let deadline = now + call.deadline().saturating_duration_since(now).mul_f32(0.9);
    let must_stop = || call.is_cancelled() || Instant::now() >= deadline;
    (!items.is_empty()).then(|| proto_usages::search(project, index, items, &must_stop))
}

/// The references come first, and one cursor goes through both lists.
pub(super) fn page(
    index: &Index,
    pager: Pager,
    message: &str,
    references: Vec<User>,
    source: Option<Found>,
) -> ToolResult {
    let (mut warnings, mut message) = (warnings(index), message.to_owned());
    omit_missing_imports(&mut warnings, index);
    let (usages, gaps) = match source {
        None => (
            Vec::new(),
            vec!["source was not searched, since the name is not declared".to_owned()],
        ),
        Some(Found {
            files: 0,
            root,
            mut gaps,
            ..
        }) => {
            gaps.push(format!(
                "no source was searched: {} has no hand-written Go, TypeScript, JavaScript, Python, Java, Kotlin, C# or Rust; open a folder that holds both the protos and the application",
                root.display()
            ));
            (Vec::new(), gaps)
        }
        Some(Found {
            usages,
            files,
            gaps,
            ..
        }) => {
            message += &format!(
                ", and {} in {}, found by naming, not by a compiler",
                counted(usages.len(), "usage"),
                counted(files, "source file")
            );
            (usages, gaps)
        }
    };
    let incomplete = !gaps.is_empty();
    warnings.extend(gaps);
    let row = |place: &usize| match place.checked_sub(references.len()).map(|it| &usages[it]) {
        None => Row::Reference(&references[*place]),
        Some(it) => Row::Usage {
            file: &it.file,
            line: it.line,
            role: it.role.word(),
            text: &it.text,
        },
    };
    let total = references.len() + usages.len();
    let listing = pager.of_changing(0..total, |place| serde_json::to_vec(&row(place)).ok());
    listing.object(row, |entries| {
        let count = entries.len();
        let (references, usages) = entries
            .into_iter()
            .partition(|it| *it.source() < references.len());
        Page {
            success: true,
            message: &message,
            references,
            usages,
            count,
            total,
            incomplete,
            warnings: &warnings,
        }
    })
}
