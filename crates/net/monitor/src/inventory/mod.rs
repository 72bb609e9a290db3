//! The devices and pollings in memory.

mod devices;
mod reach;
mod views;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use jiff::Timestamp;
use net_model::{Device, DeviceId, Maintenance, Polling, PollingId, PollingStatus};
use parking_lot::{Mutex, MutexGuard};

use self::devices::Devices;
use self::reach::LastAnswer;
pub use self::views::{NodeView, PollingView};
use crate::collected::SharedCollected;
use crate::job::Job;
use crate::{Clock, Error};

pub(crate) struct PollingEntry {
    /// The job is replaced on every edit, so that a poll which was running then can tell that it is outdated.
    pub(crate) job: Arc<Job>,
    pub(crate) status: Arc<PollingStatus>,
    /// The last values that were measured, while the latest poll measured none.
    pub(crate) earlier_values: Option<Arc<PollingStatus>>,
    /// The latest poll lacked a key that `expect` needs.
    pub(crate) lacked_key: bool,
    pub(crate) last_answer: Option<LastAnswer>,
}

impl PollingEntry {
    /// What the next poll compares its counters and answers with.
    pub(crate) fn baseline(&self) -> Arc<PollingStatus> {
        Arc::clone(self.earlier_values.as_ref().unwrap_or(&self.status))
    }

    pub(crate) fn remember(&mut self, has_measured: bool) {
        self.earlier_values = (!has_measured).then(|| self.baseline());
    }
}

#[derive(Default)]
pub(crate) struct Inventory {
    pub(crate) devices: Devices,
    pub(crate) pollings: HashMap<PollingId, PollingEntry>,
    by_node: HashMap<DeviceId, Vec<PollingId>>,
    /// The imported links. Those of a removed device stay here, and are passed over.
    pub(crate) links: Vec<net_model::Link>,
    /// The windows are in order of start, and include past ones.
    pub(crate) maintenance: HashMap<DeviceId, Vec<Maintenance>>,
    /// The edition grows with each edit, which outdates whatever was made from the inventory.
    pub(crate) edition: Arc<AtomicU64>,
}

impl Inventory {
    pub(crate) fn put_device(&mut self, device: Arc<Device>) {
        self.edition.fetch_add(1, Ordering::Release);
        self.devices.put(device);
    }

    pub(crate) fn device(&self, id: DeviceId) -> Option<Arc<Device>> {
        self.devices.get(id).cloned()
    }

    /// The pollings whose results no longer hold once the device is `new`, each with its blank status.
    pub(crate) fn outdated_pollings(&self, new: &Device) -> Vec<(Polling, PollingStatus)> {
        let Some(old) = self.devices.get(new.id) else {
            return Vec::new();
        };
        let has_moved = (&old.host, &old.site) != (&new.host, &new.site);
        self.pollings_of(new.id)
            .filter(|it| has_moved || old.snmp != new.snmp && it.job.polling_type().uses_snmp)
            .map(|it| {
                (
                    Polling::clone(&it.job.polling),
                    it.job.blank_status(&it.status),
                )
            })
            .collect()
    }

    pub(crate) fn put_polling(&mut self, job: Job, status: PollingStatus) {
        self.edition.fetch_add(1, Ordering::Release);
        let (id, node) = (job.polling.id, job.polling.node);
        let entry = PollingEntry {
            job: Arc::new(job),
            status: Arc::new(status),
            earlier_values: None,
            lacked_key: false,
            last_answer: None,
        };
        if self.pollings.insert(id, entry).is_none() {
            self.by_node.entry(node).or_default().push(id);
        }
    }

    pub(crate) fn remove_polling(&mut self, id: PollingId) {
        self.edition.fetch_add(1, Ordering::Release);
        if let Some(entry) = self.pollings.remove(&id) {
            if let Some(windows) = self.maintenance.get_mut(&entry.job.polling.node) {
                windows.retain(|window| window.polling != Some(id));
            }
            self.by_node
                .entry(entry.job.polling.node)
                .or_default()
                .retain(|other| *other != id);
        }
    }

