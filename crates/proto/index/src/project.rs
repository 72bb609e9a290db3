//! Projects that stay current between calls.

use std::collections::VecDeque;
use std::fs::OpenOptions;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::baseline::Versions;
use crate::disk::{self, Change, Disk};
use crate::git::History;
use crate::layout::{self, Layout};
use crate::link::{self, Selection};
use crate::well_known::WellKnown;
use crate::{CONFIG_FILE, Environment, Error, Index, ReadError, write};

/// How many projects stay in memory. Another is read again when it is next asked for.
const KEPT_PROJECTS: usize = 8;

/// Opens projects, and keeps those last used.
pub struct Projects {
    environment: Environment,
    boundary: Option<PathBuf>,
    is_read_only: bool,
    recent: Mutex<VecDeque<Arc<Project>>>,
}

impl Projects {
    pub fn new(environment: Environment) -> Projects {
        Projects {
            environment,
            boundary: None,
            is_read_only: false,
            recent: Mutex::default(),
        }
    }

    /// Projects that open nothing outside `directory`, wherever links and configs point.
    pub fn confined(environment: Environment, directory: &Path) -> Result<Projects, Error> {
        Ok(Projects {
            boundary: Some(real_directory(directory, None)?),
            ..Projects::new(environment)
        })
    }

    /// Projects that are opened from now on write nothing, not even to undo an interrupted edit.
    pub fn forbid_writes(&mut self) {
        self.is_read_only = true;
    }

    pub fn open(&self, directory: &Path) -> Result<Arc<Project>, Error> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        // The way to a root is watched too, so it need not be resolved again.
        if let Some(last) = recent().front()
            && last.root == directory
            && last.unchanged_index().is_some()
        {
            return Ok(Arc::clone(last));
        }
        let root = real_directory(directory, self.boundary.as_deref())?;
        let mut recent = recent();
        let kept = recent
            .iter()
            .position(|project| project.root == root)
            .and_then(|position| recent.remove(position));
        let project = kept.unwrap_or_else(|| {
            let (environment, boundary) = (self.environment.clone(), self.boundary.clone());
            Arc::new(Project {
                history: Arc::new(History::new(&root, boundary.clone())),
                root,
                environment,
                boundary,
                is_read_only: self.is_read_only,
                well_known: WellKnown::default(),
                state: Mutex::default(),
                versions: Versions::default(),
            })
        });
        recent.push_front(Arc::clone(&project));
        recent.truncate(KEPT_PROJECTS);
        Ok(project)
    }
}

pub(crate) fn real_directory(path: &Path, boundary: Option<&Path>) -> Result<PathBuf, Error> {
    let absolute = std::path::absolute(path).map_err(ReadError::from);
    let real = absolute.and_then(|path| disk::resolve(&path, boundary)?.into_directory());
    real.map_err(|cause| Error::Root {
        path: path.to_owned(),
        cause,
    })
}

pub struct Project {
    root: PathBuf,
    pub(crate) environment: Environment,
    pub(crate) boundary: Option<PathBuf>,
    pub(crate) is_read_only: bool,
    pub(crate) well_known: WellKnown,
    pub(crate) versions: Versions,
    history: Arc<History>,
    state: Mutex<Option<State>>,
}

struct State {
    disk: Disk,
    /// Absent after a failure, which leaves the parsed files for the next try.
    current: Option<(Layout, Arc<Index>)>,
    /// The warning about an interrupted edit that the index has.
    interruption: Option<String>,
}

impl Project {
    /// Whether `directory` holds a config, a buf file or `.git`.
    pub fn is_marked(directory: &Path) -> bool {
        layout::is_project_root(directory)
    }

    /// Absolute, with links resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The directory outside which nothing may be read, if there is one.
    pub fn boundary(&self) -> Option<&Path> {
        self.boundary.as_deref()
    }

    pub(crate) fn new_disk(&self) -> Disk {
        Disk::new(self.boundary.clone(), layout::matters)
    }

    /// The project as it is on disk now. Only what has changed since the last call is read again.
    pub fn index(&self) -> Result<Arc<Index>, Error> {
        self.load(write::settle(self))
    }

