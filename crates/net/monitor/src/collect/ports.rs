//! Keeps the ports of each network current.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use net_model::{DeviceId, Event, EventKind, EventLevel, Network, Port, PortState, State};
use net_store::Change;
use tokio::time::Instant;

use super::Collector;
use crate::schedule::Work;

/// A tool call waits for the first reading, and has to end in time.
const FIRST_READING: Duration = Duration::from_secs(15);

impl Collector {
    pub(crate) async fn watch_ports(self: Arc<Self>, id: DeviceId) {
        if self.cluster.owns(id.0) {
            self.read_ports(id).await;
        } else if self.inventory.lock().networks.get(id).is_some() {
            self.schedule.skip(Work::ReadPorts(id), Network::INTERVAL);
        }
    }

    /// Reads a network that was just added or changed. A slow one is left to the schedule.
    pub(crate) async fn read_ports_at_once(&self, id: DeviceId) {
        self.schedule.cancel(Work::ReadPorts(id));
        // The box hides a type that is nested too deeply for a caller to prove it `Send`.
        if tokio::time::timeout(FIRST_READING, self.read_ports(id).boxed())
            .await
            .is_err()
        {
            self.schedule.run_after(Work::ReadPorts(id), Duration::ZERO);
        }
    }

    async fn read_ports(&self, id: DeviceId) {
        let current = || self.inventory.lock().networks.get(id).cloned();
        let Some(old) = current().filter(|network| network.site == self.site) else {
            return;
        };
        // An imported hub has no address.
        if old.host.is_empty() {
            return;
        }
        let started = Instant::now();
        let new = with_reading(&old, self.prober.read_ports(&old.host, &old.snmp).await);
        let finding = match new.error.as_str() {
            "" => (State::Normal, String::new()),
            error => self.diagnose_network(&old, error).await,
        };

        let _editing = self.inventory.lock_edits().await;
        // Whoever changed the network meanwhile reads it again.
        if !current().is_some_and(|network| Arc::ptr_eq(&network, &old)) {
            return;
        }
        let work = Work::ReadPorts(id);
        let is_outdated = self.transitions.take_outdated(work) && finding.0.is_failure();
        self.note_network_agent(&new, finding);
        if new != *old {
            let events = self
                .port_events(&old, &new)
                .into_iter()
                .map(Change::AddEvent);
            let changes = [Change::PutNetwork(new.clone())]
                .into_iter()
                .chain(events)
                .collect();
            if let Err(error) = self.store.commit(changes).await {
                tracing::warn!("the ports of {:?} cannot be saved: {error}", new.name);
            }
            self.inventory.lock().networks.put(Arc::new(new));
        }
        let wait = work.wait(Network::INTERVAL, self.clock.now(), started.elapsed());
        self.schedule
            .run_after(work, if is_outdated { Duration::ZERO } else { wait });
    }

    fn port_events(&self, old: &Network, new: &Network) -> Vec<Event> {
        let event = |level, text| {
            self.events
                .event(EventKind::Polling, level, None, &new.name, text)
        };
        match (old.error.is_empty(), new.error.is_empty()) {
            (true, false) => {
                return vec![event(
                    EventLevel::Warn,
                    format!("the ports cannot be read: {}", new.error),
                )];
            }
            (false, true) => {
                return vec![event(
                    EventLevel::Normal,
                    "the ports can be read again".to_owned(),
                )];
            }
            _ => {}
        }
        // By name, since a device may number its interfaces anew when it restarts.
        let before: HashMap<_, _> = old
            .ports
            .iter()
            .map(|port| (&port.name, port.state))
            .collect();
        let change = |port: &Port| {
            let level = match (before.get(&port.name)?, port.state) {
                (PortState::Up, PortState::Down) => EventLevel::Warn,
                (PortState::Down, PortState::Up) => EventLevel::Normal,
                _ => return None,
            };
            Some(Event {
                subject: port.name.clone(),
                ..event(level, format!("port {} went {}", port.name, port.state))
            })
        };
        // With two ports of one name, either might be the one that was compared.
        let changed = new.ports.iter().filter(|port| {
            old.ports
                .binary_search_by_key(&port.index, |old| old.index)
                .ok()
                .is_none_or(|at| old.ports[at] != **port)
        });
        changed.filter_map(change).collect()
    }
}

/// A network that cannot be read keeps its ports, and nothing is known of their states.
pub(crate) fn with_reading(network: &Network, reading: Result<Vec<Port>, String>) -> Network {
    let unknown = || {
        network
            .ports
            .iter()
            .map(|port| Port {
                state: PortState::Unknown,
                ..port.clone()
            })
            .collect()
    };
    let (ports, error) =
        reading.map_or_else(|error| (unknown(), error), |ports| (ports, String::new()));
    Network {
        ports,
        error,
        ..network.clone()
    }
}
