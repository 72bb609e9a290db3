//! Connections, with the settings that make a commit durable.

use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use sqlx::pool::PoolOptions;
use sqlx::sqlite::{SqliteAutoVacuum, SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, PgPool, SqlitePool};

use super::postgres;
use super::transaction::{Connection, Transaction};
use crate::database::{Database, Location};
use crate::error::{CHECK_FILE, NOT_SQLITE};
use crate::{Fault, format};

const READERS: u32 = 4;
/// One of them listens.
const PROMPT_CONNECTIONS: u32 = 3;
/// For a lock that another program holds.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SMALLEST_SQLITE_FILE: u64 = 512;

enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

/// There is one connection for writing, and it is lent in the order of asking. So a commit waits
/// for at most one step of maintenance.
pub(crate) struct Pools {
    writer: Pool,
    readers: Pool,
    /// For leases and errands, which must not wait behind a write. Only PostgreSQL has one.
    prompt: Option<Pool>,
}

impl Pools {
    /// Refuses what is not our store, before changing it, and brings ours to the current format.
    pub(crate) async fn open(database: &Database) -> Result<Pools, Fault> {
        let pools = match &database.0 {
            Location::Sqlite(path) => sqlite(path).await?,
            Location::Postgres(options, _) => {
                let pool = postgres::pools(options).await?;
                Pools {
                    writer: Pool::Postgres(pool(1)),
                    readers: Pool::Postgres(pool(READERS)),
                    prompt: Some(Pool::Postgres(pool(PROMPT_CONNECTIONS))),
                }
            }
        };
        let upgraded = async { format::upgrade(pools.writer.begin_write().await?).await }.await;
        if upgraded.is_err() {
            pools.close().await;
        }
        upgraded.map(|()| pools)
    }

    /// All its statements see the store as it was at one moment.
    pub(crate) async fn read(&self) -> Result<Transaction, Fault> {
        self.readers.begin_read().await
    }

    pub(crate) async fn write(&self) -> Result<Transaction, Fault> {
        let mut transaction = self.writer.begin_write().await?;
        // A newer monitor may have upgraded a shared store since we opened it.
        format::version(&mut transaction).await?;
        Ok(transaction)
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.prompt.is_some()
    }

    /// For a short write to the tables by which monitors work together.
    pub(crate) async fn prompt(&self) -> Result<Transaction, Fault> {
        self.prompt
            .as_ref()
            .unwrap_or(&self.writer)
            .begin_write()
            .await
    }

    pub(crate) async fn listen(&self, channel: &str) -> Result<sqlx::postgres::PgListener, Fault> {
        let Some(Pool::Postgres(pool)) = &self.prompt else {
            return Err(Fault::Closed);
        };
        let mut listener = sqlx::postgres::PgListener::connect_with(pool).await?;
        listener.listen(channel).await?;
        Ok(listener)
    }

    pub(crate) async fn close(&self) {
        if let Some(prompt) = &self.prompt {
            // The listener hands its connection back in a task of its own, which may never run.
            tokio::time::timeout(Duration::from_secs(1), prompt.close())
                .await
                .ok();
        }
        // The last connection folds SQLite's log into the file.
        self.readers.close().await;
        self.writer.close().await;
    }
}

impl Pool {
    async fn begin(
        &self,
        sqlite: &'static str,
        postgres: &'static str,
    ) -> Result<Transaction, Fault> {
        let (connection, sql) = match self {
            Pool::Sqlite(pool) => (Connection::Sqlite(pool.acquire().await?), sqlite),
            Pool::Postgres(pool) => (Connection::Postgres(pool.acquire().await?), postgres),
        };
        Transaction::begin(connection, sql).await
    }

    async fn begin_read(&self) -> Result<Transaction, Fault> {
        let postgres = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        self.begin("BEGIN", postgres).await
    }

    async fn begin_write(&self) -> Result<Transaction, Fault> {
        let postgres = "BEGIN ISOLATION LEVEL READ COMMITTED";
        self.begin("BEGIN IMMEDIATE", postgres).await
    }

    async fn close(&self) {
        let closed = async {
            match self {
                Pool::Sqlite(pool) => pool.close().await,
                Pool::Postgres(pool) => pool.close().await,
            }
        };
        // A silent server must not keep the process from ending.
        tokio::time::timeout(CONNECT_TIMEOUT, closed).await.ok();
    }
}

pub(super) fn pool_of<DB: sqlx::Database>(connections: u32) -> PoolOptions<DB> {
    PoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(CONNECT_TIMEOUT)
        .acquire_slow_threshold(CONNECT_TIMEOUT)
        .max_lifetime(None)
}

async fn sqlite(path: &Path) -> Result<Pools, Fault> {
    let file_fault = |error| Fault::unavailable(error, CHECK_FILE);
    create_if_missing(path).map_err(file_fault)?;
    // SQLite keeps its log beside the real file.
    let path = fs::canonicalize(path).map_err(file_fault)?;
    let metadata = fs::metadata(&path).map_err(file_fault)?;
    // SQLite would take a file of one byte for an empty database, and overwrite it.
    if !metadata.is_file() || (1..SMALLEST_SQLITE_FILE).contains(&metadata.len()) {
        return Err(Fault::Foreign(NOT_SQLITE.to_owned()));
    }

    let options = SqliteConnectOptions::new()
        .filename(&path)
        .busy_timeout(LOCK_TIMEOUT)
        .disable_statement_logging();
    let pool = |connections, options| Pool::Sqlite(pool_of(connections).connect_lazy_with(options));

    // An ordinary connection would write: it sets the journal mode, and folds in a log that a crash
    // left. Even one that only reads makes a log if there is none, unless it is `immutable`.
    let mut log = path.clone().into_os_string();
    log.push("-wal");
    let has_log = Path::new(&log).exists();
    let inspector = pool(1, options.clone().read_only(true).immutable(!has_log));
    let inspected = async { format::inspect(&mut inspector.begin_read().await?).await }.await;
    inspector.close().await;
    inspected?;

    #[cfg(unix)]
    if let Err(error) =
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600))
    {
        let path = path.display();
        tracing::warn!("cannot make {path} private, and it holds credentials: {error}");
    }

    let for_writing = options
        .clone()
        .auto_vacuum(SqliteAutoVacuum::Incremental)
        .journal_mode(SqliteJournalMode::Wal)
        // With less, a power loss may undo the last commits. macOS needs `fullfsync` besides.
        .synchronous(SqliteSynchronous::Full)
        .pragma("fullfsync", "ON")
        .pragma("journal_size_limit", "16777216")
        .pragma("cache_size", "-8192");
    Ok(Pools {
        writer: pool(1, for_writing),
        readers: pool(READERS, options.pragma("query_only", "ON")),
        prompt: None,
    })
}

/// Never opens a file that exists, since closing it would release this process's locks on it.
fn create_if_missing(path: &Path) -> std::io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
