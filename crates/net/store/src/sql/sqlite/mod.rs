//! Opens an SQLite store, with the settings that make a commit durable, also on a full disk.

pub(crate) mod files;
mod open_log;
mod rescue;
mod stuck_log;
mod watch;

use std::fs;
use std::path::Path;
use std::time::Duration;

use net_system::files::make_private;
use net_text::catalogue;
use sqlx::sqlite::{
    SqliteAutoVacuum, SqliteConnectOptions, SqliteJournalMode, SqliteLockingMode, SqliteSynchronous,
};
use sqlx::{ConnectOptions, Executor};

use self::files::{INDEX, LOG, SPARE, beside, fault, length};
pub(super) use self::rescue::take_up_rescued;
pub(super) use self::watch::{Loss, OpenFile};
use super::connect::{Connections, Pool, Pools, READERS, pool_of};

use crate::space::{self, Disk, Space};
use crate::{Database, Fault, Retention, format};

/// The longest wait for a lock that another program holds.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
const SMALLEST_FILE: u64 = 512;
/// SQLite's own choice, in bytes.
const CHECKPOINT_AT: u64 = 1000 * PAGE;
const LARGEST_IDLE_LOG: u64 = 16 << 20;
pub(crate) const PAGE: u64 = 4096;
/// What the log's index takes at first, with a little to spare.
const ROOM_FOR_INDEX: u64 = 64 << 10;
/// The migrations add tables. They also copy those of the inventory, which the file's size bounds.
const ROOM_FOR_FORMAT: u64 = 4 << 20;

pub(crate) fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(LOCK_TIMEOUT)
        .disable_statement_logging()
}

fn pool(connections: u32, options: SqliteConnectOptions) -> Pool {
    Pool::Sqlite(pool_of(connections).connect_lazy_with(options))
}

/// An ordinary connection would write: it sets the journal mode, and folds in a log that a crash
/// left. Even one that only reads makes a log if there is none, unless it is `immutable`.
pub(crate) fn only_reading(path: &Path) -> SqliteConnectOptions {
    let has_log = beside(path, LOG).exists();
    options(path).read_only(true).immutable(!has_log)
}

/// Refuses what is not our store, before changing it, and returns its format.
pub(crate) async fn inspect(path: &Path) -> Result<usize, Fault> {
    let metadata = fs::metadata(path).map_err(fault)?;
    if metadata.is_file() && metadata.len() == 0 {
        return Err(Fault::Empty);
    }
    // SQLite would take a file of one byte for an empty database, and overwrite it.
    if !metadata.is_file() || metadata.len() < SMALLEST_FILE {
        return Err(Fault::Foreign(catalogue::not_sqlite()));
    }
    let inspector = if length(&beside(path, LOG)).is_some() && lacks_room_for_index(path) {
        pool(1, without_index(options(path)))
    } else {
        pool(1, only_reading(path))
    };
    let inspected = inspector.format().await;
    inspector.close().await;
    inspected
}

fn lacks_room_for_index(path: &Path) -> bool {
    Disk::of(path).is_some_and(|disk| disk.free < ROOM_FOR_INDEX)
        && length(&beside(path, INDEX)).unwrap_or_default() == 0
}

/// The log's index is then kept in memory, which shuts other processes out.
fn without_index(options: SqliteConnectOptions) -> SqliteConnectOptions {
    options.vfs("unix-excl")
}

/// Makes the store if there is no file. With a `retention`, it may delete to make room.
pub(super) async fn open(path: &Path, retention: Option<&Retention>) -> Result<Connections, Fault> {
    if length(path).is_none() && length(&beside(path, LOG)) > Some(0) {
        return Err(Fault::Missing);
    }
    let is_new = files::create_if_missing(path).map_err(fault)?;
    let opened = connect(path, is_new, retention).await;
    if is_new && opened.is_err() {
        files::remove(path);
    }
    opened
}

