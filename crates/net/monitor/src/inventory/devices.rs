//! The devices in memory, and how to find one by what a user calls it.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::Arc;

use foldhash::HashMap;
use net_model::{Device, DeviceId, DeviceKind, Invalid, Tables, folded};
use net_text::{Text, ToText, catalogue};

use super::{SharedInventory, room_for_one};
use crate::Error;

/// How many candidates an ambiguous name lists.
const CANDIDATES: usize = 10;

#[derive(Default)]
pub(crate) struct Devices {
    by_id: HashMap<DeviceId, Arc<Device>>,
    by_network_id: HashMap<DeviceId, Arc<Device>>,
    /// Each kind of device has an index by name and site.
    by_name: [BTreeMap<(String, String), Arc<Device>>; 2],
    /// The hosts are in lower case.
    by_host: HashMap<String, Vec<Arc<Device>>>,
}

fn key(device: &Device, kind: DeviceKind) -> Option<(String, String)> {
    Some((device.listing(kind)?.1.to_owned(), device.site.clone()))
}

impl Devices {
    pub(crate) fn get(&self, id: DeviceId) -> Option<&Arc<Device>> {
        self.by_id.get(&id)
    }

    /// The devices of one list, in order of their name there.
    fn listed(&self, kind: DeviceKind) -> impl Iterator<Item = &Arc<Device>> {
        self.by_name[kind as usize].values()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Arc<Device>> {
        self.listed(DeviceKind::Node)
    }

    /// The nodes by name, and then the others.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Arc<Device>> {
        let networks = self.listed(DeviceKind::Network);
        self.nodes().chain(networks.filter(|it| !it.is_node))
    }

