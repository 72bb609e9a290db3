//! Reads the neighbour tables regularly, and brings the store, the log and the nodes up to date.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use jiff::SignedDuration;
use net_model::{EventKind, EventLevel, Node, SnmpSettings};
use net_store::Change;
use net_system::{Neighbour, own_neighbours};
use tokio::time::{Instant, sleep};

use super::book::{News, Source};
use super::{Addresses, vendor};

const DEVICES_AT_ONCE: usize = 16;
/// How soon a device that was just added is read.
const LOOK_FOR_DEVICES: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub struct ArpSettings {
    /// Between readings of this machine's table. `None` is never.
    pub host_interval: Option<Duration>,
    /// Between readings of a device's. `None` is never.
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

struct Agent {
    source: Source,
    host: String,
    snmp: SnmpSettings,
}

impl Agent {
    fn endpoint(&self) -> (String, u16) {
        (self.host.clone(), self.snmp.port)
    }
}

impl Addresses {
    pub(crate) fn start(self: &Arc<Self>) {
        let settings = self.settings;
        if let Some(interval) = settings.host_interval {
            self.tasks
                .spawn(Arc::clone(self).watch_own_table(interval, settings.kept));
        }
        if let Some(interval) = settings.snmp_interval {
            self.tasks
                .spawn(Arc::clone(self).watch_devices(interval, settings.kept));
        }
    }

    /// Learns from this machine's table out of turn, if that is watched, so that a host which was
    /// just pinged is known. The next turn saves it.
    pub fn refresh_addresses(&self) {
        if self.settings.host_interval.is_some() {
            self.read_own_table(self.settings.kept).ok();
        }
    }

    fn read_own_table(&self, kept: SignedDuration) -> io::Result<()> {
        self.learn(Source::ThisMachine, own_neighbours()?, kept);
        Ok(())
    }

    async fn watch_own_table(self: Arc<Self>, interval: Duration, kept: SignedDuration) {
        let mut has_warned = false;
        loop {
            let error = self.read_own_table(kept).err();
            let shortfall =
                error.map(|it| format!("this machine's ARP table cannot be read: {it}"));
            if let Some(shortfall) = &shortfall
                && !std::mem::replace(&mut has_warned, true)
            {
                tracing::warn!("{shortfall}");
            }
            self.note_shortfall(Source::ThisMachine, shortfall);
            self.settle_addresses(kept).await;
            sleep(interval).await;
        }
    }

    async fn watch_devices(self: Arc<Self>, interval: Duration, kept: SignedDuration) {
        let mut recently_read = HashMap::new();
        loop {
            let now = Instant::now();
            recently_read.retain(|_, time| now - *time < interval);
            let mut due = self.agents();
            let is_read = |source: &Source| {
                *source == Source::ThisMachine || due.iter().any(|agent| agent.source == *source)
            };
            (self.book.lock().shortfalls).retain(|source, _| is_read(source));
            due.retain(|agent| !recently_read.contains_key(&agent.endpoint()));
            recently_read.extend(due.iter().map(|agent| (agent.endpoint(), now)));
            futures::stream::iter(due)
                .for_each_concurrent(DEVICES_AT_ONCE, |agent| self.read_device(agent, kept))
                .await;
            self.settle_addresses(kept).await;
            sleep(interval.min(LOOK_FOR_DEVICES)).await;
        }
    }

    /// Those of this site that have credentials. A switch that is also a node comes once.
    fn agents(&self) -> Vec<Agent> {
        let inventory = self.inventory.lock();
        let networks =
            (inventory.networks.iter()).map(|it| (it.id.0, &it.site, &it.host, &it.snmp));
        let nodes = (inventory.nodes.iter()).map(|it| (it.id.0, &it.site, &it.host, &it.snmp));
        let mut endpoints = HashSet::new();
        networks
            .chain(nodes)
            .filter(|(_, site, _, snmp)| **site == self.site && snmp.login.is_some())
            .filter(|&(_, _, host, snmp)| endpoints.insert((host, snmp.port)))
            .filter(|(id, ..)| self.cluster.owns(*id))
            .map(|(id, _, host, snmp)| Agent {
                source: Source::Device(id),
                host: host.clone(),
                snmp: snmp.clone(),
            })
            .collect()
    }

    async fn read_device(&self, Agent { source, host, snmp }: Agent, kept: SignedDuration) {
        let mut table = Vec::new();
        let outcome = (self.prober.read_neighbours(&host, &snmp, &mut table)).await;
        let shortfall = outcome.err().map(|error| match table.len() {
            0 => format!("the ARP table of {host} cannot be read: {error}"),
            rows => format!("the ARP table of {host} was cut after {rows} rows: {error}"),
        });
        self.note_shortfall(source, shortfall);
        self.learn(source, table, kept);
    }

    fn note_shortfall(&self, source: Source, shortfall: Option<String>) {
        let shortfalls = &mut self.book.lock().shortfalls;
        shortfalls.remove(&source);
        shortfalls.extend(shortfall.map(|text| (source, text)));
    }

    fn learn(&self, source: Source, table: Vec<Neighbour>, kept: SignedDuration) {
        let mut book = self.book.lock();
        book.learn(source, table, self.clock.now(), kept);
    }

    async fn settle_addresses(&self, kept: SignedDuration) {
        let _editing = self.inventory.lock_edits().await;
        self.log_news();
        let (horizon, unsaved) = {
            let mut book = self.book.lock();
            let now = self.clock.now();
            book.mend_future_dates(self.store.latest_time(now), now);
            let horizon = self.store.expired_before(now, book.longest_silence(kept));
            (book.forget(horizon).then_some(horizon), book.take_unsaved())
        };
        let nodes = self.nodes_with_another_mac();

        let site = || self.site.clone();
        let mut changes = Vec::from_iter(nodes.iter().cloned().map(Change::PutNode));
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
            inventory.put_node(Arc::new(node));
        }
    }

    /// A node takes the MAC address of its IP address if it has none, or has the one from before a change.
    fn nodes_with_another_mac(&self) -> Vec<Node> {
        let nodes = self.addressed_nodes(&self.site);
        let book = self.book.lock();
        let updated = nodes.iter().filter_map(|(ip, node)| {
            let entry = book.entries.get(ip)?;
            let is_outdated = entry.former.is_some() && entry.former == node.mac_address();
            (node.mac.is_empty() || is_outdated).then(|| Node {
                mac: entry.seen.mac.to_string(),
                ..Node::clone(node)
            })
        });
        updated.collect()
    }

    fn log_news(&self) {
        let (news, untold) = self.book.lock().take_news();
        if news.is_empty() {
            return;
        }
        let log = |level, node: Option<&Arc<Node>>, subject, text| {
            let (id, name) = node.map_or((None, ""), |node| (Some(node.id), &node.name));
            let event = self
                .events
                .event(EventKind::ArpWatch, level, id, name, text);
            self.store.log(net_model::Event { subject, ..event });
        };
        let nodes = self.nodes_by_ip(&self.site);
        for News { ip, mac, former } in news {
            let now_at = format!("{mac} ({})", vendor(mac));
            let (level, text) = match former {
                None => (EventLevel::Info, format!("new address {ip} at {now_at}")),
                Some(former) => (
                    EventLevel::Warn,
                    format!("{ip} changed from {former} to {now_at}"),
                ),
            };
            log(level, nodes.get(&ip), ip.to_string(), text);
        }
        if untold > 0 {
            let text = format!("{untold} more addresses are new or changed");
            log(EventLevel::Info, None, String::new(), text);
        }
    }
}
