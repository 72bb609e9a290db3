//! Reads the files that were found, once each, and tells the project's own from stray copies.

use std::collections::hash_map::Entry;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::buf::{Module, is_within, module_of};
use crate::disk::Disk;
use crate::layout::{Found, Layout, relative};
use crate::source::Source;
use crate::warnings::Warnings;
use crate::{Error, MAX_FILES};

pub(crate) const VENDOR_DIRECTORIES: [&str; 2] = ["vendor", "node_modules"];

pub(crate) struct Candidate<'a> {
    pub(crate) real: &'a Path,
    /// Every path by which it was found.
    pub(crate) paths: Vec<&'a Path>,
    /// The one to show, from the project root.
    pub(crate) path: String,
    pub(crate) source: Arc<Source>,
    /// Otherwise it counts only if something imports it.
    pub(crate) listed: bool,
}

/// In order of path, with vendored files last.
pub(super) fn candidates<'a>(
    disk: &mut Disk,
    root: &Path,
    layout: &'a Layout,
    warnings: &mut Warnings,
) -> Result<Vec<Candidate<'a>>, Error> {
    // The order of the walk is kept, since it is nearly the one wanted.
    let mut by_real: Vec<Vec<&Found>> = Vec::with_capacity(layout.files.len());
    let mut positions: HashMap<&OsStr, usize> = HashMap::with_capacity(layout.files.len());
    for found in &layout.files {
        match positions.entry(found.real.as_os_str()) {
            Entry::Occupied(known) => by_real[*known.get()].push(found),
            Entry::Vacant(slot) => {
                slot.insert(by_real.len());
                by_real.push(vec![found]);
            }
        }
    }
    if by_real.len() > MAX_FILES {
        return Err(Error::TooManyFiles);
    }
    disk.prefetch_sources(by_real.iter().map(|ways| ways[0].real.as_path()));

    let mut distinct: Vec<_> = by_real
        .into_iter()
        .map(|ways| {
            let path = shown_path(&ways, root, layout);
            (is_vendored(&path), path, ways)
        })
        .collect();
    distinct.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));

    let mut candidates = Vec::with_capacity(distinct.len());
    for (_, path, ways) in distinct {
        let real = &ways[0].real;
        match disk.source(real) {
            Ok(source) => candidates.push(Candidate {
                real,
                paths: ways.iter().map(|found| found.path.as_path()).collect(),
                listed: !ways.iter().all(|found| is_build_output(found, &source))
                    && (layout.has_config || !is_excluded(&path, &layout.buf_modules)),
                path,
                source,
            }),
            Err(cause) => warnings.unreadable(&path, &cause),
        }
    }
    unlist_vendored_copies(&mut candidates);
    Ok(candidates)
}

/// The real path, if it is in the project. A link that brings the file into a buf module wins,
/// since buf's checks go by it.
fn shown_path(ways: &[&Found], root: &Path, layout: &Layout) -> String {
    let Found { real, path, .. } = ways[0];
    let is_direct = real.as_os_str() == path.as_os_str();
    let shown = relative(
        if is_direct || real.starts_with(root) {
            real
        } else {
            path
        },
        root,
    );
    let is_in_module = |path: &String| layout.buf_modules.iter().any(|it| it.holds(path));
    if layout.buf_modules.is_empty() || is_in_module(&shown) {
        return shown;
    }
    let mut links = ways.iter().map(|found| relative(&found.path, root));
    links.find(is_in_module).unwrap_or(shown)
}

/// Detection comes upon what a module's `includes` and `excludes` leave out.
fn is_excluded(path: &str, modules: &[Module]) -> bool {
    module_of(modules, path).is_none() && modules.iter().any(|it| is_within(path, &it.directory))
}

pub(crate) fn is_vendored(path: &str) -> bool {
    path.split('/')
        .any(|part| VENDOR_DIRECTORIES.contains(&part))
}

pub(super) fn has_vendored(candidates: &[Candidate]) -> bool {
    candidates.last().is_some_and(|it| is_vendored(&it.path))
}

/// `build/bazel/remote/…` is the source of the package `build.bazel.remote`.
fn is_build_output(found: &Found, source: &Source) -> bool {
    found
        .output_directory
        .is_some_and(|name| !source.package.split('.').any(|part| part == name))
}

/// A vendored file is a copy if earlier files declare all that it does, or one of the same file
/// name declares any of it, as another version of it would.
fn unlist_vendored_copies(candidates: &mut [Candidate]) {
    if !has_vendored(candidates) {
        return;
    }
    let (mut declared, mut declared_in) = (HashSet::default(), HashSet::default());
    for candidate in candidates.iter_mut().filter(|candidate| candidate.listed) {
        let file_name = candidate.real.file_name();
        let names = || candidate.source.symbols.iter().map(|symbol| symbol.hash);
        let is_copy = || {
            names().any(|name| declared_in.contains(&(name, file_name)))
                || names().len() > 0 && names().all(|name| declared.contains(&name))
        };
        if is_vendored(&candidate.path) && is_copy() {
            candidate.listed = false;
        } else {
            declared.extend(names());
            declared_in.extend(names().map(|name| (name, file_name)));
        }
    }
}
