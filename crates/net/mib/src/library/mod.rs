//! The built-in modules and the user's own, kept in a directory.

mod add;
mod directory;
mod merge;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use parking_lot::Mutex;

use crate::mibs::Mibs;
use crate::table::{self, Table};
pub use add::{AddReport, Problem, Progress};
use directory::Directory;

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error("cannot use {}: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("no MIB module in {}; one starts with `NAME DEFINITIONS ::= BEGIN`, and an archive must be unpacked first", .0.display())]
    NoModules(PathBuf),
    #[error("{} holds more than {limit}; add a smaller folder", .path.display())]
    TooMuch { path: PathBuf, limit: &'static str },
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> LibraryError {
    move |cause| LibraryError::Io {
        path: path.to_owned(),
        cause,
    }
}

pub struct MibLibrary {
    cache: Option<PathBuf>,
    loaded: Mutex<Loaded>,
}

struct Loaded {
    mibs: Arc<Mibs>,
    /// The stamp that the cache had before it was last read.
    stamp: Option<Stamp>,
}

type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

impl MibLibrary {
    /// A library with no directory, which never changes.
    pub fn built_in() -> MibLibrary {
        MibLibrary::new(None, Table::built_in(), None)
    }

    /// The built-in modules and those added to `directory`, which need not exist yet.
    ///
    /// If the cache is missing, damaged or out of date, this compiles it again, and so may block.
    pub fn open(directory: impl AsRef<Path>) -> Result<MibLibrary, LibraryError> {
        let directory = Directory(directory.as_ref().to_owned());
        let cache = directory.cache();
        let seen = stamp(&cache);
        let (table, seen) = if let Some(table) = directory.fresh_cache()? {
            (table, seen)
        } else if !directory.is_empty()?
            && let Some(writing) = directory.try_write()?
        {
            let fingerprint = directory.fingerprint()?;
            let facts = merge::with_built_in(directory.texts()?, &mut |_, _| ());
            let table = writing.put_cache(&table::write(facts, fingerprint))?;
            (table, stamp(&cache))
        } else {
            // Whoever is writing will replace the cache; `current` reads what there is till then.
            (Table::built_in(), None)
        };
        Ok(MibLibrary::new(Some(cache), table, seen))
    }

    fn new(cache: Option<PathBuf>, table: Table, stamp: Option<Stamp>) -> MibLibrary {
        let mibs = Arc::new(Mibs { table });
        MibLibrary {
            cache,
            loaded: Mutex::new(Loaded { mibs, stamp }),
        }
    }

    /// The table, with all that any process has added by now. It costs one `stat`.
    pub fn current(&self) -> Arc<Mibs> {
        let on_disk = self.cache.as_deref().and_then(stamp);
        let mut loaded = self.loaded.lock();
        if let Some(cache) = self.cache.as_deref().filter(|_| on_disk != loaded.stamp) {
            loaded.stamp = on_disk;
            // A cache that was removed, or written by another version, leaves the last one in use.
            if let Ok(table) = Table::open(cache) {
                loaded.mibs = Arc::new(Mibs { table });
            }
        }
        Arc::clone(&loaded.mibs)
    }
}
