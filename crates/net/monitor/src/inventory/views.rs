//! The inventory as callers read it.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use net_model::{
    Device, DeviceId, DeviceKind, Level, Polling, PollingStatus, Secret, SnmpSettings, State,
};

use crate::Error;
use crate::inventory::{Inventory, PollingEntry, SharedInventory};

#[derive(Clone, Debug)]
pub struct NodeView {
    pub node: Arc<Device>,
    pub state: State,
}

#[derive(Clone, Debug)]
pub struct PollingView {
    pub polling: Arc<Polling>,
    pub node: Arc<Device>,
    pub status: Arc<PollingStatus>,
}

/// A device, as something to probe.
#[derive(Clone, Debug)]
pub struct KnownTarget {
    pub name: String,
    pub id: DeviceId,
    pub host: String,
    pub snmp: SnmpSettings,
}

impl Inventory {
    fn add_polling_views(&self, node: &Arc<Device>, views: &mut Vec<PollingView>) {
        let first = views.len();
        views.extend(self.pollings_of(node.id).map(|entry| entry.view(node)));
        views[first..]
            .sort_by(|a, b| (&a.polling.name, a.polling.id).cmp(&(&b.polling.name, b.polling.id)));
    }
}

impl PollingEntry {
    pub(crate) fn view(&self, node: &Arc<Device>) -> PollingView {
        PollingView {
            polling: Arc::clone(&self.job.polling),
            node: Arc::clone(node),
            status: Arc::clone(&self.status),
        }
    }
}

impl SharedInventory {
    /// All pollings, in order of their node's name and then their own.
    pub fn pollings(&self) -> Vec<PollingView> {
        let inventory = self.lock();
        let mut views = Vec::with_capacity(inventory.pollings.len());
        for node in inventory.devices.nodes() {
            inventory.add_polling_views(node, &mut views);
        }
        views
    }

    /// A device's pollings, in order of name.
    pub fn pollings_of(&self, device: DeviceId) -> Vec<PollingView> {
        let (inventory, mut views) = (self.lock(), Vec::new());
        if let Some(node) = inventory.devices.get(device) {
            inventory.add_polling_views(node, &mut views);
        }
        views
    }

    pub fn polling(&self, id: &str) -> Result<PollingView, Error> {
        let inventory = self.lock();
        let entry = inventory.find_polling(id)?;
        Ok(entry.view(
            inventory
                .devices
                .find(DeviceKind::Node, &entry.job.polling.node.to_string())?,
        ))
    }

    /// The nodes of every site with this address or host name, in order of name.
    pub fn nodes_with_host(&self, host: &str) -> Vec<Arc<Device>> {
        let mut nodes = Vec::from_iter(self.lock().devices.nodes_at(host).cloned());
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        nodes
    }

    /// The pollings that watch a TLS server and are not off, each with its host and port.
    pub fn tls_pollings(&self) -> Vec<(PollingView, String, u16)> {
        let inventory = self.lock();
        let watching = |entry: &PollingEntry| {
            let check = &entry.job.plan.as_ref().ok()?.check;
            let node = inventory.devices.get(entry.job.polling.node)?;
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
        let devices = [host, &written]
            .into_iter()
            .flat_map(|host| inventory.devices.at(host));
        let stored = devices
            .flat_map(|it| it.snmp_settings())
            .filter_map(SnmpSettings::own_secret);
        stored.cloned().collect()
    }

    /// The node, or else the network, with this name or ID. One of another site is an error,
    /// since its address may be some other device's here.
    pub fn known_target(&self, given: &str, own_site: &str) -> Result<Option<KnownTarget>, Error> {
        let Some(device) = self.device_with_name_or_id(given)? else {
            return Ok(None);
        };
        // A switch whose two entries differ is asked with the credentials of the one that was named.
        let is_named = |(id, name): (DeviceId, &str)| name == given || given.parse() == Ok(id);
        let is_node_named = device.listing(DeviceKind::Node).is_some_and(is_named);
        let own = Some(&device.snmp).filter(|it| is_node_named && it.login.is_some());
        let (name, site) = (&device.name, &device.site);
        if *site != own_site {
            let problem =
                format!("{name} is at the site {site}, and this monitor probes {own_site}");
            return Err(net_model::Invalid::untranslated("target", problem).into());
        }
        Ok(Some(KnownTarget {
            name: name.clone(),
            id: device.id,
            host: device.host.clone(),
            snmp: own.or(device.agent()).unwrap_or(&device.snmp).clone(),
        }))
    }
}
