//! Copies a whole SQLite store into an empty PostgreSQL one.
//!
//! Both have the current format, whose tables are the same, so the copy knows none of them by name.

use std::time::Duration;

use futures::TryStreamExt;
use net_text::catalogue;

use sqlx::{ConnectOptions, Connection, Executor};

use crate::sql::{Arg, Row, Transaction, args, sqlite};
use crate::{Database, Fault, Store, StoreError};

const ROWS_IN_A_STEP: usize = 512;
/// An empty store has rows in these.
const NEVER_EMPTY: [&str; 2] = ["wirelore_store", "usage"];

struct Table {
    name: String,
    /// Each column's name and type.
    columns: Vec<(String, String)>,
}

/// Says whose fault it is.
enum Side {
    Source(Fault),
    Target(Fault),
}

impl Database {
    /// Whether it is an SQLite store that some process has open. Ask before opening it, which reports any other fault.
    pub async fn is_in_use(&self) -> bool {
        const SQLITE_BUSY: &str = "5";
        let Some(path) = self.path() else {
            return false;
        };
        let options = sqlite::options(path).busy_timeout(Duration::ZERO);
        let locking = async {
            let mut connection = options.connect().await?;
            // With a write-ahead log, even an idle connection holds a lock that this one conflicts with.
            let sql = "PRAGMA locking_mode = EXCLUSIVE; SELECT 1 FROM sqlite_schema LIMIT 1";
            let outcome = connection.execute(sql).await;
            connection.close().await.and(outcome)
        };
        matches!(locking.await, Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(SQLITE_BUSY))
    }
}

impl Store {
    /// Copies everything or nothing, and gives the number of rows of each table, as counted on both sides.
    /// `progress` is told each table and how many of its rows are done. Nothing may write to this store meanwhile.
    pub async fn copy_to(
        &self,
        target: &Store,
        progress: impl Fn(&str, u64),
    ) -> Result<Vec<(String, u64)>, StoreError> {
        let copying = async {
            let mut from = self.writer().pools.read().await.map_err(Side::Source)?;
            let mut to = target.writer().pools.write().await.map_err(Side::Target)?;
            let counts = copy(&mut from, &mut to, &progress).await?;
            to.commit().await.map_err(Side::Target)?;
            Ok(counts)
        };
        Box::pin(copying).await.map_err(|side| match side {
            Side::Source(fault) => self.writer().error(fault),
            Side::Target(fault) => target.writer().error(fault),
        })
    }
}

async fn copy(
    from: &mut Transaction,
    to: &mut Transaction,
    progress: &impl Fn(&str, u64),
) -> Result<Vec<(String, u64)>, Side> {
    let tables = tables(from).await.map_err(Side::Source)?;
    prepare(to, &tables).await.map_err(Side::Target)?;
    let mut counts = Vec::new();
    for table in tables {
        let expected = count(from, &table.name).await.map_err(Side::Source)?;
        copy_rows(from, to, &table, progress).await?;
        let found = count(to, &table.name).await.map_err(Side::Target)?;
        if found != expected {
            let problem = catalogue::rows_lost(found, expected, &table.name);
            return Err(Side::Target(Fault::Refused(problem)));
        }
        let sql = "SELECT seq FROM sqlite_sequence WHERE name = $1";
        let issued = from.integer(sql, &args![&table.name]).await;
        let continued = continue_numbers(to, &table.name, issued.map_err(Side::Source)?);
        continued.await.map_err(Side::Target)?;
        counts.push((table.name, found));
    }
    Ok(counts)
}

/// A number that was given out, even to a row that is gone, is not used again.
async fn continue_numbers(
    to: &mut Transaction,
    table: &str,
    issued: Option<i64>,
) -> Result<(), Fault> {
    let sql = "SELECT column_name::TEXT FROM information_schema.columns
               WHERE table_schema = current_schema() AND table_name::TEXT = $1 AND is_identity = 'YES'";
    for column in to.query(sql, &args![table], Row::get::<String>).await? {
        let sql = format!(
            "SELECT setval(pg_get_serial_sequence($1, '{column}'), GREATEST(MAX({column}), $2, 1)) FROM {table}"
        );
        to.integer(&sql, &args![table, issued]).await?;
    }
    Ok(())
}

