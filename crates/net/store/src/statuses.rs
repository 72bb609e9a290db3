//! The latest status of each series, but for what is still in the journal.

use std::borrow::Cow;
use std::collections::HashMap;

use jiff::Timestamp;
use net_model::{DeviceId, PollingStatus, SeriesId, SeriesKey, State, Value, Values};
use net_text::catalogue;
use serde::{Serialize, Serializer};

use crate::journal::{self, Record, Stamp};
use crate::sql::{Row, Transaction, args};
use crate::{Fault, series};

pub(crate) const COLUMNS: &str = "series.id, uid, stamp, state, since, polled, result";

pub(crate) struct StoredStatus<'a> {
    pub(crate) series: SeriesId,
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

/// Keeps the last status given for each series, and skips the series that are gone.
pub(crate) async fn put(transaction: &mut Transaction, records: &[Record]) -> Result<(), Fault> {
    let latest = HashMap::<_, _>::from_iter(records.iter().map(|it| (it.series, it)));
    let mut found = series::find(transaction, &Vec::from_iter(latest.keys().copied())).await?;
    // Monitors that lock rows in the same order cannot deadlock.
    found.sort_unstable_by_key(|(_, filing)| filing.number);
    let stored = found.into_iter().map(|(series, filing)| {
        let Record { status, stamp, .. } = latest[&series];
        let stored = StoredStatus {
            series,
            stamp: *stamp,
            state: status.state,
            since: status.since,
            polled: status.polled,
            result: json(&status.values).into(),
        };
        (filing.number, stored)
    });
    put_newer(transaction, &Vec::from_iter(stored)).await
}

/// Each status comes with the number of its series, which must exist and be given once.
pub(crate) async fn put_newer(
    transaction: &mut Transaction,
    statuses: &[(i64, StoredStatus<'_>)],
) -> Result<(), Fault> {
    let rows = statuses.iter().map(|(number, it)| {
        let (state, result) = (it.state.as_str(), &*it.result);
        args![*number, it.stamp, state, it.since, it.polled, result]
    });
    let sql = "INSERT INTO statuses (series, stamp, state, since, polled, result) VALUES {rows}
               ON CONFLICT (series) DO UPDATE SET stamp = excluded.stamp, state = excluded.state,
                   since = excluded.since, polled = excluded.polled, result = excluded.result
               WHERE excluded.stamp >= statuses.stamp";
    transaction.execute_bulk(sql, rows).await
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

/// The status of one series as `statuses` has it, with what else a query read of the series.
pub(crate) struct Latest<T> {
    pub(crate) item: T,
    number: i64,
    pub(crate) status: PollingStatus,
    pub(crate) stamp: Stamp,
}

/// Reads `COLUMNS`, of which those of the status are NULL until the first reading is folded.
pub(crate) fn read<T>(row: &mut Row, item: T) -> Result<Latest<T>, Fault> {
    let (number, series) = (row.get()?, row.get()?);
    let Some(stamp) = row.optional()? else {
        return Ok(Latest {
            item,
            number,
            status: PollingStatus::default(),
            stamp: 0,
        });
    };
    let stored = StoredStatus {
        series,
        stamp,
        state: row.word()?,
        since: row.optional()?,
        polled: row.optional()?,
        result: row.get::<String>()?.into(),
    };
    Ok(Latest {
        item,
        number,
        status: stored.status()?,
        stamp,
    })
}

/// Replaces each status with any newer one in the journal, and leaves the rows in order of number.
pub(crate) async fn follow_journal<T>(
    transaction: &mut Transaction,
    rows: &mut [Latest<T>],
) -> Result<(), Fault> {
    rows.sort_unstable_by_key(|it| it.number);
    for blob in journal::unfolded(transaction, &(i64::MIN..=i64::MAX)).await? {
        // Folding reports a bad row. It must not keep the monitor from starting.
        for entry in journal::entries(&blob).unwrap_or_default() {
            if let Ok(place) = rows.binary_search_by_key(&entry.series, |it| it.number)
                && let Ok(stored) = entry.read().map(|it| it.stored)
                && stored.stamp >= rows[place].stamp
                && let Ok(newer) = stored.status()
            {
                (rows[place].status, rows[place].stamp) = (newer, stored.stamp);
            }
        }
    }
    Ok(())
}

pub(crate) async fn of_device(
    transaction: &mut Transaction,
    device: DeviceId,
) -> Result<Vec<(SeriesKey, PollingStatus)>, Fault> {
    let sql = format!(
        "SELECT device, metric, instance, {COLUMNS} FROM series
         LEFT JOIN statuses ON statuses.series = series.id WHERE device = $1"
    );
    let read_key = |row: &mut Row| {
        let key = SeriesKey {
            device: row.get()?,
            metric: row.get()?,
            instance: row.get()?,
        };
        read(row, key)
    };
    let mut rows = transaction.query(&sql, &args![device], read_key).await?;
    follow_journal(transaction, &mut rows).await?;
    Ok(rows.into_iter().map(|it| (it.item, it.status)).collect())
}
