//! What the monitor is about: nodes, networks, pollings, states and secrets, with their pure rules.
//!
//! It does no I/O and reads no clock.

mod event;
mod id;
mod inventory;
mod polling;
mod secret;
mod snmp;
mod state;
mod values;
mod word;

pub use event::{Event, EventKind, EventLevel};
pub use id::{InvalidId, NetworkId, NodeId, PollingId};
pub use inventory::{DEFAULT_SITE, Network, Node, Port, PortState};
pub use polling::{Measurement, Polling, PollingKind, PollingStatus, Verdict};
pub use secret::Secret;
pub use snmp::{
    AuthProtocol, Charset, Credentials, PrivacyProtocol, Profile, SNMP_PORT, SnmpAccess, SnmpLogin,
    SnmpMode, SnmpSettings,
};
pub use state::{Level, State};
pub use values::{Value, Values};
pub use word::UnknownWord;
