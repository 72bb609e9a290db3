//! Reading and writing a device's SNMP values.

mod agent;
mod login;
mod set;
mod set_value;
mod table;
mod walk;

use net_mib::Mibs;
use serde::Serialize;

pub use agent::AgentRequest;
pub use set::SetRequest;

pub use table::{Table, TableRequest};
pub use walk::{Walk, WalkRequest};

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct NamedValue {
    name: String,
    value: String,
}

/// How much of a long answer is read: the rows that fit, and one more, which shows that there is more.
#[derive(Clone, Copy)]
pub struct Room {
    pub rows: Option<usize>,
    pub bytes: usize,
}

fn name_of(mibs: &Mibs, oid: &[u32], numeric: Option<bool>) -> String {
    if numeric == Some(true) {
        net_mib::numeric(oid)
    } else {
        mibs.name(oid)
    }
}