    /// The devices of every site with this address or host name.
    pub(crate) fn at(&self, host: &str) -> std::slice::Iter<'_, Arc<Device>> {
        let there = self.by_host.get(&host.to_ascii_lowercase());
        there.map(|it| it.iter()).unwrap_or_default()
    }

    pub(crate) fn nodes_at(&self, host: &str) -> impl Iterator<Item = &Arc<Device>> + use<'_> {
        self.at(host).filter(|it| it.is_node)
    }

    pub(crate) fn node_named(&self, name: &str, site: &str) -> Option<&Arc<Device>> {
        self.named(DeviceKind::Node, name, site)
    }

    fn named(&self, kind: DeviceKind, name: &str, site: &str) -> Option<&Arc<Device>> {
        self.by_name[kind as usize].get(&(name.to_owned(), site.to_owned()))
    }

    /// The other device that a lone node or network is a part of.
    pub(crate) fn same_box(&self, new: &Device) -> Option<&Device> {
        let others = self.at(&new.host).map(Arc::as_ref);
        new.same_box(others.filter(|it| it.site == new.site && it.id != new.id))
    }

    pub(crate) fn put(&mut self, device: Arc<Device>) {
        self.remove(device.id);
        for (kind, names) in DeviceKind::ALL.iter().zip(&mut self.by_name) {
            names.extend(key(&device, *kind).map(|key| (key, Arc::clone(&device))));
        }
        if let Some(entry) = &device.network {
            self.by_network_id.insert(entry.id, Arc::clone(&device));
        }
        let host = device.host.to_ascii_lowercase();
        self.by_host
            .entry(host)
            .or_insert_with(room_for_one)
            .push(Arc::clone(&device));
        self.by_id.insert(device.id, device);
    }

    pub(crate) fn remove(&mut self, id: DeviceId) {
        let Some(old) = self.by_id.remove(&id) else {
            return;
        };
        for (kind, names) in DeviceKind::ALL.iter().zip(&mut self.by_name) {
            // Another monitor may have given its name to another device, which came first here.
            let is_own = |key: &_| names.get(key).is_some_and(|it| it.id == id);
            if let Some(key) = key(&old, *kind).filter(is_own) {
                names.remove(&key);
            }
        }
        if let Some(entry) = &old.network {
            self.by_network_id.remove(&entry.id);
        }
        if let Entry::Occupied(mut there) = self.by_host.entry(old.host.to_ascii_lowercase()) {
            there.get_mut().retain(|other| other.id != id);
            if there.get().is_empty() {
                there.remove();
            }
        }
    }

    pub(crate) fn check_name_is_free(
        &self,
        kind: DeviceKind,
        device: &Device,
    ) -> Result<(), Error> {
        let holder = key(device, kind).and_then(|key| self.by_name[kind as usize].get(&key));
        let other = holder.filter(|it| it.id != device.id);
        match other.and_then(|it| it.listing(kind)) {
            Some((id, name)) => Err(Error::NameTaken {
                what: kind.to_text(),
                name: name.to_owned(),
                id: id.to_string(),
            }),
            None => Ok(()),
        }
    }

    /// The device that has this ID or name in that list.
    pub(crate) fn by_id_or_name(
        &self,
        kind: DeviceKind,
        given: &str,
    ) -> Result<Option<&Arc<Device>>, Error> {
        let by_id = given.parse().ok().and_then(|id| match kind {
            DeviceKind::Node => self.get(id).filter(|it| it.is_node),
            DeviceKind::Network => self.by_network_id.get(&id),
        });
        if by_id.is_some() {
            return Ok(by_id);
        }
        let named = self.by_name[kind as usize]
            .range((given.to_owned(), String::new())..)
            .take_while(|((name, _), _)| name == given);
        only_one(kind, given, named.map(|(_, device)| device))
    }

    /// A device of that list: by its ID or name there, then by its address, then by those in the other list.
    pub(crate) fn find(&self, kind: DeviceKind, given: &str) -> Result<&Arc<Device>, Error> {
        let given = given.trim();
        if let Some(device) = self.by_id_or_name(kind, given)? {
            return Ok(device);
        }
        let narrow = net_model::narrowed(given);
        if let Some(device) = self.by_id_or_name(kind, &narrow)? {
            return Ok(device);
        }
        let address = narrow.parse::<IpAddr>();
        let host = address.map_or_else(|_| narrow.to_string(), |it| it.to_canonical().to_string());
        let otherwise_named = || {
            let mut found = DeviceKind::ALL
                .iter()
                .filter_map(|it| self.by_id_or_name(*it, given).ok()?);
            found.find(|it| it.listing(kind).is_some())
        };
        let found = only_one(kind, given, self.at(&host))?.or_else(otherwise_named);
        found.ok_or_else(|| Error::NotFound {
            what: kind.to_text(),
            given: given.to_owned(),
            nearest: self.nearest_name(kind, given),
        })
    }

    fn nearest_name(&self, kind: DeviceKind, given: &str) -> Option<String> {
        // An address that is spelt like another is some other host's.
        let is_name = |text: &&str| text.parse::<IpAddr>().is_err();
        let wanted = format!("{:.100}", Some(&*folded(given)).filter(is_name)?);
        let names = self.by_name[kind as usize].keys();
        let nearest = names
            .map(|(name, _)| name.as_str())
            .filter(is_name)
            .map(|name| (strsim::jaro_winkler(&wanted, &folded(name)), name))
            .filter(|(likeness, _)| *likeness > 0.85)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map(|(_, name)| name.to_owned())
    }
}

/// The one of `matches` that is in that list.
fn only_one<'a>(
    kind: DeviceKind,
    given: &str,
    matches: impl Iterator<Item = &'a Arc<Device>>,
) -> Result<Option<&'a Arc<Device>>, Error> {
    let mut matches = Vec::from_iter(matches.filter_map(|it| Some((it.listing(kind)?, it))));
    if matches.len() < 2 {
        return Ok(matches.pop().map(|(_, device)| device));
    }
    matches.sort_by_key(|&((_, name), device)| (name, &device.site));
    let first = matches.iter().take(CANDIDATES);
    let candidates = first.map(|((id, name), it)| catalogue::candidate(name, id, &it.site));
    Err(Error::Ambiguous {
        given: given.to_owned(),
        candidates: candidates.collect(),
    })
}

impl SharedInventory {
    /// The devices of every site: the nodes by name, and then the others.
    pub fn devices(&self) -> Vec<Arc<Device>> {
        self.lock().devices.iter().cloned().collect()
    }

