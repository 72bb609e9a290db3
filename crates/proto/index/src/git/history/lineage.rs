//! Follows a declaration back through history. Where it first appears in a file, it is looked for
//! among what the same commit took away, so a move or a new name does not hide its past.

use std::sync::Arc;

use foldhash::HashSet;

use super::Past;
use super::numbering::Numbering;
use super::versions::{Version, Versions};
use crate::git::log::{FileChange, Log};

struct Trace<'t> {
    log: &'t mut Log,
    versions: &'t mut Versions,
    past: &'t mut Past,
    /// Each is a path, and the declaration as it was there.
    pending: Vec<(String, Numbering)>,
}

/// `current` is the declaration as the file at `path` has it now.
pub(super) fn trace(
    log: &mut Log,
    versions: &mut Versions,
    path: String,
    current: &Numbering,
    past: &mut Past,
) {
    let mut trace = Trace {
        log,
        versions,
        past,
        pending: vec![(path.clone(), current.clone())],
    };
    trace.find_in_head(&path, current);
    let mut seen = HashSet::default();
    while let Some((path, wanted)) = trace.pending.pop() {
        if seen.insert((path.clone(), wanted.local_name)) {
            trace.follow(&path, &wanted);
        }
    }
}

impl Trace<'_> {
    /// The declaration may have been moved or renamed since the last commit.
    fn find_in_head(&mut self, path: &str, current: &Numbering) {
        let committed = self.committed(path);
        if let Some(same) = current.find_in(&committed) {
            return self.record(same);
        }
        let paths = self.log.files_with(&current.word);
        for path in paths.iter().map(String::as_str).chain([path]) {
            let before = self.committed(path);
            let after = self
                .log
                .on_disk(path)
                .map(|it| self.versions.parse(it.as_bytes()));
            self.find_origin(path, current, &before, after.as_deref());
        }
    }

    fn committed(&mut self, path: &str) -> Version {
        let content = self.log.committed(path).unwrap_or_default();
        self.versions.parse(&content)
    }

    fn follow(&mut self, path: &str, wanted: &Numbering) {
        for change in self.log.changes_to(path) {
            let Some(after) = change.after.as_ref().and_then(|id| self.version(id)) else {
                continue;
            };
            let Some(declared) = wanted.find_in(&after) else {
                continue;
            };
            self.record(declared);
            let before: Vec<_> = change.before.iter().map(|id| self.version(id)).collect();
            let was_there =
                |it: &Option<Version>| it.as_ref().is_none_or(|it| wanted.find_in(it).is_some());
            if !before.iter().any(was_there) {
                for other in self.log.changes_in(&change.commit) {
                    self.find_in_change(&other, declared);
                }
            }
        }
    }

    fn find_in_change(&mut self, change: &FileChange, declared: &Numbering) {
        for id in &change.before {
            let before = self.version(id).unwrap_or_default();
            if before
                .iter()
                .any(|it| it.local_name == declared.local_name || it.resembles(declared))
            {
                let after = change.after.as_ref().and_then(|id| self.version(id));
                self.find_origin(&change.path, declared, &before, after.as_deref());
            }
        }
    }

    /// `before` and `after` are the file at `path` around the step in which `declared` appeared.
    fn find_origin(
        &mut self,
        path: &str,
        declared: &Numbering,
        before: &[Arc<Numbering>],
        after: Option<&[Arc<Numbering>]>,
    ) {
        for old in before {
            let is_gone = || after.is_none_or(|after| old.find_in(after).is_none());
            let is_alike = old.local_name == declared.local_name || old.resembles(declared);
            if old.full_name == declared.full_name || is_alike && is_gone() {
                self.record(old);
                self.pending.push((path.to_owned(), Numbering::clone(old)));
            }
        }
    }

    fn record(&mut self, declared: &Numbering) {
        self.past.used.extend(&declared.members);
        self.past.reserved.extend(&declared.reserved);
    }

    fn version(&mut self, id: &str) -> Option<Version> {
        self.versions.get(self.log, id)
    }
}
