//! A transaction on either database. Statements name their arguments `$1`, `$2` and so on.
//!
//! Its futures are boxed, because every crate that awaits a plain `async fn` compiles it again, and sqlx with it.

use std::fmt::Write as _;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use sqlx::pool::PoolConnection;
use sqlx::{AssertSqlSafe, Executor, Postgres, Sqlite};

use super::{Arg, Row};
use crate::Fault;

/// How long a statement may take. It is for a server that has gone silent.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(30);
/// More rows in one statement gain nothing.
const MOST_ROWS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    /// An expression for the time on the database's own machine.
    pub(crate) fn now(self) -> &'static str {
        match self {
            Dialect::Sqlite => "CAST(unixepoch('subsec') * 1e9 AS INTEGER)",
            Dialect::Postgres => "(extract(epoch FROM clock_timestamp()) * 1e9)::BIGINT",
        }
    }

    /// The condition of an upsert that keeps the later of two rows. A time that is yet to come was
    /// given by a wrong clock, and must not keep out all that follows.
    pub(crate) fn is_later(self, table: &str, column: &str) -> String {
        const FIVE_SECONDS: i64 = 5_000_000_000;
        let now = self.now();
        format!(
            "excluded.{column} >= {table}.{column} OR {table}.{column} > {now} + {FIVE_SECONDS}"
        )
    }
}

pub(super) enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
}

/// Dropping it unfinished closes its connection. That undoes it, and leaves nothing broken in the pool.
pub(crate) struct Transaction {
    connection: Connection,
    finished: bool,
}

macro_rules! on_either {
    ($transaction:expr, $connection:ident => $body:expr) => {
        match &mut $transaction.connection {
            Connection::Sqlite($connection) => $body,
            Connection::Postgres($connection) => $body,
        }
    };
}

/// All SQL text is this crate's own; values travel only as arguments.
macro_rules! statement {
    ($sql:expr, $args:expr) => {
        $args
            .iter()
            .fold(sqlx::query(AssertSqlSafe($sql)), |query, arg| match arg {
                Arg::Integer(integer) => query.bind(*integer),
                Arg::Text(text) => query.bind(text.as_deref()),
                Arg::Bytes(bytes) => query.bind(&**bytes),
            })
    };
}

pub(crate) async fn in_time<T>(work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    let outcome = tokio::time::timeout(STATEMENT_TIMEOUT, work).await;
    outcome.unwrap_or_else(|_| Err(Fault::no_answer()))
}

impl Transaction {
    pub(super) async fn begin(connection: Connection, sql: &'static str) -> Result<Self, Fault> {
        let mut transaction = Transaction {
            connection,
            finished: false,
        };
        transaction.script(sql).await?;
        Ok(transaction)
    }

    pub(crate) async fn commit(mut self) -> Result<(), Fault> {
        self.script("COMMIT").await?;
        self.finished = true;
        Ok(())
    }

    pub(crate) fn dialect(&self) -> Dialect {
        match self.connection {
            Connection::Sqlite(_) => Dialect::Sqlite,
            Connection::Postgres(_) => Dialect::Postgres,
        }
    }

    /// Runs any number of statements that take no arguments.
    pub(crate) fn script(&mut self, sql: &'static str) -> BoxFuture<'_, Result<(), Fault>> {
        Box::pin(in_time(self.unhurried_script(sql)))
    }

    /// Works as `script`, with no limit on its time.
    pub(crate) fn unhurried_script(
        &mut self,
        sql: &'static str,
    ) -> BoxFuture<'_, Result<(), Fault>> {
        Box::pin(async move {
            Ok(on_either!(self, connection => (&mut **connection).execute(sql).await.map(drop))?)
        })
    }