    /// The devices that take pollings, in order of name.
    pub fn nodes(&self) -> Vec<Arc<Device>> {
        self.lock().devices.nodes().cloned().collect()
    }

    /// The devices whose ports are watched, in order of their name as networks.
    pub fn networks(&self) -> Vec<Arc<Device>> {
        Vec::from_iter(self.lock().devices.listed(DeviceKind::Network).cloned())
    }

    /// The sites that have a device.
    pub fn sites(&self) -> BTreeSet<String> {
        let inventory = self.lock();
        let sites = BTreeSet::from_iter(inventory.devices.iter().map(|it| &it.site));
        sites.into_iter().cloned().collect()
    }

    pub fn check_site(&self, site: &str) -> Result<(), Invalid> {
        let mut sites = self.sites();
        sites.insert(self.site.clone());
        if sites.contains(site) {
            return Ok(());
        }
        let problem = catalogue::give_one_of(Vec::from_iter(sites).join(", "));
        Err(Invalid::new("site", problem))
    }

    pub fn device_with_name_or_id(&self, given: &str) -> Result<Option<Arc<Device>>, Error> {
        let devices = &self.lock().devices;
        let mut found = DeviceKind::ALL
            .iter()
            .map(|kind| devices.by_id_or_name(*kind, given));
        Ok(found.find_map(Result::transpose).transpose()?.cloned())
    }

    pub fn device_named(&self, name: &str, site: &str) -> Option<Arc<Device>> {
        let devices = &self.lock().devices;
        DeviceKind::ALL
            .iter()
            .find_map(|kind| devices.named(*kind, name, site))
            .cloned()
    }

    pub fn device_with_id(&self, id: DeviceId) -> Option<Arc<Device>> {
        self.lock().device(id)
    }

    /// Leaves out the IDs that no device has.
    pub(crate) fn devices_with_ids(
        &self,
        ids: impl IntoIterator<Item = DeviceId>,
    ) -> Vec<Arc<Device>> {
        let inventory = self.lock();
        Vec::from_iter(ids.into_iter().filter_map(|id| inventory.device(id)))
    }

    /// A device of one list, by ID, name or address.
    pub fn listed(&self, kind: DeviceKind, given: &str) -> Result<Arc<Device>, Error> {
        self.lock().devices.find(kind, given).cloned()
    }

    /// A device that takes pollings, by ID, name or address.
    pub fn node(&self, given: &str) -> Result<Arc<Device>, Error> {
        self.listed(DeviceKind::Node, given)
    }

    /// A node, or else a network, by ID, name or address, or else by an address that its agent lists.
    pub fn device(&self, given: &str) -> Result<Arc<Device>, Error> {
        if let Some(device) = given.parse().ok().and_then(|id| self.device_with_id(id)) {
            return Ok(device);
        }
        let no_node = match self.node(given) {
            Err(error @ Error::NotFound { .. }) => error,
            found => return found,
        };
        match (
            self.listed(DeviceKind::Network, given),
            given.trim().parse(),
        ) {
            (Err(Error::NotFound { .. }), Ok(address)) => {
                self.device_listing(address)?.ok_or(no_node)
            }
            (Err(Error::NotFound { .. }), Err(_)) => Err(no_node),
            (found, _) => found,
        }
    }

    fn device_listing(&self, address: IpAddr) -> Result<Option<Arc<Device>>, Error> {
        let address = address.to_canonical();
        let lists = |tables: &Tables| tables.identity.addresses.contains(&address);
        let ids = (self.collected).devices_where(|it| it.tables.as_deref().is_some_and(lists));
        let mut devices = self.devices_with_ids(ids);
        devices.sort_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id)));

        if devices.len() < 2 {
            return Ok(devices.pop());
        }
        let describe = |device: &Arc<Device>| {
            Text::verbatim(format_args!("{} (ID {})", device.name, device.id))
        };
        Err(Error::Ambiguous {
            given: address.to_string(),
            candidates: devices.iter().take(CANDIDATES).map(describe).collect(),
        })
    }
}
