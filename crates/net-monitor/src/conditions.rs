//! What is wrong with one device: its failing pollings, and its agent.

use std::cmp::Reverse;

use jiff::Timestamp;
use net_diagnose::Reach;
use net_model::{ConditionId, Device, PollingKind, State};

use crate::Monitor;
use crate::agents::AGENT;
use crate::inventory::Inventory;
use crate::status::some_of;

/// One thing that is wrong.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub(crate) id: ConditionId,
    /// What it shares with others that fail for the same reason, or else its own ID.
    pub(crate) cause: ConditionId,
    pub(crate) name: String,
    pub(crate) error: String,
    pub(crate) state: State,
    pub(crate) since: Option<Timestamp>,
    pub(crate) muted_until: Option<Timestamp>,
    /// It is a message that matched, so it has no duration, and its end is no recovery.
    pub(crate) is_one_off: bool,
}

impl Condition {
    pub(crate) fn new(id: ConditionId, name: &str, error: &str, state: State) -> Condition {
        Condition {
            id,
            cause: id,
            name: name.to_owned(),
            error: error.to_owned(),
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

    pub(crate) fn describe(&self) -> String {
        format!("{}: {}", self.name, self.error)
    }
}

/// The first condition in full, and the names of the others.
pub(crate) fn reason<'a>(conditions: impl IntoIterator<Item = &'a Condition>) -> String {
    let mut conditions = conditions.into_iter();
    let first = conditions.next().map(Condition::describe);
    let mut others: Vec<_> = conditions.map(|it| it.name.clone()).collect();
    others.sort();
    match &some_of(others.into_iter(), "more")[..] {
        [] => first.unwrap_or_default(),
        others => format!(
            "{} (also failing: {})",
            first.unwrap_or_default(),
            others.join(", ")
        ),
    }
}

impl Monitor {
    /// The worst first, and those in maintenance last.
    pub(crate) fn conditions(
        &self,
        inventory: &Inventory,
        device: &Device,
        now: Timestamp,
    ) -> Vec<Condition> {
        let is_silent = matches!(self.reach(inventory, device), Reach::Silent(_));
        let node = device.node().map(|node| node.id);
        let pollings = node.into_iter().flat_map(|id| inventory.pollings_of(id));
        let mut ranked = Vec::new();
        for entry in pollings.filter(|it| it.status.state.is_failure()) {
            let (polling, status) = (&entry.job.polling, &entry.status);
            let silence =
                (entry.indirectness()).filter(|_| matches!(entry.reach(), Reach::Silent(_)));
            let error = status.error().unwrap_or("failed");
            let condition = Condition {
                cause: match silence {
                    Some(_) if is_silent => ConditionId::DEVICE_SILENT,
                    Some(_) if polling.kind == PollingKind::Snmp => ConditionId::SNMP_SILENT,
                    _ => polling.id.into(),
                },
                since: status.since,
                muted_until: inventory.muted_until(polling.node, Some(polling.id), now),
                is_one_off: entry.job.fails_on_messages(),
                ..Condition::new(polling.id.into(), &polling.name, error, status.state)
            };
            ranked.push((silence.filter(|_| is_silent).unwrap_or(u8::MAX), condition));
        }
        // A silent node or a silent SNMP polling has said it already.
        let is_told = (ranked.iter()).any(|(_, it)| it.cause != it.id);
        let agent = self.agent_status(device);
        if let Some(agent) = agent.filter(|it| it.state.is_failure() && !is_told) {
            let (cause, state) = match node {
                None if is_silent => (ConditionId::DEVICE_SILENT, agent.state),
                _ => (ConditionId::SNMP_SILENT, State::Warn),
            };
            let condition = Condition {
                cause,
                since: Some(agent.since),
                muted_until: inventory.muted_until(device.id(), None, now),
                ..Condition::new(ConditionId::AGENT, AGENT, &agent.error, state)
            };
            ranked.push((u8::MAX, condition));
        }
        // Among equals, that the device is down says more than anything that failed before.
        ranked.sort_by_key(|(indirectness, it)| {
            let is_muted = it.muted_until.is_some();
            (is_muted, Reverse(it.state), *indirectness, it.since, it.id)
        });
        ranked.into_iter().map(|(_, it)| it).collect()
    }

    /// The worst state of its pollings and its agent.
    pub fn state_of(&self, device: &Device) -> State {
        let agent = self.agent_status(device).map(|it| it.state);
        match device.node() {
            Some(node) => self.inventory.lock().node_state(node.id, agent),
            None => agent.unwrap_or_default(),
        }
    }
}
