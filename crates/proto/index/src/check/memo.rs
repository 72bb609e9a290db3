//! Results for single files, which pass from one index to the next unless an edit bears on them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::survey::Extent;
use crate::hash_table::equal_range;
use crate::link::FileId;
use crate::schema::SchemaFile;
use crate::{Diagnostic, Index};

/// What was found in one file.
pub(crate) type Findings = Arc<[Diagnostic]>;

#[derive(Default)]
pub(crate) struct Memos {
    checked: Memo<Extent>,
    /// With the length of the module's directory in the file's path.
    linted: Memo<usize>,
    /// With that length, and the number of files in the package.
    linted_in_package: Memo<(usize, usize)>,
}

impl Memos {
    pub(super) fn checked(&self, file: SchemaFile) -> Option<Findings> {
        Some(self.checked.get(file)?.1)
    }

    pub(super) fn keep_checked(&self, file: SchemaFile, extent: Extent, findings: &[Diagnostic]) {
        self.checked.insert(file, extent, findings.into());
    }

    /// `lint` may look at the file, what it imports at any depth, and its module's settings.
    pub(crate) fn linted(
        &self,
        file: SchemaFile,
        root: usize,
        lint: impl FnOnce() -> Vec<Diagnostic>,
    ) -> Findings {
        if let Some((_, findings)) = self.linted.get(file).filter(|(known, _)| *known == root) {
            return findings;
        }
        let findings = Findings::from(lint());
        self.linted.insert(file, root, Arc::clone(&findings));
        findings
    }

    /// As [`Memos::linted`], for all the files that a module has of one package. The findings of
    /// `lint` are in order of file.
    pub(crate) fn linted_together(
        &self,
        files: &[(FileId, usize)],
        lint: impl FnOnce() -> Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        let entries = self.linted_in_package.entries();
        let kept = files.iter().map(|&(id, root)| {
            let (condition, findings) = entries.get(&id)?;
            (*condition == (root, files.len())).then_some(&**findings)
        });
        if let Some(kept) = kept.collect::<Option<Vec<_>>>() {
            return kept.concat();
        }
        drop(entries);
        let findings = lint();
        // Under one lock, so that no later index inherits a part of them.
        (self.linted_in_package.entries()).extend(files.iter().map(|&(id, root)| {
            let own = equal_range(&findings, id, |it| it.file);
            (id, ((root, files.len()), own.into()))
        }));
        findings
    }
}

impl Index {
    /// Takes over the results of `earlier` that still hold.
    pub(crate) fn inherit_checks(&self, earlier: &Index, has_same_layout: bool) {
        let (own, old) = (&self.checks.memos, &earlier.checks.memos);
        let is_empty = old.checked.entries().is_empty() && old.linted.entries().is_empty();
        if is_empty || self.linked.buf_modules != earlier.linked.buf_modules {
            return;
        }
        let unaffected = unaffected(earlier, self);
        let unchanged = match has_same_layout && has_same_headers(earlier, self) {
            true => Extent::Headers,
            false => Extent::Imports,
        };
        (own.checked).inherit(&old.checked, &unaffected, |extent| extent <= unchanged);
        own.linted.inherit(&old.linted, &unaffected, |_| true);
        (own.linted_in_package).inherit(&old.linted_in_package, &unaffected, |_| true);
    }
}

/// Each file's findings, with the condition on which they hold.
#[derive(Default)]
struct Memo<C>(Mutex<HashMap<FileId, (C, Findings)>>);

impl<C: Copy> Memo<C> {
    fn entries(&self) -> MutexGuard<'_, HashMap<FileId, (C, Findings)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, file: SchemaFile) -> Option<(C, Findings)> {
        self.entries().get(&file.id).cloned()
    }

    fn insert(&self, file: SchemaFile, condition: C, findings: Findings) {
        self.entries().insert(file.id, (condition, findings));
    }

    fn inherit(&self, earlier: &Memo<C>, unaffected: &[Succession], holds: impl Fn(C) -> bool) {
        let (mut entries, earlier) = (self.entries(), earlier.entries());
        entries.reserve(earlier.len());
        for &Succession { old, new } in unaffected {
            let Some((condition, findings)) = earlier.get(&old).filter(|it| holds(it.0)) else {
                continue;
            };
            let renumbered = |it: &Diagnostic| Diagnostic {
                file: new,
                ..it.clone()
            };
            let findings = if old == new {
                Arc::clone(findings)
            } else {
                findings.iter().map(renumbered).collect()
            };
            entries.insert(new, (*condition, findings));
        }
    }
}