/// The tables in the order of their making, so each comes after those that it refers to.
async fn tables(transaction: &mut Transaction) -> Result<Vec<Table>, Fault> {
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid";
    let is_plain = |name: &str| name.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
    let mut tables = Vec::new();
    for name in transaction.query(sql, &[], Row::get::<String>).await? {
        let sql = "SELECT name, type FROM pragma_table_info($1) ORDER BY cid";
        let columns: Vec<(String, _)> = transaction.query(sql, &args![&name], Row::pair).await?;
        if !is_plain(&name) || !columns.iter().all(|(name, _)| is_plain(name)) {
            let sign = catalogue::other_table(format_args!("{name:?}"));
            return Err(Fault::Foreign(sign));
        }
        tables.push(Table { name, columns });
    }
    Ok(tables)
}

async fn prepare(transaction: &mut Transaction, tables: &[Table]) -> Result<(), Fault> {
    // Counting a large table on the other side takes a while.
    transaction
        .script("SET LOCAL idle_in_transaction_session_timeout = 0")
        .await?;
    let sql = "SELECT COUNT(*) FROM leases WHERE expires > now()";
    if transaction.integer(sql, &[]).await? != Some(0) {
        return Err(Fault::Refused(catalogue::target_in_use()));
    }
    for Table { name, .. } in tables {
        let (lock, clear) = (format!("LOCK TABLE {name}"), format!("DELETE FROM {name}"));
        let any_row = format!("SELECT 1::BIGINT FROM {name} LIMIT 1");
        transaction.execute(&lock, &[]).await?;
        if NEVER_EMPTY.contains(&name.as_str()) {
            transaction.execute(&clear, &[]).await?;
        } else if transaction.integer(&any_row, &[]).await?.is_some() {
            return Err(Fault::Refused(catalogue::target_has_rows(name)));
        }
    }
    Ok(())
}

async fn count(transaction: &mut Transaction, table: &str) -> Result<u64, Fault> {
    let count = transaction
        .unhurried_integer(&format!("SELECT COUNT(*) FROM {table}"))
        .await?;
    Ok(count.unwrap_or_default().unsigned_abs())
}

fn read_value(row: &mut Row, kind: &str) -> Result<Arg<'static>, Fault> {
    Ok(match kind {
        "INTEGER" => Arg::Integer(row.optional()?),
        "TEXT" => row.optional::<String>()?.map_or(Arg::Text(None), Arg::from),
        _ => Arg::Bytes(row.get::<Vec<u8>>()?.into()),
    })
}

async fn copy_rows(
    from: &mut Transaction,
    to: &mut Transaction,
    table: &Table,
    progress: &impl Fn(&str, u64),
) -> Result<(), Side> {
    let names = Vec::from_iter(table.columns.iter().map(|(name, _)| name.as_str())).join(", ");
    let (select, insert) = (
        format!("SELECT {names} FROM {}", table.name),
        format!("INSERT INTO {} ({names}) VALUES {{rows}}", table.name),
    );
    let mut steps = from.rows(&select, &[]).try_chunks(ROWS_IN_A_STEP);
    let mut done = 0;
    while let Some(rows) = steps
        .try_next()
        .await
        .map_err(|error| Side::Source(error.1.into()))?
    {
        done += rows.len() as u64;
        let mut args = Vec::new();
        for mut row in rows {
            for (_, kind) in &table.columns {
                args.push(read_value(&mut row, kind).map_err(Side::Source)?);
            }
        }
        to.bulk_of_width(&insert, &args, table.columns.len(), |_| Ok(()))
            .await
            .map_err(Side::Target)?;
        progress(&table.name, done);
    }
    Ok(())
}
