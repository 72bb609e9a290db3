//! Every name that TWSNMP FK has since changed. Callers of both its versions keep working.

use std::net::IpAddr;

use serde::Serialize;

/// Who answered a ping, or `""`. Flatten it into a result.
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

/// `limit` of the log searches, until v1.28.
pub(crate) const OLD_LIMIT: &str = "limit_log_count";

/// `get_mib_tree`, until v1.27. It is the name that is listed.
pub(crate) const OLD_MIB_TREE: &str = "get_MIB_tree";

/// `snmp_mode` before v1.27.
pub(crate) const OLD_SNMP_MODE: &str = "snmpmode";
