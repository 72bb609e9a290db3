//! The numbers that a message or an enum has ever used, by git's history.
//!
//! Nothing is read until a number is asked for. `lineage` then follows the declaration back through
//! the versions of its file and of the files that it came from.

mod lineage;
mod numbering;
mod versions;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use self::numbering::Numbering;
use self::versions::Versions;
use super::log::{Limit, Log, TIME_LIMIT};
use crate::disk;
use crate::schema::Item;

#[derive(Default)]
pub(crate) struct Past {
    /// Each number, with the hash of a name that had it.
    pub(crate) used: BTreeSet<(i32, u64)>,
    /// The numbers that were once reserved one by one.
    pub(crate) reserved: BTreeSet<i32>,
    pub(crate) limit: Option<Limit>,
}

pub(crate) struct History {
    root: PathBuf,
    boundary: Option<PathBuf>,
    state: Mutex<State>,
    /// The searches of one call share [`TIME_LIMIT`], since a check may ask for many numbers.
    spent_micros: AtomicU64,
    /// A diagnostic offers a number, so it is out of date once `HEAD` moves.
    is_quoted: AtomicBool,
}

#[derive(Default)]
struct State {
    /// A submodule has its own.
    logs: Vec<Log>,
    /// `HEAD` has moved since a number was quoted.
    has_outdated_quote: bool,
    versions: Versions,
    /// By the path of the file, and the declaration as it is now.
    answers: HashMap<(String, Numbering), Arc<Past>>,
}

impl History {
    pub(crate) fn new(root: &Path, boundary: Option<PathBuf>) -> History {
        History {
            root: root.to_owned(),
            boundary,
            state: Mutex::default(),
            spent_micros: AtomicU64::default(),
            is_quoted: AtomicBool::default(),
        }
    }

    /// It holds no answer from before `HEAD` last moved.
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.logs.iter().any(Log::has_moved) {
            state.has_outdated_quote |= self.is_quoted.load(Relaxed);
            state.logs.clear();
            state.answers.clear();
            state.versions.trim();
        }
        state
    }

    /// Renews the time limit, and returns whether the diagnostics so far must be made again.
    pub(crate) fn begin_call(&self) -> bool {
        self.spent_micros.store(0, Relaxed);
        self.is_quoted.load(Relaxed)
            && std::mem::take(&mut self.state().has_outdated_quote)
            && self.is_quoted.swap(false, Relaxed)
    }

    pub(crate) fn is_quoted(&self) -> bool {
        self.is_quoted.load(Relaxed)
    }

    pub(crate) fn note_quote(&self) {
        self.is_quoted.store(true, Relaxed);
    }

    /// `None` if the file of the message or enum is in no repository.
    pub(crate) fn past(&self, item: Item) -> Option<Arc<Past>> {
        let (file, source) = (item.file(), item.file().source());
        let mut symbols = source.symbols.iter();
        let current = Numbering::of(source, symbols.find(|it| file.item(it).id() == item.id())?)?;
        let key = (file.path().to_owned(), current.clone());
        let state = &mut *self.state();
        if let Some(past) = state.answers.get(&key) {
            return Some(Arc::clone(past));
        }
        let (log, path) = self.locate(file.path(), &mut state.logs)?;
        let left =
            TIME_LIMIT.saturating_sub(Duration::from_micros(self.spent_micros.load(Relaxed)));
        let (started, mut past) = (Instant::now(), Past::default());
        past.limit = log.search(started + left, |log| {
            lineage::trace(log, &mut state.versions, path, &current, &mut past);
        });
        (self.spent_micros).fetch_add(started.elapsed().as_micros() as u64, Relaxed);
        let past = Arc::new(past);
        // After any other limit, the next call may get further.
        if matches!(past.limit, None | Some(Limit::Shallow)) {
            state.answers.insert(key, Arc::clone(&past));
        }
        Some(past)
    }

    /// The log of the repository that holds a file of the project, and the file's path there.
    fn locate<'l>(&self, path: &str, logs: &'l mut Vec<Log>) -> Option<(&'l mut Log, String)> {
        let boundary = self.boundary.as_deref();
        let real = disk::resolve(&self.root.join(path), boundary).ok()?.real;
        let found = Log::around(&real, boundary)?;
        let parts = real.strip_prefix(found.top()).ok()?.iter();
        let path: Vec<_> = parts.map(|it| it.to_string_lossy()).collect();
        let known = logs.iter().position(|log| log.top() == found.top());
        let position = known.unwrap_or_else(|| {
            logs.push(found);
            logs.len() - 1
        });
        Some((&mut logs[position], path.join("/")))
    }
}
