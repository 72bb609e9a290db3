//! Turns a layout into files that know their names and what they import.

mod built_in;
mod infer;
mod loans;
mod namesakes;
mod relink;
mod roots;
mod select;
mod workspace;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet};

use self::infer::Inference;
use self::loans::Lender;
pub(crate) use self::loans::Loans;
pub(crate) use self::relink::{relink, succeed};
use self::roots::Roots;
pub(crate) use self::select::{Candidate, VENDOR_DIRECTORIES, is_vendored};
pub(crate) use self::workspace::StrayImport;
use crate::disk::Disk;
use crate::git::Omitted;
use crate::layout::{Dependencies, ImportRoot, Layout, relative};
use crate::source::Source;
use crate::warnings::Warnings;
use crate::well_known::{self, Family, WellKnown};
use crate::{Error, Index, MAX_FILES, buf};

/// An index into [`Linked::files`].
pub(crate) type FileId = u32;

#[derive(Clone)]
pub(crate) struct LinkedFile {
    pub(crate) source: Arc<Source>,
    /// What importers call it.
    pub(crate) name: String,
    /// From the project root. A built-in file has its name here.
    pub(crate) path: String,
    pub(crate) is_built_in: bool,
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
    /// buf's files state the roots, so that each file has exactly one name.
    pub(crate) is_buf: bool,
    pub(crate) buf_modules: Vec<buf::Module>,
    pub(crate) stray_imports: Vec<StrayImport>,
    /// That of the files without a byte order mark.
    pub(crate) encoding: &'static encoding_rs::Encoding,
    pub(crate) dependencies: Dependencies,
    /// Each importer gets the nearest of several files of one name, so they do not clash.
    pub(crate) infers_roots: bool,
    pub(crate) loans: Loans,
    /// What files declare and use has a say in which are listed or imported.
    goes_by_declarations: bool,
}

/// The files of a layout that could be read, and the roots that their imports go by.
pub(crate) struct Selection<'a> {
    pub(crate) candidates: Vec<Candidate<'a>>,
    pub(crate) roots: Vec<ImportRoot>,
    /// The order of the roots does not say which file each import means.
    pub(crate) has_namesakes: bool,
    bindings: Vec<Vec<Option<usize>>>,
    warnings: Warnings,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(
        disk: &mut Disk,
        root: &Path,
        layout: &'a Layout,
    ) -> Result<Selection<'a>, Error> {
        let mut warnings = layout.warnings.clone();
        let candidates = select::candidates(disk, root, layout, &mut warnings)?;
        let inference = layout
            .infers_roots
            .then(|| infer::infer(disk, root, layout, &candidates));
        let Inference {
            roots,
            bindings,
            has_namesakes,
        } = inference.unwrap_or_default();
        let mut seen = HashSet::default();
        let roots = layout
            .roots
            .iter()
            .chain(&roots)
            .filter(|root| seen.insert(*root))
            .cloned()
            .collect();
        Ok(Selection {
            candidates,
            roots,
            has_namesakes,
            bindings,
            warnings,
        })
    }
}

/// For an earlier version, `current` gives the imports that it lacks.
pub(crate) fn link(
    disk: &mut Disk,
    well_known: &WellKnown,
    root: &Path,
    layout: &Layout,
    current: Option<&Index>,
) -> Result<Linked, Error> {
    let Selection {
        candidates,
        mut roots,
        has_namesakes,
        bindings,
        warnings,
    } = Selection::new(disk, root, layout)?;
    roots.extend(layout.dependencies.cached().cloned().map(ImportRoot::new));
    let mut linker = Linker {
        roots: Roots::new(disk, &roots),
        disk,
        well_known,
        dependencies: &layout.dependencies,
        root,
        files: Vec::new(),
        by_real: HashMap::with_capacity(candidates.len()),
        by_name: HashMap::with_capacity(candidates.len()),
        built_in: HashMap::default(),
        lender: current.map(loans::lender),
        loans: Loans::default(),
        warnings,
    };
    let mut bound = Vec::new();
    for (position, candidate) in candidates
        .iter()
        .enumerate()
        .filter(|(_, candidate)| candidate.listed)
    {
        let name = linker
            .roots
            .shortest_name(candidate)
            .unwrap_or_else(|| candidate.path.clone());
        linker.push(
            Arc::clone(&candidate.source),
            name,
            candidate.path.clone(),
            candidate.real,
        );
        let providers = bindings.get(position).into_iter().flatten();
        bound.push(
            providers
                .map(|provider| provider.map(|provider| candidates[provider].real))
                .collect(),
        );
    }
    let listed = linker.files.len();
    // Those may be namesakes too.
    let has_unlisted = listed < candidates.len();
    let stray_imports = linker.link_imports(&bound, layout)?;
    let mut dependencies = layout.dependencies.clone();
    if current.is_none() && linker.warnings.has_missing_imports() {
        let omitted = Omitted::around(root, linker.disk.boundary()).schemas;
        dependencies.outside_checkout = omitted.iter().map(|it| relative(it, root)).collect();
    }
    linker.name_by_use();
    let descriptor = linker.built_in(well_known::DESCRIPTOR);
    for name in well_known::COMMON_TYPES {
        linker.file_named(name);
    }
    Ok(Linked {
        files: linker.files,
        listed,
        descriptor,
        warnings: match current {
            // Nobody can put an earlier version right, so only what it hides is of interest.
            Some(_) => linker.warnings.omissions().collect(),
            None => linker.warnings.lines(layout.encoding.name(), &dependencies),
        },
        is_buf: !layout.has_config && !layout.infers_roots,
        buf_modules: layout.buf_modules.clone(),
        encoding: layout.encoding,
        stray_imports,
        dependencies,
        infers_roots: layout.infers_roots,
        loans: linker.loans,
        goes_by_declarations: has_namesakes || has_unlisted || select::has_vendored(&candidates),
    })
}

