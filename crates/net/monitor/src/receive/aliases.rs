//! Gathers what tells a device's rows in the logs from others.

use std::collections::HashSet;

use net_model::{Aliases, Device};

use super::Receivers;
use crate::Error;

impl Receivers {
    /// For a search of what its site received.
    pub async fn aliases(&self, device: &Device) -> Result<Aliases, Error> {
        self.aliases_of(std::slice::from_ref(device)).await
    }

    /// For a filter by node: of the devices whose present name matches, and of the one whose ID or
    /// address is the filter's `text`.
    pub async fn aliases_matching(
        &self,
        is_match: impl Fn(&str) -> bool,
        text: &str,
    ) -> Result<Aliases, Error> {
        let mut devices = Vec::from_iter(self.inventory.device(text));
        {
            let inventory = self.inventory.lock();
            let nodes = inventory.nodes.iter();
            let nodes = nodes.filter(|it| is_match(&it.name));
            devices.extend(nodes.map(|it| inventory.node_as_device(it)));
            let networks = inventory.networks.iter();
            let networks = networks.filter(|it| is_match(&it.name));
            devices.extend(networks.cloned().map(Device::Network));
        }
        if devices.is_empty() {
            return Ok(Aliases::default());
        }
        Ok(self.aliases_of(&devices).await?.at_any_site())
    }

    async fn aliases_of(&self, devices: &[Device]) -> Result<Aliases, Error> {
        let renames = self.store.renames().await?;
        let (mut addresses, mut system_names) = (HashSet::new(), Vec::new());
        for tables in devices.iter().filter_map(|it| self.surveys.of(it).tables) {
            addresses.extend(&tables.identity.addresses);
            system_names.push(tables.identity.name.to_lowercase());
        }
        // A maker's default name tells no device from another.
        let agents = HashSet::<_>::from_iter(devices.iter().filter_map(|it| Some(it.agent()?.0)));
        let mut shared = HashSet::from([String::new()]);
        for (id, survey) in &self.surveys.lock().by_device {
            let tables = survey.tables.as_ref().filter(|_| !agents.contains(id));
            shared.extend(tables.map(|it| it.identity.name.to_lowercase()));
        }
        system_names.retain(|name| !shared.contains(name));
        let hosts = HashSet::<_>::from_iter(devices.iter().map(Device::host));
        for (address, names) in &*self.names.lock() {
            if names.iter().any(|name| hosts.contains(name.as_str())) {
                addresses.insert(*address);
            }
        }
        let nodes = HashSet::<_>::from_iter(devices.iter().filter_map(|it| Some(it.node()?.id)));
        let networks =
            HashSet::<_>::from_iter(devices.iter().filter_map(|it| Some(it.network()?.id)));
        let inventory = self.inventory.lock();
        let other_nodes = inventory.nodes.iter().filter(|it| !nodes.contains(&it.id));
        let other_networks = inventory.networks.iter();
        let other_networks = other_networks.filter(|it| !networks.contains(&it.id));
        let others = other_nodes
            .map(|it| [&*it.name, &*it.host, &*it.site])
            .chain(other_networks.map(|it| [&*it.name, &*it.host, &*it.site]));
        Ok(Aliases::new(
            devices,
            addresses,
            &system_names,
            &renames,
            others,
        ))
    }
}
