//! What the monitor is about: nodes, networks, pollings, states and secrets, with their pure rules.
//!
//! It does no I/O and reads no clock.

mod address;
mod certificate;
mod event;
mod id;
mod invalid;
mod inventory;
mod link;
mod log;
mod pattern;
mod polling;
mod secret;
mod snmp;
mod snmp_edit;
mod state;
mod values;
mod word;

pub use address::{InvalidMac, Mac, SeenAddress};
pub use certificate::ServerCertificate;
pub use event::{Event, EventKind, EventLevel};
pub use id::{InvalidId, NetworkId, NodeId, PollingId};
pub use invalid::{Invalid, valid_host, valid_name, valid_text};
pub use inventory::{DEFAULT_SITE, Network, Node, Port, PortState};
pub use link::{DeviceId, Link, LinkEnd, LinkSource};
pub use log::{Log, LogLine, Priority};
pub use pattern::pattern;
pub use polling::{Measurement, Polling, PollingKind, PollingStatus, Verdict};
pub use secret::Secret;
pub use snmp::{
    AuthProtocol, Charset, Credentials, PrivacyProtocol, Profile, SNMP_PORT, SnmpAccess, SnmpLogin,
    SnmpMode, SnmpSettings,
};
pub use snmp_edit::{EditedSnmp, SnmpEdit};
pub use state::{Level, State};
pub use values::{Value, Values};
pub use word::UnknownWord;
