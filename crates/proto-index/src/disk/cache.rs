//! Remembers what was read from each path, and finds out which of it no longer holds.

use std::ffi::OsString;
use std::path::Path;
use std::time::SystemTime;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::stamp::Stamp;
use crate::ReadError;

pub(super) type Outcome<T> = Result<T, ReadError>;

struct Entry<T> {
    outcome: Outcome<T>,
    stamp: Option<Stamp>,
    /// An equal stamp proves an equal content.
    settled: bool,
    stale: bool,
    used: bool,
}

impl<T> Entry<T> {
    fn read(path: &Path, read: impl FnOnce(&Path) -> Outcome<T>) -> Entry<T> {
        // Stamped first, so that a write during the read shows as a change the next time.
        let (now, stamp) = (SystemTime::now(), Stamp::of(path));
        let outcome = read(path);
        // A failure may pass with no change to the file, as when descriptors ran out.
        let settled = outcome.is_ok() && stamp.is_some_and(|stamp| stamp.is_settled(now));
        Entry {
            outcome,
            stamp,
            settled,
            stale: false,
            used: true,
        }
    }

    fn check(&mut self, path: &Path, reads_the_same: impl Fn(&Path, &Outcome<T>) -> bool) {
        let (now, stamp) = (SystemTime::now(), Stamp::of(path));
        if self.settled && stamp == self.stamp {
            return;
        }
        // Another file at this path may have come by a new link, and must not be opened unchecked.
        let same_file = match (stamp, self.stamp) {
            (Some(new), Some(old)) => new.is_same_file(old),
            (new, old) => new == old,
        };
        self.stale = !same_file || !reads_the_same(path, &self.outcome);
        self.settled = self.outcome.is_ok() && stamp.is_some_and(|stamp| stamp.is_settled(now));
        self.stamp = stamp;
    }
}

/// Keyed by bytes, which hash faster than a path's components.
pub(super) struct Cache<T>(HashMap<OsString, Entry<T>>);

impl<T: Clone + Send + Sync> Cache<T> {
    pub(super) fn new() -> Cache<T> {
        Cache(HashMap::new())
    }

    pub(super) fn get(
        &mut self,
        path: &Path,
        read: impl FnOnce(&Path) -> Outcome<T>,
    ) -> Outcome<T> {
        if let Some(entry) = self.0.get_mut(path.as_os_str()) {
            entry.used = true;
            return entry.outcome.clone();
        }
        let entry = Entry::read(path, read);
        let outcome = entry.outcome.clone();
        self.0.insert(path.into(), entry);
        outcome
    }

    /// Reads in parallel those of `paths` that are not yet known.
    pub(super) fn prefetch<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a Path>,
        read: impl Fn(&Path) -> Outcome<T> + Sync,
    ) {
        let mut unknown: Vec<_> = paths
            .map(Path::as_os_str)
            .filter(|path| !self.0.contains_key(*path))
            .collect();
        unknown.sort_unstable();
        unknown.dedup();
        let entries: Vec<_> = unknown
            .into_par_iter()
            .map(|path| (path.into(), Entry::read(path.as_ref(), &read)))
            .collect();
        self.0.extend(entries);
    }

    /// Forgets what has changed, and says whether anything had.
    pub(super) fn forget_changed(
        &mut self,
        reads_the_same: impl Fn(&Path, &Outcome<T>) -> bool + Sync,
    ) -> bool {
        let entries: Vec<_> = self.0.iter_mut().collect();
        entries
            .into_par_iter()
            .with_min_len(64)
            .for_each(|(path, entry)| entry.check(path.as_ref(), &reads_the_same));
        let before = self.0.len();
        self.0.retain(|_, entry| !entry.stale);
        self.0.len() < before
    }

    /// Forgets what nobody asked for since the last call.
    pub(super) fn forget_unused(&mut self) {
        self.0.retain(|_, entry| std::mem::take(&mut entry.used));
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
        let mut entry = Entry::read(&path, read);

        // As on a file system with coarse ticks, where both writes get one stamp.
        fs::write(&path, "two").unwrap();
        let stamp = Stamp::of(&path).unwrap();
        let written = fs::metadata(&path).unwrap().modified().unwrap();
        (entry.stamp, entry.settled) = (Some(stamp), stamp.is_settled(written));

        entry.check(&path, |path, old| read(path) == *old);
        assert!(entry.stale);
    }
}
