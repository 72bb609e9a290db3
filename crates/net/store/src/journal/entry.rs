//! The layout of a journal row.
//!
//! Each entry is the number of its series, or 0, and then its length and the rest: the series' ID, the stamp, the
//! interval, the state's word, the two times, and the values as JSON.

use std::time::Duration;

use jiff::Timestamp;
use net_model::{PollingStatus, SeriesId, Values};

use super::Record;
use crate::Fault;
use crate::history::Sample;
use crate::history::bytes::{Reader, Writer, unreadable};
use crate::series::Filing;
use crate::sql::nanoseconds;
use crate::statuses::{StoredStatus, json};

const NO_TIME: i64 = i64::MIN;

/// Reading one series passes over the others' entries.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) series: i64,
    rest: &'a [u8],
}

pub(crate) struct ReadEntry<'a> {
    pub(crate) stored: StoredStatus<'a>,
    interval: Duration,
}

pub(super) fn write(blob: &mut Writer, rest: &mut Writer, record: &Record, filing: Option<Filing>) {
    let PollingStatus {
        state,
        since,
        polled,
        values,
    } = &record.status;
    rest.0.clear();
    rest.unsigned(record.series.0.into());
    rest.signed(record.stamp);
    rest.duration(filing.map(|it| it.interval).unwrap_or_default());
    rest.text(state.as_str());
    for time in [since, polled] {
        rest.signed(time.map_or(NO_TIME, |time| nanoseconds(time).max(NO_TIME + 1)));
    }
    rest.text(&json(values));
    blob.signed(filing.map_or(0, |it| it.number));
    blob.bytes(&rest.0);
}

pub(crate) fn entries(blob: &[u8]) -> Result<Vec<Entry<'_>>, Fault> {
    let (mut reader, mut entries) = (Reader::blob(blob)?, Vec::new());
    while !reader.is_empty() {
        entries.push(Entry {
            series: reader.signed()?,
            rest: reader.bytes()?,
        });
    }
    Ok(entries)
}

impl<'a> Entry<'a> {
    pub(crate) fn read(self) -> Result<ReadEntry<'a>, Fault> {
        let mut reader = Reader(self.rest);
        let (series, stamp) = (SeriesId(reader.unsigned()?), reader.signed()?);
        let (interval, state) = (reader.duration()?, reader.state()?);
        let mut time = || match reader.signed()? {
            NO_TIME => Ok(None),
            time => Timestamp::from_nanosecond(time.into())
                .map(Some)
                .map_err(|_| unreadable()),
        };
        let (since, polled) = (time()?, time()?);
        let stored = StoredStatus {
            series,
            stamp,
            state,
            since,
            polled,
            result: reader.text()?.into(),
        };
        Ok(ReadEntry { stored, interval })
    }
}

impl ReadEntry<'_> {
    /// Returns `None` if there has been no poll.
    pub(crate) fn sample(&self) -> Result<Option<Sample>, Fault> {
        sample(&self.stored.status()?, self.interval)
    }
}

/// Returns `None` if there has been no poll.
pub(crate) fn sample(status: &PollingStatus, interval: Duration) -> Result<Option<Sample>, Fault> {
    let Some(time) = status.polled else {
        return Ok(None);
    };
    let mut values = Values::default();
    let all = status.values.iter();
    for (key, value) in all.filter(|(_, value)| value.as_number().is_some()) {
        values.set(key.to_owned(), value.clone());
    }
    Ok(Some(Sample {
        time: crate::history::to_millisecond(time)?,
        state: status.state,
        interval,
        values,
    }))
}
