//! The history of one series, the same before and after compaction.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use jiff::Timestamp;
use net_model::SeriesId;

use super::head::{self, Rows, Slot};
use super::{Rollup, Sample, chunk, hour_of};
use crate::sql::{Row, Transaction, args};
use crate::{Fault, Store, StoreError, series};

impl Store {
    /// The series has no samples from before this time, though it may have roll-ups.
    pub async fn samples_kept_since(
        &self,
        id: impl Into<SeriesId>,
    ) -> Result<Timestamp, StoreError> {
        self.read(async |it| kept_since(it, id.into()).await).await
    }

    /// The samples that wait in memory while writing fails. Without them, an outage in that time would read as none.
    pub(crate) fn unwritten_samples(&self, id: SeriesId) -> Vec<Sample> {
        let writer = self.writer();
        let known = writer.journal.interval_of(id).unwrap_or_default();
        let queue = writer.queue.lock();
        let records = queue.records().filter(|it| it.series == id);
        records
            .filter_map(|it| {
                crate::journal::sample(&it.status, it.interval().unwrap_or(known)).ok()?
            })
            .collect()
    }
}

async fn kept_since(transaction: &mut Transaction, id: SeriesId) -> Result<Timestamp, Fault> {
    let series = series::number(transaction, id).await?;
    // A journal row without a sample has the greatest hour.
    let sql = "SELECT MIN(hour) FROM (SELECT MIN(hour) AS hour FROM chunks WHERE series = $1
                   UNION ALL SELECT MIN(hour) FROM head
                   UNION ALL SELECT MIN(first_hour) FROM journal WHERE folded IS NULL) AS firsts";
    let first = transaction.integer(sql, &args![series]).await?;
    let first = first.filter(|hour| *hour < i64::MAX);
    first.map_or(Ok(Timestamp::MAX), |hour| super::bytes::time_in(hour, 0))
}

pub(crate) async fn samples(
    transaction: &mut Transaction,
    id: SeriesId,
    window: RangeInclusive<Timestamp>,
    limit: usize,
    unwritten: Vec<Sample>,
) -> Result<Vec<Sample>, Fault> {
    let Some(series) = series::number(transaction, id).await? else {
        return Ok(Vec::new());
    };
    let span = hours_of(&window);
    let sql = "SELECT hour FROM chunks WHERE series = $1 AND hour BETWEEN $2 AND $3";
    let args = args![series, *span.start(), *span.end()];
    let mut hours = BTreeSet::from_iter(transaction.query(sql, &args, Row::get::<i64>).await?);
    let mut recent = recent_hours(transaction, series, &span, unwritten).await?;
    hours.extend(recent.keys());

    let mut found = Vec::new();
    for hour in hours.into_iter().rev() {
        if found.len() == limit {
            break;
        }
        let mut samples = in_chunk(transaction, series, hour).await?;
        if let Some(journaled) = recent.remove(&hour) {
            let new = uncompacted(transaction, series, hour, journaled, &samples).await?;
            samples.extend(new);
            samples.sort_by_key(|sample| sample.time);
        }
        let newest_first = samples
            .into_iter()
            .rev()
            .filter(|sample| window.contains(&sample.time));
        found.extend(newest_first.take(limit - found.len()));
    }
    Ok(found)
}

pub(crate) async fn rollups(
    transaction: &mut Transaction,
    id: SeriesId,
    window: RangeInclusive<Timestamp>,
    unwritten: Vec<Sample>,
) -> Result<Vec<Rollup>, Fault> {
    let Some(series) = series::number(transaction, id).await? else {
        return Ok(Vec::new());
    };
    let span = hours_of(&window);
    let sql = "SELECT hour, data FROM rollups WHERE series = $1 AND hour BETWEEN $2 AND $3";
    let read = |row: &mut Row| {
        let hour = row.get()?;
        Ok((hour, Rollup::decode(hour, &row.get::<Vec<u8>>()?)?))
    };
    let stored = transaction
        .query(sql, &args![series, *span.start(), *span.end()], read)
        .await?;
    let mut rollups = BTreeMap::from_iter(stored);

    for (hour, journaled) in recent_hours(transaction, series, &span, unwritten).await? {
        let known = in_chunk(transaction, series, hour).await?;
        let new = uncompacted(transaction, series, hour, journaled, &known).await?;
        match rollups.entry(hour) {
            Entry::Occupied(mut rollup) => rollup.get_mut().add(&new),
            Entry::Vacant(_) if new.is_empty() => {}
            Entry::Vacant(place) => place.insert(Rollup::empty(hour)?).add(&new),
        }
    }
    Ok(rollups.into_values().collect())
}

fn hours_of(window: &RangeInclusive<Timestamp>) -> RangeInclusive<i64> {
    hour_of(*window.start())..=hour_of(*window.end())
}

async fn in_chunk(
    transaction: &mut Transaction,
    series: i64,
    hour: i64,
) -> Result<Vec<Sample>, Fault> {
    let sql = "SELECT data FROM chunks WHERE series = $1 AND hour = $2";
    let args = args![series, hour];
    let blob: Option<Vec<u8>> = transaction.query(sql, &args, Row::get).await?.pop();
    blob.map_or(Ok(Vec::new()), |blob| chunk::decode(hour, &blob))
}

/// The hours that may have samples outside a chunk, each with those of the series in the journal or before it.
async fn recent_hours(
    transaction: &mut Transaction,
    series: i64,
    span: &RangeInclusive<i64>,
    unwritten: Vec<Sample>,
) -> Result<BTreeMap<i64, Vec<Sample>>, Fault> {
    let in_head = head::hours(transaction, span).await?;
    let mut hours = BTreeMap::from_iter(in_head.into_iter().map(|hour| (hour, Vec::new())));
    let journaled = crate::journal::samples(transaction, series, span).await?;
    let unwritten = (unwritten.into_iter()).filter(|it| span.contains(&hour_of(it.time)));
    for sample in journaled.into_iter().chain(unwritten) {
        hours.entry(hour_of(sample.time)).or_default().push(sample);
    }
    Ok(hours)
}

async fn uncompacted(
    transaction: &mut Transaction,
    series: i64,
    hour: i64,
    journaled: Vec<Sample>,
    known: &[Sample],
) -> Result<Vec<Sample>, Fault> {
    let rows = Rows::read(transaction, Slot::of(series, hour)).await?;
    let entries = rows.by_series()?.remove(&series).unwrap_or_default();
    let mut samples = entries.new_samples(hour, &[])?;
    samples.extend(journaled);
    Ok(head::without_repeats(samples, known))
}
