//! An earlier version of a project, read with the layout that it had.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::disk::{self, Change, Disk};
use crate::git::{self, Commit, Omitted, Snapshot};
use crate::layout::Layout;
use crate::link::{self, Loans};
use crate::project::real_directory;
use crate::{Error, Index, Project, ReadError};

/// Enough for `HEAD`, the main branch and a release.
const KEPT_VERSIONS: usize = 3;

#[derive(Clone, Copy)]
pub enum Against<'a> {
    Revision(&'a str),
    /// Absolute, or from the project root.
    Directory(&'a Path),
}

/// What a project is compared with.
pub struct Baseline {
    pub(crate) index: Arc<Index>,
    /// That of the project as it is now.
    root: PathBuf,
    boundary: Option<PathBuf>,
    /// Where the earlier version lies, if it is not in git.
    directory: Option<PathBuf>,
    omitted: Omitted,
    /// The last commit that `HEAD` shares with the earlier version, if that has later ones.
    pub(crate) fork_point: Option<String>,
    pub(crate) has_unread_submodule: bool,
}

/// Why a file of the earlier version is not in the current one.
pub(crate) enum Fate {
    Deleted,
    Excluded,
    Unreadable,
}

impl Baseline {
    /// The project as it is on disk, for edits that are not yet written.
    pub(crate) fn of_working_tree(project: &Project, index: Arc<Index>) -> Baseline {
        Baseline {
            index,
            root: project.root().to_owned(),
            boundary: project.boundary.clone(),
            directory: None,
            omitted: Omitted::around(project.root(), project.boundary.as_deref()),
            fork_point: None,
            has_unread_submodule: false,
        }
    }

    /// Whether a path of the current index is not of the earlier version, which may lie within.
    pub(crate) fn is_current(&self, path: &str) -> bool {
        (self.directory.as_ref()).is_none_or(|it| !leads_into(it, &self.root, path))
    }

    /// The same the other way round. A directory also has what a sparse checkout lacks.
    pub(crate) fn is_earlier(&self, path: &str) -> bool {
        self.directory.as_ref().is_none_or(|it| {
            !leads_into(&self.root, it, path) && !self.omitted.covers(&self.root.join(path))
        })
    }

    /// The paths of the project's `.proto` files that a sparse checkout lacks.
    pub(crate) fn not_checked_out(&self) -> Vec<String> {
        let inside = self
            .omitted
            .schemas
            .iter()
            .filter_map(|it| it.strip_prefix(&self.root).ok());
        inside.map(|it| it.display().to_string()).collect()
    }

    /// The directories of those of `paths` that lie in a git repository below the root, of which
    /// the earlier version has no file.
    pub(crate) fn separate_repositories<'p>(
        &self,
        paths: impl Iterator<Item = &'p str>,
    ) -> Vec<String> {
        if self.directory.is_some() {
            return Vec::new();
        }
        let directories: BTreeSet<_> = paths
            .map(Path::new)
            .filter(|it| it.is_relative() && !it.starts_with(".."))
            .flat_map(|it| it.ancestors().skip(1))
            .collect();
        let is_known = |top: &Path| {
            self.index
                .files()
                .any(|it| Path::new(it.path()).starts_with(top))
        };
        (directories.into_iter())
            .filter(|it| {
                *it != Path::new("") && git::is_checkout(&self.root.join(it)) && !is_known(it)
            })
            .map(|it| it.display().to_string())
            .collect()
    }

    pub(crate) fn fate(&self, path: &str) -> Fate {
        let target = disk::resolve(&self.root.join(path), self.boundary.as_deref());
        match target.and_then(|target| disk::read_text(&target.real)) {
            Ok(_) => Fate::Excluded,
            Err(ReadError::Missing | ReadError::NotFile) => Fate::Deleted,
            Err(_) => Fate::Unreadable,
        }
    }
}

