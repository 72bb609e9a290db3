//! The devices and pollings: lists of them, and one by what a user calls it.

use std::sync::Arc;

use net_model::{Device, DeviceId, Event, Network, Node};
use net_monitor::{NodeView, PollingView};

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
    pub fn networks(&self, filter: &DeviceFilter) -> impl Iterator<Item = Arc<Network>> {
        let networks = self.monitor.collector().networks().into_iter();
        networks.filter(|it| filter.name.admits(&it.name) && filter.host.admits(&it.host))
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
        (device.node()).map_or_else(Vec::new, |node| self.monitor.inventory().pollings_of(node))
    }

    pub fn polling(&self, id: &str) -> Result<PollingView, Error> {
        self.monitor.inventory().polling(id)
    }

    /// The device with this ID, name or address.
    pub fn device(&self, given: &str) -> Result<Device, Error> {
        self.monitor.inventory().device(given)
    }

    pub fn node(&self, given: &str) -> Result<Arc<Node>, Error> {
        self.monitor.inventory().node(given)
    }

    pub fn network(&self, given: &str) -> Result<Arc<Network>, Error> {
        self.monitor.inventory().network(given)
    }

    pub fn device_with_id(&self, id: DeviceId) -> Option<Device> {
        self.monitor.inventory().device_with_id(id)
    }

    /// The device that an event is about, unless the event has outlived it.
    pub fn device_of(&self, event: &Event) -> Option<Device> {
        match event.node {
            Some(id) => self.device_with_id(id),
            None => self
                .monitor
                .inventory()
                .device_named(&event.node_name, &event.site),
        }
    }
}
