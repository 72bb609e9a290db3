//! What to do about an engine's error, where that takes a tool. No engine names one.

use mcp_kit::ToolError;
use net_query::ProbeError;

pub(super) fn advised(error: impl Into<ProbeError>) -> ToolError {
    let error = error.into();
    let advice = match &error {
        ProbeError::NotATable(_) => "find one with search_mib, or use snmpwalk",
        _ => return error.into(),
    };
    ToolError::new(format!("{error}; {advice}"))
}
