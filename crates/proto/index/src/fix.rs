//! Applies the fixes of diagnostics.

use std::collections::BTreeMap;

use crate::write::{Draft, Rewrite};
use crate::{Diagnostic, Edit, Index, Project, WriteError};

/// A fix can bring another to light, as when a mended name leaves an import unused.
pub const MAX_FIX_PASSES: usize = 20;

/// What came of applying fixes.
#[derive(Default)]
pub struct Fixed<'a> {
    pub mended: Vec<&'a Diagnostic>,
    /// The files that were left as they are.
    pub refused: Vec<WriteError>,
}

/// The diagnostics whose fixes can be applied together, by file. A fix that overlaps an earlier
/// one is left for the next check to offer again.
pub fn compatible_fixes<'a>(
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
) -> Vec<Vec<&'a Diagnostic>> {
    let mut by_file: BTreeMap<_, Vec<&Diagnostic>> = BTreeMap::new();
    for diagnostic in diagnostics.into_iter().filter(|it| !it.fix.is_empty()) {
        let chosen = by_file.entry(diagnostic.file).or_default();
        let mut earlier = chosen.iter().flat_map(|it| &it.fix);
        if !earlier.any(|edit| diagnostic.fix.iter().any(|other| collide(edit, other))) {
            chosen.push(diagnostic);
        }
    }
    by_file.into_values().collect()
}

impl Project {
    /// Writes the fixes of `diagnostics`, which are of `index`, to the files that may be written.
    pub fn fix<'a>(&self, index: &Index, diagnostics: &[&'a Diagnostic]) -> Fixed<'a> {
        let (mut fixed, mut rewrites) = (Fixed::default(), Vec::new());
        for chosen in compatible_fixes(diagnostics.iter().copied()) {
            let file = chosen[0].file(index);
            let edits: Vec<_> = chosen.iter().flat_map(|it| it.fix.clone()).collect();
            let draft = Draft::of(self.root(), file).and_then(|draft| draft.edited(&edits));
            match draft.and_then(|draft| Rewrite::of(self.root(), &draft, index.linked.encoding)) {
                Ok(rewrite) => {
                    rewrites.push(rewrite);
                    fixed.mended.extend(chosen);
                }
                Err(cause) => fixed.refused.push(cause.at(file.path())),
            }
        }
        if !rewrites.is_empty()
            && let Err(error) = self.editor().and_then(|editor| editor.commit(&rewrites))
        {
            fixed.mended.clear();
            fixed.refused.push(error);
        }
        fixed
    }
}

/// Two insertions in one place count, since they may well insert the same thing.
fn collide(a: &Edit, b: &Edit) -> bool {
    a.span.start == b.span.start || a.span.start < b.span.end && b.span.start < a.span.end
}
