//! Imports within a buf workspace. buf finds only the files that its modules hold.

use super::{FileId, Linker};
use crate::buf::Module;

/// An import that leads to a file here, but to none of its importer's workspace.
#[derive(Clone, Copy)]
pub(crate) struct StrayImport {
    pub(crate) importer: FileId,
    /// Among the importer's imports.
    pub(crate) position: usize,
}

impl Linker<'_> {
    /// What buf takes `name` for, where the roots gave `found`. `workspace` is the importer's.
    pub(super) fn in_workspace(
        &mut self,
        workspace: &[&Module],
        name: &str,
        found: FileId,
    ) -> Option<FileId> {
        let file = &self.files[found as usize];
        let is_its_name =
            |module: &&Module| module.import_name(&file.path).as_deref() == Some(name);
        if file.is_built_in && file.path == name || workspace.iter().any(is_its_name) {
            return Some(found);
        }
        // A link may lead to the same file, or a module may have another of that name.
        let real = workspace.iter().find_map(|module| {
            let path = Some(module.path_of(name)).filter(|it| module.holds(it))?;
            self.disk.resolve(&self.root.join(path)).ok()
        });
        self.file_at(&real?.real, name)
    }
}
