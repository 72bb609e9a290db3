//! Takes over the links of the last index, after edits that cannot have changed them.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Linked, Loans};
use crate::disk::{Disk, Edited};
use crate::source::Source;
use crate::warnings::Warnings;

/// `None` if the project must be linked anew. `edited` holds all that has changed on disk.
pub(crate) fn relink(disk: &mut Disk, earlier: &Linked, edited: &[Edited]) -> Option<Linked> {
    disk.prefetch_sources(edited.iter().map(|(real, _)| real.as_path()));
    let pairs = (edited.iter()).map(|(real, old)| old.as_ref().ok().zip(disk.source(real).ok()));
    succeed(earlier, pairs)
}

/// As [`relink`], given each edited file's old and new source, if it has both.
pub(crate) fn succeed<'a>(
    earlier: &Linked,
    pairs: impl Iterator<Item = Option<(&'a Arc<Source>, Arc<Source>)>>,
) -> Option<Linked> {
    if earlier.goes_by_declarations {
        return None;
    }
    let mut successors = HashMap::default();
    for pair in pairs {
        let (old, new) = pair?;
        links_alike(old, &new).then_some(())?;
        successors.insert(Arc::as_ptr(old), new);
    }
    let mut files = earlier.files.clone();
    for file in &mut files {
        if let Some(new) = successors.get(&Arc::as_ptr(&file.source)) {
            file.source = Arc::clone(new);
        }
    }
    Some(Linked {
        files,
        warnings: earlier.warnings.clone(),
        buf_modules: earlier.buf_modules.clone(),
        dependencies: earlier.dependencies.clone(),
        stray_imports: earlier.stray_imports.clone(),
        loans: Loans::default(),
        ..*earlier
    })
}

fn links_alike(old: &Source, new: &Source) -> bool {
    (&old.package, &old.imports) == (&new.package, &new.imports)
        && ![old, new].into_iter().any(Warnings::is_due_for)
}
