//! The inventory as callers read it.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use net_model::{DeviceId, Network, Node, Polling, PollingStatus, Secret, SnmpSettings, State};

use crate::collect::with_reading;
use crate::inventory::{Inventory, PollingEntry, SharedInventory};
use crate::{Error, Monitor};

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
}

impl Monitor {
    /// At a silent site, the stored states of its ports are not how they are now.
    fn unless_silent(&self, network: Arc<Network>) -> Arc<Network> {
        if !self.cluster().is_site_silent(&network.site) {
            return network;
        }
        let error = format!("no monitor is running at the site {}", network.site);
        Arc::new(with_reading(&network, Err(error)))
    }

    /// In order of name.
    pub fn nodes(&self) -> Vec<NodeView> {
        let inventory = self.inventory().lock();
        let agents = self.collector().unread_agents(&inventory);
        let view = |node: &Arc<Node>| {
            let agent = agents.get(&node.id);
            NodeView {
                node: Arc::clone(node),
                state: inventory.node_state(node.id, agent.map(|(_, it)| it.state)),
            }
        };
        inventory.nodes.iter().map(view).collect()
    }

    /// In order of name.
    pub fn networks(&self) -> Vec<Arc<Network>> {
        let stored = Vec::from_iter(self.inventory().lock().networks.iter().cloned());
        stored
            .into_iter()
            .map(|network| self.unless_silent(network))
            .collect()
    }

    /// The communities and passwords that the device known as `host`, at `address`, may have been given.
    pub fn secrets_at(&self, host: &str, address: IpAddr) -> Vec<Secret> {
        let (inventory, written) = (self.inventory().lock(), address.to_string());
        let stored = [host, &written].into_iter().flat_map(|host| {
            let nodes = inventory.nodes.at(host).map(|node| &node.snmp);
            nodes.chain(inventory.networks.at(host).map(|network| &network.snmp))
        });
        let stored = stored.filter_map(SnmpSettings::own_secret);
        let secrets: HashSet<_> = stored
            .chain(self.prober().profile_secrets(address))
            .collect();
        secrets.into_iter().cloned().collect()
    }

    /// The node, or else the network, with this name or ID. One of another site is an error,
    /// since its address may be some other device's here.
    pub fn known_target(&self, given: &str) -> Result<Option<KnownTarget>, Error> {
        let inventory = self.inventory().lock();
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
        if *site != self.site() {
            let problem = format!(
                "{name} is at the site {site}, and this monitor probes {}",
                self.site()
            );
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
