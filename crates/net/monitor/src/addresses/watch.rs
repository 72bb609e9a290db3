//! Learns from this machine's neighbour table and from those of devices, and brings
//! the store, the log and the nodes up to date.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use net_model::{Device, DeviceId, EventKind, EventLevel};
use net_store::Change;
use net_system::{Neighbour, own_neighbours};
use net_text::{Text, catalogue};
use tokio::time::sleep;

use super::book::{AddressChange, Source};
use super::{Addresses, vendor};
use crate::tasks::Tasks;

/// What is learnt from devices is saved this often at most, unless they are read more often.
const SAVE_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub struct ArpSettings {
    /// The time between readings of this machine's table. `None` is never.
    pub host_interval: Option<Duration>,
    /// The time between readings of a device's. `None` is never.
    pub snmp_interval: Option<Duration>,
    /// How long a silent address is kept.
    pub kept: SignedDuration,
}

impl Default for ArpSettings {
    fn default() -> ArpSettings {
        ArpSettings {
            host_interval: Some(Duration::from_secs(60)),
            snmp_interval: Some(Duration::from_secs(300)),
            kept: SignedDuration::from_hours(30 * 24),
        }
    }
}

impl Addresses {
    pub(crate) fn start(self: &Arc<Self>, tasks: &Tasks) {
        if let Some(interval) = self.settings.host_interval {
            tasks.spawn(Arc::clone(self).watch_own_table(interval));
        }
        if let Some(interval) = self.settings.snmp_interval {
            tasks.spawn(Arc::clone(self).keep_settling(interval.min(SAVE_INTERVAL)));
        }
    }

    /// Learns from this machine's table ahead of schedule, if that is watched, so that a host which was
    /// just pinged is known. The next regular reading saves it.
    pub fn refresh_addresses(&self) {
        if self.settings.host_interval.is_some() {
            self.read_own_table().ok();
        }
    }

    fn read_own_table(&self) -> io::Result<()> {
        self.learn(Source::ThisMachine, own_neighbours()?);
        Ok(())
    }

    async fn watch_own_table(self: Arc<Self>, interval: Duration) {
        let mut has_warned = false;
        loop {
            let error = self.read_own_table().err();
            let shortfall =
                error.map(|it| format!("this machine's ARP table cannot be read: {it}"));
            if let Some(shortfall) = &shortfall
                && !std::mem::replace(&mut has_warned, true)
            {
                tracing::warn!("{shortfall}");
            }
            self.note_shortfall(Source::ThisMachine, shortfall);
            self.settle_addresses().await;
            sleep(interval).await;
        }
    }

    async fn keep_settling(self: Arc<Self>, pause: Duration) {
        loop {
            self.has_learnt.notified().await;
            self.settle_addresses().await;
            sleep(pause).await;
        }
    }

    /// The time between two readings of a device's table. `None` is never.
    pub(crate) fn device_interval(&self) -> Option<Duration> {
        self.settings.snmp_interval
    }

    /// Takes the rows of a device's table, and the error that ended its reading, if any.
    pub(crate) fn learn_from(&self, device: &Device, table: Vec<Neighbour>, error: Option<Text>) {
        let (source, host) = (Source::Device(device.id.0), &device.host);
        let shortfall = error.map(|error| match table.len() {
            0 => format!("the ARP table of {host} cannot be read: {error}"),
            rows => format!("the ARP table of {host} was cut after {rows} rows: {error}"),
        });
        self.note_shortfall(source, shortfall);
        self.learn(source, table);
        self.has_learnt.notify_one();
    }

    /// Drops the shortfall of a device that is read from here no more.
    pub(crate) fn forget_device(&self, id: DeviceId) {
        self.note_shortfall(Source::Device(id.0), None);
    }

    fn note_shortfall(&self, source: Source, shortfall: Option<String>) {
        let shortfalls = &mut self.book.lock().shortfalls;
        shortfalls.remove(&source);
        shortfalls.extend(shortfall.map(|text| (source, text)));
    }

    fn learn(&self, source: Source, table: Vec<Neighbour>) {
        let mut book = self.book.lock();
        book.learn(source, table, self.clock.now(), self.settings.kept);
    }

    async fn settle_addresses(&self) {
        let _editing = self.inventory.lock_edits().await;
        self.log_changes();
        let (horizon, unsaved) = {
            let mut book = self.book.lock();
            let now = self.clock.now();
            book.mend_future_dates(self.store.latest_time(now), now);
            let kept = book.longest_silence(self.settings.kept);
            let horizon = self.store.expired_before(now, kept);
            (book.forget(horizon).then_some(horizon), book.take_unsaved())
        };
        let nodes = self.nodes_with_another_mac();

        let site = || self.site.clone();
        let mut changes = Vec::from_iter(nodes.iter().cloned().map(Change::PutDevice));
        changes.extend((!unsaved.is_empty()).then(|| Change::PutAddresses {
            site: site(),
            addresses: unsaved.clone(),
        }));
        changes.extend(horizon.map(|before| Change::ForgetAddresses {
            site: site(),
            before,
        }));
        if changes.is_empty() {
            return;
        }
        if let Err(error) = self.store.commit(changes).await {
            tracing::warn!("the addresses from ARP tables cannot be saved: {error}");
            let mut book = self.book.lock();
            book.unsaved.extend(unsaved.iter().map(|seen| seen.ip));
            return;
        }
        let mut inventory = self.inventory.lock();
        for node in nodes {
            inventory.put_device(Arc::new(node));
        }
    }

    /// A node takes the MAC address of its IP address if it has none, or has the one from before a change.
    fn nodes_with_another_mac(&self) -> Vec<Device> {
        let nodes = self.addressed_nodes(&self.site);
        let book = self.book.lock();
        let updated = nodes.iter().filter_map(|(ip, node)| {
            let entry = book.entries.get(ip)?;
            let is_outdated = entry.former.is_some() && entry.former == node.mac_address();
            (node.mac.is_empty() || is_outdated).then(|| Device {
                mac: entry.seen.mac.to_string(),
                ..Device::clone(node)
            })
        });
        updated.collect()
    }

    fn log_changes(&self) {
        let (changes, untold) = self.book.lock().take_changes();
        if changes.is_empty() {
            return;
        }
        let log = |level, node: Option<&Arc<Device>>, subject: String, text| {
            let node = node.map(Arc::as_ref);
            self.events
                .log(EventKind::ArpWatch, level, node, &subject, text);
        };
        let nodes = self.nodes_by_ip(&self.site);
        for AddressChange { ip, mac, former } in changes {
            let now_at = catalogue::detailed(Text::verbatim(mac), vendor(mac));
            let (level, text) = match former {
                None => (EventLevel::Info, catalogue::new_address(ip, now_at)),
                Some(former) => (
                    EventLevel::Warn,
                    catalogue::address_changed(ip, former, now_at),
                ),
            };
            log(level, nodes.get(&ip), ip.to_string(), text);
        }
        if untold > 0 {
            let text = catalogue::more_addresses_changed(untold);
            log(EventLevel::Info, None, String::new(), text);
        }
    }
}
