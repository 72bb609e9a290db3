//! Deleting what is too old, too much, or of a polling that was removed.
//!
//! Each function takes one short step, and says whether it found work.

use std::time::Duration;

use jiff::Timestamp;

use crate::Fault;
use crate::history::hour_of;
use crate::metered::{CHUNKS, EVENTS, Metered, ROLLUPS, SYSLOG, TRAPS};
use crate::sql::{Dialect, Pools, Row, args, nanoseconds};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const GIB: u64 = 1 << 30;
const ROWS_IN_A_STEP: usize = 500;

/// The oldest rows go when either limit is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    pub age: Duration,
    pub bytes: u64,
}

/// Each kind has its own quota, so a flood of one cannot evict another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retention {
    pub samples: Quota,
    pub rollups: Quota,
    pub events: Quota,
    pub syslog: Quota,
    pub traps: Quota,
}

impl Default for Retention {
    fn default() -> Retention {
        Retention {
            samples: Quota {
                age: 14 * DAY,
                bytes: 8 * GIB,
            },
            rollups: Quota {
                age: 400 * DAY,
                bytes: 10 * GIB,
            },
            events: Quota {
                age: 400 * DAY,
                bytes: GIB,
            },
            syslog: Quota {
                age: 14 * DAY,
                bytes: 4 * GIB,
            },
            traps: Quota {
                age: 14 * DAY,
                bytes: GIB,
            },
        }
    }
}

/// A quota as it applies to a table at one moment.
pub(crate) struct Limit {
    table: Metered,
    /// In the unit of the table's time.
    oldest_kept: i64,
    bytes: i64,
}

impl Retention {
    pub(crate) fn limits(&self, now: Timestamp) -> [Limit; 5] {
        let limit = |table, quota: Quota, in_units: fn(Timestamp) -> i64| Limit {
            table,
            oldest_kept: in_units(now.checked_sub(quota.age).unwrap_or(Timestamp::MIN)),
            bytes: quota.bytes.try_into().unwrap_or(i64::MAX),
        };
        [
            limit(CHUNKS, self.samples, hour_of),
            limit(ROLLUPS, self.rollups, hour_of),
            limit(EVENTS, self.events, nanoseconds),
            limit(SYSLOG, self.syslog, nanoseconds),
            limit(TRAPS, self.traps, nanoseconds),
        ]
    }
}

pub(crate) async fn trim(pools: &Pools, limit: &Limit) -> Result<bool, Fault> {
    let Metered { name, order, size } = limit.table;
    let mut transaction = pools.write().await?;
    let mut bytes = limit.table.bytes(&mut transaction).await?;
    let sql = format!("SELECT {order}, {size} FROM {name} ORDER BY {order} LIMIT {ROWS_IN_A_STEP}");
    let read = |row: &mut Row| Ok([row.get::<i64>()?, row.get()?, row.get()?]);

    let mut last_to_go = None;
    for [time, tie, size] in transaction.query(&sql, &[], read).await? {
        if time >= limit.oldest_kept && bytes <= limit.bytes {
            break;
        }
        last_to_go = Some((time, tie));
        bytes -= size;
    }
    if let Some((time, tie)) = last_to_go {
        let condition = format!("({order}) <= ($1, $2)");
        limit
            .table
            .delete(&mut transaction, &condition, &args![time, tie])
            .await?;
    }
    transaction.commit().await?;
    Ok(last_to_go.is_some())
}

pub(crate) async fn purge_removed(pools: &Pools) -> Result<bool, Fault> {
    let mut transaction = pools.write().await?;
    let sql = "SELECT id FROM series WHERE polling IS NULL LIMIT 100";
    let removed: Vec<i64> = transaction.query(sql, &[], Row::get).await?;
    let mut room = ROWS_IN_A_STEP;
    for &series in &removed {
        for table in [CHUNKS, ROLLUPS] {
            let condition = format!(
                "series = $1 AND hour IN (SELECT hour FROM {} WHERE series = $1 ORDER BY hour LIMIT $2)",
                table.name
            );
            room -= table
                .delete(&mut transaction, &condition, &args![series, room as i64])
                .await?;
        }
        if room == 0 {
            break;
        }
        transaction
            .execute("DELETE FROM series WHERE id = $1", &args![series])
            .await?;
    }
    transaction.commit().await?;
    Ok(!removed.is_empty())
}

/// Gives an SQLite file's free pages back to the disk, beyond the share that new rows will soon
/// take. PostgreSQL's own vacuum sees to that there.
pub(crate) async fn shrink(pools: &Pools) -> Result<bool, Fault> {
    let mut transaction = pools.write().await?;
    let mut found_work = false;
    if transaction.dialect() == Dialect::Sqlite {
        let pages = transaction.integer("PRAGMA page_count", &[]).await?;
        let free = transaction.integer("PRAGMA freelist_count", &[]).await?;
        if free > pages.map(|pages| pages / 4 + 256) {
            transaction.script("PRAGMA incremental_vacuum(512)").await?;
            found_work = transaction.integer("PRAGMA page_count", &[]).await? < pages;
        }
    }
    transaction.commit().await?;
    Ok(found_work)
}
