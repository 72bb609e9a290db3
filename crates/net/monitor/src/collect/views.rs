//! The devices, with what their agents add to their states.

use std::sync::Arc;

use net_model::{Network, Node, State};

use super::with_reading;
use crate::excerpt::some_of;
use crate::{Collector, NodeView};

impl Collector {
    /// The networks whose ports cannot be read, though their agents answer.
    pub fn port_trouble(&self) -> Vec<String> {
        // As stored, since a silent site is one problem and not a trouble for each of its networks.
        let networks = Vec::from_iter(self.inventory.lock().networks.iter().cloned());
        let is_problem = |id| {
            let agent = self
                .inventory
                .device_with_id(id)
                .and_then(|it| self.agent_status(&it));
            agent.is_some_and(|it| it.state != State::Normal)
        };
        let unread = networks
            .into_iter()
            .filter(|it| !it.error.is_empty() && !is_problem(it.id));
        let unread = unread.map(|network| {
            format!(
                "the ports of {} cannot be read: {}",
                network.name, network.error
            )
        });
        some_of(unread, "more networks cannot be read")
    }

    /// At a silent site, the stored states of its ports are not how they are now.
    fn unless_silent(&self, network: Arc<Network>) -> Arc<Network> {
        if !self.cluster.is_site_silent(&network.site) {
            return network;
        }
        let error = format!("no monitor is running at the site {}", network.site);
        Arc::new(with_reading(&network, Err(error)))
    }

    /// In order of name.
    pub fn nodes(&self) -> Vec<NodeView> {
        let inventory = self.inventory.lock();
        let agents = self.unread_agents(&inventory);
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
        let stored = Vec::from_iter(self.inventory.lock().networks.iter().cloned());
        stored
            .into_iter()
            .map(|network| self.unless_silent(network))
            .collect()
    }
}
