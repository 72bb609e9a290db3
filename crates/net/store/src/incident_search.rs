//! Finds incidents, with what was sent of each and who acknowledged it.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;
use net_model::{AlertState, DeviceId};

use crate::incident_history::{COLUMNS, read};
use crate::sql::{Arg, Fields, Transaction, args};
use crate::{
    Acknowledgement, Audience, Delivered, Fault, Incident, IncidentRecord, Store, StoreError,
    acknowledgements, deliveries, incidents,
};

/// Selects the incidents that are open, or that ended after `since`.
#[derive(Clone, Debug)]
pub struct IncidentQuery {
    pub since: Timestamp,
    /// An incident must have begun by then.
    pub until: Timestamp,
    pub subject: Option<IncidentSubject>,
    /// The most incidents to outline.
    pub limit: usize,
    /// The places of those among them whose stories are wanted.
    pub page: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum IncidentSubject {
    /// The device's own incidents, and those that cut it off.
    Device(DeviceId),
    /// A name that no device has now.
    Name(String),
}

#[derive(Clone, Debug)]
pub struct IncidentStory {
    pub record: IncidentRecord,
    pub open: Option<Incident>,
    /// The oldest come first, here and in the deliveries.
    pub acknowledgements: Vec<Acknowledgement>,
    pub deliveries: Vec<Delivered>,
    /// It was announced before the store's upgrade, when deliveries were not recorded.
    pub is_carried_over: bool,
}

/// What it takes to count an incident, which is a small part of its story.
#[derive(Clone, Debug)]
pub struct IncidentOutline {
    pub site: String,
    pub device: DeviceId,
    pub name: String,
    pub state: AlertState,
    pub is_unacknowledged: bool,
    pub is_carried_over: bool,
    pub deliveries: Vec<Delivered>,
}

/// The open incidents of all sites come first, and then the latest.
#[derive(Debug)]
pub struct IncidentHistory {
    pub stories: Vec<IncidentStory>,
    /// These are in no order.
    pub outlines: Vec<IncidentOutline>,
    /// This counts those beyond the limit too.
    pub total: usize,
}

impl Store {
    pub async fn incident_history(
        &self,
        query: &IncidentQuery,
    ) -> Result<IncidentHistory, StoreError> {
        Box::pin(self.read(async |it| search(it, query).await)).await
    }
}

async fn search(
    transaction: &mut Transaction,
    query: &IncidentQuery,
) -> Result<IncidentHistory, Fault> {
    let mut values = Vec::from(args![query.since, query.until]);
    let subject = match &query.subject {
        None => "",
        Some(IncidentSubject::Device(id)) => {
            values.extend(args![*id, format!("%{id}%")]);
            "AND (device = $3 OR cut_off LIKE $4)"
        }
        Some(IncidentSubject::Name(name)) => {
            values.push(name.into());
            "AND name = $3"
        }
    };
    let from = format!(
        "FROM incident_history WHERE (ends IS NULL OR ends >= $1) AND since <= $2 {subject}"
    );
    let sql = format!("SELECT COUNT(*) {from}");
    let total = transaction
        .integer(&sql, &values)
        .await?
        .unwrap_or_default() as usize;
    let ordered = format!("{from} ORDER BY ends IS NULL DESC, since DESC, name, id");
    let end = query.page.end.min(query.limit);
    let start = query.page.start.min(end);
    let sql = format!(
        "SELECT {COLUMNS} {ordered} LIMIT {} OFFSET {start}",
        end - start
    );
    let records = transaction.query(&sql, &values, read).await?;
    let outlined = match total > query.limit {
        true => format!("{ordered} LIMIT {}", query.limit),
        false => from,
    };
    Ok(IncidentHistory {
        stories: stories(transaction, records).await?,
        outlines: outlines(transaction, &outlined, &values).await?,
        total,
    })
}

fn was_told(audience: Option<&Audience>) -> bool {
    audience.is_none_or(|it| !it.told.is_empty())
}

/// `selection` is a statement from its `FROM` on.
async fn outlines(
    transaction: &mut Transaction,
    selection: &str,
    values: &[Arg<'_>],
) -> Result<Vec<IncidentOutline>, Fault> {
    let from = "FROM (SELECT id, audience, acknowledgements.stage AS acknowledged
                FROM incidents LEFT JOIN acknowledgements USING (stage)) AS standing";
    let read = |it: &mut Fields<'_>| {
        let (id, audience) = (
            it.text().into_owned(),
            serde_json::from_str(&it.text()).ok(),
        );
        Ok((id, (was_told(audience.as_ref()), it.text().is_empty())))
    };
    let open = transaction.query_packed("id, audience, acknowledged", from, &[], read);
    let open = HashMap::<_, _>::from_iter(open.await?);
    let mut sent = deliveries::of_selection(transaction, selection, values).await?;
    let read = |it: &mut Fields<'_>| {
        let id = it.text();
        let (was_told, is_unacknowledged) = open.get(&*id).copied().unwrap_or_default();
        let deliveries = sent.remove(&*id).unwrap_or_default();
        Ok(IncidentOutline {
            site: it.text().into(),
            device: it.device()?,
            name: it.text().into(),
            state: it.text().parse()?,
            is_unacknowledged,
            is_carried_over: was_told && deliveries.is_empty(),
            deliveries,
        })
    };
    (transaction.query_packed("id, site, device, name, state", selection, values, read)).await
}

async fn stories(
    transaction: &mut Transaction,
    records: Vec<IncidentRecord>,
) -> Result<Vec<IncidentStory>, Fault> {
    let ids = Vec::from_iter(records.iter().map(|it| it.id.as_str()));
    let mut sent = deliveries::of_incidents(transaction, &ids).await?;
    let mut devices = Vec::from_iter(records.iter().map(|it| it.device));
    devices.sort_unstable();
    devices.dedup();
    let devices = Vec::from_iter(devices.into_iter().map(|id| args![id]));
    let open = incidents::of_devices(transaction, &devices)
        .await?
        .into_iter();
    let mut open = HashMap::<_, _>::from_iter(open.map(|it| (it.id.clone(), it)));
    let sql = format!(
        "SELECT {} FROM acknowledgements WHERE device IN (VALUES {{rows}}) ORDER BY time",
        acknowledgements::COLUMNS
    );
    // An open incident is dated anew if the clock was set back, and then only its stage names it.
    let starts = HashMap::<_, _>::from_iter(open.values().map(|it| (it.stage, it.since)));
    let mut acknowledged = HashMap::<_, Vec<_>>::new();
    for it in (transaction.bulk(&sql, &devices, acknowledgements::read)).await? {
        let since = *starts.get(&it.stage).unwrap_or(&it.since);
        acknowledged.entry((it.device, since)).or_default().push(it);
    }

    let story = |record: IncidentRecord| {
        let mut deliveries = sent.remove(&record.id).unwrap_or_default();
        deliveries
            .sort_by(|a, b| (a.queued, a.kind, &a.channel).cmp(&(b.queued, b.kind, &b.channel)));
        let key = (record.state != AlertState::OneOff).then_some((record.device, record.since));
        let open = open.remove(&record.id);
        let was_told = open
            .as_ref()
            .is_some_and(|it| was_told(it.audience.as_ref()));
        IncidentStory {
            open,
            is_carried_over: was_told && deliveries.is_empty(),
            acknowledgements: (key.and_then(|key| acknowledged.remove(&key))).unwrap_or_default(),
            deliveries,
            record,
        }
    };
    Ok(records.into_iter().map(story).collect())
}
