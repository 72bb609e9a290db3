//! The latest status of each polling, but for what is still in the journal.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use net_model::{PollingId, PollingStatus, State, Value, Values};
use net_text::catalogue;
use serde::{Serialize, Serializer};

use crate::Fault;
use crate::journal::{Record, Stamp};
use crate::sql::{Row, Transaction, args};

pub(crate) const COLUMNS: &str = "stamp, state, since, polled, result";

pub(crate) struct StoredStatus<'a> {
    pub(crate) polling: PollingId,
    pub(crate) stamp: Stamp,
    pub(crate) state: State,
    pub(crate) since: Option<Timestamp>,
    pub(crate) polled: Option<Timestamp>,
    /// The values, as JSON.
    pub(crate) result: Cow<'a, str>,
}

impl StoredStatus<'_> {
    pub(crate) fn status(&self) -> Result<PollingStatus, Fault> {
        let values = serde_json::from_str(&self.result);
        let values = values.map_err(|error| Fault::Damaged(catalogue::result_unreadable(error)))?;
        Ok(PollingStatus {
            state: self.state,
            since: self.since,
            polled: self.polled,
            values,
        })
    }
}

/// Keeps the last status given for each polling, and skips the pollings that are gone.
pub(crate) async fn put(transaction: &mut Transaction, records: &[Record]) -> Result<(), Fault> {
    // Monitors that lock rows in the same order cannot deadlock.
    let mut latest = BTreeMap::new();
    latest.extend(records.iter().map(|it| (it.polling.0.cast_signed(), it)));
    let ids: Vec<_> = latest.keys().map(|id| args![*id]).collect();
    let sql = "SELECT id FROM pollings WHERE id IN ({rows})";
    let existing: HashSet<i64> = transaction
        .bulk(sql, &ids, Row::get::<i64>)
        .await?
        .into_iter()
        .collect();
    latest.retain(|id, _| existing.contains(id));
    let stored = latest.into_values().map(
        |Record {
             polling,
             status,
             stamp,
         }| StoredStatus {
            polling: *polling,
            stamp: *stamp,
            state: status.state,
            since: status.since,
            polled: status.polled,
            result: json(&status.values).into(),
        },
    );
    put_newer(transaction, &Vec::from_iter(stored)).await
}

/// Each polling must exist, and be given once.
pub(crate) async fn put_newer(
    transaction: &mut Transaction,
    statuses: &[StoredStatus<'_>],
) -> Result<(), Fault> {
    let rows: Vec<_> = statuses
        .iter()
        .map(|it| {
            args![
                it.polling,
                it.stamp,
                it.state.as_str(),
                it.since,
                it.polled,
                &*it.result
            ]
        })
        .collect();
    let sql = "INSERT INTO statuses (polling, stamp, state, since, polled, result) VALUES {rows}
               ON CONFLICT (polling) DO UPDATE SET stamp = excluded.stamp, state = excluded.state,
                   since = excluded.since, polled = excluded.polled, result = excluded.result
               WHERE excluded.stamp >= statuses.stamp";
    transaction.bulk(sql, &rows, |_| Ok(())).await.map(drop)
}

pub(crate) fn json(values: &Values) -> String {
    let stored = values.iter().map(|(key, value)| (key, StoredValue(value)));
    let mut json = Vec::with_capacity(128);
    (serde_json::Serializer::new(&mut json).collect_map(stored)).expect("every key is a string");
    String::from_utf8(json).expect("JSON is UTF-8")
}

struct StoredValue<'a>(&'a Value);

impl Serialize for StoredValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Reason(reason) => net_text::stored::serialize(reason, serializer),
            // It would be written as `null`, which no `Value` reads.
            Value::Float(float) if !float.is_finite() => serializer.collect_str(float),
            value => value.serialize(serializer),
        }
    }
}

/// Reads `COLUMNS`, which are all NULL until the first poll is folded.
pub(crate) fn read(row: &mut Row, polling: PollingId) -> Result<(PollingStatus, Stamp), Fault> {
    let Some(stamp) = row.optional()? else {
        return Ok((PollingStatus::default(), 0));
    };
    let stored = StoredStatus {
        polling,
        stamp,
        state: row.word()?,
        since: row.optional()?,
        polled: row.optional()?,
        result: row.get::<String>()?.into(),
    };
    Ok((stored.status()?, stamp))
}