    pub(crate) fn load(&self, interruption: Option<String>) -> Result<Arc<Index>, Error> {
        // The state is taken out while it is changed, so a panic leaves none and not a broken one.
        let mut slot = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut state, change) = match slot.take() {
            // A command asks once, and so never pays for watches.
            None => (
                State {
                    disk: self.new_disk(),
                    current: None,
                    interruption: None,
                },
                Change::Layout,
            ),
            Some(mut state) => {
                state.disk.watch();
                let change = state.disk.refresh();
                (state, change)
            }
        };
        if self.history.begin_call() || state.interruption != interruption {
            (state.current, state.interruption) = (None, interruption);
        }
        let index = self.update(&mut state, change);
        *slot = Some(state);
        index
    }

    /// The last index, if file events vouch for it. This never waits and reads no file.
    pub fn unchanged_index(&self) -> Option<Arc<Index>> {
        let slot = self.state.try_lock().ok()?;
        let state = slot.as_ref().filter(|it| it.interruption.is_none())?;
        let (_, index) = state.current.as_ref()?;
        // A commit makes no event, and may outdate a diagnostic.
        (!self.history.is_quoted() && state.disk.is_unchanged()).then(|| Arc::clone(index))
    }

    fn update(
        &self,
        State {
            disk,
            current,
            interruption,
        }: &mut State,
        change: Change,
    ) -> Result<Arc<Index>, Error> {
        if let (Change::None, Some((_, index))) = (&change, &current) {
            return Ok(Arc::clone(index));
        }
        let (layout, earlier) = current.take().unzip();
        let (layout, edited) = match (layout, change) {
            (Some(layout), Change::Contents(edited)) => (layout, Some(edited)),
            _ => (Layout::survey(disk, &self.root, &self.environment)?, None),
        };
        let has_same_layout = edited.is_some();
        disk.set_encoding(layout.encoding);
        let relinked = (earlier.as_ref().zip(edited))
            .and_then(|(earlier, edited)| link::relink(disk, &earlier.linked, &edited));
        let linked = match relinked {
            Some(linked) => linked,
            None => {
                let mut linked = link::link(disk, &self.well_known, &self.root, &layout, None)?;
                linked.warnings.splice(..0, interruption.clone());
                disk.sweep(!has_same_layout);
                linked
            }
        };
        let mut index = Index::new(linked, layout.has_config);
        index.history = Some(Arc::clone(&self.history));
        index.interruption.clone_from(interruption);
        if let Some(earlier) = earlier {
            index.inherit_checks(&earlier, has_same_layout);
            // The answer need not wait for it to be freed.
            rayon::spawn(move || drop(earlier));
        }
        let index = Arc::new(index);
        *current = Some((layout, Arc::clone(&index)));
        Ok(index)
    }

    /// Writes a config that states the layout found without one. It never overwrites, and never
    /// writes through a link.
    pub fn write_config(&self) -> Result<(), Error> {
        let path = self.root.join(CONFIG_FILE);
        if path.symlink_metadata().is_ok() {
            return Err(Error::AlreadyInitialized);
        }
        let text = self.starter_config()?;
        let file = OpenOptions::new().write(true).create_new(true).open(&path);
        file.and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|cause| match cause.kind() {
                ErrorKind::AlreadyExists => Error::AlreadyInitialized,
                _ => Error::Write { path, cause },
            })
    }

    fn starter_config(&self) -> Result<String, Error> {
        let disk = &mut self.new_disk();
        let layout = Layout::survey(disk, &self.root, &self.environment)?;
        let selection = Selection::new(disk, &self.root, &layout)?;
        let listed = selection
            .candidates
            .iter()
            .filter(|candidate| candidate.listed);
        let paths: Vec<&Path> = listed
            .flat_map(|candidate| candidate.paths.iter().copied())
            .collect();
        let roots = (!selection.has_namesakes).then_some(selection.roots.as_slice());
        layout::starter_config(disk, &self.root, &layout, &paths, roots)
    }
}
