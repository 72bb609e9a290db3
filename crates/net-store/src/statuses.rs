//! The latest status of each polling.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use net_model::{PollingId, PollingStatus, Value, Values};

use crate::Fault;
use crate::sql::{Row, Transaction, args};

pub(crate) const COLUMNS: &str = "state, since, polled, result";

/// What a polling's samples are filed with.
pub(crate) struct Series {
    pub(crate) id: i64,
    pub(crate) interval: Duration,
}

/// Keeps the last status given for each polling. Returns the pollings that exist, and skips the rest.
pub(crate) async fn put(
    transaction: &mut Transaction,
    statuses: &[(PollingId, &PollingStatus)],
) -> Result<HashMap<PollingId, Series>, Fault> {
    // Monitors that lock rows in the same order cannot deadlock.
    let mut latest = BTreeMap::new();
    latest.extend(statuses.iter().copied());

    let ids: Vec<_> = latest.keys().map(|id| args![*id]).collect();
    let sql = "SELECT polling, series.id, interval_ms FROM series
               JOIN pollings ON pollings.id = polling WHERE polling IN ({rows})";
    let read = |row: &mut Row| {
        Ok((
            row.get()?,
            Series {
                id: row.get()?,
                interval: row.get()?,
            },
        ))
    };
    let existing: HashMap<PollingId, Series> = transaction
        .bulk(sql, &ids, read)
        .await?
        .into_iter()
        .collect();

    latest.retain(|id, _| existing.contains_key(id));
    let rows: Vec<_> = latest
        .into_iter()
        .map(
            |(
                id,
                PollingStatus {
                    state,
                    since,
                    polled,
                    values,
                },
            )| { args![id, state.as_str(), *since, *polled, json(values)] },
        )
        .collect();
    let sql = "INSERT INTO statuses (polling, state, since, polled, result) VALUES {rows}
               ON CONFLICT (polling) DO UPDATE SET state = excluded.state, since = excluded.since,
                   polled = excluded.polled, result = excluded.result";
    transaction.bulk(sql, &rows, |_| Ok(())).await?;
    Ok(existing)
}

fn json(values: &Values) -> String {
    let mut finite = None;
    for (key, value) in values.iter() {
        // It would be written as `null`, which no `Value` reads. `set` makes it text.
        if let Value::Float(float) = *value
            && !float.is_finite()
        {
            finite
                .get_or_insert_with(|| values.clone())
                .set(key.to_owned(), float);
        }
    }
    serde_json::to_string(finite.as_ref().unwrap_or(values)).expect("every key is a string")
}

/// Reads `COLUMNS`, which are all NULL until the first poll.
pub(crate) fn read(row: &mut Row) -> Result<PollingStatus, Fault> {
    let Some(state) = row.optional::<String>()? else {
        return Ok(PollingStatus::default());
    };
    Ok(PollingStatus {
        state: state.parse()?,
        since: row.optional()?,
        polled: row.optional()?,
        values: serde_json::from_str(&row.get::<String>()?).map_err(|error| {
            Fault::Damaged(format!("a polling's result is unreadable: {error}"))
        })?,
    })
}
