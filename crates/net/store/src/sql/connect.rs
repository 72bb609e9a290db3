//! The connections to a store.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::future::BoxFuture;
use net_text::{Text, catalogue};
use parking_lot::{Mutex, RwLock};
use sqlx::pool::PoolOptions;
use sqlx::{PgPool, SqlitePool};

use super::sqlite::{self, Loss, OpenFile, files};
use super::transaction::{Connection, Transaction};
use super::{Arg, Row, postgres};
use crate::database::{Database, Location};
use crate::space::Disk;
use crate::{Fault, Retention, format};

pub(super) const READERS: u32 = 4;
/// One of them listens.
const PROMPT_CONNECTIONS: u32 = 3;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Whoever deletes one of a store's files may be about to delete the others.
const SETTLING: Duration = Duration::from_millis(250);

pub(super) enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

/// There is one connection for writing, and it is lent in the order of asking. So a commit waits
/// for at most one step of maintenance.
pub(super) struct Connections {
    pub(super) writer: Pool,
    pub(super) readers: Pool,
    /// The pool for leases and remote probes, which must not wait behind a write. Only PostgreSQL has one.
    pub(super) prompt: Option<Pool>,
    pub(super) file: Option<OpenFile>,
}

pub(crate) struct Pools {
    /// The connections are replaced when an SQLite store's file is lost.
    current: RwLock<Arc<Connections>>,
    /// The path where an SQLite store is looked for at a start.
    home: Option<PathBuf>,
    /// The reason why the store is no longer at `home`.
    displaced: Mutex<Option<Fault>>,
    /// The latest loss of data, which is told for the rest of this run.
    pub(crate) lost: Mutex<Option<Text>>,
    /// The file that it went on in began empty, or without the latest changes.
    pub(crate) lacks_inventory: AtomicBool,
}

impl Connections {
    pub(super) fn new(writer: Pool, readers: Pool) -> Connections {
        Connections {
            writer,
            readers,
            prompt: None,
            file: None,
        }
    }

    async fn to_server(database: &Database) -> Result<Connections, Fault> {
        let Location::Postgres(options, _) = &database.0 else {
            return Err(Fault::Closed);
        };
        let pool = postgres::pools(options).await?;
        Ok(Connections {
            writer: Pool::Postgres(pool(1)),
            readers: Pool::Postgres(pool(READERS)),
            prompt: Some(Pool::Postgres(pool(PROMPT_CONNECTIONS))),
            file: None,
        })
    }

    /// Closes them if it fails.
    pub(super) async fn upgrade(&self) -> Result<(), Fault> {
        let upgraded = async { format::upgrade(self.writer.begin_write().await?).await }.await;
        if upgraded.is_err() {
            self.close().await;
        }
        upgraded
    }

    fn check_file(&self) -> Result<(), Fault> {
        match self.file.as_ref().and_then(OpenFile::loss) {
            Some(_) => Err(Fault::Lost),
            None => Ok(()),
        }
    }

    pub(super) async fn close(&self) {
        if let Some(prompt) = &self.prompt {
            // The listener hands its connection back in a task of its own, which may never run.
            tokio::time::timeout(Duration::from_secs(1), prompt.close())
                .await
                .ok();
        }
        // The last connection folds SQLite's log into the file.
        self.readers.close().await;
        self.writer.close().await;
        if let Some(file) = &self.file {
            file.close().await;
        }
    }
}

/// The format of the store on a PostgreSQL server, or 0 for an empty database. It only reads.
pub(crate) fn format_on_server(database: &Database) -> BoxFuture<'_, Result<usize, Fault>> {
    Box::pin(async move {
        let connections = Connections::to_server(database).await?;
        let found = connections.readers.format().await;
        connections.close().await;
        found
    })
}

impl Pools {
    pub(super) fn new(connections: Connections, home: Option<PathBuf>) -> Pools {
        Pools {
            current: RwLock::new(Arc::new(connections)),
            home,
            displaced: Mutex::default(),
            lost: Mutex::default(),
            lacks_inventory: AtomicBool::default(),
        }
    }

