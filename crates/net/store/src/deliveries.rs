//! What each channel was sent of each incident, and how that went.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use net_model::{AlertKind, AlertState, DeliveryState};
use net_text::stored::Stored;
use net_text::{Text, catalogue};

use crate::sql::{Arg, Row, Transaction, args, json};
use crate::{Fault, IncidentRecord, Outgoing, Store, StoreError};

/// How the latest attempt at a message ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub state: DeliveryState,
    pub time: Timestamp,
    /// A message that was sent has one too, if some recipients were refused.
    pub error: Option<Text>,
}

/// One notice to one channel. All its reminders are one, which tells of the latest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivered {
    pub channel: String,
    pub kind: AlertKind,
    /// The number of messages that were sent.
    pub count: u32,
    pub queued: Timestamp,
    pub state: DeliveryState,
    /// The time when it was sent or given up, or else when it was queued.
    pub time: Timestamp,
    pub error: Option<Text>,
}

impl Attempt {
    fn stored_error(&self) -> Option<String> {
        self.error.as_ref().map(|it| json(&Stored(it)))
    }
}

impl Store {
    pub async fn note_attempt(&self, message: &str, attempt: &Attempt) -> Result<(), StoreError> {
        self.write(async |it| note(it, message, attempt).await)
            .await
    }
}

/// What was sent stays sent, whatever another monitor's attempt at the same message says.
pub(crate) async fn note(
    transaction: &mut Transaction,
    message: &str,
    attempt: &Attempt,
) -> Result<(), Fault> {
    let sql =
        "UPDATE deliveries SET state = $2, time = COALESCE($3, time), error = $4, sent = sent + $5
               WHERE message = $1 AND state <> 'sent'";
    let time = (attempt.state != DeliveryState::Waiting).then_some(attempt.time);
    let error = attempt.stored_error();
    let is_sent = u8::from(attempt.state == DeliveryState::Sent);
    let values = args![
        message,
        attempt.state.as_str(),
        time,
        error.as_deref(),
        is_sent
    ];
    transaction.execute(sql, &values).await.map(drop)
}

pub(crate) async fn put(
    transaction: &mut Transaction,
    messages: &[Outgoing],
    now: Timestamp,
) -> Result<(), Fault> {
    let sql = "INSERT INTO deliveries (incident, channel, kind, slot, message, sent, queued, state, time, error)
               VALUES {rows} ON CONFLICT (incident, channel, kind, slot) DO UPDATE
               SET sent = deliveries.sent + excluded.sent,
                   (message, queued, state, time, error) =
                   (excluded.message, excluded.queued, excluded.state, excluded.time, excluded.error)
               WHERE deliveries.message <> excluded.message OR deliveries.state <> 'sent'";
    for message in messages {
        let (id, outcome) = (message.id.as_str(), message.outcome.as_ref());
        let state = outcome.map_or(DeliveryState::Waiting, |it| it.state);
        let sent = u8::from(state == DeliveryState::Sent);
        let time = outcome.map_or(now, |it| it.time);
        let error = outcome.and_then(Attempt::stored_error);
        // One statement may not change a row twice.
        let notices = BTreeSet::from_iter(&message.notices);
        let rows = notices.into_iter().map(|(incident, kind)| {
            let slot = if *kind == AlertKind::Reminder { "" } else { id };
            let (channel, kind, state) = (&message.channel, kind.as_str(), state.as_str());
            let error = error.as_deref();
            args![
                incident, channel, kind, slot, id, sent, time, state, time, error
            ]
        });
        transaction.execute_bulk(sql, rows).await?;
    }
    let sql =
        "DELETE FROM deliveries WHERE message = '' AND (incident, channel) IN (VALUES {rows})";
    let told = messages.iter().flat_map(|message| {
        let notices = message.notices.iter();
        notices.map(|(incident, _)| args![incident, &message.channel])
    });
    transaction.execute_bulk(sql, Vec::from_iter(told)).await
}

/// What a channel has missed is a delivery with no message, until [`put`] is given one.
pub(crate) async fn put_missed(
    transaction: &mut Transaction,
    records: &[IncidentRecord],
) -> Result<(), Fault> {
    let sql = "INSERT INTO deliveries (incident, channel, kind, slot, message, sent, queued, state, time, error)
               VALUES {rows} ON CONFLICT DO NOTHING";
    let (state, mut rows) = (DeliveryState::Waiting.as_str(), Vec::new());
    let error = json(&Stored(&catalogue::waits_for_hours()));
    for record in records {
        let (id, time) = (&record.id, record.until.unwrap_or(record.since));
        let kind = match record.state {
            AlertState::OneOff => AlertKind::Failure.as_str(),
            _ => AlertKind::PastOutage.as_str(),
        };
        for channel in &record.missed_by {
            rows.push(args![
                id, channel, kind, "", "", 0_u8, time, state, time, &error
            ]);
        }
    }
    transaction.execute_bulk(sql, rows).await
}

/// What was sent keeps the name under which it was.
pub(crate) async fn rename_channel(
    transaction: &mut Transaction,
    site: &str,
    [old, new]: [&str; 2],
) -> Result<(), Fault> {
    let sql = "UPDATE deliveries SET channel = $3 WHERE channel = $2 AND state = 'waiting'
               AND incident IN (SELECT id FROM incident_history WHERE site = $1)
               AND NOT EXISTS (SELECT 1 FROM deliveries AS other WHERE other.incident = deliveries.incident
                   AND other.channel = $3 AND other.kind = deliveries.kind AND other.slot = deliveries.slot)";
    transaction
        .execute(sql, &args![site, old, new])
        .await
        .map(drop)
}

type ByIncident = HashMap<String, Vec<Delivered>>;

const SELECT: &str =
    "SELECT incident, channel, kind, sent, queued, state, time, error FROM deliveries";

pub(crate) async fn of_incidents(
    transaction: &mut Transaction,
    incidents: &[&str],
) -> Result<ByIncident, Fault> {
    let sql = format!("{SELECT} WHERE incident IN (VALUES {{rows}})");
    let rows = Vec::from_iter(incidents.iter().map(|id| args![*id]));
    transaction.bulk(&sql, &rows, read).await.map(by_incident)
}

/// `selection` is a statement that selects incidents, from its `FROM` on.
pub(crate) async fn of_selection(
    transaction: &mut Transaction,
    selection: &str,
    values: &[Arg<'_>],
) -> Result<ByIncident, Fault> {
    let sql = format!("{SELECT} WHERE incident IN (SELECT id {selection})");
    transaction.query(&sql, values, read).await.map(by_incident)
}

fn by_incident(all: Vec<(String, Delivered)>) -> ByIncident {
    let mut grouped = ByIncident::new();
    for (incident, delivered) in all {
        grouped.entry(incident).or_default().push(delivered);
    }
    grouped
}

fn read(row: &mut Row) -> Result<(String, Delivered), Fault> {
    let incident = row.get()?;
    let delivered = Delivered {
        channel: row.get()?,
        kind: row.word()?,
        count: row.get()?,
        queued: row.get()?,
        state: row.word()?,
        time: row.get()?,
        error: row.json()?,
    };
    Ok((incident, delivered))
}