pub(super) async fn connect(
    given: &Path,
    is_new: bool,
    retention: Option<&Retention>,
) -> Result<Connections, Fault> {
    // SQLite keeps its log beside the real file.
    let path = fs::canonicalize(given).map_err(fault)?;
    let is_cramped = |disk: &Disk| disk.free < disk.working_room() / 2;
    if retention.is_some() && Disk::of(&path).is_some_and(|disk| is_cramped(&disk)) {
        fs::remove_file(beside(&path, SPARE)).ok();
    }
    let found = if is_new { 0 } else { inspect(&path).await? };
    let is_blank = found == 0;
    if let Err(error) = make_private(&path) {
        let path = path.display();
        tracing::warn!("cannot make {path} private, and it holds credentials: {error}");
    }
    if let Some(retention) = retention.filter(|_| !is_blank)
        && let Some(disk) = Disk::of(&path).filter(is_cramped)
        && !Database::sqlite(&path).is_in_use().await
    {
        // Asking has folded the log, if SQLite could.
        stuck_log::fold(&path).map_err(fault)?;
        if let Err(fault) = trim_in_place(&path, disk, retention).await {
            tracing::warn!("no room can be made, since the store {fault}");
        }
    }

    let mut options = options(&path);
    if lacks_room_for_index(&path) {
        options = without_index(options);
    }
    // The log must stay well within the reserve of a small disk.
    let room = Disk::of(&path).map_or(u64::MAX, |disk| disk.reserve() / 3);
    let mut for_writing = durable(options.clone())
        .journal_mode(SqliteJournalMode::Wal)
        .pragma("journal_size_limit", room.min(LARGEST_IDLE_LOG).to_string())
        .pragma(
            "wal_autocheckpoint",
            (room.min(CHECKPOINT_AT) / PAGE).max(1).to_string(),
        )
        .pragma("cache_size", "-8192");
    // Setting it is a write, even where it changes nothing, and a full disk would refuse that.
    if is_blank {
        for_writing = for_writing.auto_vacuum(SqliteAutoVacuum::Incremental);
    }
    let readers = pool(READERS, options.clone().pragma("query_only", "ON"));
    let mut connections = Connections::new(pool(1, for_writing), readers);
    connections.upgrade().await.map_err(|fault| {
        let needed = ROOM_FOR_FORMAT + path.metadata().map_or(0, |it| it.len());
        let is_full = Disk::of(&path).is_some_and(|disk| disk.free < needed);
        match fault {
            Fault::Unavailable { .. } if is_full && found < format::FORMAT => Fault::unavailable(
                catalogue::no_room_to_upgrade(),
                catalogue::free_space_and_restart(),
            ),
            fault => fault,
        }
    })?;
    match OpenFile::watch(given, path, &durable(options)).await {
        Ok(file) => connections.file = Some(file),
        Err(fault) => {
            connections.close().await;
            return Err(fault);
        }
    }
    Ok(connections)
}

/// With weaker settings, a power loss may undo the last commits. macOS needs `fullfsync` besides.
fn durable(options: SqliteConnectOptions) -> SqliteConnectOptions {
    options
        .synchronous(SqliteSynchronous::Full)
        .pragma("fullfsync", "ON")
}

/// The last resort, where there is no room for a log. It frees just enough for one, since a crash
/// amid one of its few writes could damage the file.
async fn trim_in_place(path: &Path, disk: Disk, retention: &Retention) -> Result<(), Fault> {
    let options = durable(options(path))
        .busy_timeout(Duration::ZERO)
        .locking_mode(SqliteLockingMode::Exclusive)
        .journal_mode(SqliteJournalMode::Memory);
    let connection = pool_of(1).connect_with(options).await?;
    let only = || Pool::Sqlite(connection.clone());
    let pools = Pools::new(Connections::new(only(), only()), Some(path.to_owned()));
    let (space, floors) = (Space::default(), space::floors(disk, retention));
    let made = space.make_room(&pools, disk.working_room(), 0, &floors);
    let made = Box::pin(made).await;
    // From any other mode, this change would need room for a journal.
    let restored = connection.execute("PRAGMA journal_mode = WAL").await;
    pools.close().await;
    made?;
    Ok(restored.map(drop)?)
}
