//! Every name that TWSNMP FK has since changed. Callers of both its versions keep working.

use std::net::IpAddr;

use mcp_kit::Call;
use serde::Serialize;

/// The address that answered a ping, or `""`. Flatten it into a result.
#[derive(Serialize)]
pub(crate) struct ResponseFrom {
    #[serde(rename = "ResponseFrom")]
    current: String,
    #[serde(rename = "ResponceFrom")]
    before_v1_27: String,
}

impl ResponseFrom {
    pub(crate) fn new(sender: Option<IpAddr>) -> Self {
        let current = sender.map(|sender| sender.to_string()).unwrap_or_default();
        Self {
            before_v1_27: current.clone(),
            current,
        }
    }
}

/// This was the name of the log searches' `limit` until v1.28.
pub(crate) const OLD_LIMIT: &str = "limit_log_count";

/// This was the name of `get_mib_tree` until v1.27. It is the name that is listed.
pub(crate) const OLD_MIB_TREE: &str = "get_MIB_tree";

/// This was the name of `snmp_mode` before v1.27.
pub(crate) const OLD_SNMP_MODE: &str = "snmpmode";

/// The [dialect](mcp_kit::Registry::dialect) of `--twsnmp-v1`.
pub(crate) const V1: &str = "twsnmp-v1";

/// Whether the caller expects the server of TWSNMP FK v1.23.
pub(crate) fn is_v1(call: &Call) -> bool {
    call.dialect() == Some(V1)
}

/// The description of a node or a network. Flatten it into a result.
#[derive(Serialize)]
pub(crate) enum Description<'a> {
    #[serde(rename = "Description")]
    Current(&'a str),
    #[serde(rename = "Descrption")]
    BeforeV1_27(&'a str),
}

impl<'a> Description<'a> {
    pub(crate) fn new(call: &Call, text: &'a str) -> Self {
        if is_v1(call) {
            Self::BeforeV1_27(text)
        } else {
            Self::Current(text)
        }
    }
}
