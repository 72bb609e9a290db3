//! A project as it would be after some edits. It shares every other parse with the one on disk.

use std::collections::BTreeMap;
use std::sync::Arc;

use path_clean::PathClean;
use proto_syntax::Span;
use rayon::prelude::*;

use crate::layout::{Layout, relative};
use crate::link::{self, Linked};
use crate::schema::SchemaFile;
use crate::write::{self, Cause, Draft, Rewrite};
use crate::{Baseline, Edit, Error, Index, Project, WriteError};

/// Edits against the text of one index, and new files. Both are by path from the project root.
#[derive(Default)]
pub struct Changes {
    edits: BTreeMap<String, Vec<Edit>>,
    new_files: BTreeMap<String, String>,
}

impl Changes {
    /// Equal edits are merged, and insertions in one place keep their order.
    pub fn edit(&mut self, file: SchemaFile, edit: Edit) {
        (self.edits.entry(file.path().to_owned()).or_default()).push(edit);
    }

    pub fn create(&mut self, path: &str, text: String) {
        self.new_files.insert(path.to_owned(), text);
    }
}

#[derive(Clone)]
pub struct Preview<'p> {
    project: &'p Project,
    /// The warning about an interrupted edit.
    interruption: Option<String>,
    on_disk: Arc<Index>,
    index: Arc<Index>,
    drafts: BTreeMap<String, Draft>,
}

impl Project {
    /// The project as it is now, to try edits on. To write them, begin with [`Project::editor`].
    pub fn preview(&self) -> Result<Preview<'_>, Error> {
        Preview::new(self, write::settle(self))
    }
}

impl<'p> Preview<'p> {
    pub(crate) fn new(project: &'p Project, interruption: Option<String>) -> Result<Self, Error> {
        let index = project.load(interruption.clone())?;
        Ok(Preview {
            project,
            interruption,
            on_disk: Arc::clone(&index),
            index,
            drafts: BTreeMap::new(),
        })
    }

    pub fn project(&self) -> &'p Project {
        self.project
    }

    /// With the edits so far.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Without them.
    pub fn on_disk(&self) -> &Index {
        &self.on_disk
    }

    /// The project on disk, as the earlier version of [`Preview::index`].
    pub fn baseline(&self) -> Baseline {
        Baseline::of_working_tree(self.project, Arc::clone(&self.on_disk))
    }

    /// The files that differ from those on disk, in order of path.
    pub fn drafts(&self) -> impl Iterator<Item = &Draft> {
        (self.drafts.values()).filter(|it| it.old_text() != Some(it.new_text()))
    }

    /// Where a range of a file on disk is now, unless an edit has changed it.
    pub fn span_now(&self, path: &str, span: Span) -> Option<Span> {
        (self.drafts.get(path)).map_or(Some(span), |draft| draft.span_now(span))
    }

    /// The path that a new file would have in the index, if one may be made at `path`.
    pub fn path_of_new_file(&self, path: &str) -> Result<String, WriteError> {
        let real =
            write::place_for_new_file(self.project.root(), path).map_err(|it| it.at(path))?;
        Ok(relative(&real, self.project.root()))
    }

    /// Adds `changes`, which are against [`Preview::index`].
    pub fn with(&self, changes: &Changes) -> Result<Preview<'p>, Error> {
        let edited = changes.edits.par_iter().map(|(path, edits)| {
            let draft = self.draft_of(path).and_then(|draft| draft.edited(edits));
            draft.map_err(|cause| cause.at(path))
        });
        let mut drafts: Vec<_> = edited
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_, _>>()?;
        let model = (changes.edits.keys().next()).and_then(|path| self.index.file_at(path));
        let model = model.or_else(|| self.index.files().next());
        let model = model.map_or("", |file| file.syntax().source());
        for (path, text) in &changes.new_files {
            let text = write::with_line_ends_of(model, 0, text);
            let real = write::place_for_new_file(self.project.root(), path);
            let draft = real.and_then(|real| Draft::new_file(path, real, text));
            drafts.push(draft.map_err(|cause| cause.at(path))?);
        }
        self.check_encoding(changes, &drafts)?;

        let successors = drafts.iter().map(|draft| {
            let old = &self.index.file_at(&draft.path)?.linked().source;
            Some((old, Arc::clone(&draft.after)))
        });
        let relinked = link::succeed(&self.index.linked, successors);
        let mut next = self.clone();
        (next.drafts).extend(drafts.into_iter().map(|it| (it.path.clone(), it)));
        let linked = relinked.map_or_else(|| next.link(), Ok)?;
        let mut index = Index::new(linked, self.index.has_config());
        index.history.clone_from(&self.index.history);
        index.inherit_checks(&self.index, changes.new_files.is_empty());
        for path in changes.new_files.keys() {
            let file = (index.file_at(path)).ok_or_else(|| Cause::NotFound.at(path))?;
            (file.is_own().then_some(())).ok_or_else(|| Cause::Outside.at(path))?;
        }
        next.index = Arc::new(index);
        Ok(next)
    }

    fn draft_of(&self, path: &str) -> Result<Draft, Cause> {
        let file = self.index.file_at(path).filter(|it| it.is_own());
        match self.drafts.get(path) {
            Some(draft) => Ok(draft.clone()),
            None => Draft::of(self.project.root(), file.ok_or(Cause::Outside)?),
        }
    }

    /// Text that is put into a garbled file, or copied out of one, would be lost.
    fn check_encoding(&self, changes: &Changes, drafts: &[Draft]) -> Result<(), WriteError> {
        let Some(garbled) = drafts.iter().find(|it| it.after.garbled) else {
            return Ok(());
        };
        let edits = (changes.edits.iter())
            .flat_map(|(path, edits)| edits.iter().map(move |edit| (path, &edit.text)));
        let is_lost = |(path, text): &(&String, &String)| {
            let is_garbled = |it: &Draft| it.after.garbled && it.path == **path;
            text.contains(char::REPLACEMENT_CHARACTER)
                || !text.is_ascii() && drafts.iter().any(is_garbled)
        };
        let cause = Cause::Garbled(garbled.path.clone(), self.index.linked.encoding.name());
        (edits.chain(&changes.new_files).find(is_lost))
            .map_or(Ok(()), |(path, _)| Err(cause.at(path)))
    }

    /// Lays the project out as a load after the write would, with no file read or parsed again.
    fn link(&self) -> Result<Linked, Error> {
        let (project, root) = (self.project, self.project.root());
        let mut disk = project.new_disk();
        for file in self.on_disk.all_files().filter(|it| !it.is_built_in()) {
            disk.assume(root.join(file.path()).clean(), &file.linked().source, false);
        }
        for draft in self.drafts.values() {
            disk.assume(draft.real.clone(), &draft.after, draft.before.is_none());
        }
        let layout = Layout::survey(&mut disk, root, &project.environment)?;
        disk.set_encoding(layout.encoding);
        let mut linked = link::link(&mut disk, &project.well_known, root, &layout, None)?;
        linked.warnings.splice(..0, self.interruption.clone());
        Ok(linked)
    }

    /// Refuses what a write would refuse before it began.
    pub fn check_writable(&self) -> Result<(), WriteError> {
        self.rewrites().map(drop)
    }

    pub(crate) fn rewrites(&self) -> Result<Vec<Rewrite>, WriteError> {
        let (root, encoding) = (self.project.root(), self.index.linked.encoding);
        (self.drafts())
            .map(|draft| Rewrite::of(root, draft, encoding).map_err(|it| it.at(&draft.path)))
            .collect()
    }
}
