//! Open and past incidents, what was sent where, and who acknowledged.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use net_model::{AlertKind, AlertState, DeliveryState, DeviceId, State, Subject};
use net_monitor::Problem;
use net_store::{
    Acknowledgement, Delivered, IncidentHistory, IncidentOutline, IncidentQuery, IncidentStory,
    IncidentSubject,
};
use net_text::{Text, catalogue};

use crate::{Error, Query};

/// The most incidents that one answer lists or counts.
const MOST_ALERTS: usize = 10_000;

#[derive(Clone, Debug)]
pub struct AlertRequest {
    /// A device's incidents include those that cut it off. A removed device is known by its name.
    pub node: Option<String>,
    /// An incident that is still open is given however old it is.
    pub since: Timestamp,
    pub until: Option<Timestamp>,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Debug)]
pub struct Alerts {
    /// The open ones come first, and then the latest. The counts below are also of those not listed.
    pub alerts: Vec<Alert>,
    pub total: usize,
    pub open: usize,
    pub unacknowledged: usize,
    /// The incidents of which no message has reached any channel.
    pub untold: usize,
    pub channels: Vec<ChannelSummary>,
    pub notes: Vec<Text>,
}

#[derive(Debug)]
pub struct Alert {
    pub id: String,
    pub site: String,
    pub device: DeviceId,
    pub node: Text,
    pub host: String,
    /// An open incident has its present level, and a past one its worst.
    pub level: State,
    pub since: Timestamp,
    pub until: Option<Timestamp>,
    pub state: AlertState,
    pub reason: Text,
    /// The first names of the devices that it cut off.
    pub affected: Vec<String>,
    pub affected_total: usize,
    pub muted_until: Option<Timestamp>,
    /// The oldest come first. Each but the last has lapsed, and so has the last while there is something to acknowledge.
    pub acknowledgements: Vec<Acknowledgement>,
    /// The number that acknowledges the incident as it is now, if it is open and needs that.
    pub to_acknowledge: Option<u64>,
    pub deliveries: Vec<Delivered>,
    /// It was announced before the store's upgrade, when deliveries were not recorded.
    pub is_carried_over: bool,
    /// The channels that wait for their hours, or for the time to escalate.
    pub held_for: Vec<String>,
}

/// A channel that this monitor does not have is listed if it was sent anything, with no `kind`.
#[derive(Debug, Default)]
pub struct ChannelSummary {
    pub name: String,
    pub kind: &'static str,
    pub takes: Text,
    /// These count notices, of which a digest holds many.
    pub sent: usize,
    pub waiting: usize,
    pub failed: usize,
    /// The notices that were sent, by kind.
    pub told: BTreeMap<AlertKind, usize>,
    /// The nodes of which it was told.
    pub nodes: BTreeSet<String>,
    /// The reason why the latest attempt failed.
    pub error: Option<Text>,
}

impl Query {
    pub async fn alerts(self: &Arc<Self>, request: AlertRequest) -> Result<Alerts, Error> {
        let device = request
            .node
            .as_deref()
            .map(|given| (given, self.device(given)));
        let subject = device
            .as_ref()
            .map(|(given, found)| match (found, given.parse()) {
                (Ok(device), _) => IncidentSubject::Device(device.id),
                (Err(_), Ok(id)) => IncidentSubject::Device(id),
                (Err(_), Err(_)) => IncidentSubject::Name((*given).to_owned()),
            });
        let search = IncidentQuery {
            since: request.since,
            until: request.until.unwrap_or(Timestamp::MAX),
            subject,
            limit: MOST_ALERTS,
            page: request.offset..request.offset.saturating_add(request.limit),
        };
        let history = self.store().incident_history(&search).await?;
        if let (Some((_, Err(error))), 0) = (device, history.total) {
            return Err(error);
        }
        Ok(self.compute(move |it| it.gather_alerts(history)).await)
    }

    /// Who has acknowledged each of the problems, by its device.
    pub async fn acknowledgers(&self, problems: &[Problem]) -> HashMap<DeviceId, Text> {
        let alerts = &self.monitor.alerts;
        alerts.acknowledgers(problems, self.now()).await
    }

