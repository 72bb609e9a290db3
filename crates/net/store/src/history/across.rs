//! The roll-ups of all series for a few hours.

use std::collections::BTreeMap;

use jiff::Timestamp;
use net_model::SeriesId;

use super::{Rollup, hour_of};
use crate::sql::{Row, Transaction, args};
use crate::{Fault, Store, StoreError};

const SERIES_IN_A_STEP: i64 = 1024;

impl Store {
    /// Shows `visit` each series that has a compacted roll-up for `hour`, with those that it has
    /// for the `others`.
    pub async fn visit_rollups(
        &self,
        hour: Timestamp,
        others: &[Timestamp],
        mut visit: impl FnMut(SeriesId, &Rollup, &[Rollup]),
    ) -> Result<(), StoreError> {
        let sql = "SELECT MAX(series) FROM rollups WHERE hour = $1";
        let mut last = self
            .select(sql, &args![hour_of(hour)], Row::optional)
            .await?;
        let Some(last) = last.pop().flatten() else {
            return Ok(());
        };
        for first in (0..=last).step_by(SERIES_IN_A_STEP as usize) {
            // A transaction for each step: a long one would keep SQLite's log from being reused.
            let step = self.read(async |it| read_step(it, first, hour, others).await);
            for (series, (rollup, others)) in step.await? {
                visit(series, &rollup, &others);
            }
        }
        Ok(())
    }
}

async fn read_step(
    transaction: &mut Transaction,
    first: i64,
    hour: Timestamp,
    others: &[Timestamp],
) -> Result<BTreeMap<SeriesId, (Rollup, Vec<Rollup>)>, Fault> {
    let sql = "SELECT uid, hour, data FROM series JOIN rollups ON rollups.series = series.id
               WHERE hour = $1 AND series.id >= $2 AND series.id < $3
               AND rollups.series >= $2 AND rollups.series < $3 AND device IS NOT NULL";
    let read = |row: &mut Row| {
        Ok((
            row.get::<SeriesId>()?,
            Rollup::decode(row.get()?, &row.get::<Vec<u8>>()?)?,
        ))
    };
    let args = |hour| args![hour_of(hour), first, first + SERIES_IN_A_STEP];
    let rows = transaction.query(sql, &args(hour), read).await?.into_iter();
    let mut found: BTreeMap<_, _> = rows
        .map(|(series, rollup)| (series, (rollup, Vec::new())))
        .collect();
    for &other in others {
        for (series, rollup) in transaction.query(sql, &args(other), read).await? {
            found
                .entry(series)
                .and_modify(|(_, others)| others.push(rollup));
        }
    }
    Ok(found)
}
