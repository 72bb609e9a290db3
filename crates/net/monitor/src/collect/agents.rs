//! Whether each device's SNMP agent can be read. For a network that is no node, that is its state.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_diagnose::Reach;
use net_model::{
    AgentStatus, Device, DeviceId, Event, EventKind, Network, PollingKind, PollingStatus,
    SnmpSettings, State, SurveyPart, Values, Verdict,
};
use net_probe::{Check, Poll};

use super::Collector;
use crate::inventory::{Inventory, PollingEntry};
use crate::schedule::Work;
use crate::transitions::Transition;

/// The agent's name among the pollings, in reasons and events.
pub const AGENT: &str = "SNMP agent";

const PING_TIMEOUT: Duration = Duration::from_secs(1);

/// A state, and its error unless it is `normal`.
pub(crate) type Finding = (State, String);

/// The ID under which a device's agent is filed. A network without credentials is watched by ping.
fn filed_under(device: &Device) -> Option<DeviceId> {
    match device {
        Device::Network(network) if !network.host.is_empty() => Some(device.id()),
        _ => Some(device.agent()?.0),
    }
}

impl Collector {
    pub fn is_agent_watched(&self, device: &Device) -> bool {
        filed_under(device)
            .is_some_and(|id| device.network().is_some_and(|it| it.id == id) || self.is_regular())
    }

    /// `None` if it has no agent, or nothing is known of that.
    pub fn agent_status(&self, device: &Device) -> Option<Arc<AgentStatus>> {
        let id = filed_under(device).filter(|_| self.is_agent_watched(device))?;
        let status = self.surveys.lock().by_device.get(&id)?.agent.clone()?;
        (!self.cluster.is_site_silent(device.site())).then_some(status)
    }

    /// The devices whose agent fails, or could not be asked.
    pub(crate) fn unread_agents(
        &self,
        inventory: &Inventory,
    ) -> HashMap<DeviceId, (Device, Arc<AgentStatus>)> {
        let is_unread = |status: &Arc<AgentStatus>| status.state != State::Normal;
        let ids: Vec<_> = {
            let surveys = self.surveys.lock();
            let all = surveys.by_device.iter();
            let unread = all.filter(|(_, it)| it.agent.as_ref().is_some_and(is_unread));
            unread.map(|(id, _)| *id).collect()
        };
        let devices = ids.into_iter().filter_map(|id| inventory.device(id));
        let with_status = |device: Device| {
            let status = self.agent_status(&device).filter(is_unread)?;
            Some((device.id(), (device, status)))
        };
        devices.filter_map(with_status).collect()
    }

    /// A network with no polling to tell is known only by the reading of its ports, and the ping that follows a failed one.
    pub(crate) fn reach(&self, inventory: &Inventory, device: &Device) -> Reach {
        let polled = device
            .node()
            .map_or(Reach::Unknown, |it| inventory.reach(it.id));
        if polled != Reach::Unknown || device.network().is_none() {
            return polled;
        }
        let Some(agent) = self.agent_status(device) else {
            return Reach::Unknown;
        };
        let last_read = self.last_reading_time(device);
        match agent.state {
            State::Unknown => Reach::Unknown,
            State::Low => Reach::Silent {
                since: agent.since,
                answered: last_read,
            },
            _ => Reach::Answers(last_read.unwrap_or(agent.since).max(agent.since)),
        }
    }

    fn last_reading_time(&self, device: &Device) -> Option<Timestamp> {
        self.surveys
            .of(device)
            .interfaces
            .map(|reading| reading.read)
    }

    fn hasten_pings(&self, inventory: &Inventory, node: DeviceId) {
        let pollings = inventory.pollings_of(node).map(|it| &it.job.polling);
        let pings = pollings.filter(|it| it.kind == PollingKind::Ping);
        pings.for_each(|it| self.schedule.hasten(Work::Poll(it.id)));
    }

    /// Whether the agent fell silent with its node, and a polling that is not muted alone says so.
    pub(crate) fn is_agents_outage_told(
        &self,
        inventory: &Inventory,
        device: &Device,
        now: Timestamp,
    ) -> bool {
        let Some(node) = device.node() else {
            return false;
        };
        let reach = inventory.reach(node.id);
        let muted_until = |polling| inventory.muted_until(node.id, polling, now);
        let tells = |it: &PollingEntry| {
            it.shares_silence(reach)
                && (muted_until(Some(it.job.polling.id)).is_none() || muted_until(None).is_some())
        };
        // A reading after the agent's failure shows that the node is back, and both states are outdated.
        let failed = self.agent_status(device).filter(|it| it.state.is_failure());
        let read = self.last_reading_time(device);
        let read = read.filter(|time| failed.is_none_or(|it| *time <= it.since));
        !reach.was_silent_at(read) && inventory.pollings_of(node.id).any(tells)
    }

