//! Works out a project's import roots from the imports that its files contain.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::Candidate;
use super::namesakes::Namesakes;
use super::roots::Roots;
use crate::disk::{Disk, EntryKind};
use crate::layout::{ImportRoot, Layout, relative};
use crate::well_known::{self, Family};

/// How many ignored directories are looked into. Each is checked again on every call.
const IGNORED_DIRECTORY_BUDGET: usize = 1000;

#[derive(Default)]
pub(super) struct Inference {
    /// The most used first. The project root is among them, unless it lies inside a buf module.
    pub(super) roots: Vec<ImportRoot>,
    /// For each candidate, which candidate each of its imports means.
    pub(super) bindings: Vec<Vec<Option<usize>>>,
    /// Some import could mean several listed files.
    pub(super) has_namesakes: bool,
}

/// The files that end in one imported name. An unlisted one is a last resort.
#[derive(Default)]
struct Providers<'a> {
    listed: Namesakes<'a>,
    unlisted: Namesakes<'a>,
}

pub(super) fn infer(
    disk: &mut Disk,
    root: &Path,
    layout: &Layout,
    candidates: &[Candidate],
) -> Inference {
    let importers = || {
        candidates
            .iter()
            .enumerate()
            .filter(|(_, candidate)| candidate.listed)
    };
    let names = importers().flat_map(|(_, importer)| &importer.source.imports);
    let mut stated = Roots::new(disk, &layout.roots[..layout.stated_roots]);
    let mut providers: HashMap<&str, Providers> = names
        .filter(|name| layout.stated_roots == 0 || stated.find(disk, name).is_none())
        .map(|name| (name.as_str(), Providers::default()))
        .collect();

    let mut relative_paths = HashSet::default();
    for (position, candidate) in candidates.iter().enumerate() {
        for path in &candidate.paths {
            let relative_path = relative(path, root);
            for (name, directory) in suffixes(&relative_path).zip(path.ancestors().skip(1)) {
                // `buf/validate/validate.proto` ends in the name of another dependency's file.
                if let Some(Providers { listed, unlisted }) = providers.get_mut(name)
                    && !(name == "validate/validate.proto"
                        && candidate.source.package == "buf.validate")
                {
                    if candidate.listed {
                        listed.push(directory, position);
                    } else if !well_known::contains(name) {
                        unlisted.push(directory, position);
                    }
                }
            }
            relative_paths.insert(relative_path);
        }
    }
    for Providers { listed, unlisted } in providers.values_mut() {
        listed.finish(candidates);
        unlisted.finish(candidates);
    }

    let mut bindings = vec![Vec::new(); candidates.len()];
    let is_top = layout
        .buf_modules
        .iter()
        .all(|it| it.project_root.is_empty());
    let mut votes = HashMap::from_iter(is_top.then_some((root.as_os_str(), 0_usize)));
    let mut unmatched = HashSet::default();
    for (position, importer) in importers() {
        for name in &importer.source.imports {
            let Some(Providers { listed, unlisted }) = providers.get(name.as_str()) else {
                bindings[position].push(None);
                continue;
            };
            let chosen = [listed, unlisted]
                .into_iter()
                .find_map(|them| them.choose(name, position, candidates));
            match chosen {
                Some((directory, _)) => *votes.entry(directory.as_os_str()).or_default() += 1,
                None => unmatched.extend((!well_known::contains(name)).then_some(name.as_str())),
            }
            bindings[position].push(chosen.map(|(_, provider)| provider));
        }
    }

    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_unstable_by_key(|&(directory, count)| (Reverse(count), directory));
    let mut roots: Vec<_> = votes
        .into_iter()
        .map(|(directory, _)| ImportRoot::new(directory.into()))
        .collect();
    if let Some(prefix) = own_prefix(root, &unmatched, &relative_paths) {
        roots.push(ImportRoot {
            prefix: prefix.to_owned(),
            directory: root.to_owned(),
        });
    }
    let cached = layout.dependencies.cached().cloned().map(ImportRoot::new);
    let mut known = Roots::new(
        disk,
        &roots.iter().cloned().chain(cached).collect::<Vec<_>>(),
    );
    unmatched.retain(|name| known.find(disk, name).is_none());
    if !unmatched.is_empty() {
        roots.extend(ignored_roots(disk, &layout.skipped, &unmatched));
    }
    let has_namesakes = providers
        .values()
        .any(|providers| providers.listed.are_several());
    Inference {
        roots,
        bindings,
        has_namesakes,
    }
}

/// Looks for absent imports near the top of what git ignores, where builds put their dependencies.
fn ignored_roots(disk: &mut Disk, skipped: &[PathBuf], names: &HashSet<&str>) -> Vec<ImportRoot> {
    let starts = skipped.iter().take(IGNORED_DIRECTORY_BUDGET);
    let mut queue: VecDeque<_> = starts
        .filter_map(|path| disk.resolve_directory(path).ok())
        .collect();
    let mut directories = Vec::new();
    while directories.len() < IGNORED_DIRECTORY_BUDGET
        && let Some(directory) = queue.pop_front()
    {
        let Ok(listing) = disk.listing(&directory) else {
            continue;
        };
        let children = listing
            .0
            .iter()
            .filter(|(_, kind)| *kind == EntryKind::Directory);
        queue.extend(
            children
                .take(IGNORED_DIRECTORY_BUDGET.saturating_sub(queue.len()))
                .map(|(name, _)| directory.join(name)),
        );
        directories.push(ImportRoot::new(directory));
    }
    let mut possible = Roots::of_real_directories(&directories);
    let mut used: Vec<_> = names
        .iter()
        .filter_map(|name| possible.find(disk, name))
        .map(|(root, _)| root)
        .collect();
    used.sort_unstable();
    used.dedup();
    used.into_iter()
        .map(|root| directories[root].clone())
        .collect()
}

/// `c`, `b/c` and `a/b/c`, for `a/b/c`.
fn suffixes(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/')
        .map(|(slash, _)| &path[slash + 1..])
        .chain([path])
}

/// The prefix under which a project imports its own files, if it is on no path: the repository's
/// name (`etcd/api/…`) or its Go module (`example.com/team/repo/api/…`).
fn own_prefix<'a>(
    root: &Path,
    unmatched: &HashSet<&'a str>,
    relative_paths: &HashSet<String>,
) -> Option<&'a str> {
    let mut votes: HashMap<&str, usize> = HashMap::default();
    for name in unmatched.iter().filter(|name| Family::of(name).is_none()) {
        let Some(rest) = suffixes(name)
            .filter(|rest| rest.len() < name.len() && relative_paths.contains(*rest))
            .last()
        else {
            continue;
        };
        let prefix = &name[..name.len() - rest.len()];
        let is_own_name = root
            .file_name()
            .is_some_and(|own| Path::new(prefix).ends_with(own));
        let is_module = prefix
            .split('/')
            .next()
            .is_some_and(|host| host.contains('.') && !host.starts_with('.'));
        // A project's `api/http.proto` is not the absent `google/api/http.proto`.
        let is_plausible =
            rest.contains('/') && !prefix.starts_with(['.', '/']) && !prefix.starts_with("google/");
        if is_own_name || is_module || is_plausible {
            *votes.entry(prefix).or_default() += if is_own_name { 2 } else { 1 };
        }
    }
    votes
        .into_iter()
        .max_by_key(|&(prefix, count)| (count, prefix))
        .map(|(prefix, _)| prefix)
}
