//! The networks, with what the collector knows of their ports.

use std::sync::Arc;

use net_model::{Device, DeviceKind, InterfaceStatus, NetworkEntry, State, some_of};
use net_text::{Text, catalogue};

use super::Collector;

#[derive(Clone, Debug)]
pub struct NetworkView {
    pub entry: NetworkEntry,
    pub host: String,
    /// Each port has its index, name and status.
    pub ports: Vec<(u32, String, InterfaceStatus)>,
    /// The reason why the ports cannot be read. Their statuses are then unknown.
    pub error: Option<Text>,
}

impl Collector {
    /// The devices that are networks, in order of their name as such.
    pub fn networks(&self) -> Vec<Arc<Device>> {
        let devices = &self.inventory.lock().devices;
        devices.listed(DeviceKind::Network).cloned().collect()
    }

    /// Returns `None` if the device is not a network.
    pub fn network_view(&self, device: &Device) -> Option<NetworkView> {
        let (entry, error) = (device.network.as_deref()?, self.port_error(device));
        let reading = self.collected.get(device.id).interfaces;
        let mut ports = entry.ports(reading.as_deref());
        if error.is_some() {
            ports
                .iter_mut()
                .for_each(|(.., status)| *status = InterfaceStatus::Unknown);
        }
        Some(NetworkView {
            entry: entry.clone(),
            host: device.host.clone(),
            ports,
            error,
        })
    }

    /// Returns why the ports of a network cannot be read.
    fn port_error(&self, device: &Device) -> Option<Text> {
        device.network.as_ref()?;
        if self.cluster.is_site_silent(&device.site) {
            return Some(catalogue::no_monitor_at(&device.site));
        }
        if device.agent().is_none() {
            return (!device.host.is_empty()).then(|| catalogue::no_credentials(&device.host));
        }
        // Another monitor may be the one that reads it.
        self.error(device.id).or_else(|| self.agent_error(device))
    }

    fn agent_error(&self, device: &Device) -> Option<Text> {
        let status = self.agent_status(device)?;
        (status.state != State::Normal).then(|| status.error.clone())
    }

    /// The networks whose ports cannot be read for want of credentials, and that are no problem.
    /// Any other failed reading becomes a problem once its agent has been judged.
    pub fn port_trouble(&self) -> Vec<Text> {
        let is_problem = |device: &Device| {
            self.cluster.is_site_silent(&device.site) || self.agent_error(device).is_some()
        };
        let mut unread = self.networks();
        unread.retain(|it| it.agent().is_none() && !is_problem(it));
        let unread = unread.iter().filter_map(|it| {
            let (name, error) = (&it.network.as_ref()?.name, self.port_error(it)?);
            Some(catalogue::ports_of_unreadable(name, error))
        });
        some_of(unread, catalogue::more_unreadable)
    }
}
