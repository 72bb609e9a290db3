//! The devices and pollings in memory.

mod devices;
mod groups;
mod reach;
mod series;
mod tags;
mod views;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use jiff::Timestamp;
use net_model::{Device, DeviceId, Maintenance, Polling, PollingId, PollingStatus, Rules};
use parking_lot::{Mutex, MutexGuard};

use self::devices::Devices;
use self::groups::Groups;
use self::reach::LastAnswer;
pub use self::views::{NodeView, PollingView};
use crate::clock::Clock;
use crate::collected::SharedCollected;
use crate::job::Job;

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
    pub(crate) groups: Groups,
    pub(crate) rules: Arc<Rules>,
    /// The edition grows with each edit, which outdates whatever was made from the inventory.
    edition: Arc<AtomicU64>,
}

impl Inventory {
    pub(crate) fn bump_edition(&self) {
        self.edition.fetch_add(1, Ordering::Release);
    }
    pub(crate) fn put_device(&mut self, device: Arc<Device>) {
        self.bump_edition();
        self.devices.put(device);
    }

    pub(crate) fn put_rules(&mut self, rules: Rules) {
        self.bump_edition();
        self.rules = Arc::new(rules);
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
            .map(|PollingEntry { job, status, .. }| {
                (Polling::clone(&job.polling), job.blank_status(status))
            })
            .collect()
    }

    pub(crate) fn put_polling(&mut self, job: Job, status: PollingStatus) {
        self.bump_edition();
        let (id, node) = (job.polling.id, job.polling.node);
        let entry = PollingEntry {
            job: Arc::new(job),
            status: Arc::new(status),
            earlier_values: None,
            lacked_key: false,
            last_answer: None,
        };
        if self.pollings.insert(id, entry).is_none() {
            self.by_node
                .entry(node)
                .or_insert_with(room_for_one)
                .push(id);
        }
    }

    pub(crate) fn remove_polling(&mut self, id: PollingId) {
        self.bump_edition();
        if let Some(entry) = self.pollings.remove(&id) {
            let node = entry.job.polling.node;
            if let Some(windows) = self.maintenance.get_mut(&node) {
                windows.retain(|window| window.polling != Some(id));
            }
            self.by_node.entry(node).or_default().retain(|it| *it != id);
        }
    }

    /// Returns the pollings that went with it.
    pub(crate) fn remove_device(&mut self, id: DeviceId) -> Vec<PollingId> {
        self.bump_edition();
        self.devices.remove(id);
        self.maintenance.remove(&id);
        if self.rules.iter().any(|it| it.device() == Some(id)) {
            let others = self.rules.iter().filter(|it| it.device() != Some(id));
            self.put_rules(others.cloned().collect());
        }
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
            for window in moved {
                windows.push(Maintenance {
                    device: node,
                    ..window
                });
            }
            windows.sort_by_key(|it| (it.from, it.until));
        }
        let gained = self.rules.handed_over(network, node);
        self.put_rules(self.rules.iter().cloned().chain(gained).collect());
        self.remove_device(network);
    }

    pub(crate) fn pollings_of(&self, node: DeviceId) -> impl Iterator<Item = &PollingEntry> {
        let ids = self.by_node.get(&node).into_iter().flatten();
        ids.map(|id| &self.pollings[id])
    }

    /// The windows that were set for the device itself, one by one.
    pub(crate) fn windows(&self, device: DeviceId) -> &[Maintenance] {
        self.maintenance.get(&device).map_or(&[], Vec::as_slice)
    }

    /// The windows of every kind that overlap the period, or that hold its start if it is empty.
    pub(crate) fn maintenance_in(
        &self,
        device: DeviceId,
        period: Range<Timestamp>,
    ) -> Vec<Maintenance> {
        let scheduled = self.groups.windows(device, period.start, period.end);
        let mut windows = in_order(self.windows(device), scheduled);
        windows.retain(|it| {
            period.start < it.until && (it.from < period.end || it.from <= period.start)
        });
        windows
    }

    /// With no polling, only the windows of the whole node count.
    pub(crate) fn muted_until(
        &self,
        device: DeviceId,
        polling: Option<PollingId>,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let (own, scheduled) = (self.windows(device), self.groups.windows(device, now, now));
        if scheduled.is_empty() {
            return Maintenance::muted_until(own, polling, now);
        }
        let open = own.iter().filter(|it| it.until > now);
        Maintenance::muted_until(&in_order(open, scheduled), polling, now)
    }
}

/// Most nodes have one polling, and most hosts one device. A list would begin with room for four.
fn room_for_one<T>() -> Vec<T> {
    Vec::with_capacity(1)
}

fn in_order<'a, T>(
    own: impl IntoIterator<Item = &'a Maintenance>,
    scheduled: Vec<(Maintenance, T)>,
) -> Vec<Maintenance> {
    let mut windows = Vec::from_iter(scheduled.into_iter().map(|(window, _)| window));
    windows.extend(own);
    windows.sort_by_key(|it| (it.from, it.until));
    windows
}

/// The inventory that all services share.
pub struct SharedInventory {
    site: String,
    collected: Arc<SharedCollected>,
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

    /// Outdates what was made from these credential profiles, and returns the devices and pollings of this site that use one.
    pub(crate) fn note_changed_profiles(
        &self,
        names: &[&str],
    ) -> (Vec<Arc<Device>>, Vec<PollingId>) {
        let inventory = self.lock();
        inventory.bump_edition();
        let is_changed = |it: &net_model::SnmpSettings| matches!(&it.login, Some(net_model::SnmpLogin::Profile(name)) if names.contains(&name.as_str()));
        let users = (inventory.devices.iter())
            .filter(|it| it.site == self.site && it.snmp_settings().any(is_changed));
        let devices = Vec::from_iter(users.cloned());
        let jobs = (devices.iter().flat_map(|it| inventory.pollings_of(it.id))).map(|it| &it.job);
        let pollings = jobs
            .filter(|it| it.polling_type().uses_snmp)
            .map(|it| it.polling.id)
            .collect();
        (devices, pollings)
    }

    pub fn rules(&self) -> Arc<Rules> {
        Arc::clone(&self.lock().rules)
    }

    /// The nodes are in order of name.
    pub(crate) fn nodes_at(&self, site: &str) -> Vec<Arc<Device>> {
        let inventory = self.inventory.lock();
        let nodes = inventory.devices.nodes();
        nodes.filter(|node| node.site == site).cloned().collect()
    }

    /// The past, running and planned windows, in order of start. Those of a series come up to its
    /// next, and those of a tag for as long as the device had it.
    pub fn maintenance(&self, device: DeviceId) -> Vec<Maintenance> {
        let inventory = self.lock();
        let scheduled = (inventory.groups).windows(device, Timestamp::UNIX_EPOCH, self.clock.now());
        in_order(inventory.windows(device), scheduled)
    }

    /// The windows that were running at that time.
    pub fn maintenance_at(&self, device: DeviceId, time: Timestamp) -> Vec<Maintenance> {
        self.lock().maintenance_in(device, time..time)
    }

    /// Returns when the maintenance that is running ends. With no polling, only that of the whole node counts.
    pub fn muted_until(&self, device: DeviceId, polling: Option<PollingId>) -> Option<Timestamp> {
        self.lock().muted_until(device, polling, self.clock.now())
    }
}