    /// Refuses what is not our store, before changing it, and brings ours to the current format.
    /// With a `retention`, it may delete to make room on a full disk.
    pub(crate) fn open<'a>(
        database: &'a Database,
        retention: Option<&'a Retention>,
    ) -> BoxFuture<'a, Result<Pools, Fault>> {
        Box::pin(async move {
            if let Location::Sqlite(path) = &database.0 {
                let home = std::path::absolute(path).map_err(files::fault)?;
                sqlite::take_up_rescued(&home).await?;
                let is_new = files::length(&home).is_none();
                let pools = Pools::new(sqlite::open(&home, retention).await?, Some(home.clone()));
                if retention.is_some() && files::mark_as_used(&home) && is_new {
                    pools.report(catalogue::store_vanished(home.display()));
                }
                return Ok(pools);
            }
            let connections = Connections::to_server(database).await?;
            connections.upgrade().await?;
            Ok(Pools::new(connections, None))
        })
    }

    fn report(&self, loss: Text) {
        tracing::warn!("{loss}");
        *self.lost.lock() = Some(loss);
    }

    fn current(&self) -> Arc<Connections> {
        Arc::clone(&self.current.read())
    }

    /// All its statements see the store as it was at one moment.
    pub(crate) fn read(&self) -> BoxFuture<'_, Result<Transaction, Fault>> {
        Box::pin(async move {
            let current = self.current();
            current.check_file()?;
            current.readers.begin_read().await
        })
    }

    pub(crate) fn write(&self) -> BoxFuture<'_, Result<Transaction, Fault>> {
        Box::pin(async move {
            let current = self.current();
            current.check_file()?;
            let mut transaction = current.writer.begin_write().await?;
            if let Some(file) = &current.file {
                file.raise_generation(&mut transaction).await?;
            }
            // A newer monitor may have upgraded a shared store since we opened it.
            format::version(&mut transaction).await?;
            Ok(transaction)
        })
    }

    /// Runs one query in a transaction of its own.
    pub(crate) async fn select<T: Send>(
        &self,
        sql: &str,
        args: &[Arg<'_>],
        read: fn(&mut Row) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut transaction = self.read().await?;
        let rows = transaction.query(sql, args, read).await?;
        transaction.commit().await.and(Ok(rows))
    }

    /// Runs one write in a transaction of its own, and returns the number of rows changed.
    pub(crate) async fn execute(&self, sql: &str, args: &[Arg<'_>]) -> Result<u64, Fault> {
        let mut transaction = self.write().await?;
        let changed = transaction.execute(sql, args).await?;
        transaction.commit().await.and(Ok(changed))
    }

    /// Fails if what was just committed is in a file that is gone.
    pub(crate) fn check_file(&self) -> Result<(), Fault> {
        self.current().check_file()
    }

    pub(crate) fn displacement(&self) -> Option<Fault> {
        self.displaced.lock().clone()
    }

    /// After `check_file` has failed, this saves what it can and goes on with that. Only the writer calls it.
    pub(crate) async fn rescue(&self) -> Result<(), Fault> {
        tokio::time::sleep(SETTLING).await;
        let old = self.current();
        let (Some(file), Some(home)) = (&old.file, &self.home) else {
            return Ok(());
        };
        let Some(loss) = file.loss() else {
            return Ok(());
        };
        let successor = file.rescue(loss, home).await?;
        old.close().await;
        let is_blank = loss >= Loss::Rewritten;
        let new = if is_blank {
            sqlite::open(&successor, None).await?
        } else {
            sqlite::connect(&successor, false, None).await?
        };
        let path = successor.display().to_string();
        match loss {
            Loss::Log => tracing::warn!(
                "the log of {path} was deleted while in use; all that it held is saved"
            ),
            Loss::Commits => self.report(catalogue::wal_lost(path)),
            _ => *self.displaced.lock() = Some(Fault::Displaced { rescued: path }),
        }
        *self.current.write() = Arc::new(new);
        self.lacks_inventory
            .fetch_or(is_blank || loss == Loss::Commits, Ordering::Relaxed);
        Ok(())
    }

    /// The real name of an SQLite store's file.
    fn path(&self) -> Option<PathBuf> {
        let path = self.current().file.as_ref().map(|file| file.path.clone());
        path.or_else(|| self.home.clone())
    }

    /// `None` for PostgreSQL, whose disk cannot be seen from here.
    pub(crate) fn disk(&self) -> Option<Disk> {
        Disk::of(&self.path()?)
    }

    pub(crate) fn keep_spare(&self) {
        if let Some(path) = self.path().filter(|_| self.displacement().is_none()) {
            files::keep_spare(&path);
        }
    }

    /// Says whether there was one.
    pub(crate) fn give_up_spare(&self) -> bool {
        let spare = self.path().map(|path| files::beside(&path, files::SPARE));
        spare.is_some_and(|spare| std::fs::remove_file(spare).is_ok())
    }

    /// Folds SQLite's log into the file, and says whether its readers allowed that.
    pub(crate) async fn checkpoint(&self) -> Result<bool, Fault> {
        let current = self.current();
        current.check_file()?;
        let Pool::Sqlite(pool) = &current.writer else {
            return Ok(true);
        };
        let checkpoint = sqlx::query_scalar::<_, i64>("PRAGMA wal_checkpoint(TRUNCATE)");
        Ok(checkpoint.fetch_one(pool).await? == 0)
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.home.is_none()
    }

    /// Begins a short write to the tables by which monitors work together.
    pub(crate) fn prompt(&self) -> BoxFuture<'_, Result<Transaction, Fault>> {
        Box::pin(async move {
            let current = self.current();
            let pool = current.prompt.as_ref().unwrap_or(&current.writer);
            pool.begin_write().await
        })
    }

    pub(crate) fn listen<'a>(
        &'a self,
        channel: &'a str,
    ) -> BoxFuture<'a, Result<sqlx::postgres::PgListener, Fault>> {
        Box::pin(async move {
            let current = self.current();
            let Some(Pool::Postgres(pool)) = &current.prompt else {
                return Err(Fault::Closed);
            };
            let mut listener = sqlx::postgres::PgListener::connect_with(pool).await?;
            listener.listen(channel).await?;
            Ok(listener)
        })
    }

    pub(crate) async fn close(&self) {
        self.current().close().await;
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

    pub(super) async fn format(&self) -> Result<usize, Fault> {
        format::inspect(&mut self.begin_read().await?).await
    }

    async fn begin_read(&self) -> Result<Transaction, Fault> {
        let postgres = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        self.begin("BEGIN", postgres).await
    }

    async fn begin_write(&self) -> Result<Transaction, Fault> {
        let postgres = "BEGIN ISOLATION LEVEL READ COMMITTED";
        self.begin("BEGIN IMMEDIATE", postgres).await
    }

    pub(super) async fn close(&self) {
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
