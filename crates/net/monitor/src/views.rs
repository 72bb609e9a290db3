//! The inventory as callers read it.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use net_model::{
    DeviceId, Level, Network, Node, Polling, PollingStatus, Secret, SnmpSettings, State,
};

use crate::Error;
use crate::inventory::{Inventory, PollingEntry, SharedInventory};

#[derive(Clone, Debug)]
pub struct NodeView {
    pub node: Arc<Node>,
    pub state: State,
}

#[derive(Clone, Debug)]
pub struct PollingView {
    pub polling: Arc<Polling>,
    pub node: Arc<Node>,
    pub status: Arc<PollingStatus>,
}

/// A node or a network, as something to probe.
#[derive(Clone, Debug)]
pub struct KnownTarget {
    pub name: String,
    /// `None` for a network.
    pub node: Option<DeviceId>,
    pub host: String,
    pub snmp: SnmpSettings,
}

impl Inventory {
    fn add_polling_views(&self, node: &Arc<Node>, views: &mut Vec<PollingView>) {
        let first = views.len();
        views.extend(self.pollings_of(node.id).map(|entry| entry.view(node)));
        views[first..]
            .sort_by(|a, b| (&a.polling.name, a.polling.id).cmp(&(&b.polling.name, b.polling.id)));
    }
}

impl PollingEntry {
    pub(crate) fn view(&self, node: &Arc<Node>) -> PollingView {
        PollingView {
            polling: Arc::clone(&self.job.polling),
            node: Arc::clone(node),
            status: Arc::clone(&self.status),
        }
    }
}

impl SharedInventory {
    /// In order of their node's name, then their own.
    pub fn pollings(&self) -> Vec<PollingView> {
        let inventory = self.lock();
        let mut views = Vec::with_capacity(inventory.pollings.len());
        for node in inventory.nodes.iter() {
            inventory.add_polling_views(node, &mut views);
        }
        views
    }

    /// In order of name.
    pub fn pollings_of(&self, node: &Arc<Node>) -> Vec<PollingView> {
        let mut views = Vec::new();
        self.lock().add_polling_views(node, &mut views);
        views
    }

    /// By ID, name or address.
    pub fn node(&self, given: &str) -> Result<Arc<Node>, Error> {
        self.lock().nodes.find(given).cloned()
    }

    /// By ID, name or address.
    pub fn network(&self, given: &str) -> Result<Arc<Network>, Error> {
        self.lock().networks.find(given).cloned()
    }

    pub fn polling(&self, id: &str) -> Result<PollingView, Error> {
        let inventory = self.lock();
        let entry = inventory.find_polling(id)?;
        Ok(entry.view(inventory.nodes.find(&entry.job.polling.node.to_string())?))
    }

    /// The nodes of every site with this address or host name, in order of name.
    pub fn nodes_with_host(&self, host: &str) -> Vec<Arc<Node>> {
        let mut nodes = Vec::from_iter(self.lock().nodes.at(host).cloned());
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        nodes
    }

    /// The pollings that watch a TLS server and are not off, each with its host and port.
    pub fn tls_pollings(&self) -> Vec<(PollingView, String, u16)> {
        let inventory = self.lock();
        let watching = |entry: &PollingEntry| {
            let check = &entry.job.plan.as_ref().ok()?.check;
            let node = inventory.nodes.get(entry.job.polling.node)?;
            let (host, port) = check.tls_server(&node.host)?;
            Some((entry.view(node), host.to_owned(), port))
        };
        let pollings = inventory.pollings.values();
        let active = pollings.filter(|it| it.job.polling.level != Level::Off);
        active.filter_map(watching).collect()
    }

    /// The communities and passwords that are stored for a device known as `host`, or at `address`.
    pub fn secrets_at(&self, host: &str, address: IpAddr) -> HashSet<Secret> {
        let (inventory, written) = (self.lock(), address.to_string());
        let stored = [host, &written].into_iter().flat_map(|host| {
            let nodes = inventory.nodes.at(host).map(|node| &node.snmp);
            nodes.chain(inventory.networks.at(host).map(|network| &network.snmp))
        });
        let stored = stored.filter_map(SnmpSettings::own_secret);
        stored.cloned().collect()
    }

    /// The node, or else the network, with this name or ID. One of another site is an error,
    /// since its address may be some other device's here.
    pub fn known_target(&self, given: &str, own_site: &str) -> Result<Option<KnownTarget>, Error> {
        let inventory = self.lock();
        let (name, site, node, host, snmp) = match inventory.nodes.by_id_or_name(given)? {
            Some(node) => {
                // A switch is often both: a node to ping it, and a network that has the credentials.
                let twin = inventory
                    .networks
                    .by_id_or_name(given)
                    .ok()
                    .flatten()
                    .filter(|network| {
                        node.snmp.login.is_none()
                            && (&network.host, &network.site) == (&node.host, &node.site)
                    });
                (
                    &node.name,
                    &node.site,
                    Some(node.id),
                    &node.host,
                    twin.map_or(&node.snmp, |network| &network.snmp),
                )
            }
            None => match inventory.networks.by_id_or_name(given)? {
                Some(network) => (
                    &network.name,
                    &network.site,
                    None,
                    &network.host,
                    &network.snmp,
                ),
                None => return Ok(None),
            },
        };
        if *site != own_site {
            let problem =
                format!("{name} is at the site {site}, and this monitor probes {own_site}");
            return Err(net_model::Invalid::new("target", problem).into());
        }
        Ok(Some(KnownTarget {
            name: name.clone(),
            node,
            host: host.clone(),
            snmp: snmp.clone(),
        }))
    }
}
