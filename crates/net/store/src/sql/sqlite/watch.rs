//! Notices that the files of an open store were deleted, replaced or overwritten.
//!
//! SQLite would go on writing to them. A file in another's place has another inode. One that was
//! overwritten has the wrong generation: the `user_version` in its header, which starts at random and
//! grows by one after each checkpoint, so that no older copy has it.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use net_system::files::{FileExt, Inode};
use parking_lot::Mutex;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor, SqliteConnection};

use super::files::{INDEX, LOG, beside, fault};
use super::open_log::OpenLog;
use crate::Fault;
use crate::sql::Transaction;

/// Another process with the store open may have raised the generation this often.
const MOST_GENERATIONS_AHEAD: i32 = 1000;
/// The places in the header are those of https://www.sqlite.org/fileformat2.html.
const WRITE_VERSION: usize = 18;
const USER_VERSION: usize = 60;
const WITH_LOG: u8 = 2;

/// The gravest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    /// Only the log or its index is gone.
    Log,
    /// The log was cut short or overwritten, so the file is as its last checkpoint left it.
    Commits,
    /// The file has left its place, and can still be read.
    File,
    /// Another store was put in it through SQLite, as by `.restore`.
    Rewritten,
    Overwritten,
}

pub(crate) struct OpenFile {
    /// The path as it was given, since a link on the way may be what changes.
    given: PathBuf,
    pub(crate) path: PathBuf,
    /// The inodes of the file, its log and its index.
    inodes: [Option<Inode>; 3],
    seen: Mutex<Seen>,
    /// This connection keeps the log in being while the pools' connections come and go, and can
    /// read a deleted file.
    pub(super) keeper: tokio::sync::Mutex<Option<SqliteConnection>>,
    /// The path where the store goes on, once a loss has been dealt with.
    pub(super) successor: Mutex<Option<PathBuf>>,
}

struct Seen {
    /// Closing it releases this process's locks on the file, so it outlasts every connection.
    file: Option<File>,
    log: Option<OpenLog>,
    generation: i32,
    loss: Option<Loss>,
}

/// A file that cannot be looked at is not known to be gone.
fn is_gone(path: &Path, inode: Option<Inode>) -> bool {
    inode.is_some_and(|inode| match Inode::at(path) {
        Ok(found) => found != inode,
        Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
    })
}

impl Seen {
    /// A store has generation 0 until its first checkpoint.
    fn may_become(&self, generation: i32) -> bool {
        let ahead = generation.wrapping_sub(self.generation);
        self.generation == 0 || (0..=MOST_GENERATIONS_AHEAD).contains(&ahead)
    }

    fn is_overwritten(&mut self) -> bool {
        let mut header = [0; USER_VERSION + 4];
        match self
            .file
            .as_ref()
            .map(|it| it.read_exact_at(&mut header, 0))
        {
            Some(Ok(())) => {}
            Some(Err(error)) => return error.kind() == ErrorKind::UnexpectedEof,
            None => return false,
        }
        let generation = i32::from_be_bytes(*header.last_chunk().expect("it is longer"));
        let is_ours = header[WRITE_VERSION] == WITH_LOG && self.may_become(generation);
        if is_ours {
            self.generation = generation;
        }
        !is_ours
    }
}

impl OpenFile {
    pub(super) async fn watch(
        given: &Path,
        path: PathBuf,
        options: &SqliteConnectOptions,
    ) -> Result<OpenFile, Fault> {
        let mut keeper = options.connect().await?;
        keeper.execute("SELECT format FROM wirelore_store").await?;
        let inode = |suffix| Inode::at(&beside(&path, suffix)).ok();
        let mut seen = Seen {
            file: Some(File::open(&path).map_err(fault)?),
            log: OpenLog::of(&path),
            generation: 0,
            loss: None,
        };
        seen.is_overwritten();
        Ok(OpenFile {
            given: given.to_owned(),
            inodes: ["", LOG, INDEX].map(inode),
            path,
            seen: Mutex::new(seen),
            keeper: Some(keeper).into(),
            successor: Mutex::default(),
        })
    }

    /// A loss that was seen once stays.
    pub(crate) fn loss(&self) -> Option<Loss> {
        let mut seen = self.seen.lock();
        if seen.file.is_some() && seen.loss < Some(Loss::Rewritten) {
            let lacks_commits = seen.log.as_ref().is_some_and(OpenLog::lacks_commits);
            let lacks_file = is_gone(&self.given, self.inodes[0]);
            let found = if seen.is_overwritten() || lacks_file && lacks_commits {
                Some(Loss::Overwritten)
            } else if lacks_file {
                Some(Loss::File)
            } else if lacks_commits {
                Some(Loss::Commits)
            } else {
                let is_lost = |(path, inode): (PathBuf, _)| is_gone(&path, inode);
                self.logs().into_iter().any(is_lost).then_some(Loss::Log)
            };
            seen.loss = seen.loss.max(found);
        }
        seen.loss
    }

    fn logs(&self) -> [(PathBuf, Option<Inode>); 2] {
        let [_, log, index] = self.inodes;
        [(LOG, log), (INDEX, index)].map(|(suffix, inode)| (beside(&self.path, suffix), inode))
    }

    /// The log and the index, if they are still in their places.
    pub(super) fn own_logs(&self) -> [Option<PathBuf>; 2] {
        let own = |(path, inode): (PathBuf, Option<Inode>)| {
            (inode.is_some() && !is_gone(&path, inode)).then_some(path)
        };
        self.logs().map(own)
    }

    /// Each write begins with this.
    pub(crate) async fn raise_generation(
        &self,
        transaction: &mut Transaction,
    ) -> Result<(), Fault> {
        let in_file = self.seen.lock().generation;
        let latest = transaction.integer("PRAGMA user_version", &[]).await?;
        let latest = latest.unwrap_or_default() as i32;
        if !self.seen.lock().may_become(latest) {
            let loss = self.loss().max(Some(Loss::Rewritten));
            self.seen.lock().loss = loss;
            return Err(Fault::Lost);
        }
        if latest == in_file {
            let next = match latest {
                0 => fastrand::i32(1..),
                _ => latest.wrapping_add(1),
            };
            let sql = format!("PRAGMA user_version = {next}");
            transaction.execute(&sql, &[]).await?;
        }
        Ok(())
    }

    /// The pools are closed first.
    pub(crate) async fn close(&self) {
        if let Some(keeper) = self.keeper.lock().await.take() {
            keeper.close().await.ok();
        }
        let mut seen = self.seen.lock();
        (seen.file, seen.log) = (None, None);
    }
}
