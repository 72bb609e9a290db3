//! Files as an edit would leave them, in the place of those on disk.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::cache::Outcome;
use super::{EntryKind, Listing, Target};
use crate::source::Source;

/// All paths are real ones.
#[derive(Default)]
pub(super) struct Overlay {
    pub(super) sources: HashMap<OsString, Arc<Source>>,
    pub(super) new_files: Vec<PathBuf>,
}

impl Overlay {
    /// A new file, or a directory above one.
    pub(super) fn target(&self, path: &Path) -> Option<Target> {
        let file = self.new_files.iter().find(|it| it.starts_with(path))?;
        Some(Target {
            real: path.to_owned(),
            is_directory: file != path,
        })
    }

    /// `on_disk`, and the entries of `directory` that lead to new files.
    pub(super) fn listing(
        &self,
        directory: &Path,
        on_disk: Outcome<Arc<Listing>>,
    ) -> Outcome<Arc<Listing>> {
        let added = self.new_files.iter().filter_map(|file| {
            let mut parts = file.strip_prefix(directory).ok()?.iter();
            let name = parts.next()?.to_owned();
            Some((
                name,
                parts
                    .next()
                    .map_or(EntryKind::File, |_| EntryKind::Directory),
            ))
        });
        let mut entries: Vec<_> = added.collect();
        if entries.is_empty() {
            return on_disk;
        }
        entries.extend(on_disk.iter().flat_map(|it| it.0.iter().cloned()));
        entries.sort_unstable();
        entries.dedup();
        Ok(Arc::new(Listing(entries)))
    }
}
