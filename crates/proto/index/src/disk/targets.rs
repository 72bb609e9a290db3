//! Remembers where each path leads, and finds out whether that still holds.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rayon::prelude::*;

use super::cache::Outcome;
use super::events::{Suspects, Watcher};
use super::{Target, resolve};
use crate::ReadError;

#[derive(Default)]
pub(super) struct Targets {
    /// With whether each was asked for since the last sweep.
    known: HashMap<PathBuf, (Outcome<Target>, bool)>,
    unwatched: Vec<PathBuf>,
}

impl Targets {
    pub(super) fn get(&mut self, path: PathBuf, boundary: Option<&Path>) -> Outcome<Target> {
        let (target, used) = self.known.entry(path).or_insert_with_key(|path| {
            self.unwatched.push(path.clone());
            (resolve(path, boundary), true)
        });
        *used = true;
        target.clone()
    }

    pub(super) fn is_all_watched(&self) -> bool {
        self.unwatched.is_empty()
    }

    /// Forgets them all if any has moved, and says whether one had.
    pub(super) fn forget_moved(
        &mut self,
        watcher: &mut Watcher,
        suspects: &Suspects,
        boundary: Option<&Path>,
    ) -> bool {
        let due = if suspects.everything || suspects.routes {
            self.unwatched.clear();
            self.known.keys().cloned().collect()
        } else {
            std::mem::take(&mut self.unwatched)
        };
        for path in &due {
            // Another failure may pass with no change on the way.
            let is_lasting = matches!(self.known[path].0, Ok(_) | Err(ReadError::Missing));
            if !(is_lasting && watcher.watch_route(path)) {
                self.unwatched.push(path.clone());
            }
        }
        let moved = (due.par_iter().with_min_len(16))
            .any(|path| resolve(path, boundary) != self.known[path].0);
        if moved {
            *self = Targets::default();
        }
        moved
    }

    /// Forgets what nobody asked for since the last call.
    pub(super) fn forget_unused(&mut self) {
        self.known.retain(|_, (_, used)| std::mem::take(used));
        self.unwatched.retain(|path| self.known.contains_key(path));
    }
}