struct Linker<'a> {
    disk: &'a mut Disk,
    well_known: &'a WellKnown,
    dependencies: &'a Dependencies,
    root: &'a Path,
    roots: Roots,
    files: Vec<LinkedFile>,
    by_real: HashMap<OsString, FileId>,
    /// What the roots gave for each name.
    by_name: HashMap<String, Option<FileId>>,
    built_in: HashMap<String, FileId>,
    lender: Option<Lender<'a>>,
    loans: Loans,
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
            is_built_in: false,
            imports: Vec::new(),
        });
        self.by_real.insert(real.into(), id);
        id
    }

    /// `bound` has, for each listed file, the files that inference chose for its imports.
    /// Imported files join the end of the list, and get their turn.
    fn link_imports(
        &mut self,
        bound: &[Vec<Option<&Path>>],
        layout: &Layout,
    ) -> Result<Vec<StrayImport>, Error> {
        let (mut importer, mut strays) = (0, Vec::new());
        while let Some(file) = self.files.get(importer) {
            if importer == MAX_FILES + self.built_in.len() {
                return Err(Error::TooManyFiles);
            }
            let source = Arc::clone(&file.source);
            let module = buf::module_of(&layout.buf_modules, &file.path);
            let module = module.filter(|_| importer < bound.len());
            let workspace: Vec<_> = (layout.buf_modules.iter())
                .filter(|it| module.is_some_and(|own| own.workspace == it.workspace))
                .collect();
            for (position, name) in source.imports.iter().enumerate() {
                let mut found = match bound.get(importer).and_then(|bound| *bound.get(position)?) {
                    Some(real) => self.file_at(real, name),
                    None => self.file_named(name),
                };
                if let Some(id) = found.filter(|_| module.is_some()) {
                    match self.in_workspace(&workspace, name, id) {
                        Some(own) if layout.stated_roots == 0 => found = Some(own),
                        Some(_) => {}
                        None => strays.push(StrayImport {
                            importer: importer as FileId,
                            position,
                        }),
                    }
                }
                if found.is_none() {
                    self.warnings
                        .missing_import(name, &self.files[importer].path);
                }
                self.files[importer].imports.push(found);
            }
            importer += 1;
        }
        Ok(strays)
    }

    fn file_named(&mut self, name: &str) -> Option<FileId> {
        if let Some(known) = self.by_name.get(name) {
            return *known;
        }
        let on_disk = self
            .roots
            .find(self.disk, name)
            .and_then(|(_, real)| self.file_at(&real, name));
        // Two versions are compared with the same copy of a dependency, which may not be ours.
        let found = on_disk
            .or_else(|| self.borrowed(name))
            .or_else(|| self.built_in(name));
        self.by_name.insert(name.to_owned(), found);
        found
    }

    fn file_at(&mut self, real: &Path, name: &str) -> Option<FileId> {
        if let Some(id) = self.by_real.get(real.as_os_str()) {
            return Some(*id);
        }
        let path = relative(real, self.root);
        let source = self
            .disk
            .source(real)
            .inspect_err(|cause| self.warnings.unreadable(&path, cause))
            .ok()?;
        Some(self.push(source, name.to_owned(), path, real))
    }

    fn built_in(&mut self, name: &str) -> Option<FileId> {
        let name = well_known::without_go_module(name);
        if Family::of(name).is_some_and(|family| self.dependencies.has_cached(family)) {
            return None;
        }
        if !self.built_in.contains_key(name) {
            let id = self.push(
                self.well_known.source(name)?,
                name.to_owned(),
                name.to_owned(),
                Path::new(""),
            );
            self.files[id as usize].is_built_in = true;
            self.built_in.insert(name.to_owned(), id);
        }
        self.built_in.get(name).copied()
    }

    fn borrowed(&mut self, name: &str) -> Option<FileId> {
        let lender = (self.lender.as_ref()).filter(|_| !well_known::contains(name))?;
        let file = lender.get(name).copied();
        let source = file.map(|file| Arc::clone(&file.source));
        self.loans.0.push((name.to_owned(), source.clone()));
        let file = file.filter(|file| !file.is_built_in)?;
        Some(self.push(source?, name.to_owned(), file.path.clone(), Path::new("")))
    }

    /// Gives each imported file the name that most of its importers use.
    fn name_by_use(&mut self) {
        let has_its_name = |(name, id): (&String, &Option<FileId>)| {
            id.is_none_or(|id| self.files[id as usize].name == *name)
        };
        let mut imports =
            (self.files.iter()).flat_map(|it| it.source.imports.iter().zip(&it.imports));
        if imports.all(has_its_name) {
            return;
        }
        let mut uses: HashMap<(FileId, &str), usize> = HashMap::with_capacity(self.files.len());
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
        // The winner for each file is applied last.
        uses.sort_unstable_by(|a, b| (a.2, a.0, b.1.len(), &b.1).cmp(&(b.2, b.0, a.1.len(), &a.1)));
        for (_, name, id) in uses {
            self.files[id as usize].name = name;
        }
    }
}
