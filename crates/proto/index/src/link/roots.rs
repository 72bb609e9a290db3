//! The import roots as one tree of names, in which the first root that has a file wins.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::Candidate;
use crate::disk::{Disk, EntryKind, Target};
use crate::layout::{ImportRoot, is_proto, relative};

/// The directories that one prefix of names leads to, merged. Looking a name up in each in turn
/// would be quadratic where every service of a repository is a root.
#[derive(Default)]
struct Level {
    /// With the position of each one's root, in order.
    directories: Vec<(usize, PathBuf)>,
    /// Positions in `directories`.
    entries: HashMap<OsString, Vec<(usize, EntryKind)>>,
}

#[derive(Default)]
pub(super) struct Roots {
    /// Where the roots really are, by their prefix.
    starts: HashMap<String, Vec<(usize, PathBuf)>>,
    /// Their prefixes, by both their stated and their real directory.
    prefixes: HashMap<OsString, Vec<String>>,
    /// Those that a name has led through, by prefix.
    levels: HashMap<String, Level>,
}

impl Roots {
    pub(super) fn new(disk: &mut Disk, roots: &[ImportRoot]) -> Roots {
        Roots::resolving(roots, |directory| disk.resolve_directory(directory).ok())
    }

    pub(super) fn of_real_directories(roots: &[ImportRoot]) -> Roots {
        Roots::resolving(roots, |directory| Some(directory.to_owned()))
    }

    fn resolving(roots: &[ImportRoot], mut resolve: impl FnMut(&Path) -> Option<PathBuf>) -> Roots {
        let mut merged = Roots::default();
        for (position, ImportRoot { prefix, directory }) in roots.iter().enumerate() {
            let Some(real) = resolve(directory) else {
                continue;
            };
            for path in [directory, &real] {
                merged
                    .prefixes
                    .entry(path.into())
                    .or_default()
                    .push(prefix.clone());
            }
            merged
                .starts
                .entry(prefix.clone())
                .or_default()
                .push((position, real));
        }
        merged
    }

    /// `None` if the file is under no root.
    pub(super) fn shortest_name(&self, file: &Candidate) -> Option<String> {
        let paths = file
            .paths
            .iter()
            .copied()
            .filter(|path| path.as_os_str() != file.real)
            .chain([file.real]);
        let names = paths.flat_map(|path| {
            path.ancestors().skip(1).flat_map(move |directory| {
                let prefixes = self
                    .prefixes
                    .get(directory.as_os_str())
                    .into_iter()
                    .flatten();
                prefixes.map(move |prefix| prefix.clone() + &relative(path, directory))
            })
        });
        names.min_by_key(String::len)
    }

    /// The position of the root, and where the file really is. It goes by directory listings, so
    /// that any number of absent names cost nothing to check again.
    pub(super) fn find(&mut self, disk: &mut Disk, name: &str) -> Option<(usize, PathBuf)> {
        // Most names are in a directory that an earlier one has led to.
        let (directory, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        if let Some(level) = self.levels.get(directory) {
            return level.file(disk, file);
        }
        let (mut prefix, mut rest) = ("", name);
        let mut reached = Vec::new();
        loop {
            if !self.levels.contains_key(prefix) {
                reached.extend(self.starts.get(prefix).into_iter().flatten().cloned());
                self.levels
                    .insert(prefix.to_owned(), Level::new(disk, reached));
            }
            let level = &self.levels[prefix];
            let Some((part, after)) = rest.split_once('/') else {
                return level.file(disk, rest);
            };
            (prefix, rest) = (&name[..name.len() - after.len()], after);
            reached = if self.levels.contains_key(prefix) {
                Vec::new()
            } else {
                level.subdirectories(disk, part)
            };
            if reached.is_empty()
                && !self.levels.contains_key(prefix)
                && !self.starts.keys().any(|start| start.starts_with(prefix))
            {
                return None;
            }
        }
    }
}

impl Level {
    fn new(disk: &mut Disk, mut directories: Vec<(usize, PathBuf)>) -> Level {
        directories.sort();
        let mut level = Level::default();
        for (position, (_, directory)) in directories.iter().enumerate() {
            for (name, kind) in disk
                .listing(directory)
                .iter()
                .flat_map(|listing| &listing.0)
            {
                level
                    .entries
                    .entry(name.clone())
                    .or_default()
                    .push((position, *kind));
            }
        }
        Level {
            directories,
            ..level
        }
    }

    fn targets(&self, disk: &mut Disk, name: &str) -> impl Iterator<Item = (usize, Target)> {
        self.entries
            .get(std::ffi::OsStr::new(name))
            .into_iter()
            .flatten()
            .filter_map(move |&(position, kind)| {
                let (root, directory) = &self.directories[position];
                let real = directory.join(name);
                let target = match kind {
                    EntryKind::Link => disk.resolve(&real).ok()?,
                    _ => Target {
                        real,
                        is_directory: kind == EntryKind::Directory,
                    },
                };
                Some((*root, target))
            })
    }

    fn subdirectories(&self, disk: &mut Disk, name: &str) -> Vec<(usize, PathBuf)> {
        self.targets(disk, name)
            .filter_map(|(root, target)| Some((root, target.into_directory().ok()?)))
            .collect()
    }

    fn file(&self, disk: &mut Disk, name: &str) -> Option<(usize, PathBuf)> {
        let if_file =
            |(root, target): (usize, Target)| (!target.is_directory).then_some((root, target.real));
        if is_proto(name.as_ref()) {
            return self.targets(disk, name).find_map(if_file);
        }
        // Listings leave other names out.
        self.directories.iter().find_map(|(root, directory)| {
            if_file((*root, disk.resolve(&directory.join(name)).ok()?))
        })
    }
}
