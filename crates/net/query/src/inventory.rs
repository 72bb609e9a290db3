//! The devices and pollings: lists of them, and one by what a user calls it.

use std::sync::Arc;

use net_model::{Device, DeviceId, DeviceKind, Event};
use net_monitor::{NetworkView, NodeView, PollingView};

use crate::{Error, Pattern, Query};

#[derive(Default)]
pub struct DeviceFilter {
    pub name: Pattern,
    pub host: Pattern,
    pub state: Pattern,
}

#[derive(Default)]
pub struct PollingFilter {
    pub kind: Pattern,
    pub name: Pattern,
    pub node_name: Pattern,
    pub state: Pattern,
}

impl Query {
    /// The matching nodes, in order of name. It computes.
    pub fn nodes(&self, filter: &DeviceFilter) -> impl Iterator<Item = NodeView> {
        self.monitor.collector().nodes().into_iter().filter(|view| {
            filter.name.admits(&view.node.name)
                && filter.host.admits(&view.node.host)
                && filter.state.admits(view.state.as_str())
        })
    }

    /// The matching networks, in order of name. It computes.
    pub fn networks(&self, filter: &DeviceFilter) -> impl Iterator<Item = Arc<Device>> {
        let networks = self.monitor.collector().networks().into_iter();
        networks.filter(|it| {
            filter.host.admits(&it.host) && it.network.iter().any(|it| filter.name.admits(&it.name))
        })
    }

    /// A device's entry in the list of networks, with its ports.
    pub fn network_view(&self, device: &Device) -> Option<NetworkView> {
        self.monitor.collector().network_view(device)
    }

    /// The matching pollings, in order of their node's name and then their own. It computes.
    pub fn pollings(&self, filter: &PollingFilter) -> impl Iterator<Item = PollingView> {
        self.monitor
            .inventory()
            .pollings()
            .into_iter()
            .filter(|view| {
                filter.kind.admits(view.polling.kind.as_str())
                    && filter.name.admits(&view.polling.name)
                    && filter.node_name.admits(&view.node.name)
                    && filter.state.admits(view.status.state.as_str())
            })
    }

    /// A device's pollings, in order of name.
    pub fn pollings_of(&self, device: &Device) -> Vec<PollingView> {
        self.monitor.inventory().pollings_of(device.id)
    }

    pub fn polling(&self, id: &str) -> Result<PollingView, Error> {
        self.monitor.inventory().polling(id)
    }

    /// The device with this ID, name or address.
    pub fn device(&self, given: &str) -> Result<Arc<Device>, Error> {
        self.monitor.inventory().device(given)
    }

    /// The node or the network with this ID, name or address.
    pub fn listed(&self, kind: DeviceKind, given: &str) -> Result<Arc<Device>, Error> {
        self.monitor.inventory().listed(kind, given)
    }

    pub fn device_with_id(&self, id: DeviceId) -> Option<Arc<Device>> {
        self.monitor.inventory().device_with_id(id)
    }

    /// The device that an event is about, unless the event has outlived it.
    pub fn device_of(&self, event: &Event) -> Option<Arc<Device>> {
        match event.node {
            Some(id) => self.device_with_id(id),
            None => self
                .monitor
                .inventory()
                .device_named(&event.node_name, &event.site),
        }
    }
}
