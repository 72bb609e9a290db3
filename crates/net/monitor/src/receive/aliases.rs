//! Gathers what tells a device's rows in the logs from others.

use std::collections::HashSet;
use std::sync::Arc;

use net_model::{Aliases, Device};

use super::Receivers;
use crate::Error;

impl Receivers {
    /// The names and addresses by which a search finds the device in what its site received.
    pub async fn aliases(&self, device: &Device) -> Result<Aliases, Error> {
        self.aliases_of(&[Arc::new(device.clone())]).await
    }

    /// The aliases of the devices whose present name matches, and of the one whose ID or
    /// address is `text`.
    pub async fn aliases_matching(
        &self,
        is_match: impl Fn(&str) -> bool,
        text: &str,
    ) -> Result<Aliases, Error> {
        let mut devices = self.inventory.devices();
        devices.retain(|it| it.names().any(&is_match));
        devices.extend(self.inventory.device(text));
        if devices.is_empty() {
            return Ok(Aliases::default());
        }
        Ok(self.aliases_of(&devices).await?.at_any_site())
    }

    async fn aliases_of(&self, devices: &[Arc<Device>]) -> Result<Aliases, Error> {
        let renames = self.store.renames().await?;
        let (mut addresses, mut system_names) = (HashSet::new(), Vec::new());
        for tables in devices.iter().filter_map(|it| self.collected.of(it).tables) {
            addresses.extend(&tables.identity.addresses);
            system_names.push(tables.identity.name.to_lowercase());
        }
        // A maker's default name tells no device from another.
        let ids = HashSet::<_>::from_iter(devices.iter().map(|it| it.id));
        let mut shared = HashSet::from([String::new()]);
        for (id, tables) in self.collected.all_tables() {
            if !ids.contains(&id) {
                shared.insert(tables.identity.name.to_lowercase());
            }
        }
        system_names.retain(|name| !shared.contains(name));
        let hosts = HashSet::<_>::from_iter(devices.iter().map(|it| it.host.as_str()));
        for (address, names) in &*self.names.lock() {
            if names.iter().any(|name| hosts.contains(name.as_str())) {
                addresses.insert(*address);
            }
        }
        let inventory = self.inventory.lock();
        let others = inventory.devices.iter().filter(|it| !ids.contains(&it.id));
        let others = others.flat_map(|it| it.names().map(|name| [name, &it.host, &it.site]));
        Ok(Aliases::new(
            devices,
            addresses,
            &system_names,
            &renames,
            others,
        ))
    }
}
