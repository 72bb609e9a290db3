//! The files of a library.
//!
//! | Name | Is |
//! |---|---|
//! | `<MODULE>.mib` | The copy of a module. These are the truth |
//! | `compiled.table` | The cache, replaced whole by a rename |
//! | `.staging/` | Copies being written; discarded after a crash |
//! | `.incoming/` | `.staging` once it is complete; moved into place even after a crash |
//! | `.lock` | Held by whoever writes |

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::{LibraryError, at};
use crate::compile::Texts;
use crate::table::Table;
use crate::table::layout::checksum;

const COPY_SUFFIX: &str = ".mib";

pub(super) struct Directory(pub(super) PathBuf);

impl Directory {
    pub(super) fn cache(&self) -> PathBuf {
        self.0.join("compiled.table")
    }

    fn incoming(&self) -> PathBuf {
        self.0.join(".incoming")
    }

    fn copies(&self) -> Result<BTreeMap<String, Metadata>, LibraryError> {
        let entries = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeMap::new()),
            entries => entries.map_err(at(&self.0))?,
        };
        let mut copies = BTreeMap::new();
        for entry in entries {
            let entry = entry.map_err(at(&self.0))?;
            let name = entry.file_name();
            if let Some(module) = name.to_str().and_then(|it| it.strip_suffix(COPY_SUFFIX))
                && let Ok(metadata) = fs::metadata(entry.path())
                && metadata.is_file()
            {
                copies.insert(module.to_owned(), metadata);
            }
        }
        Ok(copies)
    }

    pub(super) fn is_empty(&self) -> Result<bool, LibraryError> {
        Ok(!self.incoming().exists() && !self.cache().exists() && self.copies()?.is_empty())
    }

    pub(super) fn texts(&self) -> Result<Texts, LibraryError> {
        let read = |module: String| {
            let path = self.0.join(format!("{module}{COPY_SUFFIX}"));
            Ok((module, fs::read(&path).map_err(at(&path))?.into()))
        };
        self.copies()?.into_keys().map(read).collect()
    }

    /// Changes with any copy and with the built-in table, and takes only a `stat` of each.
    pub(super) fn fingerprint(&self) -> Result<u64, LibraryError> {
        let mut listing = Table::built_in().checksum().to_string();
        for (module, metadata) in self.copies()? {
            let modified = metadata.modified().ok();
            let modified = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            listing += &format!("\n{module} {} {modified:?}", metadata.len());
        }
        Ok(checksum(listing.as_bytes()))
    }

    /// The cache, if it is intact and was compiled from the copies as they are.
    pub(super) fn fresh_cache(&self) -> Result<Option<Table>, LibraryError> {
        if self.incoming().exists() {
            return Ok(None);
        }
        let fingerprint = self.fingerprint()?;
        let table = Table::open(&self.cache()).ok();
        Ok(table.filter(|table| table.fingerprint() == fingerprint))
    }

    /// None if another process is writing.
    pub(super) fn try_write(&self) -> Result<Option<Writing<'_>>, LibraryError> {
        let lock = self.lock_file()?;
        match lock.try_lock() {
            Ok(()) => self.recover(lock).map(Some),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(at(&self.0)(error)),
        }
    }

    /// Waits for any other writer to finish.
    pub(super) fn write(&self) -> Result<Writing<'_>, LibraryError> {
        let lock = self.lock_file()?;
        lock.lock().map_err(at(&self.0))?;
        self.recover(lock)
    }

    fn lock_file(&self) -> Result<File, LibraryError> {
        fs::create_dir_all(&self.0).map_err(at(&self.0))?;
        let path = self.0.join(".lock");
        let mut options = File::options();
        options.create(true).append(true);
        options.open(&path).map_err(at(&path))
    }

    fn recover(&self, lock: File) -> Result<Writing<'_>, LibraryError> {
        let writing = Writing {
            directory: self,
            _lock: lock,
        };
        let staging = writing.staging();
        if staging.exists() {
            fs::remove_dir_all(&staging).map_err(at(&staging))?;
        }
        if self.incoming().exists() {
            writing.move_in().map_err(at(&self.0))?;
        }
        Ok(writing)
    }
}

/// The right to change a directory.
pub(super) struct Writing<'a> {
    directory: &'a Directory,
    _lock: File,
}

impl Writing<'_> {
    fn staging(&self) -> PathBuf {
        self.directory.0.join(".staging")
    }

    /// Stores all of `texts` or, after a crash, none.
    pub(super) fn put_copies(&self, texts: &Texts) -> Result<(), LibraryError> {
        let put = || {
            let staging = self.staging();
            fs::create_dir(&staging)?;
            for (module, text) in texts {
                write_durably(&staging.join(format!("{module}{COPY_SUFFIX}")), text)?;
            }
            File::open(&staging)?.sync_all()?;
            fs::rename(&staging, self.directory.incoming())?;
            self.move_in()
        };
        put().map_err(at(&self.directory.0))
    }

    fn move_in(&self) -> io::Result<()> {
        let (home, incoming) = (&self.directory.0, self.directory.incoming());
        File::open(home)?.sync_all()?;
        for entry in fs::read_dir(&incoming)?.collect::<io::Result<Vec<_>>>()? {
            fs::rename(entry.path(), home.join(entry.file_name()))?;
        }
        fs::remove_dir(&incoming)?;
        File::open(home)?.sync_all()
    }

    pub(super) fn put_cache(&self, bytes: &[u8]) -> Result<Table, LibraryError> {
        let (partial, cache) = (self.directory.0.join(".table"), self.directory.cache());
        write_durably(&partial, bytes)
            .and_then(|()| fs::rename(&partial, &cache))
            .and_then(|()| Table::open(&cache))
            .map_err(at(&cache))
    }
}

fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}
