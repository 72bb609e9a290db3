//! A commit as a tree of files that stands where the working tree does. Only what is asked for is
//! read, so a small project in a large repository costs little.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::objects::Objects;
use super::{Commit, GitError, is_checkout, resolve};
use crate::ReadError;
use crate::disk::{EntryKind, Target};

/// As on Linux.
const MAX_LINKS: usize = 40;

/// Each submodule needs a process of its own.
const MAX_OPEN_REPOSITORIES: usize = 32;

#[derive(Clone)]
struct Entry {
    kind: EntryKind,
    /// Then `id` is that of a commit in another repository.
    is_submodule: bool,
    id: String,
    /// The top of the repository whose tree has this entry.
    repository: Arc<Path>,
}

type Tree = BTreeMap<OsString, Entry>;

pub(crate) enum Located {
    Inside(Target),
    /// The path leaves the repository, and goes on as this one.
    Outside(PathBuf),
}

pub(crate) struct Snapshot {
    top: Arc<Path>,
    boundary: Option<PathBuf>,
    /// What a sparse checkout lacks.
    omitted: BTreeSet<PathBuf>,
    repositories: HashMap<Arc<Path>, Objects>,
    /// By directory. Those above one that is here are here too.
    trees: HashMap<PathBuf, Result<Arc<Tree>, ReadError>>,
    /// The first, after which nothing more is read.
    failure: Option<GitError>,
    unread_submodules: Vec<PathBuf>,
}

impl Snapshot {
    pub(crate) fn new(commit: Commit, boundary: Option<PathBuf>) -> Snapshot {
        let top: Arc<Path> = commit.top.into();
        let mut snapshot = Snapshot {
            top: Arc::clone(&top),
            boundary,
            omitted: commit.omitted.paths,
            repositories: HashMap::from_iter([(Arc::clone(&top), commit.objects)]),
            trees: HashMap::default(),
            failure: None,
            unread_submodules: Vec::new(),
        };
        let tree = snapshot.read_tree(&top, &commit.tree, &top);
        snapshot.trees.insert(top.to_path_buf(), tree);
        snapshot
    }

    pub(crate) fn top(&self) -> &Path {
        &self.top
    }

    /// The submodules that could not be read, or else why the rest cannot be trusted.
    pub(crate) fn finish(self) -> Result<Vec<PathBuf>, GitError> {
        self.failure.map_or(Ok(self.unread_submodules), Err)
    }

