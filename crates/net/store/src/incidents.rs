//! The failures that were announced, and whose end was not.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use net_model::{ConditionId, DeviceId, State};
use net_text::Text;
use serde::{Deserialize, Serialize};

use crate::outbox::{self, Outgoing};
use crate::sql::{Arg, Fields, Row, Transaction, args, json};
use crate::{Fault, IncidentRecord, Store, StoreError, incident_history};

const COLUMNS: &str =
    "revision, device, id, name, host, level, since, is_flapping, conditions, stage, audience";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incident {
    /// Random, and new with each change.
    pub revision: i64,
    pub device: DeviceId,
    pub id: String,
    pub name: String,
    pub host: String,
    /// The worst that was announced since it last got better.
    pub level: State,
    pub since: Timestamp,
    pub is_flapping: bool,
    /// The conditions that were announced and have not ended, with their causes.
    pub conditions: Vec<ConditionId>,
    /// An acknowledgement names this number, which is new each time that the incident gets worse.
    pub stage: i64,
    /// An incident from before format 7 has none, and was told to every channel of its level.
    pub audience: Option<Audience>,
}

/// How an incident stands with each channel. This type's JSON is a part of the format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audience {
    pub told: BTreeMap<String, Told>,
    /// The channels that take it and are not told yet, each with the time since which it has waited.
    /// An acknowledgement stops the wait of a channel that takes only what is unacknowledged.
    pub held: BTreeMap<String, Option<Timestamp>>,
    /// The most devices that it has cut off.
    pub most_affected: usize,
}

/// What a channel knows of an incident.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Told {
    pub level: State,
    pub conditions: Vec<ConditionId>,
    pub is_flapping: bool,
    /// The time of the latest notice.
    pub time: Timestamp,
}

/// What is stored together with changes to incidents.
#[derive(Default)]
pub struct Announcement {
    pub messages: Vec<Outgoing>,
    pub records: Vec<IncidentRecord>,
}

/// A change takes effect only if the store still holds what it was decided from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IncidentChange {
    Open(Incident),
    Replace { revision: i64, with: Incident },
    Close { revision: i64 },
}

impl IncidentChange {
    fn old_revision(&self) -> Option<i64> {
        match self {
            Self::Open(_) => None,
            Self::Replace { revision, .. } | Self::Close { revision } => Some(*revision),
        }
    }

    fn new_incident(&self) -> Option<&Incident> {
        match self {
            Self::Open(incident) | Self::Replace { with: incident, .. } => Some(incident),
            Self::Close { .. } => None,
        }
    }
}

impl Store {
    /// The stand-ins, which have no host, for which other sites have an incident.
    pub async fn site_incidents_elsewhere(&self, site: &str) -> Result<Vec<DeviceId>, StoreError> {
        let sql = "SELECT device FROM incidents WHERE site <> $1 AND host = ''";
        self.select(sql, &args![site], Row::get).await
    }

    pub async fn incidents(&self, site: &str) -> Result<Vec<Incident>, StoreError> {
        let sql = format!("SELECT {COLUMNS} FROM incidents WHERE site = $1");
        self.select(&sql, &args![site], read).await
    }

    /// Returns the site's incidents, unless they have just these revisions. That takes one row to find out.
    pub async fn changed_incidents(
        &self,
        site: &str,
        revisions: &[i64],
    ) -> Result<Option<Vec<Incident>>, StoreError> {
        // Revisions are random, so other ones have another sum. The remainder keeps it from overflowing.
        const RANGE: i64 = 1 << 40;
        let sql = "SELECT COUNT(*), CAST(COALESCE(SUM(revision % $2), 0) AS BIGINT) FROM incidents WHERE site = $1";
        let stored: Vec<(i64, i64)> = self.select(sql, &args![site, RANGE], Row::pair).await?;
        let sum = revisions.iter().map(|it| it % RANGE).sum::<i64>();
        match stored == [(revisions.len() as i64, sum)] {
            true => Ok(None),
            false => self.incidents(site).await.map(Some),
        }
    }

    pub async fn incidents_of_all_sites(&self) -> Result<Vec<Incident>, StoreError> {
        let sql = format!("SELECT {COLUMNS} FROM incidents");
        self.select(&sql, &[], read).await
    }

