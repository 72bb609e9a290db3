//! The samples that are not yet compacted, in order of hour, lane and time of writing.
//!
//! A lane is a fixed range of series. It bounds what one step of compaction holds, and what a read
//! of one series passes over, however many pollings there are.
//!
//! A row's blob is a list of entries: the series' place in its lane, and the sample's bytes. Those
//! are the time within the hour, the state's word, the interval, and each key with its number.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use jiff::Timestamp;
use net_model::Values;

use super::bytes::{Cell, Reader, Writer, offset_in_hour, time_in, unreadable};
use super::{Sample, hour_of};
use crate::Fault;
use crate::sql::{Pools, Row, Transaction, args};

/// A part of the format.
const LANE_WIDTH: i64 = 128;

/// One lane in one hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot {
    pub(super) hour: i64,
    pub(super) lane: i64,
}

impl Slot {
    pub(crate) const BEFORE_ALL: Slot = Slot {
        hour: i64::MIN,
        lane: 0,
    };

    pub(super) fn of(series: i64, hour: i64) -> Slot {
        Slot {
            hour,
            lane: series / LANE_WIDTH,
        }
    }

    pub(super) fn series(self) -> RangeInclusive<i64> {
        self.lane * LANE_WIDTH..=(self.lane + 1) * LANE_WIDTH - 1
    }
}

/// Each sample comes with its series.
pub(crate) async fn append(
    transaction: &mut Transaction,
    samples: &[(i64, Sample)],
) -> Result<(), Fault> {
    let mut blobs: BTreeMap<Slot, Writer> = BTreeMap::new();
    let mut entry = Writer::default();
    for (series, sample) in samples {
        entry.0.clear();
        entry.signed(offset_in_hour(sample.time));
        entry.text(sample.state.as_str());
        entry.duration(sample.interval);
        for (key, value) in sample.values.iter() {
            entry.text(key);
            entry.cell(Cell::of(value), 0);
        }
        let blob = blobs
            .entry(Slot::of(*series, hour_of(sample.time)))
            .or_insert_with(Writer::blob);
        blob.count((series % LANE_WIDTH) as usize);
        blob.bytes(&entry.0);
    }

    // It only tells rows apart. Were two writes to meet in a nanosecond, one would be tried again.
    let written = Timestamp::now();
    let rows = blobs
        .iter()
        .map(|(slot, blob)| args![slot.hour, slot.lane, written, &blob.0]);
    let sql = "INSERT INTO head (hour, lane, written, data) VALUES {rows}";
    transaction.execute_bulk(sql, rows).await
}

/// The rows of one slot.
pub(super) struct Rows {
    slot: Slot,
    /// Each row has the time when it was written, and its blob.
    rows: Vec<(i64, Vec<u8>)>,
}

impl Rows {
    pub(super) async fn read(transaction: &mut Transaction, slot: Slot) -> Result<Rows, Fault> {
        let sql = "SELECT written, data FROM head WHERE hour = $1 AND lane = $2 ORDER BY written";
        let args = args![slot.hour, slot.lane];
        let rows = transaction.query(sql, &args, Row::pair).await?;
        Ok(Rows { slot, rows })
    }

    /// Says whether the table still held just these rows. If not, undo the transaction.
    pub(super) async fn delete(&self, transaction: &mut Transaction) -> Result<bool, Fault> {
        let sql = "DELETE FROM head WHERE hour = $1 AND lane = $2 AND written <= $3";
        let last = self.rows.last().map(|(written, _)| *written);
        let deleted = transaction
            .execute(sql, &args![self.slot.hour, self.slot.lane, last])
            .await?;
        Ok(deleted == self.rows.len() as u64)
    }

    /// The samples stay encoded, which takes a tenth of the memory.
    pub(super) fn by_series(&self) -> Result<BTreeMap<i64, Entries<'_>>, Fault> {
        let first = *self.slot.series().start();
        let mut by_series: BTreeMap<i64, Entries<'_>> = BTreeMap::new();
        for (_, blob) in &self.rows {
            let mut reader = Reader::blob(blob)?;
            while !reader.is_empty() {
                let series = first + i64::from(reader.unsigned::<u8>()?);
                by_series.entry(series).or_default().0.push(reader.bytes()?);
            }
        }
        Ok(by_series)
    }
}

/// One series' part of a slot.
#[derive(Default)]
pub(super) struct Entries<'a>(Vec<&'a [u8]>);

impl Entries<'_> {
    pub(super) fn new_samples(&self, hour: i64, known: &[Sample]) -> Result<Vec<Sample>, Fault> {
        let decoded = self.0.iter().map(|entry| decode(hour, entry));
        Ok(without_repeats(decoded.collect::<Result<_, _>>()?, known))
    }
}

/// Gives the samples in order of time, without those that are `known`, which are in that order too.
pub(super) fn without_repeats(mut decoded: Vec<Sample>, known: &[Sample]) -> Vec<Sample> {
    decoded.sort_by_key(|sample| sample.time);
    // A write is repeated if the connection broke during its commit, which may have succeeded.
    let mut samples = Vec::with_capacity(decoded.len());
    for sample in decoded {
        if !holds(&samples, &sample) && !holds(known, &sample) {
            samples.push(sample);
        }
    }
    samples
}

fn holds(sorted: &[Sample], sample: &Sample) -> bool {
    let start = sorted.partition_point(|other| other.time < sample.time);
    let mut at_that_time = sorted[start..]
        .iter()
        .take_while(|other| other.time == sample.time);
    at_that_time.any(|other| other == sample)
}

fn decode(hour: i64, entry: &[u8]) -> Result<Sample, Fault> {
    let mut reader = Reader(entry);
    let mut sample = Sample {
        time: time_in(hour, reader.signed()?)?,
        state: reader.state()?,
        interval: reader.duration()?,
        values: Values::default(),
    };
    while !reader.is_empty() {
        let key = reader.text()?.to_owned();
        sample
            .values
            .set(key, reader.cell(0)?.value().ok_or_else(unreadable)?);
    }
    Ok(sample)
}

/// The next slot that has a row, if its hour is before `end`.
pub(super) async fn slot_after(pools: &Pools, slot: Slot, end: i64) -> Result<Option<Slot>, Fault> {
    let sql =
        "SELECT hour, lane FROM head WHERE (hour, lane) >= ($1, $2) ORDER BY hour, lane LIMIT 1";
    let read = |row: &mut Row| {
        Ok(Slot {
            hour: row.get()?,
            lane: row.get()?,
        })
    };
    let args = args![slot.hour, slot.lane + 1];
    let next = pools.select(sql, &args, read).await?.pop();
    Ok(next.filter(|slot| slot.hour < end))
}

/// The hours that have any row. They are few, so it seeks each and scans nothing.
pub(super) async fn hours(
    transaction: &mut Transaction,
    within: &RangeInclusive<i64>,
) -> Result<Vec<i64>, Fault> {
    let sql = "SELECT hour FROM head WHERE hour >= $1 AND hour <= $2 ORDER BY hour LIMIT 1";
    let (mut hours, mut from) = (Vec::new(), *within.start());
    while let Some(hour) = transaction
        .integer(sql, &args![from, *within.end()])
        .await?
    {
        hours.push(hour);
        from = hour + 1;
    }
    Ok(hours)
}
