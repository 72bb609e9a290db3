//! Notices that a log no longer has the commits that its index lists.
//!
//! SQLite would read zeros in their place, and fold those into the file.
//! The layouts are those of https://www.sqlite.org/walformat.html.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use net_system::files::FileExt;

use super::files::{INDEX, LOG, beside};
use super::stuck_log::{FRAME_HEADER, HEADER};

const INDEX_HEADER: usize = 48;
const PAGE_SIZE_IN_INDEX: usize = 14;
const FRAMES_IN_INDEX: usize = 16;
const SALT_IN_INDEX: usize = 32;
const SALT_IN_LOG: u64 = 16;
const SALT: usize = 8;

pub(super) struct OpenLog {
    log: File,
    /// Closing it releases this process's locks on the index, so it outlasts every connection.
    index: File,
}

impl OpenLog {
    /// Returns `None` if the index is kept in memory.
    pub(super) fn of(store: &Path) -> Option<OpenLog> {
        let log = File::open(beside(store, LOG)).ok()?;
        let index = File::open(beside(store, INDEX)).ok()?;
        Some(OpenLog { log, index })
    }

    fn index_header(&self) -> Option<[u8; INDEX_HEADER]> {
        let mut header = [0; INDEX_HEADER];
        self.index.read_exact_at(&mut header, 0).ok()?;
        Some(header)
    }

    pub(super) fn lacks_commits(&self) -> bool {
        let Some(header) = self.index_header() else {
            return false;
        };
        let frames = header[FRAMES_IN_INDEX..].first_chunk();
        let frames = u64::from(u32::from_ne_bytes(*frames.expect("it is longer")));
        let page = header[PAGE_SIZE_IN_INDEX..].first_chunk();
        let page = u64::from(u16::from_ne_bytes(*page.expect("it is longer")));
        let needed = HEADER as u64 + frames * (FRAME_HEADER as u64 + page);
        let is_damaged = || {
            let mut salt = [0; SALT];
            let read = self.log.read_exact_at(&mut salt, SALT_IN_LOG);
            match read.and_then(|()| self.log.metadata()) {
                Ok(log) => log.len() < needed || !header[SALT_IN_INDEX..].starts_with(&salt),
                Err(error) => error.kind() == ErrorKind::UnexpectedEof,
            }
        };
        // SQLite changes the index before it empties or reuses the log itself.
        frames > 0 && is_damaged() && self.index_header() == Some(header)
    }
}
