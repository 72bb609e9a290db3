//! Where the result of a poll is written first.
//!
//! One row takes all results of a second, so a poll costs a few dozen bytes of writing. In `statuses`
//! and the head, each would rewrite a page or two. Maintenance folds the rows into those in bulk, and
//! until then reads look here too. It is also how monitors that share a store learn each other's results.

mod entry;
mod fold;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use net_model::{NetworkEntry, PollingId, PollingStatus};
use parking_lot::Mutex;

pub(crate) use self::entry::{Entry, entries, sample};
pub(crate) use self::fold::{KEPT_FOR_OTHERS, fold};
use crate::Fault;
use crate::history::bytes::Writer;
use crate::history::{Sample, hour_of};
use crate::sql::{Row, Transaction, args, nanoseconds};

/// Orders the versions of a status. It counts nanoseconds by a timer that nobody can set, from the
/// clock's time at the start, and leaps to any later stamp that this process sees.
pub(crate) type Stamp = i64;

pub(crate) struct Record {
    pub(crate) polling: PollingId,
    pub(crate) status: PollingStatus,
    pub(crate) stamp: Stamp,
}

/// What a polling's samples are filed with.
#[derive(Clone, Copy)]
pub(crate) struct Series {
    pub(crate) id: i64,
    pub(crate) interval: Duration,
}

/// This process's side of the journal.
pub(crate) struct Journal {
    pub(crate) writer: i64,
    /// Of the last row that was tried. A try that seemed to fail may have succeeded.
    number: AtomicI64,
    /// The latest stamp, and when it was given or seen.
    stamp: Mutex<(Stamp, Instant)>,
    series: Mutex<HashMap<PollingId, Series>>,
}

impl Default for Journal {
    fn default() -> Journal {
        Journal {
            writer: fastrand::i64(1..),
            number: AtomicI64::new(0),
            stamp: Mutex::new((nanoseconds(Timestamp::now()), Instant::now())),
            series: Mutex::default(),
        }
    }
}

impl Journal {
    pub(crate) fn stamp(&self) -> Stamp {
        self.saw(Stamp::MIN)
    }

    /// Returns a stamp that is later than this one, and than all before.
    pub(crate) fn saw(&self, stamp: Stamp) -> Stamp {
        let (latest, then) = &mut *self.stamp.lock();
        let now = Instant::now();
        let passed = (now - std::mem::replace(then, now)).as_nanos() as i64;
        *latest = latest.saturating_add(passed).max(stamp).saturating_add(1);
        *latest
    }

    /// For a polling that was changed or removed, or with `None` for all.
    pub(crate) fn forget_series(&self, polling: Option<PollingId>) {
        let mut series = self.series.lock();
        match polling {
            Some(id) => drop(series.remove(&id)),
            None => series.clear(),
        }
    }

    /// `None` until a record of the polling has been tried.
    pub(crate) fn interval_of(&self, polling: PollingId) -> Option<Duration> {
        Some(self.series.lock().get(&polling)?.interval)
    }

    /// Skips the pollings that are gone.
    pub(crate) async fn append(
        &self,
        transaction: &mut Transaction,
        records: &[&Record],
    ) -> Result<(), Fault> {
        let unknown: Vec<_> = {
            let known = self.series.lock();
            records
                .iter()
                .filter(|it| !known.contains_key(&it.polling))
                .map(|it| args![it.polling])
                .collect()
        };
        let sql = "SELECT polling, series.id, interval_ms FROM series JOIN pollings ON pollings.id = polling
                   WHERE polling IN ({rows})";
        let read = |row: &mut Row| {
            Ok((
                row.get::<PollingId>()?,
                Series {
                    id: row.get()?,
                    interval: row.get()?,
                },
            ))
        };
        let mut found = transaction.bulk(sql, &unknown, read).await?;
        if found.len() < unknown.len() {
            let sql = format!(
                "SELECT ~device, id, CAST({} AS BIGINT) FROM series
                 WHERE device IS NOT NULL AND ~device IN ({{rows}})",
                NetworkEntry::INTERVAL.as_millis()
            );
            found.extend(transaction.bulk(&sql, &unknown, read).await?);
        }
        let filed: Vec<_> = {
            let mut known = self.series.lock();
            known.extend(found);
            records
                .iter()
                .filter_map(|it| Some((*it, Some(*known.get(&it.polling)?))))
                .collect()
        };
        self.write(transaction, &filed).await
    }

    /// A record without a series adds no sample, and is only for other monitors to see.
    pub(crate) async fn write(
        &self,
        transaction: &mut Transaction,
        records: &[(&Record, Option<Series>)],
    ) -> Result<(), Fault> {
        if records.is_empty() {
            return Ok(());
        }
        let (mut blob, mut scratch) = (Writer::blob(), Writer::default());
        for (record, series) in records {
            entry::write(&mut blob, &mut scratch, record, *series);
        }
        let hours = || {
            records
                .iter()
                .filter_map(|(it, _)| it.status.polled)
                .map(hour_of)
        };
        let (first, last) = (
            hours().min().unwrap_or(i64::MAX),
            hours().max().unwrap_or(i64::MAX),
        );
        let number = self.number.fetch_add(1, Ordering::Relaxed) + 1;
        let sql = "INSERT INTO journal (writer, number, first_hour, last_hour, data) VALUES ($1, $2, $3, $4, $5)";
        transaction
            .execute(sql, &args![self.writer, number, first, last, &blob.0])
            .await
            .map(drop)
    }
}

/// The rows that are not folded and may have a sample in those hours. One with none counts as the last.
pub(crate) async fn unfolded(
    transaction: &mut Transaction,
    hours: &RangeInclusive<i64>,
) -> Result<Vec<Vec<u8>>, Fault> {
    let sql = "SELECT data FROM journal WHERE folded IS NULL AND last_hour >= $1 AND first_hour <= $2 ORDER BY writer, number";
    transaction
        .query(sql, &args![*hours.start(), *hours.end()], Row::get)
        .await
}

/// One series' samples in those hours, in no order. Some may be in the head as well.
pub(crate) async fn samples(
    transaction: &mut Transaction,
    series: i64,
    hours: &RangeInclusive<i64>,
) -> Result<Vec<Sample>, Fault> {
    let mut samples = Vec::new();
    for blob in unfolded(transaction, hours).await? {
        for entry in entries(&blob)?.into_iter().filter(|it| it.series == series) {
            samples.extend(
                entry
                    .read()?
                    .sample()?
                    .filter(|it| hours.contains(&hour_of(it.time))),
            );
        }
    }
    Ok(samples)
}