    fn gather_alerts(&self, history: IncidentHistory) -> Alerts {
        let (all, total) = (history.outlines, history.total);
        let count = |test: fn(&&IncidentOutline) -> bool| all.iter().filter(test).count();
        let mut notes = match self.monitor.alerts.has_channel() {
            true => self.monitor.alerts.trouble(),
            false => vec![catalogue::no_alert_channel()],
        };
        notes.extend((total > all.len()).then(|| catalogue::incidents_left_out(all.len())));
        let mut alerts = Vec::from_iter(history.stories.into_iter().map(alert));
        self.bring_up_to_date(&mut alerts);
        Alerts {
            total,
            open: count(|it| it.state == AlertState::Open),
            unacknowledged: count(|it| it.is_unacknowledged),
            untold: count(|it| !it.is_carried_over && it.deliveries.iter().all(|it| it.count == 0)),
            channels: self.channel_summaries(&all),
            notes,
            alerts,
        }
    }

    /// Gives each open alert the reason and the maintenance that its problem has now.
    fn bring_up_to_date(&self, alerts: &mut [Alert]) {
        let open = alerts.iter_mut().filter(|it| it.state == AlertState::Open);
        let mut open = HashMap::<_, _>::from_iter(open.map(|it| (it.device, it)));
        if open.is_empty() {
            return;
        }
        for problem in self.monitor.problems.problems(self.now()) {
            if let Some(alert) = open.remove(&problem.device.id) {
                (alert.reason, alert.muted_until) = (problem.reason, problem.muted_until);
            }
        }
    }

    fn channel_summaries(&self, incidents: &[IncidentOutline]) -> Vec<ChannelSummary> {
        let mut queues = self.monitor.outbox.alert_queues();
        let mut summaries = BTreeMap::new();
        let channels = self.monitor.outbox.channels();
        for channel in channels.iter() {
            let summary = ChannelSummary {
                kind: channel.receiver.kind(),
                takes: channel.takes(),
                error: queues.remove(&channel.name).and_then(|it| it.error),
                ..ChannelSummary::default()
            };
            summaries.insert(&channel.name, summary);
        }
        for incident in incidents {
            for delivered in &incident.deliveries {
                let summary = summaries.entry(&delivered.channel).or_default();
                summary.waiting += usize::from(delivered.state == DeliveryState::Waiting);
                summary.failed += usize::from(delivered.state == DeliveryState::Failed);
                if let sent @ 1.. = delivered.count as usize {
                    summary.sent += sent;
                    *summary.told.entry(delivered.kind).or_default() += sent;
                    let node = Subject::title(incident.device, &incident.name, &incident.site);
                    summary.nodes.insert(node.to_string());
                }
            }
        }
        let named = |(name, mut summary): (&String, ChannelSummary)| {
            summary.name.clone_from(name);
            if summary.kind.is_empty() && summary.waiting > 0 {
                summary.error = Some(catalogue::channel_is_not_here());
            }
            summary
        };
        summaries.into_iter().map(named).collect()
    }
}

fn alert(story: IncidentStory) -> Alert {
    let (record, open) = (story.record, story.open.as_ref());
    let cause = record.cause.unwrap_or_default();
    let is_acknowledged = |stage: &i64| story.acknowledgements.iter().any(|it| it.stage == *stage);
    let stage = open.map(|it| it.stage).filter(|it| !is_acknowledged(it));
    let held = open
        .iter()
        .flat_map(|it| &it.audience)
        .flat_map(|it| &it.held);
    let held = held.filter(|(_, since)| since.is_some());
    Alert {
        is_carried_over: story.is_carried_over,
        node: Subject::title(record.device, &record.name, &record.site),
        id: record.id,
        site: record.site,
        device: record.device,
        host: record.host,
        level: open.map_or(record.level, |it| it.level),
        since: record.since,
        until: record.until,
        state: record.state,
        reason: cause.reason,
        affected: cause.affected,
        affected_total: cause.affected_total,
        muted_until: None,
        to_acknowledge: stage.map(i64::cast_unsigned),
        held_for: held.map(|(name, _)| name.clone()).collect(),
        acknowledgements: story.acknowledgements,
        deliveries: story.deliveries,
    }
}