    /// Returns the pollings that went with it.
    pub(crate) fn remove_device(&mut self, id: DeviceId) -> Vec<PollingId> {
        self.edition.fetch_add(1, Ordering::Release);
        self.devices.remove(id);
        self.maintenance.remove(&id);
        let pollings = self.by_node.remove(&id).unwrap_or_default();
        for polling in &pollings {
            self.pollings.remove(polling);
        }
        pollings
    }

    /// Does in memory what [`Change::MergeDevice`](net_store::Change::MergeDevice) does in the store.
    pub(crate) fn merge_device(&mut self, network: DeviceId, node: DeviceId) {
        let ends = self.links.iter_mut().flat_map(|it| &mut it.ends);
        ends.filter(|it| it.device == network)
            .for_each(|it| it.device = node);
        if let Some(moved) = self.maintenance.remove(&network) {
            let windows = self.maintenance.entry(node).or_default();
            windows.extend(
                moved
                    .into_iter()
                    .map(|it| Maintenance { device: node, ..it }),
            );
            windows.sort_by_key(|it| (it.from, it.until));
        }
        self.remove_device(network);
    }

    pub(crate) fn pollings_of(&self, node: DeviceId) -> impl Iterator<Item = &PollingEntry> {
        self.by_node
            .get(&node)
            .into_iter()
            .flatten()
            .map(|id| &self.pollings[id])
    }

    /// With no polling, only the windows of the whole node count.
    pub(crate) fn muted_until(
        &self,
        device: DeviceId,
        polling: Option<PollingId>,
        now: Timestamp,
    ) -> Option<Timestamp> {
        Maintenance::muted_until(self.maintenance.get(&device)?, polling, now)
    }

    pub(crate) fn find_polling(&self, given: &str) -> Result<&PollingEntry, Error> {
        let entry = given
            .trim()
            .parse()
            .ok()
            .and_then(|id| self.pollings.get(&id));
        entry.ok_or_else(|| Error::NoPolling(given.to_owned()))
    }
}

/// The inventory that all services share.
pub struct SharedInventory {
    pub(crate) site: String,
    pub(crate) collected: Arc<SharedCollected>,
    clock: Clock,
    inventory: Mutex<Inventory>,
    edition: Arc<AtomicU64>,
    editing: tokio::sync::Mutex<()>,
}

impl SharedInventory {
    pub(crate) fn new(
        site: String,
        clock: Clock,
        collected: Arc<SharedCollected>,
    ) -> SharedInventory {
        let inventory = Inventory::default();
        SharedInventory {
            site,
            clock,
            collected,
            edition: Arc::clone(&inventory.edition),
            inventory: Mutex::new(inventory),
            editing: tokio::sync::Mutex::default(),
        }
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Inventory> {
        self.inventory.lock()
    }

    /// An edit holds this from its first look at the inventory until both the store and the
    /// inventory have the change.
    pub(crate) async fn lock_edits(&self) -> tokio::sync::MutexGuard<'_, ()> {
        self.editing.lock().await
    }

    /// The edition grows with each edit. Reading it takes no lock.
    pub(crate) fn edition(&self) -> u64 {
        self.edition.load(Ordering::Acquire)
    }

    /// Outdates whatever was made from the inventory.
    pub(crate) fn bump_edition(&self) {
        self.edition.fetch_add(1, Ordering::Release);
    }

    /// The nodes are in order of name.
    pub(crate) fn nodes_at(&self, site: &str) -> Vec<Arc<Device>> {
        let inventory = self.inventory.lock();
        let nodes = inventory.devices.nodes();
        nodes.filter(|node| node.site == site).cloned().collect()
    }

    /// The past, running and planned windows, in order of start.
    pub fn maintenance(&self, device: DeviceId) -> Vec<Maintenance> {
        let inventory = self.inventory.lock();
        inventory
            .maintenance
            .get(&device)
            .cloned()
            .unwrap_or_default()
    }

    /// When the maintenance that is running ends. With no polling, only that of the whole node counts.
    pub fn muted_until(&self, device: DeviceId, polling: Option<PollingId>) -> Option<Timestamp> {
        self.lock().muted_until(device, polling, self.clock.now())
    }
}
