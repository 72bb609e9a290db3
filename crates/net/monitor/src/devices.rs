//! Nodes and networks as boxes, where a switch that is both comes once.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::Arc;

use net_model::{Device, DeviceId, Invalid, Network, Node};

use crate::Error;
use crate::inventory::SharedInventory;
use crate::inventory::{CANDIDATES, Inventory};

impl Inventory {
    fn are_twins(&self, node: &Node, network: &Network) -> bool {
        let nodes = self.nodes.at(&node.host).filter(|it| it.site == node.site);
        let networks = self
            .networks
            .at(&node.host)
            .filter(|it| it.site == node.site);
        Device::are_twins(
            node,
            network,
            nodes.take(2).count() + networks.take(2).count() == 2,
        )
    }

    pub(crate) fn node_as_device(&self, node: &Arc<Node>) -> Device {
        match self
            .networks
            .at(&node.host)
            .find(|network| self.are_twins(node, network))
        {
            Some(network) => Device::Both(Arc::clone(node), Arc::clone(network)),
            None => Device::Node(Arc::clone(node)),
        }
    }

    fn network_as_device(&self, network: &Arc<Network>) -> Device {
        match self
            .nodes
            .at(&network.host)
            .find(|node| self.are_twins(node, network))
        {
            Some(node) => Device::Both(Arc::clone(node), Arc::clone(network)),
            None => Device::Network(Arc::clone(network)),
        }
    }

    pub(crate) fn device(&self, id: DeviceId) -> Option<Device> {
        let node = self.nodes.get(id).map(|it| self.node_as_device(it));
        node.or_else(|| Some(self.network_as_device(self.networks.get(id)?)))
    }

    /// The nodes by name, and then the networks that are no node.
    pub(crate) fn devices(&self) -> impl Iterator<Item = Device> {
        let networks = self
            .networks
            .iter()
            .map(|network| self.network_as_device(network));
        let nodes = self.nodes.iter().map(|node| self.node_as_device(node));
        nodes.chain(networks.filter(|device| device.node().is_none()))
    }
}

impl SharedInventory {
    /// Of every site: the nodes by name, and then the networks that are no node.
    pub fn devices(&self) -> Vec<Device> {
        self.lock().devices().collect()
    }

    /// Those that have a device.
    pub fn sites(&self) -> BTreeSet<String> {
        let inventory = self.lock();
        let nodes = inventory.nodes.iter().map(|it| &it.site);
        let sites: BTreeSet<_> = nodes
            .chain(inventory.networks.iter().map(|it| &it.site))
            .collect();
        sites.into_iter().cloned().collect()
    }

    pub fn check_site(&self, site: &str) -> Result<(), Invalid> {
        let mut sites = self.sites();
        sites.insert(self.site.clone());
        if sites.contains(site) {
            return Ok(());
        }
        Err(Invalid::new(
            "site",
            format!("give one of {}", Vec::from_iter(sites).join(", ")),
        ))
    }

    pub fn device_with_name_or_id(&self, given: &str) -> Result<Option<Device>, Error> {
        let inventory = self.lock();
        Ok(match inventory.nodes.by_id_or_name(given)? {
            Some(node) => Some(inventory.node_as_device(node)),
            None => inventory
                .networks
                .by_id_or_name(given)?
                .map(|it| inventory.network_as_device(it)),
        })
    }

    pub fn device_named(&self, name: &str, site: &str) -> Option<Device> {
        let inventory = self.lock();
        let node = inventory
            .nodes
            .named(name, site)
            .map(|it| inventory.node_as_device(it));
        node.or_else(|| Some(inventory.network_as_device(inventory.networks.named(name, site)?)))
    }

    pub fn device_with_id(&self, id: DeviceId) -> Option<Device> {
        self.lock().device(id)
    }

    /// A node, or else a network, by ID, name or address, or else by an address that its agent lists.
    pub fn device(&self, given: &str) -> Result<Device, Error> {
        match (
            self.device_as_entered(given),
            given.trim().parse::<IpAddr>(),
        ) {
            (Err(error @ Error::NotFound { .. }), Ok(address)) => {
                self.device_listing(address.to_canonical())?.ok_or(error)
            }
            (found, _) => found,
        }
    }

    fn device_listing(&self, address: IpAddr) -> Result<Option<Device>, Error> {
        let mut ids = Vec::new();
        for (id, survey) in &self.surveys.lock().by_device {
            let mut tables = survey.tables.iter();
            ids.extend(
                tables
                    .any(|it| it.identity.addresses.contains(&address))
                    .then_some(*id),
            );
        }
        let mut devices = Vec::from_iter(ids.into_iter().filter_map(|id| self.device_with_id(id)));
        devices.sort_by(|a, b| (a.name(), a.id()).cmp(&(b.name(), b.id())));
        devices.dedup_by_key(|it| it.id());
        if devices.len() < 2 {
            return Ok(devices.pop());
        }
        let describe = |device: &Device| format!("{} (ID {})", device.name(), device.id());
        Err(Error::Ambiguous {
            given: address.to_string(),
            candidates: devices.iter().take(CANDIDATES).map(describe).collect(),
        })
    }

    fn device_as_entered(&self, given: &str) -> Result<Device, Error> {
        let inventory = self.lock();
        match inventory.nodes.find(given) {
            Ok(node) => Ok(inventory.node_as_device(node)),
            Err(no_node @ Error::NotFound { .. }) => match inventory.networks.find(given) {
                Ok(network) => Ok(inventory.network_as_device(network)),
                Err(Error::NotFound { .. }) => Err(no_node),
                Err(error) => Err(error),
            },
            Err(error) => Err(error),
        }
    }
}
