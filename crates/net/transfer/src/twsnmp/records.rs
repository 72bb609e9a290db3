//! The JSON in which TWSNMP FK keeps its map. Older versions lack some keys, and Go writes an empty
//! list as `null`.

use net_model::Secret;
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Map {
    pub(super) nodes: Option<Vec<Device>>,
    pub(super) networks: Option<Vec<Device>>,
    pub(super) lines: Option<Vec<Line>>,
    pub(super) pollings: Option<Vec<Polling>>,
}

impl Map {
    pub(crate) fn has_pollings(&self) -> bool {
        self.pollings.is_some()
    }
}

/// A node or a network.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Device {
    #[serde(rename = "ID")]
    pub(super) id: String,
    pub(super) name: String,
    pub(super) descr: String,
    pub(super) icon: String,
    pub(super) x: i32,
    pub(super) y: i32,
    #[serde(rename = "IP")]
    pub(super) ip: String,
    #[serde(rename = "MAC")]
    pub(super) mac: String,
    pub(super) snmp_mode: String,
    pub(super) community: Secret,
    pub(super) user: String,
    pub(super) password: Secret,
    pub(super) snmp_port: i64,
    pub(super) ports: Option<Vec<Port>>,
    pub(super) unmanaged: bool,
    pub(super) addr_mode: String,
    pub(super) auto_ack: bool,
    pub(super) image: String,
    pub(super) loc: String,
    #[serde(rename = "URL")]
    pub(super) url: String,
    #[serde(rename = "SSHUser")]
    pub(super) ssh_user: String,
    #[serde(rename = "GNMIUser")]
    pub(super) gnmi_user: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Port {
    #[serde(rename = "ID")]
    pub(super) id: String,
    pub(super) name: String,
    /// The object that gives its state, such as `ifOperStatus.3`.
    pub(super) polling: String,
    pub(super) index: String,
}

/// An end is a node and one of its pollings, or `NET:` with a network's ID and one of its ports.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Line {
    #[serde(rename = "NodeID1")]
    pub(super) device_a: String,
    #[serde(rename = "PollingID1")]
    pub(super) part_a: String,
    #[serde(rename = "NodeID2")]
    pub(super) device_b: String,
    #[serde(rename = "PollingID2")]
    pub(super) part_b: String,
    #[serde(rename = "Info")]
    pub(super) info: String,
    /// The port is free text, and belongs to neither end in particular.
    #[serde(rename = "Port")]
    pub(super) port: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Polling {
    #[serde(rename = "ID")]
    pub(super) id: String,
    pub(super) name: String,
    #[serde(rename = "NodeID")]
    pub(super) node_id: String,
    #[serde(rename = "Type")]
    pub(super) kind: String,
    pub(super) mode: String,
    pub(super) params: String,
    pub(super) filter: String,
    pub(super) extractor: String,
    pub(super) script: String,
    pub(super) level: String,
    pub(super) poll_int: i64,
    pub(super) timeout: i64,
    pub(super) retry: i64,
    pub(super) log_mode: i64,
    pub(super) fail_action: String,
    pub(super) repair_action: String,
    #[serde(rename = "MqttURL")]
    pub(super) mqtt_url: String,
}
