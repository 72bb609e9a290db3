//! The file that tells of an edit under way. Its lock is what lets one editor work at a time.
//!
//! It is empty while an edit is planned. Then it gets its stamp, a line of JSON with each file's
//! old and new bytes, and [`STAGED`] once files may be replaced. It is removed when the edit is over.

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::rewrite::if_present;
use super::{Cause, Rewrite};

pub(super) const JOURNAL_FILE: &str = ".protobuf-mcp.journal";

const STAGED: &[u8] = b"\nstaged\n";
const MAX_BYTES: u64 = 1 << 30;
const LOCK_RETRY: Duration = Duration::from_millis(2);

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    /// Names this very file in this very directory, by what no clone, archive or copy can keep.
    stamp: String,
    is_writable: bool,
}

#[derive(Default)]
pub(super) struct Record {
    pub(super) rewrites: Vec<Rewrite>,
    /// Without this, no file was replaced.
    pub(super) is_staged: bool,
}

/// A [`Rewrite`], with its bytes in base64.
#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    old: Option<String>,
    new: String,
    new_directories: usize,
}

impl Journal {
    pub(super) fn create(root: &Path, patience: Duration) -> Result<Journal, Cause> {
        let (path, deadline) = (root.join(JOURNAL_FILE), Instant::now() + patience);
        let mut options = OpenOptions::new();
        // It quotes files that others may not read.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        while Instant::now() < deadline {
            if let Err(error) = options.write(true).create_new(true).open(&path)
                && error.kind() != ErrorKind::AlreadyExists
            {
                return Err(error.into());
            }
            if let Some(journal) = Journal::open(root, true, deadline)? {
                return Ok(journal);
            }
        }
        Err(Cause::Busy)
    }

    /// Waits for its editor. `None` if there is no journal, or the editor has removed it.
    pub(super) fn open(
        root: &Path,
        is_writable: bool,
        deadline: Instant,
    ) -> Result<Option<Journal>, Cause> {
        let path = root.join(JOURNAL_FILE);
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => {}
            Ok(_) => return Err(io::Error::other("it is no regular file").into()),
            Err(_) => return Ok(None),
        }
        let opened = OpenOptions::new().read(true).write(is_writable).open(&path);
        let Some(file) = if_present(opened)? else {
            return Ok(None);
        };
        let lock = match is_writable {
            true => File::try_lock,
            false => File::try_lock_shared,
        };
        while let Err(error) = lock(&file) {
            match error {
                TryLockError::Error(error) => return Err(error.into()),
                TryLockError::WouldBlock if Instant::now() > deadline => return Err(Cause::Busy),
                TryLockError::WouldBlock => std::thread::sleep(LOCK_RETRY),
            }
        }
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0 {
            return Ok(None);
        }
        let [own, checkout] = [file.metadata()?, root.metadata()?].map(|it| identity(&it));
        Ok(Some(Journal {
            path,
            stamp: format!("{own} in {checkout}\n"),
            file,
            is_writable,
        }))
    }

    pub(super) fn record(&mut self, rewrites: &[Rewrite]) -> io::Result<()> {
        let entries = rewrites.iter().map(|it| Entry {
            path: it.path.clone(),
            old: it.old.as_ref().map(|old| BASE64_STANDARD.encode(old)),
            new: BASE64_STANDARD.encode(&it.new),
            new_directories: it.new_directories,
        });
        let json = serde_json::to_vec(&entries.collect::<Vec<_>>())?;
        if (self.stamp.len() + json.len() + STAGED.len()) as u64 > MAX_BYTES {
            return Err(too_large());
        }
        self.file.write_all(self.stamp.as_bytes())?;
        self.file.write_all(&json)
    }

    pub(super) fn mark_staged(&mut self) -> io::Result<()> {
        self.file.write_all(STAGED)?;
        self.file.sync_all()
    }

    pub(super) fn unmark_staged(&mut self) -> io::Result<()> {
        let length = self.file.seek(SeekFrom::End(-(STAGED.len() as i64)))?;
        self.file.set_len(length)
    }

    pub(super) fn read(&mut self) -> Result<Record, Cause> {
        let (mut stamp, mut bytes) = (Vec::new(), Vec::new());
        self.file.rewind()?;
        ((&self.file).take(self.stamp.len() as u64)).read_to_end(&mut stamp)?;
        // A kill may have cut it short.
        if !self.stamp.as_bytes().starts_with(&stamp) {
            return Err(Cause::Foreign);
        }
        if self.file.metadata()?.len() > MAX_BYTES {
            return Err(too_large().into());
        }
        self.file.read_to_end(&mut bytes)?;
        let json = bytes.split(|byte| *byte == b'\n').next();
        let entries: Vec<Entry> = match serde_json::from_slice(json.unwrap_or_default()) {
            Ok(entries) => entries,
            // The editor got no further than to write a part of it.
            Err(error) if error.is_eof() && !bytes.contains(&b'\n') => return Ok(Record::default()),
            Err(_) => return Err(malformed().into()),
        };
        let decode = |text| BASE64_STANDARD.decode(text).map_err(|_| malformed());
        let rewrites = entries.into_iter().map(|it| {
            Ok(Rewrite {
                path: it.path,
                old: it.old.map(decode).transpose()?,
                new: decode(it.new)?,
                new_directories: it.new_directories,
            })
        });
        Ok(Record {
            rewrites: rewrites.collect::<io::Result<_>>()?,
            is_staged: bytes.ends_with(STAGED),
        })
    }

    pub(super) fn clear(&mut self) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()
    }
}

/// The inode and the time of birth. The device is left out, since a restart may renumber it.
fn identity(file: &Metadata) -> String {
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(file);
    #[cfg(not(unix))]
    let inode = 0;
    let birth = (file.created().ok()).and_then(|it| it.duration_since(UNIX_EPOCH).ok());
    format!("{inode}@{}", birth.unwrap_or_default().as_nanos())
}

fn too_large() -> io::Error {
    io::Error::other("it is larger than the limit of 1 GiB")
}

fn malformed() -> io::Error {
    io::Error::other("it is damaged")
}

/// It is removed while it is still locked, so whoever waits for the lock sees that it is gone.
impl Drop for Journal {
    fn drop(&mut self) {
        if self.is_writable && self.file.metadata().is_ok_and(|it| it.len() == 0) {
            fs::remove_file(&self.path).ok();
        }
    }
}