fn has_same_headers(earlier: &Index, index: &Index) -> bool {
    let is_same = |(old, new): (SchemaFile, SchemaFile)| {
        (old.name(), old.path(), old.package()) == (new.name(), new.path(), new.package())
            && (old.is_listed(), &old.linked().imports) == (new.is_listed(), &new.linked().imports)
    };
    earlier.all_files().len() == index.all_files().len()
        && earlier.all_files().zip(index.all_files()).all(is_same)
}

/// One file's ids in two indexes.
#[derive(Clone, Copy)]
struct Succession {
    old: FileId,
    new: FileId,
}

/// The files that are as they were, and so is all that they import at any depth.
fn unaffected(earlier: &Index, index: &Index) -> Vec<Succession> {
    let by_source: HashMap<_, _> = (earlier.all_files())
        .map(|file| (Arc::as_ptr(&file.linked().source), file.id))
        .collect();
    let same_source: Vec<_> = (index.all_files())
        .map(|file| by_source.get(&Arc::as_ptr(&file.linked().source)).copied())
        .collect();
    let mut previous = None;
    let mut old_ids: Vec<_> = (index.all_files().zip(&same_source))
        .map(|(file, &id)| {
            let old = SchemaFile {
                index: earlier,
                id: id?,
            };
            // Of two copies of a name the first is meant, so the order must be kept too.
            let is_in_order = previous < id;
            previous = previous.max(id);
            id.filter(|_| is_in_order && is_same(old, file, &same_source))
        })
        .collect();
    let mut affected: Vec<_> = (index.all_files())
        .filter(|file| old_ids[file.id as usize].is_none())
        .collect();
    while let Some(file) = affected.pop() {
        for &(id, _) in file.importers() {
            if old_ids[id as usize].take().is_some() {
                affected.push(SchemaFile { index, id });
            }
        }
    }
    ((0..).zip(old_ids))
        .filter_map(|(new, old)| Some(Succession { old: old?, new }))
        .collect()
}

/// Whether two files of one source are named and linked alike. `old_ids` is indexed by new id.
fn is_same(old: SchemaFile, new: SchemaFile, old_ids: &[Option<FileId>]) -> bool {
    let targets = new.linked().imports.iter();
    let targets = targets.map(|target| target.map(|id| old_ids[id as usize]));
    (old.name(), old.path(), old.is_listed()) == (new.name(), new.path(), new.is_listed())
        && targets.eq(old.linked().imports.iter().map(|target| target.map(Some)))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::{Environment, Projects};

    /// The files that a whole check and a lint go through again after `path` is given `text`.
    fn redone(path: &str, text: &str) -> [Vec<String>; 2] {
        let directory = tempfile::tempdir().unwrap();
        let write = |path, text| fs::write(directory.path().join(path), text).unwrap();
        write("base.proto", "message Base {}");
        write("middle.proto", "import 'base.proto';");
        write("top.proto", "import 'middle.proto';");
        write("typo.proto", "message Typo { optional Bsae base = 1; }");
        write("unlinked.proto", "import 'other/absent.proto';");
        let projects = Projects::new(Environment::default());
        let project = projects.open(directory.path()).unwrap();
        let earlier = project.index().unwrap();
        earlier.check(None);
        earlier.lint(None, true);

        write(path, text);
        let index = project.index().unwrap();
        let memos = &index.checks.memos;
        let unchecked = index.files().filter(|it| memos.checked(*it).is_none());
        let unlinted = index.files().filter(|it| memos.linted.get(*it).is_none());
        let stem = |file: super::SchemaFile| file.name().replace(".proto", "");
        [unchecked.map(stem).collect(), unlinted.map(stem).collect()]
    }

    #[test]
    fn an_edit_outdates_its_importers_and_the_advice_that_searched_the_project() {
        let [checked, linted] = redone("middle.proto", "import 'base.proto'; message New {}");
        assert_eq!(checked, ["middle", "top", "typo"]);
        assert_eq!(linted, ["middle", "top"]);
    }

    #[test]
    fn a_new_file_outdates_the_checks_that_looked_for_a_file() {
        let [checked, linted] = redone("added.proto", "");
        assert_eq!(checked, ["added", "typo", "unlinked"]);
        assert_eq!(linted, ["added"]);
    }
}
