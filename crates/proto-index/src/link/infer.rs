//! Works out a project's import roots from the imports that its files contain.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::Candidate;
use super::names::Namesakes;
use crate::layout::{ImportRoot, relative};
use crate::well_known;

/// The files that end in one imported name. An unlisted one is a last resort.
#[derive(Default)]
struct Providers<'a> {
    listed: Namesakes<'a, usize>,
    unlisted: Namesakes<'a, usize>,
}

/// The most used first. The project root is always among them.
pub(super) fn import_roots(root: &Path, candidates: &[Candidate]) -> Vec<ImportRoot> {
    let importers = || {
        candidates
            .iter()
            .enumerate()
            .filter(|(_, candidate)| candidate.listed)
    };
    let mut providers: HashMap<&str, Providers> = importers()
        .flat_map(|(_, importer)| &importer.source.imports)
        .map(|name| (name.as_str(), Providers::default()))
        .collect();

    let mut relative_paths = HashSet::default();
    for (position, candidate) in candidates.iter().enumerate() {
        for path in &candidate.paths {
            let relative_path = relative(path, root);
            for (name, directory) in suffixes(&relative_path).zip(path.ancestors().skip(1)) {
                if let Some(Providers { listed, unlisted }) = providers.get_mut(name) {
                    if candidate.listed { listed } else { unlisted }.push(directory, position);
                }
            }
            relative_paths.insert(relative_path);
        }
    }

    let mut votes: HashMap<&Path, usize> = HashMap::from_iter([(root, 0)]);
    let mut unmatched = HashSet::default();
    for (position, importer) in importers() {
        for name in &importer.source.imports {
            let Providers { listed, unlisted } = &providers[name.as_str()];
            let path = importer.paths[0];
            let is_built_in = || well_known::contains(name);
            match listed
                .choose(position, path)
                .or_else(|| unlisted.choose(position, path).filter(|_| !is_built_in()))
            {
                Some((directory, _)) => *votes.entry(directory).or_default() += 1,
                None => unmatched.extend((!is_built_in()).then_some(name.as_str())),
            }
        }
    }

    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_unstable_by_key(|&(directory, count)| (Reverse(count), directory));
    let roots = votes
        .into_iter()
        .map(|(directory, _)| ImportRoot::new(directory.to_owned()));
    let prefix = own_prefix(root, &unmatched, &relative_paths);
    roots
        .chain(prefix.map(|prefix| ImportRoot {
            prefix: prefix.to_owned(),
            directory: root.to_owned(),
        }))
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
    for name in unmatched {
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