    /// Follows the links in `path` as they were in the commit.
    pub(crate) fn locate(&mut self, path: &Path) -> Result<Located, ReadError> {
        let mut path = path.to_owned();
        'path: for _ in 0..MAX_LINKS {
            let Ok(inside) = path.strip_prefix(&self.top) else {
                return Ok(Located::Outside(path));
            };
            let (mut real, mut is_directory) = (self.top.to_path_buf(), true);
            let mut parts = inside.components();
            while let Some(part) = parts.next() {
                let onwards = |start: PathBuf| start.components().chain(parts.clone()).collect();
                if part == Component::ParentDir {
                    real.pop();
                    if !real.starts_with(&self.top) {
                        path = onwards(real);
                        continue 'path;
                    }
                    continue;
                }
                let next = real.join(part);
                let kind = self.entry(&next)?.kind;
                if kind == EntryKind::Link {
                    path = onwards(real.join(os_string(&self.content(&next)?)));
                    continue 'path;
                }
                (real, is_directory) = (next, kind == EntryKind::Directory);
            }
            return Ok(Located::Inside(Target { real, is_directory }));
        }
        Err(ReadError::System("its links go round in a circle".into()))
    }

    /// In order of name.
    pub(crate) fn entries(&mut self, real: &Path) -> Result<Vec<(OsString, EntryKind)>, ReadError> {
        let tree = self.tree(real)?;
        let entries = tree.iter().map(|(name, it)| (name.clone(), it.kind));
        Ok(entries.collect())
    }

    pub(crate) fn id(&mut self, real: &Path) -> Result<String, ReadError> {
        Ok(self.entry(real)?.id)
    }

    pub(crate) fn content(&mut self, real: &Path) -> Result<Vec<u8>, ReadError> {
        let entry = self.entry(real)?;
        if entry.kind == EntryKind::Directory {
            return Err(ReadError::NotFile);
        }
        self.read(&entry.repository, &entry.id, real)
    }

    fn entry(&mut self, real: &Path) -> Result<Entry, ReadError> {
        let (parent, name) = (real.parent().zip(real.file_name())).ok_or(ReadError::Missing)?;
        let tree = self.tree(parent)?;
        tree.get(name).cloned().ok_or(ReadError::Missing)
    }

    fn tree(&mut self, real: &Path) -> Result<Arc<Tree>, ReadError> {
        let unknown = |directory: &&Path| !self.trees.contains_key(*directory);
        let unread: Vec<_> = real.ancestors().take_while(unknown).collect();
        for directory in unread.into_iter().rev() {
            let tree = self.entry(directory).and_then(|entry| match entry.kind {
                _ if entry.is_submodule => self.read_submodule(directory, &entry.id),
                EntryKind::Directory => self.read_tree(&entry.repository, &entry.id, directory),
                _ => Err(ReadError::Missing),
            });
            self.trees.insert(directory.to_owned(), tree);
        }
        self.trees[real].clone()
    }

    fn read_submodule(&mut self, directory: &Path, commit: &str) -> Result<Arc<Tree>, ReadError> {
        let repository = directory.into();
        let found = is_checkout(directory).then(|| resolve(self.open(&repository)?, commit));
        if let Some(Ok(Some(ids))) = found {
            return self.read_tree(&repository, &ids.tree, directory);
        }
        self.unread_submodules.push(directory.to_owned());
        // One that was never checked out is as empty now as it was then.
        if found.is_none() && directory.is_dir() {
            return Ok(Arc::default());
        }
        let cause = format!("the commit {commit:.12} of this submodule cannot be read here");
        Err(ReadError::System(cause))
    }

    /// Each entry is `MODE NAME`, a zero, and an id in binary.
    fn read_tree(
        &mut self,
        repository: &Arc<Path>,
        id: &str,
        path: &Path,
    ) -> Result<Arc<Tree>, ReadError> {
        let content = self.read(repository, id, path)?;
        let (mut tree, mut rest) = (Tree::new(), content.as_slice());
        while let Some(space) = memchr::memchr(b' ', rest)
            && let Some(length) = memchr::memchr(0, &rest[space..])
            && let Some((id, after)) = rest[space + length + 1..].split_at_checked(id.len() / 2)
        {
            let (mode, name) = (&rest[..space], &rest[space + 1..space + length]);
            let entry = Entry {
                kind: match mode {
                    b"40000" | b"040000" | b"160000" => EntryKind::Directory,
                    b"120000" => EntryKind::Link,
                    _ => EntryKind::File,
                },
                is_submodule: mode == b"160000",
                id: hexadecimal(id),
                repository: Arc::clone(repository),
            };
            // git checks out no such name, and it would lead out of the tree.
            if !matches!(name, b"" | b"." | b"..") && !name.contains(&b'/') {
                tree.insert(os_string(name), entry);
            }
            rest = after;
        }
        if !self.omitted.is_empty() {
            tree.retain(|name, _| !self.omitted.contains(&path.join(name)));
        }
        Ok(Arc::new(tree))
    }

    fn read(
        &mut self,
        repository: &Arc<Path>,
        id: &str,
        path: &Path,
    ) -> Result<Vec<u8>, ReadError> {
        if self.failure.is_some() {
            return Err(ReadError::Missing);
        }
        let missing = || GitError::MissingObject(path.to_owned());
        self.failure = Some(match self.open(repository).and_then(|it| it.read(id)) {
            Ok(Some(object)) => return object.content.ok_or(ReadError::TooLarge),
            Ok(None) => missing(),
            // Some versions of git stop when they may not fetch.
            Err(GitError::Failed(said)) if said.contains("promisor") => missing(),
            Err(error) => error,
        });
        Err(ReadError::Missing)
    }

    fn open(&mut self, repository: &Arc<Path>) -> Result<&mut Objects, GitError> {
        let objects = match self.repositories.remove(repository) {
            Some(objects) => objects,
            None => Objects::open(repository, self.boundary.as_deref())?,
        };
        if self.repositories.len() == MAX_OPEN_REPOSITORIES {
            self.repositories.clear();
        }
        let slot = self.repositories.entry(Arc::clone(repository));
        Ok(slot.or_insert(objects))
    }
}

pub(super) fn hexadecimal(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let digits = digits.filter_map(|digit| char::from_digit(digit.into(), 16));
    digits.collect()
}

#[cfg(unix)]
fn os_string(bytes: &[u8]) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec())
}

#[cfg(not(unix))]
fn os_string(bytes: &[u8]) -> OsString {
    String::from_utf8_lossy(bytes).into_owned().into()
}
