//! Turns a layout into files that know their names and what they import.

mod infer;
mod names;
mod select;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::names::ImportNames;
pub(crate) use self::select::Candidate;
use crate::disk::Disk;
use crate::layout::{ImportRoot, Layout, Origin, relative};
use crate::source::Source;
use crate::warnings::Warnings;
use crate::well_known::{self, WellKnown};
use crate::{Error, MAX_FILES};

/// An index into [`Linked::files`].
pub(crate) type FileId = u32;

pub(crate) struct LinkedFile {
    pub(crate) source: Arc<Source>,
    /// What importers call it.
    pub(crate) name: String,
    /// From the project root. A built-in file has its name here.
    pub(crate) path: String,
    /// In the order of the source's imports; `None` for one that was not found.
    pub(crate) imports: Vec<Option<FileId>>,
}

pub(crate) struct Linked {
    /// Those that the project lists come first, in order of path; the rest are only imported.
    pub(crate) files: Vec<LinkedFile>,
    pub(crate) listed: usize,
    /// The built-in `descriptor.proto`.
    pub(crate) descriptor: Option<FileId>,
    pub(crate) warnings: Vec<String>,
}

/// The files of a layout that could be read, and the roots that their imports go by.
pub(crate) struct Selection<'a> {
    pub(crate) candidates: Vec<Candidate<'a>>,
    pub(crate) roots: Vec<ImportRoot>,
    warnings: Warnings,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(
        disk: &mut Disk,
        root: &Path,
        layout: &'a Layout,
    ) -> Result<Selection<'a>, Error> {
        let mut warnings = layout.warnings.clone();
        let candidates = select::candidates(disk, root, &layout.files, &mut warnings)?;
        let mut roots = layout.roots.clone();
        if layout.origin == Origin::Detection {
            roots.extend(infer::import_roots(root, &candidates));
        }
        let mut seen = HashSet::default();
        roots.retain(|root| seen.insert(root.clone()));
        Ok(Selection {
            candidates,
            roots,
            warnings,
        })
    }
}

pub(crate) fn link(
    disk: &mut Disk,
    well_known: &WellKnown,
    root: &Path,
    layout: &Layout,
) -> Result<Linked, Error> {
    let Selection {
        mut candidates,
        mut roots,
        warnings,
    } = Selection::new(disk, root, layout)?;
    roots.extend(layout.dependencies.iter().cloned().map(ImportRoot::new));
    candidates.retain(|candidate| candidate.listed);
    let (names, shortest_names) = ImportNames::new(disk, &roots, &candidates);
    let mut linker = Linker {
        names,
        disk,
        well_known,
        root,
        files: Vec::new(),
        reals: Vec::new(),
        by_real: HashMap::default(),
        unlisted_by_name: HashMap::default(),
        built_in: HashMap::default(),
        warnings,
    };
    for (
        Candidate {
            source, path, real, ..
        },
        name,
    ) in candidates.into_iter().zip(shortest_names)
    {
        linker.push(source, name.unwrap_or_else(|| path.clone()), path, real);
    }
    let listed = linker.files.len();
    linker.link_imports()?;
    linker.name_by_use();
    let descriptor = linker.built_in(well_known::DESCRIPTOR);
    Ok(Linked {
        files: linker.files,
        listed,
        descriptor,
        warnings: linker.warnings.lines(layout.encoding.name()),
    })
}

struct Linker<'a> {
    disk: &'a mut Disk,
    well_known: &'a WellKnown,
    root: &'a Path,
    names: ImportNames<'a>,
    files: Vec<LinkedFile>,
    /// Beside `files`; empty for a built-in file.
    reals: Vec<PathBuf>,
    by_real: HashMap<OsString, FileId>,
    unlisted_by_name: HashMap<String, Option<FileId>>,
    built_in: HashMap<String, FileId>,
    warnings: Warnings,
}

impl Linker<'_> {
    fn push(&mut self, source: Arc<Source>, name: String, path: String, real: &Path) -> FileId {
        let id = self.files.len() as FileId;
        self.warnings.inspect(&path, &source);
        self.files.push(LinkedFile {
            source,
            name,
            path,
            imports: Vec::new(),
        });
        self.reals.push(real.to_owned());
        self.by_real.insert(real.into(), id);
        id
    }

    /// Imported files join the end of the list, and get their turn.
    fn link_imports(&mut self) -> Result<(), Error> {
        let mut importer = 0;
        while let Some(file) = self.files.get(importer) {
            if importer == MAX_FILES + self.built_in.len() {
                return Err(Error::TooManyFiles);
            }
            let source = Arc::clone(&file.source);
            let imports = source
                .imports
                .iter()
                .map(|name| self.import(importer, name))
                .collect();
            self.files[importer].imports = imports;
            importer += 1;
        }
        Ok(())
    }

    fn import(&mut self, importer: usize, name: &str) -> Option<FileId> {
        let listed = self
            .names
            .find(name, importer as FileId, &self.reals[importer]);
        let found = listed.or_else(|| match self.unlisted_by_name.get(name) {
            Some(known) => *known,
            None => {
                let found = self.on_disk(name).or_else(|| self.built_in(name));
                self.unlisted_by_name.insert(name.to_owned(), found);
                found
            }
        });
        if found.is_none() {
            self.warnings
                .missing_import(name, &self.files[importer].path);
        }
        found
    }

    fn on_disk(&mut self, name: &str) -> Option<FileId> {
        let real = self.names.search(self.disk, name)?;
        if let Some(id) = self.by_real.get(real.as_os_str()) {
            return Some(*id);
        }
        let path = relative(&real, self.root);
        let source = self
            .disk
            .source(&real)
            .inspect_err(|cause| self.warnings.unreadable(&path, cause))
            .ok()?;
        Some(self.push(source, name.to_owned(), path, &real))
    }

    fn built_in(&mut self, name: &str) -> Option<FileId> {
        if !self.built_in.contains_key(name) {
            let id = self.push(
                self.well_known.source(name)?,
                name.to_owned(),
                name.to_owned(),
                Path::new(""),
            );
            self.built_in.insert(name.to_owned(), id);
        }
        self.built_in.get(name).copied()
    }

    /// Gives each imported file the name that most of its importers use.
    fn name_by_use(&mut self) {
        let mut uses: HashMap<(FileId, &str), usize> = HashMap::default();
        for file in &self.files {
            for (name, id) in file.source.imports.iter().zip(&file.imports) {
                if let Some(id) = id {
                    *uses.entry((*id, name)).or_default() += 1;
                }
            }
        }
        let mut uses: Vec<_> = uses
            .into_iter()
            .map(|((id, name), count)| (count, name.to_owned(), id))
            .collect();
        // The winner is applied last.
        uses.sort_unstable_by(|a, b| (a.0, b.1.len(), &b.1).cmp(&(b.0, a.1.len(), &a.1)));
        for (_, name, id) in uses {
            self.files[id as usize].name = name;
        }
    }
}
