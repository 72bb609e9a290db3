//! Puts a backup in the place of a store.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use net_system::files::copy_owner;
use net_text::{Text, catalogue};
use sqlx::{ConnectOptions, Connection, Executor};
use tempfile::TempDir;

use crate::backup::{BackupKind, libpq_command, run, vacuum_into};

use crate::sql::format_on_server;
use crate::sql::sqlite::files::{self, RESCUED, beside, fault};
use crate::sql::sqlite::{inspect, only_reading, options};
use crate::{Database, Fault, Store, StoreError};

impl BackupKind {
    /// Judges by the start of the file. `None` means that it is no backup.
    pub fn of(file: &Path) -> io::Result<Option<BackupKind>> {
        let mut start = Vec::new();
        File::open(file)?.take(16).read_to_end(&mut start)?;
        Ok(match start.as_slice() {
            b"SQLite format 3\0" => Some(BackupKind::Sqlite),
            start if start.starts_with(b"PGDMP") => Some(BackupKind::Postgres),
            _ => None,
        })
    }
}

/// A checked copy of an SQLite backup, in the current format. Dropping it removes it.
pub struct CheckedCopy {
    path: PathBuf,
    _directory: TempDir,
    /// The format that the backup has.
    pub format: usize,
}

impl CheckedCopy {
    /// This leaves `backup` as it is. `directory` must be on the file system of an SQLite store
    /// that is to be replaced.
    pub async fn of(backup: &Path, directory: &Path) -> Result<CheckedCopy, StoreError> {
        let copying = async {
            let directory = TempDir::with_prefix_in(".restoring-", directory).map_err(fault)?;
            let path = directory.path().join("copy.db");
            let format = copy_checked(&fs::canonicalize(backup).map_err(fault)?, &path).await?;
            let store = Store::open(&Database::sqlite(&path)).await;
            let store = store.map_err(|error| error.fault)?;
            let loaded = store.load().await;
            store.close().await;
            loaded.map_err(|error| error.fault)?;
            Ok(CheckedCopy {
                path,
                _directory: directory,
                format,
            })
        };
        let outcome = Box::pin(copying).await;
        outcome.map_err(|fault| Database::sqlite(backup).error(fault))
    }

    pub fn database(&self) -> Database {
        Database::sqlite(&self.path)
    }

    /// Returns where it keeps the file that was there, which no process may be using. A PostgreSQL
    /// database must be empty.
    pub async fn put_in_place(self, target: &Database) -> Result<Option<PathBuf>, StoreError> {
        if let Some(path) = target.path() {
            let outcome = self.replace(path).map_err(fault);
            return outcome.map_err(|fault| target.error(fault));
        }
        let to = Store::open(target).await?;
        let from = Store::open(&self.database()).await?;
        let copied = from.copy_to(&to, |_, _| {}).await;
        from.close().await;
        to.close().await;
        copied.map(|_| None)
    }

    fn replace(&self, home: &Path) -> io::Result<Option<PathBuf>> {
        let path = fs::canonicalize(home).or_else(|_| std::path::absolute(home))?;
        let file = File::open(&self.path)?;
        // Root may be restoring the store of a service.
        if let Some(owner) = path.ancestors().find_map(|it| it.metadata().ok()) {
            copy_owner(&owner, &file).ok();
        }
        file.sync_all()?;
        let kept = files::dated(&path, "replaced");
        let is_there = path.exists();
        // With a second link, a crash leaves one store or the other in place.
        if is_there && fs::hard_link(&path, &kept).is_err() {
            fs::rename(&path, &kept)?;
        }
        files::move_log(&path, &kept)?;
        fs::rename(&self.path, &path)?;
        files::move_log(&self.path, &path)?;
        fs::remove_file(beside(home, RESCUED)).ok();
        files::sync_directory_of(&path)?;
        Ok(is_there.then_some(kept))
    }
}

/// Returns the backup's format.
async fn copy_checked(backup: &Path, copy: &Path) -> Result<usize, Fault> {
    let format = inspect(backup).await?;
    if format == 0 {
        return Err(Fault::Foreign(catalogue::no_tables()));
    }
    files::create_if_missing(copy).map_err(fault)?;
    let mut connection = only_reading(backup).connect().await?;
    let outcome = async {
        let check = sqlx::query_scalar("PRAGMA integrity_check(1)");
        let verdict: String = check.fetch_one(&mut connection).await?;
        if verdict != "ok" {
            return Err(Fault::Damaged(Text::verbatim(verdict.replace('\n', " "))));
        }
        vacuum_into(&mut connection, copy).await
    }
    .await;
    connection.close().await?;
    outcome?;
    // It draws a new generation, so that no copy of the replaced store can pass for it.
    let mut connection = options(copy).connect().await?;
    connection.execute("PRAGMA user_version = 0").await?;
    connection.close().await?;
    Ok(format)
}

impl Database {
    /// Fills an empty PostgreSQL database from a `pg_dump` archive, in one transaction, and returns
    /// the archive's format.
    pub async fn restore_archive(&self, archive: &Path) -> Result<usize, StoreError> {
        let restoring = async {
            let (archive, url) = (std::path::absolute(archive).map_err(fault)?, self.url());
            if format_on_server(self).await? != 0 {
                let problem = catalogue::target_has_store();
                let remedy = catalogue::name_empty_database();
                return Err(Fault::unavailable(problem, remedy));
            }
            let pg_restore = async |arguments: &[&str]| {
                let mut command = libpq_command("pg_restore", url.expose());
                run(
                    command.args(arguments).arg(&archive),
                    catalogue::needs_pg_restore(),
                )
                .await
            };
            if !pg_restore(&["--list"]).await?.contains(" wirelore_store ") {
                let problem = catalogue::archive_without_store();
                return Err(Fault::unavailable(problem, catalogue::give_backup()));
            }
            pg_restore(&["--no-owner", "--no-privileges", "--single-transaction"]).await?;
            match format_on_server(self).await? {
                0 => Err(Fault::unavailable(
                    catalogue::restored_elsewhere(),
                    catalogue::name_schema(),
                )),
                format => Ok(format),
            }
        };
        let outcome = Box::pin(restoring).await;
        let format = outcome.map_err(|fault| self.error(fault))?;
        Store::open(self).await?.close().await;
        Ok(format)
    }
}
