//! The nodes, networks and pollings in memory, and how to find one by what a user calls it.

mod reach;

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use jiff::Timestamp;
use net_diagnose::Reach;
use net_model::{DeviceId, Maintenance, Network, Node, PollingId, PollingStatus, State};
use parking_lot::{Mutex, MutexGuard};

use self::reach::LastAnswer;
use crate::job::Job;
use crate::surveys::SharedSurveys;
use crate::{Clock, Error};

/// A device with this as both of its coordinates has not been placed on the map.
pub const DEFAULT_POSITION: i32 = 64;

/// How many candidates an ambiguous name lists.
pub(crate) const CANDIDATES: usize = 10;

/// What nodes and networks have in common.
pub(crate) trait Device {
    type Id: Copy + Eq + std::hash::Hash + std::str::FromStr + std::fmt::Display;
    const WHAT: &'static str;

    fn id(&self) -> Self::Id;
    fn name_and_site(&self) -> (&str, &str);
    fn host(&self) -> &str;
}

macro_rules! device {
    ($device:ty, $id:ty, $what:literal) => {
        impl Device for $device {
            type Id = $id;
            const WHAT: &'static str = $what;

            fn id(&self) -> $id {
                self.id
            }

            fn name_and_site(&self) -> (&str, &str) {
                (&self.name, &self.site)
            }

            fn host(&self) -> &str {
                &self.host
            }
        }
    };
}

device!(Node, DeviceId, "node");
device!(Network, DeviceId, "network");

pub(crate) struct Devices<D: Device> {
    by_id: HashMap<D::Id, Arc<D>>,
    by_name: BTreeMap<(String, String), Arc<D>>,
    /// In lower case.
    by_host: HashMap<String, Vec<D::Id>>,
}

impl<D: Device> Default for Devices<D> {
    fn default() -> Self {
        Devices {
            by_id: HashMap::default(),
            by_name: BTreeMap::new(),
            by_host: HashMap::default(),
        }
    }
}

fn key(device: &impl Device) -> (String, String) {
    let (name, site) = device.name_and_site();
    (name.to_owned(), site.to_owned())
}

impl<D: Device> Devices<D> {
    pub(crate) fn get(&self, id: D::Id) -> Option<&Arc<D>> {
        self.by_id.get(&id)
    }

    /// In order of name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Arc<D>> {
        self.by_name.values()
    }

    pub(crate) fn put(&mut self, device: Arc<D>) {
        self.remove(device.id());
        self.by_name.insert(key(&*device), Arc::clone(&device));
        self.by_host
            .entry(device.host().to_ascii_lowercase())
            .or_default()
            .push(device.id());
        self.by_id.insert(device.id(), device);
    }

    pub(crate) fn remove(&mut self, id: D::Id) {
        if let Some(old) = self.by_id.remove(&id) {
            // Another monitor may have given its name to another device, which came first here.
            if self
                .by_name
                .get(&key(&*old))
                .is_some_and(|named| named.id() == id)
            {
                self.by_name.remove(&key(&*old));
            }
            if let Entry::Occupied(mut ids) = self.by_host.entry(old.host().to_ascii_lowercase()) {
                ids.get_mut().retain(|other| *other != id);
                if ids.get().is_empty() {
                    ids.remove();
                }
            }
        }
    }

    /// Those of every site with this address or host name.
    pub(crate) fn at(&self, host: &str) -> impl Iterator<Item = &Arc<D>> + use<'_, D> {
        self.by_host
            .get(&host.to_ascii_lowercase())
            .into_iter()
            .flatten()
            .map(|id| &self.by_id[id])
    }

    pub(crate) fn named(&self, name: &str, site: &str) -> Option<&Arc<D>> {
        self.by_name.get(&(name.to_owned(), site.to_owned()))
    }

    pub(crate) fn check_name_is_free(&self, device: &D) -> Result<(), Error> {
        match self
            .by_name
            .get(&key(device))
            .filter(|other| other.id() != device.id())
        {
            Some(other) => Err(Error::NameTaken {
                what: D::WHAT,
                name: device.name_and_site().0.to_owned(),
                id: other.id().to_string(),
            }),
            None => Ok(()),
        }
    }

    pub(crate) fn by_id_or_name(&self, given: &str) -> Result<Option<&Arc<D>>, Error> {
        if let Some(device) = given.parse().ok().and_then(|id| self.get(id)) {
            return Ok(Some(device));
        }
        let named = self
            .by_name
            .range((given.to_owned(), String::new())..)
            .take_while(|((name, _), _)| name == given);
        only_one(given, named.map(|(_, device)| device))
    }

    /// By ID, then name, then address.
    pub(crate) fn find(&self, given: &str) -> Result<&Arc<D>, Error> {
        let given = given.trim();
        if let Some(device) = self.by_id_or_name(given)? {
            return Ok(device);
        }
        let host = given.parse::<IpAddr>().map_or_else(
            |_| given.to_owned(),
            |address| address.to_canonical().to_string(),
        );
        only_one(given, self.at(&host))?.ok_or_else(|| {
            let wanted: String = given.to_lowercase().chars().take(100).collect();
            // An address that is spelt like another is some other host's.
            let is_name = |text: &str| text.parse::<IpAddr>().is_err();
            let may_suggest = is_name(given);
            let names = self
                .by_name
                .keys()
                .filter(|(name, _)| may_suggest && is_name(name))
                .map(|(name, _)| (strsim::jaro_winkler(&wanted, &name.to_lowercase()), name));
            let nearest = names
                .filter(|(likeness, _)| *likeness > 0.85)
                .max_by(|a, b| a.0.total_cmp(&b.0));
            Error::NotFound {
                what: D::WHAT,
                given: given.to_owned(),
                nearest: nearest.map(|(_, name)| name.clone()),
            }
        })
    }
}

