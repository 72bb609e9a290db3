//! Reads the interfaces and tables of each device that has SNMP credentials.

mod events;
mod reading;
mod sampling;
mod timing;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use net_model::{Device, DeviceId, InterfaceReading, OctetSamples, Survey};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

pub(crate) use self::timing::Part;
use crate::Monitor;

const INTERFACE_INTERVAL: Duration = Duration::from_secs(60);
const TABLE_INTERVAL: Duration = Duration::from_secs(300);
const INTERFACE_READINGS_AT_ONCE: usize = 256;
const TABLE_READINGS_AT_ONCE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct CollectionSettings {
    /// `None` is never.
    pub interface_interval: Option<Duration>,
    pub table_interval: Option<Duration>,
}

impl Default for CollectionSettings {
    fn default() -> CollectionSettings {
        CollectionSettings {
            interface_interval: Some(INTERFACE_INTERVAL),
            table_interval: Some(TABLE_INTERVAL),
        }
    }
}

pub(crate) struct Collector {
    settings: OnceLock<CollectionSettings>,
    agents: Mutex<HashMap<DeviceId, Arc<AgentState>>>,
    /// Taken only once an agent has answered, so that dead ones delay no other.
    interface_turns: Semaphore,
    table_turns: Semaphore,
}

#[derive(Default)]
struct AgentState {
    /// Two readings at once could be merged out of order.
    reading_interfaces: tokio::sync::Mutex<SinceReading>,
    reading_tables: tokio::sync::Mutex<()>,
    /// Of the last attempt to read its interfaces.
    error: Mutex<Option<String>>,
}

/// What is kept from one reading of the interfaces to the next, in memory only.
#[derive(Default)]
struct SinceReading {
    samples: OctetSamples,
    /// This machine's two clocks when the reading ended. Only the first can be set.
    ended: Option<(Timestamp, Instant)>,
}

impl Default for Collector {
    fn default() -> Collector {
        Collector {
            settings: OnceLock::new(),
            agents: Mutex::default(),
            interface_turns: Semaphore::new(INTERFACE_READINGS_AT_ONCE),
            table_turns: Semaphore::new(TABLE_READINGS_AT_ONCE),
        }
    }
}

impl Collector {
    fn settings(&self) -> CollectionSettings {
        self.settings.get().copied().unwrap_or_default()
    }

    /// What a reading's age is judged by, even when none is taken regularly.
    fn usual_interval(&self) -> Duration {
        self.settings()
            .interface_interval
            .unwrap_or(INTERFACE_INTERVAL)
    }

    /// Whether devices are read without being asked for.
    pub(crate) fn is_regular(&self) -> bool {
        let settings = self.settings();
        settings
            .interface_interval
            .or(settings.table_interval)
            .is_some()
    }

    fn state(&self, id: DeviceId) -> Arc<AgentState> {
        Arc::clone(self.agents.lock().entry(id).or_default())
    }

    fn error(&self, id: DeviceId) -> Option<String> {
        self.agents.lock().get(&id)?.error.lock().clone()
    }
}

/// What is known of one device's interfaces.
#[derive(Clone, Debug)]
pub struct InterfacesView {
    pub device: Device,
    pub reading: Option<Arc<InterfaceReading>>,
    /// Why the last attempt to read them failed.
    pub error: Option<String>,
    /// The reading no longer says how they are now.
    pub is_stale: bool,
}

impl Monitor {
    pub fn interfaces_of(&self, device: Device) -> InterfacesView {
        // Room for readings that are slow, and for one that was missed.
        let longest = self.collector.usual_interval() * 2 + INTERFACE_INTERVAL;
        let reading = self.survey(&device).interfaces;
        let error = device.agent().and_then(|(id, _)| self.collector.error(id));
        let is_old = reading.as_ref().is_some_and(|it| age(it.read) > longest);
        InterfacesView {
            is_stale: is_old || error.is_some(),
            device,
            reading,
            error,
        }
    }

    /// Of each device that was read, or that failed to be, by name.
    pub fn all_interfaces(&self) -> Vec<InterfacesView> {
        let mut ids = Vec::from_iter(self.collector.agents.lock().keys().copied());
        ids.extend(
            self.surveys
                .lock()
                .by_device
                .iter()
                .filter(|(_, it)| it.interfaces.is_some())
                .map(|(id, _)| *id),
        );
        ids.sort_unstable();
        ids.dedup();
        let devices = ids
            .into_iter()
            .filter_map(|id| self.device_with_id(id).filter(|it| is_read_as(it, id)));
        let mut views: Vec<_> = devices.map(|device| self.interfaces_of(device)).collect();
        views.sort_by(|a, b| a.device.name().cmp(b.device.name()));
        views
    }

    /// Whether a caller who wants its interfaces now had better have them read first.
    pub fn wants_reading(&self, view: &InterfacesView) -> bool {
        let is_regular = self.collector.settings().interface_interval.is_some();
        view.reading.is_none()
            || view.device.site() == self.settings.site
                && (!is_regular || view.is_stale && view.error.is_none())
    }

    /// Reads its interfaces and tables out of turn.
    pub async fn survey_now(&self, device: &Device) -> Result<Survey, String> {
        self.read_part(device, Part::Tables).await?;
        Ok(self.survey(device))
    }

    /// Reads its interfaces out of turn.
    pub async fn read_interfaces_now(&self, device: &Device) -> Result<(), String> {
        self.read_part(device, Part::Interfaces).await
    }
}

/// A node and a network that are one box are read once.
fn is_read_as(device: &Device, id: DeviceId) -> bool {
    device.agent().is_some_and(|(agent, _)| agent == id)
}

fn age(time: Timestamp) -> Duration {
    Timestamp::now().duration_since(time).unsigned_abs()
}
