//! The record of every incident, open or past.

use jiff::Timestamp;
use net_model::{AlertState, DeviceId, State};
use net_text::Text;
use serde::{Deserialize, Serialize};

use crate::sql::{Arg, Pools, Row, Transaction, args, json};
use crate::{Fault, Store, StoreError, deliveries};

/// Past incidents beyond this number go, however young they are.
const MOST_KEPT: u32 = 50_000;
const ROWS_IN_A_STEP: u32 = 500;
pub(crate) const COLUMNS: &str = "id, site, device, name, host, level, state, since, ends, cause";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IncidentRecord {
    pub id: String,
    pub site: String,
    pub device: DeviceId,
    pub name: String,
    pub host: String,
    /// The store keeps the worst level that it was given.
    pub level: State,
    pub state: AlertState,
    pub since: Timestamp,
    pub until: Option<Timestamp>,
    /// The store keeps the latest cause that it was given.
    pub cause: Option<Cause>,
    /// The channels that are to be told of a past incident when their hours begin. They are not read back.
    pub missed_by: Vec<String>,
}

/// This type's JSON is a part of the format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    #[serde(serialize_with = "net_text::stored::serialize")]
    pub reason: Text,
    /// The first few names of the devices that are cut off.
    pub affected: Vec<String>,
    pub affected_total: usize,
    /// A search for one of these devices finds the incident. They are not read back.
    #[serde(skip)]
    pub cut_off: Vec<DeviceId>,
}

impl Store {
    /// The oldest of the past incidents that a channel has missed, and that no message tells it of yet.
    pub async fn missed_incidents(
        &self,
        site: &str,
        channel: &str,
        limit: u32,
    ) -> Result<Vec<IncidentRecord>, StoreError> {
        let sql = format!(
            "SELECT {COLUMNS} FROM incident_history
             WHERE id IN (SELECT incident FROM deliveries WHERE message = '' AND channel = $2) AND site = $1
             ORDER BY since, id LIMIT $3"
        );
        self.select(&sql, &args![site, channel, limit], read).await
    }
}

/// Each incident may be given once.
pub(crate) async fn put(
    transaction: &mut Transaction,
    records: &[IncidentRecord],
) -> Result<(), Fault> {
    let sql = format!(
        "INSERT INTO incident_history ({COLUMNS}, cut_off) VALUES {{rows}} ON CONFLICT (id) DO UPDATE
         SET (name, host, state, since, ends) = (excluded.name, excluded.host, excluded.state, excluded.since, excluded.ends),
             level = CASE WHEN incident_history.level = 'high' OR excluded.level = 'warn'
                          THEN incident_history.level ELSE excluded.level END,
             cause = COALESCE(excluded.cause, incident_history.cause),
             cut_off = COALESCE(excluded.cut_off, incident_history.cut_off)"
    );
    transaction
        .execute_bulk(&sql, records.iter().map(row))
        .await?;
    deliveries::put_missed(transaction, records).await
}

fn row(record: &IncidentRecord) -> [Arg<'_>; 11] {
    let cause = record.cause.as_ref();
    let of_cause = |text: fn(&Cause) -> String| cause.map(text).map_or(Arg::Text(None), Arg::from);
    args![
        &record.id,
        &record.site,
        record.device,
        &record.name,
        &record.host,
        record.level.as_str(),
        record.state.as_str(),
        record.since,
        record.until,
        of_cause(json),
        of_cause(|it| json(&it.cut_off)),
    ]
}

pub(crate) fn read(row: &mut Row) -> Result<IncidentRecord, Fault> {
    Ok(IncidentRecord {
        id: row.get()?,
        site: row.get()?,
        device: row.get()?,
        name: row.get()?,
        host: row.get()?,
        level: row.word()?,
        state: row.word()?,
        since: row.get()?,
        until: row.optional()?,
        cause: row.json()?,
        missed_by: Vec::new(),
    })
}

/// Deletes the incidents that ended before `horizon`, or are too many.
pub(crate) async fn trim(pools: &Pools, horizon: Timestamp) -> Result<(), Fault> {
    while trim_some(pools, horizon).await? {}
    Ok(())
}

/// Takes one short step, and says whether it found work.
async fn trim_some(pools: &Pools, horizon: Timestamp) -> Result<bool, Fault> {
    let sql = "SELECT id FROM incident_history WHERE ends < $1 OR ends <
               (SELECT ends FROM incident_history WHERE ends IS NOT NULL ORDER BY ends DESC LIMIT 1 OFFSET $2)
               ORDER BY ends LIMIT $3";
    let values = args![horizon, MOST_KEPT, ROWS_IN_A_STEP];
    let ids: Vec<String> = pools.select(sql, &values, Row::get).await?;
    if ids.is_empty() {
        return Ok(false);
    }
    let mut transaction = pools.write().await?;
    for sql in [
        "DELETE FROM deliveries WHERE incident IN (VALUES {rows})",
        "DELETE FROM incident_history WHERE id IN (VALUES {rows})",
    ] {
        let rows = ids.iter().map(|id| args![id]);
        transaction.execute_bulk(sql, rows).await?;
    }
    let sql = "DELETE FROM acknowledgements WHERE time < $1 AND stage NOT IN (SELECT stage FROM incidents)
               AND (device, since) NOT IN (SELECT device, since FROM incident_history)";
    transaction.execute(sql, &args![horizon]).await?;
    transaction.commit().await.and(Ok(true))
}
