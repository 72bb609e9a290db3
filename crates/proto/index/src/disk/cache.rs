//! Remembers what was read from each path, and finds out which of it no longer holds.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;
use rayon::prelude::*;

use super::events::{Suspects, Watcher};
use super::stamp::Stamp;
use crate::ReadError;

pub(super) type Outcome<T> = Result<T, ReadError>;

struct Entry<T> {
    outcome: Outcome<T>,
    stamp: Option<Stamp>,
    /// An equal stamp proves an equal content.
    settled: bool,
    used: bool,
}

impl<T> Entry<T> {
    fn read(path: &Path, read: impl FnOnce(&Path, Stamp) -> Outcome<T>) -> Entry<T> {
        // Stamped first, so that a write during the read shows as a change the next time.
        let (now, stamp) = (SystemTime::now(), Stamp::of(path));
        let (stamp, outcome) = match stamp {
            Ok(stamp) => (Some(stamp), read(path, stamp)),
            Err(error) => (None, Err(error.into())),
        };
        // A failure may pass with no change to the file, as when descriptors ran out.
        let settled = outcome.is_ok() && stamp.is_some_and(|stamp| stamp.is_settled(now));
        Entry {
            outcome,
            stamp,
            settled,
            used: true,
        }
    }

    fn holds(&mut self, path: &Path, reads_the_same: impl Fn(&Path, &Outcome<T>) -> bool) -> bool {
        let (now, stamp) = (SystemTime::now(), Stamp::of(path).ok());
        if self.settled && stamp == self.stamp {
            return true;
        }
        // Another file at this path may have come by a new link, and must not be opened unchecked.
        let same_file = match (stamp, self.stamp) {
            (Some(new), Some(old)) => new.is_same_file(old),
            (new, old) => new == old,
        };
        self.settled = self.outcome.is_ok() && stamp.is_some_and(|stamp| stamp.is_settled(now));
        self.stamp = stamp;
        same_file && reads_the_same(path, &self.outcome)
    }
}

/// Keyed by bytes, which hash faster than a path's components.
pub(super) struct Cache<T> {
    entries: HashMap<OsString, Entry<T>>,
    /// Those that could change without an event, and so are checked before every answer. Until
    /// the first check that is all of them, and they are not listed.
    unwatched: Option<Vec<OsString>>,
}

impl<T: Clone + Send + Sync> Cache<T> {
    pub(super) fn new() -> Cache<T> {
        Cache {
            entries: HashMap::default(),
            unwatched: None,
        }
    }

    pub(super) fn get(
        &mut self,
        path: &Path,
        read: impl FnOnce(&Path, Stamp) -> Outcome<T>,
    ) -> Outcome<T> {
        if let Some(entry) = self.entries.get_mut(path.as_os_str()) {
            entry.used = true;
            return entry.outcome.clone();
        }
        let entry = Entry::read(path, read);
        let outcome = entry.outcome.clone();
        self.entries.insert(path.into(), entry);
        if let Some(unwatched) = &mut self.unwatched {
            unwatched.push(path.into());
        }
        outcome
    }

    /// Reads in parallel those of `paths` that are not yet known.
    pub(super) fn prefetch<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a Path>,
        read: impl Fn(&Path, Stamp) -> Outcome<T> + Sync,
    ) {
        let mut unknown: Vec<_> = paths
            .map(Path::as_os_str)
            .filter(|path| !self.entries.contains_key(*path))
            .collect();
        unknown.sort_unstable();
        unknown.dedup();
        if let Some(unwatched) = &mut self.unwatched {
            unwatched.extend(unknown.iter().map(OsString::from));
        }
        let entries: Vec<_> = unknown
            .into_par_iter()
            .map(|path| (path.into(), Entry::read(path.as_ref(), &read)))
            .collect();
        self.entries.extend(entries);
    }

    pub(super) fn is_all_watched(&self) -> bool {
        self.unwatched.as_ref().is_some_and(Vec::is_empty)
    }

    /// Forgets what has changed, and returns it as it was.
    pub(super) fn forget_changed(
        &mut self,
        watcher: &mut Watcher,
        suspects: &Suspects,
        reads_the_same: impl Fn(&Path, &Outcome<T>) -> bool + Sync,
    ) -> Vec<(PathBuf, Outcome<T>)> {
        let is_all_due = suspects.everything || self.unwatched.is_none();
        let unwatched = self.unwatched.get_or_insert_default();
        for (path, is_written) in &suspects.paths {
            if let Some(entry) = self.entries.get_mut(path.as_os_str()) {
                entry.settled &= !is_written;
                unwatched.push(path.into());
            }
        }
        let mut due: Vec<_> = if is_all_due {
            unwatched.clear();
            self.entries.drain().collect()
        } else {
            unwatched
                .drain(..)
                .filter_map(|path| self.entries.remove_entry(&path))
                .collect()
        };
        for (path, entry) in &mut due {
            if !(entry.outcome.is_ok() && watcher.watch(path.as_ref())) {
                entry.settled &= !watcher.is_open(path.as_ref());
                unwatched.push(path.clone());
            }
        }
        let checks = due.par_iter_mut().with_min_len(64);
        let holds: Vec<_> = checks
            .map(|(path, entry)| entry.holds(path.as_ref(), &reads_the_same))
            .collect();
        let mut changed = Vec::new();
        for ((path, entry), holds) in due.into_iter().zip(holds) {
            if holds {
                self.entries.insert(path, entry);
            } else {
                changed.push((path.into(), entry.outcome));
            }
        }
        changed
    }

    /// Forgets what nobody asked for since the last call.
    pub(super) fn forget_unused(&mut self) {
        self.entries
            .retain(|_, entry| std::mem::take(&mut entry.used));
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_write_that_leaves_the_stamp_unchanged_is_seen_until_the_stamp_settles() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a");
        let read = |path: &Path| Ok(fs::read(path)?);
        fs::write(&path, "one").unwrap();
        let mut entry = Entry::read(&path, |path, _| read(path));

        // As on a file system with coarse ticks, where both writes get one stamp.
        fs::write(&path, "two").unwrap();
        let stamp = Stamp::of(&path).unwrap();
        let written = fs::metadata(&path).unwrap().modified().unwrap();
        (entry.stamp, entry.settled) = (Some(stamp), stamp.is_settled(written));

        assert!(!entry.holds(&path, |path, old| read(path) == *old));
    }
}
