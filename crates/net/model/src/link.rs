//! Which devices are connected.

use crate::word::word_enum;
use crate::{NetworkId, NodeId};

/// It has no direction, and lasts as long as both of its devices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub source: LinkSource,
    pub ends: [LinkEnd; 2],
    pub label: String,
}

word_enum! {
    /// How a link came to be known.
    LinkSource {
        Lldp = "lldp",
        Cdp = "cdp",
        Import = "import",
        /// Forwarding tables.
        Forwarding = "fdb",
        Trace = "trace",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkEnd {
    pub device: DeviceId,
    pub if_index: Option<u32>,
    /// The interface's name, or empty.
    pub port: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DeviceId {
    Node(NodeId),
    Network(NetworkId),
}

impl From<NodeId> for DeviceId {
    fn from(id: NodeId) -> DeviceId {
        DeviceId::Node(id)
    }
}

impl DeviceId {
    /// IDs are random, so a node and a network do not share one.
    pub fn bits(self) -> u64 {
        let (DeviceId::Node(NodeId(bits)) | DeviceId::Network(NetworkId(bits))) = self;
        bits
    }
}
