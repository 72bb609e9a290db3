//! The things that are watched.

use std::time::Duration;

use crate::word::word_enum;
use crate::{DeviceId, Level, Mac, Polling, PollingId, PollingKind, SnmpSettings};

pub const DEFAULT_SITE: &str = "default";

/// A host. Its state is that of its worst polling.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub id: DeviceId,
    pub site: String,
    /// Unique among the nodes of its site.
    pub name: String,
    /// An IP address or a host name.
    pub host: String,
    /// Empty if not known.
    pub mac: String,
    pub icon: String,
    pub description: String,
    pub x: i32,
    pub y: i32,
    pub snmp: SnmpSettings,
}

impl Node {
    /// An imported one may end in a remark, in parentheses.
    pub fn mac_address(&self) -> Option<Mac> {
        self.mac.split('(').next()?.parse().ok()
    }
}

/// A switch with its ports; neither a subnet nor a node.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub id: DeviceId,
    pub site: String,
    /// Unique among the networks of its site.
    pub name: String,
    /// An IP address or a host name.
    pub host: String,
    pub description: String,
    pub x: i32,
    pub y: i32,
    pub snmp: SnmpSettings,
    /// In order of index.
    pub ports: Vec<Port>,
    /// Why the ports could not be read the last time, or empty.
    pub error: String,
}

impl Network {
    /// How often its ports are read.
    pub const INTERVAL: Duration = Duration::from_secs(60);

    /// The reading of its ports, as the polling under which its history is filed. It is in no inventory.
    pub fn polling(&self) -> Polling {
        Polling {
            // Inverted, since an imported file may give a network and a polling one ID.
            id: PollingId(!self.id.0),
            node: self.id,
            name: "SNMP".to_owned(),
            kind: PollingKind::Snmp,
            mode: String::new(),
            params: String::new(),
            level: Level::Low,
            interval: Network::INTERVAL,
            timeout: Duration::from_secs(5),
            retries: 1,
            expect: String::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// Its `ifIndex`.
    pub index: u32,
    pub name: String,
    pub state: PortState,
}

word_enum! {
    PortState {
        Up = "up",
        Down = "down",
        Unknown = "unknown",
    }
}
