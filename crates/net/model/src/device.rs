//! One box, which may be a node, a network, or both.

use std::sync::Arc;

use crate::{DeviceId, Network, Node, SnmpSettings};

/// A switch is often both: a node to ping it, and a network that has its ports.
#[derive(Clone, Debug, PartialEq)]
pub enum Device {
    Node(Arc<Node>),
    Network(Arc<Network>),
    Both(Arc<Node>, Arc<Network>),
}

macro_rules! of_either {
    ($device:expr, $it:ident => $value:expr) => {
        match $device {
            Device::Node($it) | Device::Both($it, _) => $value,
            Device::Network($it) => $value,
        }
    };
}

impl Device {
    /// Whether the two are one box. `is_only_pair` says that no other is at their address.
    pub fn are_twins(node: &Node, network: &Network, is_only_pair: bool) -> bool {
        let has_own_agent = node.snmp.login.is_some()
            && network.snmp.login.is_some()
            && node.snmp.port != network.snmp.port;
        node.site == network.site
            && node.host.eq_ignore_ascii_case(&network.host)
            && (node.name == network.name || is_only_pair && !has_own_agent)
    }

    pub fn node(&self) -> Option<&Arc<Node>> {
        match self {
            Device::Node(node) | Device::Both(node, _) => Some(node),
            Device::Network(_) => None,
        }
    }

    pub fn network(&self) -> Option<&Arc<Network>> {
        match self {
            Device::Network(network) | Device::Both(_, network) => Some(network),
            Device::Node(_) => None,
        }
    }

    /// The node's, if it is one. So are its name and position.
    pub fn id(&self) -> DeviceId {
        of_either!(self, it => it.id)
    }

    pub fn name(&self) -> &str {
        of_either!(self, it => &it.name)
    }

    pub fn site(&self) -> &str {
        of_either!(self, it => &it.site)
    }

    pub fn host(&self) -> &str {
        of_either!(self, it => &it.host)
    }

    pub fn position(&self) -> (i32, i32) {
        of_either!(self, it => (it.x, it.y))
    }

    /// The credentials to read it with, and whose they are. What is read is filed under that ID.
    pub fn agent(&self) -> Option<(DeviceId, &SnmpSettings)> {
        let network = self.network().map(|it| (it.id, &it.snmp));
        let node = self.node().map(|it| (it.id, &it.snmp));
        network
            .into_iter()
            .chain(node)
            .find(|(_, snmp)| snmp.login.is_some())
    }
}