    /// Returns the number of rows changed.
    pub(crate) fn execute<'a>(
        &'a mut self,
        sql: &'a str,
        args: &'a [Arg<'a>],
    ) -> BoxFuture<'a, Result<u64, Fault>> {
        Box::pin(in_time(async move {
            Ok(on_either!(self, connection => {
                (&mut **connection).execute(statement!(sql, args)).await?.rows_affected()
            }))
        }))
    }

    pub(crate) fn rows(&mut self, sql: &str, args: &[Arg<'_>]) -> BoxStream<'_, sqlx::Result<Row>> {
        on_either!(self, connection => {
            (&mut **connection).fetch(statement!(sql, args)).map_ok(Row::from).boxed()
        })
    }

    pub(crate) async fn query<T: Send>(
        &mut self,
        sql: &str,
        args: &[Arg<'_>],
        read: fn(&mut Row) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut results = Vec::new();
        let mut take = |row: &mut Row| read(row).map(|result| results.push(result));
        self.for_each_row(sql, args, &mut take).await?;
        Ok(results)
    }

    fn for_each_row<'a>(
        &'a mut self,
        sql: &str,
        args: &[Arg<'_>],
        take: &'a mut (dyn FnMut(&mut Row) -> Result<(), Fault> + Send),
    ) -> BoxFuture<'a, Result<(), Fault>> {
        let mut rows = self.rows(sql, args);
        Box::pin(in_time(async move {
            while let Some(mut row) = rows.try_next().await? {
                take(&mut row)?;
            }
            Ok(())
        }))
    }

    /// The first column of a statement that gives at most one row.
    pub(crate) fn integer<'a>(
        &'a mut self,
        sql: &'a str,
        args: &'a [Arg<'a>],
    ) -> BoxFuture<'a, Result<Option<i64>, Fault>> {
        Box::pin(async move { Ok(self.query(sql, args, Row::optional).await?.pop().flatten()) })
    }

    /// Works as `integer`, with no limit on its time.
    pub(crate) async fn unhurried_integer(&mut self, sql: &str) -> Result<Option<i64>, Fault> {
        let rows: Vec<Row> = self.rows(sql, &[]).try_collect().await?;
        rows.into_iter()
            .next()
            .map_or(Ok(None), |mut row| row.optional())
    }

    /// Like `query`, with `{rows}` in the text standing for `(…), (…)`. It may run more than once,
    /// each time with some of the rows.
    pub(crate) async fn bulk<T: Send, const WIDTH: usize>(
        &mut self,
        sql: &str,
        rows: &[[Arg<'_>; WIDTH]],
        read: fn(&mut Row) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        self.bulk_of_width(sql, rows.as_flattened(), WIDTH, read)
            .await
    }

    /// Works as `bulk`, for a statement that returns nothing.
    pub(crate) fn execute_bulk<'a, const WIDTH: usize>(
        &'a mut self,
        sql: &'a str,
        rows: impl IntoIterator<Item = [Arg<'a>; WIDTH]>,
    ) -> BoxFuture<'a, Result<(), Fault>> {
        let rows = Vec::from_iter(rows);
        Box::pin(async move { self.bulk(sql, &rows, |_| Ok(())).await.map(drop) })
    }

    /// Works as `bulk`, with the rows' values in one list.
    pub(crate) async fn bulk_of_width<T: Send>(
        &mut self,
        sql: &str,
        mut rows: &[Arg<'_>],
        width: usize,
        read: fn(&mut Row) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut results = Vec::new();
        while !rows.is_empty() {
            // Powers of two keep the statements few enough to stay prepared.
            let count = 1 << (rows.len() / width).min(MOST_ROWS).ilog2();
            let (part, rest) = rows.split_at(count * width);
            let sql = sql.replace("{rows}", &placeholders(self.dialect(), count, width));
            results.extend(self.query(&sql, part, read).await?);
            rows = rest;
        }
        Ok(results)
    }
}

fn placeholders(dialect: Dialect, rows: usize, width: usize) -> String {
    let mut text = String::from("(");
    for position in 0..rows * width {
        if position > 0 {
            text.push_str(if position % width == 0 { "),(" } else { "," });
        }
        match dialect {
            // Binding numbered arguments takes quadratic time there.
            Dialect::Sqlite => text.push('?'),
            Dialect::Postgres => write!(text, "${}", position + 1).expect("a String grows"),
        }
    }
    text + ")"
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if !self.finished {
            on_either!(self, connection => connection.close_on_drop());
        }
    }
}
