//! Which file an import name means, given the import roots.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::{Candidate, FileId};
use crate::disk::Disk;
use crate::layout::{ImportRoot, relative};

/// The things that go by one name, each under another root.
pub(super) struct Namesakes<'a, T> {
    /// In order of preference.
    all: Vec<(&'a Path, T)>,
    /// Filled only when there are several.
    by_root: HashMap<&'a Path, usize>,
}

impl<T> Default for Namesakes<'_, T> {
    fn default() -> Self {
        Namesakes {
            all: Vec::new(),
            by_root: HashMap::default(),
        }
    }
}

impl<'a, T: Copy + PartialEq> Namesakes<'a, T> {
    pub(super) fn push(&mut self, root: &'a Path, item: T) {
        self.all.push((root, item));
        if self.all.len() > 1 {
            self.by_root.entry(self.all[0].0).or_insert(0);
            self.by_root.entry(root).or_insert(self.all.len() - 1);
        }
    }

    /// The one under the importer's own root, else the nearest, and never the importer itself.
    /// In a repository of several services, each means its own `common.proto`.
    pub(super) fn choose(&self, importer: T, importer_path: &Path) -> Option<(&'a Path, T)> {
        let is_other = |(_, item): &(&Path, T)| *item != importer;
        if let [only] = self.all[..] {
            return Some(only).filter(is_other);
        }
        let own = importer_path
            .ancestors()
            .filter_map(|directory| Some(self.all[*self.by_root.get(directory)?]))
            .find(is_other);
        let shared_depth = |root: &Path| {
            root.components()
                .zip(importer_path.components())
                .take_while(|(a, b)| a == b)
                .count()
        };
        // Reversed because the last of equals wins.
        own.or_else(|| {
            self.all
                .iter()
                .rev()
                .copied()
                .filter(is_other)
                .max_by_key(|(root, _)| shared_depth(root))
        })
    }
}

pub(super) struct ImportNames<'a> {
    /// With where each really is.
    roots: Vec<(&'a ImportRoot, PathBuf)>,
    listed: HashMap<String, Namesakes<'a, FileId>>,
}

impl<'a> ImportNames<'a> {
    /// Also returns the shortest name of each listed file, if it is under any root.
    pub(super) fn new(
        disk: &mut Disk,
        roots: &'a [ImportRoot],
        listed: &[Candidate],
    ) -> (ImportNames<'a>, Vec<Option<String>>) {
        let roots: Vec<_> = roots
            .iter()
            .filter_map(|root| Some((root, disk.resolve_directory(&root.directory).ok()?)))
            .collect();
        let mut by_directory: HashMap<&OsStr, Vec<usize>> = HashMap::default();
        for (position, (root, real)) in roots.iter().enumerate() {
            by_directory
                .entry(real.as_os_str())
                .or_default()
                .push(position);
            if root.directory != *real {
                by_directory
                    .entry(root.directory.as_os_str())
                    .or_default()
                    .push(position);
            }
        }

        let mut names = Vec::new();
        let mut shortest = Vec::with_capacity(listed.len());
        for (id, file) in (0..).zip(listed) {
            let first = names.len();
            for path in file
                .paths
                .iter()
                .copied()
                .filter(|path| path.as_os_str() != file.real)
                .chain([file.real])
            {
                for directory in path.ancestors().skip(1) {
                    for &position in by_directory
                        .get(directory.as_os_str())
                        .into_iter()
                        .flatten()
                    {
                        names.push((
                            position,
                            roots[position].0.prefix.clone() + &relative(path, directory),
                            id,
                        ));
                    }
                }
            }
            shortest.push(
                names[first..]
                    .iter()
                    .map(|(_, name, _)| name)
                    .min_by_key(|name| name.len())
                    .cloned(),
            );
        }

        names.sort_by_key(|(position, ..)| *position);
        let mut listed: HashMap<String, Namesakes<FileId>> = HashMap::default();
        for (position, name, id) in names {
            listed
                .entry(name)
                .or_default()
                .push(&roots[position].0.directory, id);
        }
        (ImportNames { roots, listed }, shortest)
    }

    /// Among the listed files.
    pub(super) fn find(
        &self,
        name: &str,
        importer: FileId,
        importer_path: &Path,
    ) -> Option<FileId> {
        Some(self.listed.get(name)?.choose(importer, importer_path)?.1)
    }

    /// Under each root in turn, as protoc does.
    pub(super) fn search(&self, disk: &mut Disk, name: &str) -> Option<PathBuf> {
        self.roots
            .iter()
            .find_map(|(root, real)| disk.find_file(real, name.strip_prefix(&root.prefix)?))
    }
}
