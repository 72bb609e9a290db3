//! File events, which say what needs no check before an answer.
//!
//! Events never stand in for a check: they only choose what is checked. A path is watched first and
//! checked afterwards, so no change falls between the two. Whatever cannot be watched exactly is
//! checked before every answer.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod system;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use self::system::{Queue, WatchId};

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// What a system reports of one watched file or directory.
enum Event {
    Written,
    Opened,
    Closed,
    /// It was moved or deleted, or its permissions or its links changed.
    Altered,
    /// A directory gained or lost this name.
    Entry(OsString),
}

/// Why something has no watch.
enum Refusal {
    /// It cannot be read, or its file system can change without an event.
    Inexact,
    Limit,
}

/// What must be checked again.
#[derive(Default)]
pub(super) struct Suspects {
    pub(super) everything: bool,
    /// Some path may lead elsewhere now.
    pub(super) routes: bool,
    /// With whether each was written, which its stamp may not show.
    pub(super) paths: Vec<(PathBuf, bool)>,
}

impl Suspects {
    fn add(&mut self, watch: &Watch, is_written: bool) {
        (self.paths).extend(watch.paths.iter().map(|path| (path.clone(), is_written)));
    }
}

/// A real path whose parent is watched.
#[derive(Default)]
struct Node {
    /// Absent if only its name matters.
    watch: Option<WatchId>,
    is_on_route: bool,
}

#[derive(Default)]
struct Watch {
    /// Hard links and bind mounts give one file several.
    paths: Vec<PathBuf>,
    /// Whoever has a file open may write to it through a mapping, which makes no event.
    openers: usize,
}

#[derive(Default)]
pub(super) struct Watcher {
    /// Absent if there are no events to be had.
    queue: Option<Queue>,
    /// In this order a directory is followed by all that is under it.
    nodes: BTreeMap<PathBuf, Node>,
    watches: HashMap<WatchId, Watch>,
    most_watches: usize,
    /// Those that have lost a path since the last release.
    orphans: Vec<WatchId>,
}

impl Watcher {
    pub(super) fn start() -> Watcher {
        Watcher {
            queue: Queue::open(),
            most_watches: system::most_watches(),
            ..Watcher::default()
        }
    }

    /// Whether [`Watcher::drain`] will report every later change to the file or directory `real`.
    pub(super) fn watch(&mut self, real: &Path) -> bool {
        self.watch_of(real)
            .is_some_and(|id| self.watches[&id].openers == 0)
    }

    /// Whether a program may be writing to `real` through a mapping, which its stamp need not show.
    pub(super) fn is_open(&self, real: &Path) -> bool {
        let id = self.nodes.get(real).and_then(|node| node.watch);
        id.is_some_and(|id| self.watches[&id].openers > 0)
    }

    /// Whether [`Watcher::drain`] will report it when `path` comes to lead elsewhere.
    pub(super) fn watch_route(&mut self, path: &Path) -> bool {
        let (mut real, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
        loop {
            let mut components = rest.components();
            let Some(component) = components.next() else {
                return true;
            };
            let mut after = components.as_path().to_owned();
            if !matches!(component, Component::Prefix(_) | Component::RootDir)
                && self.watch_of(&real).is_none()
            {
                return false;
            }
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Prefix(_) | Component::RootDir => real.push(component),
                Component::Normal(name) => {
                    real.push(name);
                    self.nodes.entry(real.clone()).or_default().is_on_route = true;
                    match fs::symlink_metadata(&real) {
                        Ok(metadata) if metadata.is_dir() => {}
                        Ok(metadata) if metadata.is_symlink() => {
                            links += 1;
                            let (Ok(target), ..=MOST_LINKS) = (fs::read_link(&real), links) else {
                                return false;
                            };
                            after = target.join(after);
                            real.pop();
                        }
                        Ok(_) => return true,
                        Err(error) => return error.kind() == std::io::ErrorKind::NotFound,
                    }
                }
            }
            rest = after;
        }
    }

    fn watch_of(&mut self, real: &Path) -> Option<WatchId> {
        if let Some(id) = self.nodes.get(real).and_then(|node| node.watch) {
            return Some(id);
        }
        if self.queue.is_none() || real.is_relative() {
            return None;
        }
        if let Some(parent) = real.parent() {
            self.watch_of(parent)?;
        }
        let added = if self.watches.len() < self.most_watches {
            self.queue.as_mut()?.add(real)
        } else {
            Err(Refusal::Limit)
        };
        match added {
            Ok(id) => {
                self.nodes.entry(real.to_owned()).or_default().watch = Some(id);
                let watch = self.watches.entry(id).or_default();
                watch.paths.push(real.to_owned());
                Some(id)
            }
            Err(Refusal::Inexact) => None,
            Err(Refusal::Limit) => {
                // The user's other programs need watches too, so all are given back.
                *self = Watcher::default();
                None
            }
        }
    }

    /// Whether [`Watcher::drain`] would have no suspect.
    pub(super) fn is_quiet(&self) -> bool {
        self.queue.as_ref().is_some_and(Queue::is_empty)
    }

    /// What may have changed since the last call. Each suspect has to be watched again.
    pub(super) fn drain(&mut self) -> Suspects {
        let mut suspects = Suspects::default();
        let Some(events) = self.queue.as_mut().and_then(Queue::drain) else {
            self.forget_tree(Path::new(""), &mut suspects);
            return Suspects {
                everything: true,
                ..Suspects::default()
            };
        };
        let mut opened = Vec::new();
        for (id, event) in events {
            let Some(watch) = self.watches.get_mut(&id) else {
                continue;
            };
            match event {
                Event::Written => suspects.add(watch, true),
                Event::Opened => {
                    watch.openers += 1;
                    opened.push(id);
                }
                Event::Closed => watch.openers = watch.openers.saturating_sub(1),
                Event::Altered => {
                    for path in watch.paths.clone() {
                        self.forget_tree(&path, &mut suspects);
                    }
                }
                Event::Entry(name) => {
                    for directory in watch.paths.clone() {
                        self.forget_tree(&directory.join(&name), &mut suspects);
                        suspects.paths.push((directory, true));
                    }
                }
            }
        }
        let open = opened.iter().filter_map(|id| self.watches.get(id));
        for watch in open.filter(|watch| watch.openers > 0) {
            suspects.add(watch, false);
        }
        suspects
    }

    /// Makes suspects of `top` and all that is under it, whose paths may be those of other files now.
    fn forget_tree(&mut self, top: &Path, suspects: &mut Suspects) {
        let from_top = (self.nodes).range::<Path, _>((Bound::Included(top), Bound::Unbounded));
        let paths: Vec<_> = from_top
            .map(|(path, _)| path)
            .take_while(|path| path.starts_with(top))
            .cloned()
            .collect();
        for path in paths {
            let node = self.nodes.remove(&path).unwrap_or_default();
            suspects.routes |= node.is_on_route;
            if let Some(id) = node.watch
                && let Some(watch) = self.watches.get_mut(&id)
            {
                watch.paths.retain(|other| *other != path);
                self.orphans.push(id);
            }
            suspects.paths.push((path, false));
        }
    }

    /// Gives back the watches that no path has taken up again since [`Watcher::drain`].
    pub(super) fn release_unused(&mut self) {
        for id in std::mem::take(&mut self.orphans) {
            if self.watches.get(&id).is_some_and(|it| it.paths.is_empty())
                && let Some(queue) = &mut self.queue
            {
                self.watches.remove(&id);
                queue.remove(id);
            }
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
