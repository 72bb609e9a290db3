//! A commit's files, in the place of those of the working tree.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use encoding_rs::UTF_8;
use foldhash::HashMap;
use rayon::prelude::*;

use super::cache::Outcome;
use super::parser::Parser;
use crate::git::{self, Snapshot};
use crate::source::Source;

pub(super) struct Revision {
    top: PathBuf,
    snapshot: Mutex<Snapshot>,
    sources: HashMap<PathBuf, Outcome<Arc<Source>>>,
}

impl Revision {
    pub(super) fn new(snapshot: Snapshot) -> Revision {
        Revision {
            top: snapshot.top().to_owned(),
            snapshot: Mutex::new(snapshot),
            sources: HashMap::default(),
        }
    }

    /// `.git` is in no commit, and its `info/exclude` must hide the same files on both sides.
    pub(super) fn covers(&self, path: &Path) -> bool {
        path.strip_prefix(&self.top)
            .is_ok_and(|inside| !inside.starts_with(".git"))
    }

    pub(super) fn snapshot(&self) -> MutexGuard<'_, Snapshot> {
        self.snapshot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn into_snapshot(self) -> Snapshot {
        (self.snapshot.into_inner()).unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn text(&self, real: &Path) -> Outcome<Arc<str>> {
        Ok(UTF_8.decode(&self.snapshot().content(real)?).0.into())
    }

    pub(super) fn prefetch(&mut self, mut reals: Vec<&Path>, parser: &Parser) {
        // Neighbours are close in git's packs, and in the same submodule.
        reals.sort_unstable_by_key(|real| real.as_os_str());
        let sources: Vec<_> = reals
            .into_par_iter()
            .map(|real| (real.to_owned(), self.read(real, parser)))
            .collect();
        self.sources.extend(sources);
    }

    pub(super) fn source(&self, real: &Path, parser: &Parser) -> Outcome<Arc<Source>> {
        let known = self.sources.get(real).cloned();
        known.unwrap_or_else(|| self.read(real, parser))
    }

    fn read(&self, real: &Path, parser: &Parser) -> Outcome<Arc<Source>> {
        // A hash of the text in memory costs far less than to have git unpack the file.
        let id = self.snapshot().id(real)?;
        if let Some(source) = parser.current_version(real)
            && git::is_id_of(&id, source.syntax.source().as_bytes())
        {
            return Ok(Arc::clone(source));
        }
        let bytes = self.snapshot().content(real)?;
        parser.parse(real, bytes)
    }
}
