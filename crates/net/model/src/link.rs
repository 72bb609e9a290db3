//! Which devices are connected.

use crate::{DeviceId, word_enum};

/// A link has no direction, and lasts as long as both of its devices.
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
        /// The link was inferred from forwarding tables.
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