    /// Finds out whose fault a failed reading was. The question that it asks is also the reading's second try.
    pub(crate) async fn diagnose_agent(
        &self,
        id: DeviceId,
        host: &str,
        snmp: &SnmpSettings,
        repeated_error: Option<&str>,
    ) -> Finding {
        let greeting = self.prober.greet_agent(host, snmp).await;
        let was_unreached = {
            let unreached = &mut self.surveys.lock().unreached;
            match greeting {
                Verdict::Passed => unreached.remove(&id),
                _ => !unreached.insert(id),
            }
        };
        // A reading that began during an outage says nothing of an agent that answers now.
        match (greeting, repeated_error.filter(|_| !was_unreached)) {
            (Verdict::Unknown(reason), _) => (State::Unknown, reason),
            (Verdict::Failed(reason) | Verdict::Unmet(reason), _) => (State::Warn, reason),
            (Verdict::Passed, Some(error)) => (State::Warn, error.to_owned()),
            (Verdict::Passed, None) => (State::Normal, String::new()),
        }
    }

    /// As `diagnose_agent`, and a ping tells a dead switch from a dead agent.
    pub(crate) async fn diagnose_network(&self, network: &Network, error: &str) -> Finding {
        if network.snmp.login.is_none() {
            return match self.ping(network).await {
                Verdict::Passed => (State::Normal, String::new()),
                Verdict::Unknown(reason) => (State::Unknown, reason),
                Verdict::Failed(reason) | Verdict::Unmet(reason) => (State::Low, reason),
            };
        }
        let repeated = (!network.error.is_empty()).then_some(error);
        let greeting = self.diagnose_agent(network.id, &network.host, &network.snmp, repeated);
        match tokio::join!(greeting, self.ping(network)) {
            ((State::Warn, reason), ping) if ping != Verdict::Passed => (State::Low, reason),
            (finding, _) => finding,
        }
    }

    async fn ping(&self, network: &Network) -> Verdict {
        let check = Check::parse(PollingKind::Ping, "", "", &self.prober.mibs());
        let check = check.expect("a ping needs no params");
        let poll = Poll {
            host: &network.host,
            snmp: &network.snmp,
            timeout: PING_TIMEOUT,
            previous: &Values::default(),
            has_expect: false,
        };
        match self.prober.run(&check, poll).await.verdict {
            Verdict::Passed => Verdict::Passed,
            _ => self.prober.run(&check, poll).await.verdict,
        }
    }

    /// Takes the outcome of a reading of a node's own agent.
    pub(crate) fn note_node_agent(&self, device: &Device, (state, error): Finding) {
        let Some(node) = device.node() else { return };
        let inventory = self.inventory.lock();
        // The outage of a node is told by its pollings, and is no news of its agent.
        let is_down =
            state.is_failure() && self.is_agents_outage_told(&inventory, device, self.clock.now());
        if is_down || !inventory.reaches_alike(device, device.id()) {
            return;
        }
        let before = self.put_agent_status(device.id(), (state, error.clone()));
        if before.is_failure() == state.is_failure() {
            return;
        }
        let text = if state.is_failure() {
            // It may be the first sign that the whole node is down.
            self.hasten_pings(&inventory, node.id);
            format!("{AGENT} changed from {before} to {state}: {error}")
        } else {
            format!("{AGENT} changed from {before} to {state}")
        };
        self.store.log(Event {
            subject: AGENT.to_owned(),
            ..self.events.event(
                EventKind::Polling,
                state.into(),
                Some(node.id),
                &node.name,
                text,
            )
        });
    }

    /// Takes the outcome of a reading of a network's ports, which is also a sample of its history.
    pub(crate) fn note_network_agent(&self, network: &Network, finding: Finding) {
        let (id, state, time) = (network.id, finding.0, self.clock.now());
        let before = self.put_agent_status(id, finding);
        let status = PollingStatus {
            state,
            polled: Some(time),
            ..PollingStatus::default()
        };
        if let Some(device) = self.inventory.device_with_id(id) {
            self.transitions
                .note(device.id(), Transition::between(before, &status));
        }
        self.store.record(network.polling().id, status);
    }

    /// Returns the state that it had.
    fn put_agent_status(&self, id: DeviceId, (state, error): Finding) -> State {
        let (mut surveys, now) = (self.surveys.lock(), self.clock.now());
        let old = surveys.by_device.get(&id).and_then(|it| it.agent.clone());
        let old = old.as_deref();
        let continued = old.filter(|old| old.state == state && old.since <= now);
        if continued.is_none_or(|old| old.error != error) {
            let least = old.map(|old| old.changed + SignedDuration::from_nanos(1));
            let status = AgentStatus {
                state,
                since: continued.map_or(now, |old| old.since),
                changed: least.unwrap_or(now).max(now),
                error,
            };
            surveys.update(id, SurveyPart::Agent, |it| it.agent = Some(status.into()));
        }
        old.map(|old| old.state).unwrap_or_default()
    }
}
