//! What is wrong with one device: its failing pollings, and its agent.

use std::cmp::Reverse;

use jiff::Timestamp;
use net_diagnose::Reach;
use net_model::{ConditionId, Device, State, stable_id};
use net_probe::Destination;
use net_text::{Text, catalogue};

use super::Problems;
use crate::excerpt::some_of;
use crate::inventory::{Inventory, PollingEntry};

/// One thing that is wrong.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub(crate) id: ConditionId,
    /// How it fails. Others that fail for the same reason share it.
    pub(crate) cause: ConditionId,
    /// After one of these causes, its own is a step towards recovery and no news.
    pub(crate) graver_causes: Vec<ConditionId>,
    pub(crate) name: Text,
    pub(crate) error: Text,
    pub(crate) state: State,
    pub(crate) since: Option<Timestamp>,
    pub(crate) muted_until: Option<Timestamp>,
    /// It is a message or a change, so it has no duration, and its end is no recovery.
    pub(crate) is_one_off: bool,
}

impl Condition {
    pub(crate) fn new(id: ConditionId, name: Text, error: Text, state: State) -> Condition {
        Condition {
            id,
            cause: id,
            graver_causes: Vec::new(),
            name,
            error,
            state,
            since: None,
            muted_until: None,
            is_one_off: false,
        }
    }

    /// Whether an incident is open for as long as it lasts.
    pub(crate) fn is_alerting(&self) -> bool {
        self.muted_until.is_none() && !self.is_one_off
    }

    pub(crate) fn describe(&self) -> Text {
        catalogue::labelled(&self.name, &self.error)
    }
}

/// Turns a polling's ID into the cause that its own service gives no answer, and back.
pub(crate) fn unanswered(ConditionId(id): ConditionId) -> ConditionId {
    ConditionId(!id)
}

impl PollingEntry {
    /// Its cause, and the graver ones that it could have.
    fn causes(&self, device: Reach) -> (ConditionId, Vec<ConditionId>) {
        let polling = &self.job.polling;
        let mut graver = Vec::new();
        let snmp = (ConditionId::SNMP_SILENT, self.reach().is_silent());
        let silences = [
            Some((ConditionId::DEVICE_SILENT, self.shares_silence(device))),
            self.job.polling_type().uses_snmp.then_some(snmp),
            Some((unanswered(polling.id.into()), !self.is_answered())),
        ];
        for (cause, applies) in silences.into_iter().flatten() {
            if applies {
                return (cause, graver);
            }
            graver.push(cause);
        }
        let kind = stable_id(&self.status.error().unwrap_or_default().kind());
        (ConditionId(polling.id.0 ^ kind), graver)
    }
}

/// The first condition in full, and the names of the others.
pub(crate) fn reason<'a>(conditions: impl IntoIterator<Item = &'a Condition>) -> Text {
    let mut conditions = conditions.into_iter();
    let first = conditions.next().map(Condition::describe);
    let mut others: Vec<_> = conditions.map(|it| it.name.clone()).collect();
    others.sort_by_cached_key(Text::to_string);
    match others[..] {
        [] => first.unwrap_or_default(),
        _ => catalogue::also_failing(
            first.unwrap_or_default(),
            Text::list(some_of(others.into_iter(), catalogue::more)),
        ),
    }
}

impl Problems {
    /// The worst first, and those in maintenance last.
    pub(crate) fn conditions(
        &self,
        inventory: &Inventory,
        device: &Device,
        now: Timestamp,
    ) -> Vec<Condition> {
        let reach = self.collector.reach(inventory, device);
        let pollings = inventory.pollings_of(device.id);
        let mut ranked = Vec::new();
        for entry in pollings.filter(|it| it.status.state.is_failure()) {
            let (polling, status) = (&entry.job.polling, &entry.status);
            let (cause, graver_causes) = entry.causes(reach);
            let error = status.error().unwrap_or_else(catalogue::failed);
            let condition = Condition {
                cause,
                graver_causes,
                since: status.since,
                muted_until: inventory.muted_until(polling.node, Some(polling.id), now),
                is_one_off: entry.job.is_one_off(status),
                ..Condition::new(
                    polling.id.into(),
                    Text::verbatim(&polling.name),
                    error,
                    status.state,
                )
            };
            let silence = (entry.destination()).filter(|_| cause == ConditionId::DEVICE_SILENT);
            ranked.push((silence.unwrap_or(Destination::Nowhere), condition));
        }
        if let Some(agent) = self
            .collector
            .agent_status(device)
            .filter(|it| it.state.is_failure())
        {
            let muted_until = inventory.muted_until(device.id, None, now);
            let is_told = self.collector.is_agents_outage_told(inventory, device, now)
                || ranked.iter().any(|(_, it)| {
                    it.cause == ConditionId::SNMP_SILENT
                        && (it.muted_until.is_none() || muted_until.is_some())
                });
            let is_polled = inventory.reach(device.id) != Reach::Unknown;
            let (cause, state) = match reach.is_silent() && !is_polled {
                true => (ConditionId::DEVICE_SILENT, agent.state),
                false => (ConditionId::SNMP_SILENT, State::Warn),
            };
            let condition = Condition {
                cause,
                since: Some(agent.since),
                muted_until,
                ..Condition::new(
                    ConditionId::AGENT,
                    catalogue::snmp_agent(),
                    agent.error.clone(),
                    state,
                )
            };
            ranked.extend((!is_told).then_some((Destination::Nowhere, condition)));
        }
        // Among equals, that the device is down says more than anything that failed before.
        ranked.sort_by_key(|(destination, it)| {
            let is_muted = it.muted_until.is_some();
            (is_muted, Reverse(it.state), *destination, it.since, it.id)
        });
        ranked.into_iter().map(|(_, it)| it).collect()
    }

    /// The worst state of its pollings and its agent.
    pub fn state_of(&self, device: &Device) -> State {
        let agent = self.collector.agent_status(device).map(|it| it.state);
        match device.is_node {
            true => self.inventory.lock().node_state(device.id, agent),
            false => agent.unwrap_or_default(),
        }
    }
}
