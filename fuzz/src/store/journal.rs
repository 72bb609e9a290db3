//! The input is read as a journal row. Each entry that reads is written, and must read the same.

#[path = "../../../crates/net/store/src/journal/entry.rs"]
mod entry;

use super::Fault;
use super::history::Sample;
use super::history::bytes::Writer;
use crate::within_memory;
use entry::Entry;
use net_model::{PollingStatus, SeriesId};
use series::Filing;

pub fn check(blob: &[u8]) {
    let entries = within_memory(1024 + 64 * blob.len(), || entry::entries(blob));
    for entry in entries.unwrap_or_default() {
        let Ok((record, sample)) = within_memory(4096 + 128 * blob.len(), || read(entry)) else {
            continue;
        };
        assert_eq!(sample.is_some(), record.status.polled.is_some());
        let filing = Filing {
            number: entry.series,
            interval: sample.as_ref().map(|it| it.interval).unwrap_or_default(),
        };
        let mut row = Writer::blob();
        entry::write(&mut row, &mut Writer::default(), &record, Some(filing));
        let [again] = entry::entries(&row.0).unwrap()[..] else {
            panic!("one entry was written");
        };
        assert_eq!(again.series, entry.series);
        assert_eq!(read(again), Ok((record, sample)));
    }
}

fn read(entry: Entry) -> Result<(Record, Option<Sample>), Fault> {
    let entry = entry.read()?;
    let record = Record {
        series: entry.stored.series,
        status: entry.stored.status()?,
        stamp: entry.stored.stamp,
    };
    Ok((record, entry.sample()?))
}

// The rest is what entry.rs takes from its crate, beyond `store`.

#[derive(Debug, PartialEq)]
struct Record {
    series: SeriesId,
    status: PollingStatus,
    stamp: i64,
}

pub(crate) mod series {
    #[derive(Clone, Copy)]
    pub struct Filing {
        pub number: i64,
        pub interval: std::time::Duration,
    }
}

pub(crate) mod sql {
    pub fn nanoseconds(time: jiff::Timestamp) -> i64 {
        time.as_nanosecond()
            .try_into()
            .expect("it was read from 64 bits")
    }
}

pub(crate) mod statuses {
    use std::borrow::Cow;

    use jiff::Timestamp;
    use net_model::{PollingStatus, SeriesId, State, Values};

    use crate::Fault;

    pub struct StoredStatus<'a> {
        pub series: SeriesId,
        pub stamp: i64,
        pub state: State,
        pub since: Option<Timestamp>,
        pub polled: Option<Timestamp>,
        pub result: Cow<'a, str>,
    }

    impl StoredStatus<'_> {
        pub fn status(&self) -> Result<PollingStatus, Fault> {
            let values = serde_json::from_str(&self.result);
            Ok(PollingStatus {
                state: self.state,
                since: self.since,
                polled: self.polled,
                values: values.map_err(|error| Fault::Damaged(net_text::Text::verbatim(error)))?,
            })
        }
    }

    pub fn json(values: &Values) -> String {
        serde_json::to_string(values).expect("every key is a string")
    }
}
