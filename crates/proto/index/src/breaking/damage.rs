//! The parts of a file that a syntax error makes unfit to compare. What the parser skipped there
//! would look deleted.

use std::ops::Range;

use foldhash::HashSet;
use proto_syntax::Severity;

use super::report::start;
use crate::schema::{Item, SchemaFile};

/// With more errors than this, nothing between them is trusted either.
const MAX_ERRORS: usize = 100;

/// Ranges of bytes.
pub(super) struct Damage(Vec<Range<u32>>);

impl Damage {
    /// An error spoils the top-level declaration that it is in. Only those that `other`, the file's
    /// other version, has too mark the bounds, since a stray `}` puts nested ones at the top.
    pub(super) fn of(file: SchemaFile, other: Option<SchemaFile>) -> Damage {
        let errors: Vec<_> = errors(file).collect();
        if errors.is_empty() {
            return Damage(Vec::new());
        }
        let known: HashSet<_> = (other.into_iter())
            .filter(|other| other.syntax().tree().edition == file.syntax().tree().edition)
            .flat_map(top_level)
            .map(Item::full_name)
            .collect();
        let mut bounds: Vec<_> = top_level(file)
            .filter(|item| known.contains(&item.full_name()))
            .map(start)
            .collect();
        bounds.sort_unstable();
        let around = |&error: &u32| {
            let before = bounds
                .partition_point(|&bound| bound < error)
                .checked_sub(1);
            let after = bounds.get(bounds.partition_point(|&bound| bound <= error));
            match before.filter(|_| errors.len() <= MAX_ERRORS) {
                Some(before) => bounds[before]..after.copied().unwrap_or(u32::MAX),
                // The head of a file bears on all of it.
                None => 0..u32::MAX,
            }
        };
        let mut ranges: Vec<_> = errors.iter().map(around).collect();
        ranges.dedup();
        Damage(ranges)
    }

    pub(super) fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn covers(&self, item: Item) -> bool {
        self.0.iter().any(|range| range.contains(&item.offset()))
    }
}

fn top_level(file: SchemaFile<'_>) -> impl Iterator<Item = Item<'_>> {
    (file.symbols()).filter(move |it| it.declaration().is_some() && it.scope() == file.package())
}

/// Where its syntax errors are.
pub(super) fn errors(file: SchemaFile<'_>) -> impl Iterator<Item = u32> {
    let diagnostics = file.syntax().diagnostics().iter();
    diagnostics
        .filter(|it| it.severity == Severity::Error)
        .map(|it| it.offset)
}