    /// The stage of each device's incident, at all sites.
    pub async fn incident_stages(&self) -> Result<HashMap<DeviceId, i64>, StoreError> {
        let read = |it: &mut Fields<'_>| Ok((it.device()?, it.get()?));
        let reading = self.read(async |transaction| {
            (transaction.query_packed("device, stage", "FROM incidents", &[], read)).await
        });
        Ok(HashMap::from_iter(reading.await?))
    }

    /// Returns which of the changes took effect. `announce` is told the same, and its messages are
    /// queued in the same transaction. So of several monitors that decide alike, one announces.
    pub async fn change_incidents(
        &self,
        site: &str,
        changes: &[IncidentChange],
        now: Timestamp,
        announce: impl FnOnce(&[bool]) -> Announcement,
    ) -> Result<Vec<bool>, StoreError> {
        self.write(async |transaction| {
            let took_effect = apply(transaction, site, changes).await?;
            let Announcement { messages, records } = announce(&took_effect);
            incident_history::put(transaction, &records).await?;
            outbox::put(transaction, site, &messages, now).await?;
            Ok(took_effect)
        })
        .await
    }
}

pub(crate) async fn of_devices(
    transaction: &mut Transaction,
    devices: &[[Arg<'_>; 1]],
) -> Result<Vec<Incident>, Fault> {
    let sql = format!("SELECT {COLUMNS} FROM incidents WHERE device IN (VALUES {{rows}})");
    transaction.bulk(&sql, devices, read).await
}

async fn apply(
    transaction: &mut Transaction,
    site: &str,
    changes: &[IncidentChange],
) -> Result<Vec<bool>, Fault> {
    let old: Vec<_> = changes
        .iter()
        .filter_map(|change| Some(args![change.old_revision()?]))
        .collect();
    let sql = "DELETE FROM incidents WHERE revision IN (VALUES {rows}) RETURNING revision";
    let removed: HashSet<i64> = HashSet::from_iter(transaction.bulk(sql, &old, Row::get).await?);
    let was_current = |change: &IncidentChange| {
        change
            .old_revision()
            .is_none_or(|old| removed.contains(&old))
    };

    let new: Vec<_> = changes
        .iter()
        .filter(|change| was_current(change))
        .filter_map(|change| Some(row(site, change.new_incident()?)))
        .collect();
    let sql = format!(
        "INSERT INTO incidents (site, {COLUMNS}) VALUES {{rows}} ON CONFLICT DO NOTHING RETURNING revision"
    );
    let added: HashSet<i64> = HashSet::from_iter(transaction.bulk(&sql, &new, Row::get).await?);
    let took_effect = |change: &IncidentChange| {
        was_current(change)
            && change
                .new_incident()
                .is_none_or(|new| added.contains(&new.revision))
    };
    Ok(changes.iter().map(took_effect).collect())
}

fn row<'a>(site: &'a str, incident: &'a Incident) -> [Arg<'a>; 12] {
    let conditions: Vec<_> = incident
        .conditions
        .iter()
        .map(ToString::to_string)
        .collect();
    args![
        site,
        incident.revision,
        incident.device,
        &incident.id,
        &incident.name,
        &incident.host,
        incident.level.as_str(),
        incident.since,
        u8::from(incident.is_flapping),
        conditions.join(" "),
        incident.stage,
        (incident.audience.as_ref()).map_or(Arg::Text(None), |it| json(it).into()),
    ]
}

fn read(row: &mut Row) -> Result<Incident, Fault> {
    Ok(Incident {
        revision: row.get()?,
        device: row.get()?,
        id: row.get()?,
        name: row.get()?,
        host: row.get()?,
        level: row.word()?,
        since: row.get()?,
        is_flapping: row.get::<u8>()? != 0,
        conditions: (row.get::<String>()?.split_whitespace())
            .map(str::parse::<ConditionId>)
            .collect::<Result<_, _>>()
            .map_err(|error| Fault::Damaged(Text::verbatim(error)))?,
        stage: row.get()?,
        audience: row.json()?,
    })
}
