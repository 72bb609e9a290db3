//! When each device is read.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use net_model::{Device, DeviceId, Network, State};
use tokio::time::Instant;

use super::{Collector, is_read_as};
use crate::schedule::{Part, Work};

/// A rate needs two readings, and nobody should wait a whole interval for the first. Any sooner,
/// and the 3 s for which Net-SNMP caches its counters would be much of the time between them.
const SECOND_READING: Duration = Duration::from_secs(15);
/// Between devices that are all due at once.
const STEP: Duration = Duration::from_millis(20);
/// A tool call waits for a new network's tables, after it has waited for its ports.
const FIRST_TABLES: Duration = Duration::from_secs(7);

impl Collector {
    pub(crate) fn start(self: &Arc<Self>) {
        self.tasks.spawn(Arc::clone(self).keep_saving_surveys());
        let ids: Vec<_> = {
            let inventory = self.inventory.lock();
            let networks = inventory.networks.iter().map(|it| (it.id, &it.snmp));
            let nodes = inventory.nodes.iter().map(|it| (it.id, &it.snmp));
            networks
                .chain(nodes)
                .filter(|(_, snmp)| snmp.login.is_some())
                .map(|(id, _)| id)
                .collect()
        };
        for part in [Part::Interfaces, Part::Tables] {
            let Some(interval) = self.interval_of(part) else {
                continue;
            };
            let mut catching_up = Duration::ZERO;
            for &id in &ids {
                let work = Work::Collect(id, part);
                let elapsed = self
                    .last_read(id, part)
                    .map_or(interval, |it| self.clock.age(it));
                let mut wait = work.wait(interval, self.clock.now(), elapsed);
                if elapsed >= interval && catching_up < wait {
                    wait = catching_up;
                    catching_up += STEP;
                }
                self.schedule.run_after(work, wait);
            }
        }
    }

    fn interval_of(&self, part: Part) -> Option<Duration> {
        let settings = self.settings;
        match part {
            Part::Interfaces => settings.interface_interval,
            Part::Tables => settings.table_interval,
            Part::Octets => None,
        }
    }

    fn last_read(&self, id: DeviceId, part: Part) -> Option<Timestamp> {
        let surveys = self.surveys.lock();
        let survey = surveys.by_device.get(&id)?;
        match part {
            Part::Interfaces => Some(survey.interfaces.as_ref()?.read),
            Part::Tables => Some(survey.tables.as_ref()?.read),
            Part::Octets => None,
        }
    }

    /// For devices that are new, or have another address or other credentials.
    pub(crate) fn collect_soon(&self, ids: impl IntoIterator<Item = DeviceId>) {
        for (id, position) in ids.into_iter().zip(0..) {
            let mut wait = STEP * position;
            if let Some(state) = self.agents.lock().get(&id) {
                *state.error.lock() = None;
            }
            for part in [Part::Tables, Part::Interfaces] {
                if let Some(interval) = self.interval_of(part) {
                    self.schedule.run_after(Work::Collect(id, part), wait);
                    wait += self
                        .interval_of(Part::Interfaces)
                        .unwrap_or(interval)
                        .min(SECOND_READING);
                }
            }
        }
    }

    /// As `collect_soon`, and waits for the tables of a network that answers, unless they are slow.
    pub(crate) async fn collect_at_once(&self, network: &Network) {
        let id = network.id;
        self.collect_soon([id]);
        let tables = Work::Collect(id, Part::Tables);
        if network.error.is_empty() && self.interval_of(Part::Tables).is_some() {
            // The schedule takes over if this is slow, or is dropped.
            self.schedule.run_after(tables, FIRST_TABLES);
            tokio::time::timeout(FIRST_TABLES, self.take_turn(id, Part::Tables))
                .await
                .ok();
        }
    }

    pub(crate) async fn collect_in_turn(self: Arc<Self>, id: DeviceId, part: Part) {
        if self.cluster.owns(id.0) {
            return match part {
                Part::Octets => self.sample_octets(id).await,
                _ => self.take_turn(id, part).await,
            };
        }
        // What went wrong when it was read from here may have been mended since.
        self.agents.lock().remove(&id);
        if let Some(interval) = self
            .interval_of(part)
            .filter(|_| self.inventory.device_with_id(id).is_some())
        {
            self.schedule.skip(Work::Collect(id, part), interval);
        }
    }

    async fn take_turn(&self, id: DeviceId, part: Part) {
        let is_ours = |device: &Device| {
            device.site() == self.site && device.agent().is_some() && !device.host().is_empty()
        };
        let (Some(interval), Some(device)) = (
            self.interval_of(part),
            self.inventory.device_with_id(id).filter(is_ours),
        ) else {
            self.agents.lock().remove(&id);
            return;
        };
        let started = Instant::now();
        let mut lacks_rates = false;
        // The other half of a box stays in the schedule, to take over if the first is removed.
        if is_read_as(&device, id) {
            let before = self.interfaces_of(device.clone());
            let outcome = self.read_part(&device, part).await;
            // A network's agent is judged by the reading of its ports.
            if let Some((_, snmp)) = device.agent()
                && device.network().is_none_or(|it| it.id != id)
            {
                let finding = match self.error(id) {
                    None => (State::Normal, String::new()),
                    Some(error) => {
                        let repeated = before.error.is_some().then_some(error.as_str());
                        self.diagnose_agent(id, device.host(), snmp, repeated).await
                    }
                };
                self.note_node_agent(&device, finding);
            }
            match outcome {
                Ok(()) if part == Part::Interfaces => {
                    let now = self.surveys.of(&device).interfaces;
                    let readings = before.reading.as_deref().zip(now.as_deref());
                    lacks_rates = before.is_stale
                        || readings.is_none_or(|(before, now)| now.restart_since(before).is_some());
                    if lacks_rates && (before.reading.is_some() || before.error.is_some()) {
                        self.schedule.hasten(Work::Collect(id, Part::Tables));
                    }
                }
                Ok(()) => {}
                Err(error) => tracing::debug!("{:?} cannot be read: {error}", device.name()),
            }
        }
        let work = Work::Collect(id, part);
        let mut wait = work.wait(interval, self.clock.now(), started.elapsed());
        if lacks_rates {
            wait = interval.min(SECOND_READING);
        }
        // If the device was changed meanwhile, what was read has been dropped.
        if self.inventory.lock().reaches_alike(&device, id) {
            self.schedule.run_after(work, wait);
        } else {
            self.schedule.run_after(work, Duration::ZERO);
        }
    }
}
