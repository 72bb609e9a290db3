//! Applies the fixes of diagnostics.

use std::collections::BTreeMap;

use crate::{Diagnostic, Edit, Index, Project, WriteError};

/// What came of applying fixes.
#[derive(Default)]
pub struct Fixed<'a> {
    pub mended: Vec<&'a Diagnostic>,
    /// The files that were left as they are.
    pub refused: Vec<WriteError>,
}

impl Project {
    /// Writes the fixes of `diagnostics`, which are of `index`, one file at a time. A fix that
    /// overlaps an earlier one is left for the next check to offer again.
    pub fn fix<'a>(&self, index: &Index, diagnostics: &[&'a Diagnostic]) -> Fixed<'a> {
        let mut by_file: BTreeMap<_, Vec<&Diagnostic>> = BTreeMap::new();
        for diagnostic in diagnostics.iter().filter(|it| !it.fix.is_empty()) {
            let chosen = by_file.entry(diagnostic.file).or_default();
            let mut earlier = chosen.iter().flat_map(|it| &it.fix);
            if !earlier.any(|edit| diagnostic.fix.iter().any(|other| collide(edit, other))) {
                chosen.push(diagnostic);
            }
        }
        let mut fixed = Fixed::default();
        for chosen in by_file.into_values() {
            let edits = chosen.iter().flat_map(|it| &it.fix).collect();
            match self.write(&[(chosen[0].file(index), edits)]) {
                Ok(()) => fixed.mended.extend(chosen),
                Err(error) => fixed.refused.push(error),
            }
        }
        fixed
    }
}

/// Two insertions in one place count, since they may well insert the same thing.
fn collide(a: &Edit, b: &Edit) -> bool {
    a.span.start == b.span.start || a.span.start < b.span.end && b.span.start < a.span.end
}
