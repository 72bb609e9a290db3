//! The tools that talk SNMP to a device.

mod device;
mod login;
pub(super) mod set;
mod set_value;
pub(super) mod table;
pub(super) mod walk;

use mcp_kit::ToolError;
use net_mib::Mibs;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct NamedValue {
    name: String,
    value: String,
}

fn resolve_object(mibs: &Mibs, name: &str) -> Result<Vec<u32>, ToolError> {
    mibs.resolve(name)
        .map_err(|error| ToolError::argument("mib_object_name", error))
}

fn name_of(mibs: &Mibs, oid: &[u32], numeric: bool) -> String {
    if numeric {
        net_mib::numeric(oid)
    } else {
        mibs.name(oid)
    }
}