/// Whether `inner` lies within `outer`, and `path` leads from `outer` into it.
fn leads_into(inner: &Path, outer: &Path, path: &str) -> bool {
    (inner.strip_prefix(outer)).is_ok_and(|inner| Path::new(path).starts_with(inner))
}

#[derive(PartialEq)]
enum Origin {
    /// The id of a commit's tree, and what is left out of it.
    Tree(String, Omitted),
    Directory(PathBuf),
}

/// An earlier version, with all that could make it out of date.
struct Version {
    origin: Origin,
    index: Arc<Index>,
    /// For a commit, only what was read outside the repository.
    disk: Disk,
    loans: Loans,
    unread_submodules: Vec<PathBuf>,
}

/// The last used first.
#[derive(Default)]
pub(crate) struct Versions(Mutex<VecDeque<Version>>);

impl Project {
    /// `current` lends its parsed files, and the dependencies that the earlier version lacks.
    pub fn baseline(&self, against: Against, current: &Index) -> Result<Baseline, Error> {
        let boundary = self.boundary.as_deref();
        let (origin, commit, directory) = match against {
            Against::Revision(revision) => {
                let commit = Commit::find(self.root(), revision, boundary)?;
                (
                    Origin::Tree(commit.tree.clone(), commit.omitted.clone()),
                    Some(commit),
                    None,
                )
            }
            Against::Directory(path) => {
                let real = real_directory(&self.root().join(path), boundary)?;
                if real == self.root() {
                    return Err(Error::AgainstItself);
                }
                (Origin::Directory(real.clone()), None, Some(real))
            }
        };
        let omitted = match &commit {
            Some(commit) => commit.omitted.clone(),
            None => Omitted::around(self.root(), boundary),
        };
        let fork_point = commit.as_ref().and_then(|it| it.fork_point.clone());
        let mut versions = (self.versions.0.lock()).unwrap_or_else(PoisonError::into_inner);
        let position = versions.iter().position(|it| it.origin == origin);
        let mut kept = position.and_then(|position| versions.remove(position));
        let version = match kept.take_if(|version| version.holds(current)) {
            Some(version) => version,
            None => {
                let disk = kept.map_or_else(|| self.new_disk(), |version| version.disk);
                self.read_version(origin, commit, disk, current)?
            }
        };
        let index = Arc::clone(&version.index);
        let has_unread_submodule = !version.unread_submodules.is_empty();
        versions.push_front(version);
        versions.truncate(KEPT_VERSIONS);
        Ok(Baseline {
            index,
            root: self.root().to_owned(),
            boundary: self.boundary.clone(),
            directory,
            omitted,
            fork_point,
            has_unread_submodule,
        })
    }

    fn read_version(
        &self,
        origin: Origin,
        commit: Option<Commit>,
        mut disk: Disk,
        current: &Index,
    ) -> Result<Version, Error> {
        let root = match &origin {
            Origin::Tree(..) => self.root(),
            Origin::Directory(directory) => directory,
        };
        let snapshot = commit.map(|commit| Snapshot::new(commit, self.boundary.clone()));
        disk.begin_earlier_version(root, snapshot, current);
        let index = Layout::survey(&mut disk, root, &self.environment).and_then(|layout| {
            disk.set_encoding(layout.encoding);
            let linked = link::link(&mut disk, &self.well_known, root, &layout, Some(current))?;
            Ok(Index::new(linked, layout.has_config))
        });
        let unread_submodules = disk
            .end_earlier_version()
            .map(Snapshot::finish)
            .transpose()?;
        let mut index = index.map_err(|error| Error::EarlierVersion(Box::new(error)))?;
        Ok(Version {
            origin,
            loans: std::mem::take(&mut index.linked.loans),
            index: Arc::new(index),
            disk,
            unread_submodules: unread_submodules.unwrap_or_default(),
        })
    }
}

impl Version {
    fn holds(&mut self, current: &Index) -> bool {
        matches!(self.disk.refresh(), Change::None)
            && self.loans.still_hold(current)
            && !self.unread_submodules.iter().any(|it| git::is_checkout(it))
    }
}