fn only_one<'a, D: Device>(
    given: &str,
    matches: impl Iterator<Item = &'a Arc<D>>,
) -> Result<Option<&'a Arc<D>>, Error> {
    let mut matches: Vec<_> = matches.collect();
    matches.sort_by_key(|device| device.name_and_site());
    if matches.len() < 2 {
        return Ok(matches.first().copied());
    }
    let describe = |device: &&Arc<D>| {
        let (name, site) = device.name_and_site();
        format!("{name} (ID {}, site {site})", device.id())
    };
    Err(Error::Ambiguous {
        given: given.to_owned(),
        candidates: matches.iter().take(CANDIDATES).map(describe).collect(),
    })
}

pub(crate) struct PollingEntry {
    /// Replaced on every edit, so that a poll which was running then can tell that it is outdated.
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
    pub(crate) nodes: Devices<Node>,
    pub(crate) networks: Devices<Network>,
    pub(crate) pollings: HashMap<PollingId, PollingEntry>,
    by_node: HashMap<DeviceId, Vec<PollingId>>,
    /// The imported ones. Those of a removed device stay here, and are passed over.
    pub(crate) links: Vec<net_model::Link>,
    /// Past ones too, in order of start.
    pub(crate) maintenance: HashMap<DeviceId, Vec<Maintenance>>,
    /// Grows with each edit, for those who keep something made from them.
    pub(crate) edition: Arc<AtomicU64>,
}

impl Inventory {
    pub(crate) fn put_node(&mut self, node: Arc<Node>) {
        self.edition.fetch_add(1, Ordering::Release);
        self.nodes.put(node);
    }

    pub(crate) fn put_network(&mut self, network: Arc<Network>) {
        self.edition.fetch_add(1, Ordering::Release);
        self.networks.put(network);
    }

    pub(crate) fn remove_network(&mut self, id: DeviceId) {
        self.edition.fetch_add(1, Ordering::Release);
        self.networks.remove(id);
        self.maintenance.remove(&id);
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
    pub(crate) fn remove_node(&mut self, id: DeviceId) -> Vec<PollingId> {
        self.edition.fetch_add(1, Ordering::Release);
        self.nodes.remove(id);
        self.maintenance.remove(&id);
        let pollings = self.by_node.remove(&id).unwrap_or_default();
        for polling in &pollings {
            self.pollings.remove(polling);
        }
        pollings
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

    /// A polling that is off is `unknown`, the least of the states, and so does not count. An agent counts
    /// only while it fails, and then as `warn` if the pollings can tell whether the node is up.
    pub(crate) fn node_state(&self, node: DeviceId, agent: Option<State>) -> State {
        let pollings = self.pollings_of(node).map(|entry| entry.status.state);
        let agent = agent.filter(|it| it.is_failure());
        let agent = agent.map(|state| match self.reach(node) {
            Reach::Unknown => state,
            _ => State::Warn,
        });
        pollings.chain(agent).max().unwrap_or_default()
    }
}

/// The inventory that all services share.
pub struct SharedInventory {
    pub(crate) site: String,
    pub(crate) surveys: Arc<SharedSurveys>,
    clock: Clock,
    inventory: Mutex<Inventory>,
    edition: Arc<AtomicU64>,
    editing: tokio::sync::Mutex<()>,
}

impl SharedInventory {
    pub(crate) fn new(site: String, clock: Clock, surveys: Arc<SharedSurveys>) -> SharedInventory {
        let inventory = Inventory::default();
        SharedInventory {
            site,
            clock,
            surveys,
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
    pub(crate) fn nodes_at(&self, site: &str) -> Vec<Arc<Node>> {
        let inventory = self.inventory.lock();
        let nodes = inventory.nodes.iter();
        nodes.filter(|node| node.site == site).cloned().collect()
    }

    /// Past, running and planned, in order of start.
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
