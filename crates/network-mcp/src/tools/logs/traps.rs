//! `search_snmp_trap_log`.

use std::sync::Arc;

use mcp_kit::{Call, Tool, ToolResult};
use net_model::Log;
use net_monitor::Monitor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tools::filter::Filter;
use crate::tools::window::{NewestRows, Window};
use crate::twsnmp;

pub(in crate::tools) fn tool() -> Tool<Monitor> {
    let description = "Searches received SNMP traps and informs. Gives the newest matches, oldest first. Filters are regular expressions.";
    Tool::reads("search_snmp_trap_log", description, search)
        .argument_alias(twsnmp::OLD_LIMIT, "limit")
        .zero_is_absent(&["limit"])
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The sender's address or node name.
    from_filter: Option<String>,
    /// Such as linkDown.
    trap_type_filter: Option<String>,
    variable_filter: Option<String>,
    #[serde(flatten)]
    window: Window,
    #[serde(flatten)]
    newest: NewestRows,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Row {
    time: String,
    from_address: String,
    trap_type: String,
    variables: String,
}

async fn search(monitor: Arc<Monitor>, call: Call, arguments: Arguments) -> ToolResult {
    let (from, devices) =
        Filter::of_devices(&monitor, "from_filter", arguments.from_filter.as_deref()).await?;
    let trap_type = Filter::new("trap_type_filter", arguments.trap_type_filter.as_deref())?;
    let variable = Filter::new("variable_filter", arguments.variable_filter.as_deref())?;
    let scan = super::scan(Log::Traps, &arguments.window, &call)?;
    super::search(&monitor, &call, scan, arguments.newest, |line| {
        let address = (trap_type.admits(line.tag) && variable.admits(line.text))
            .then(|| line.sender.to_string())?;
        let from_address = if line.host.is_empty() {
            address.clone()
        } else {
            format!("{address}({})", line.host)
        };
        let mut spellings = [&from_address, &address, line.host]
            .into_iter()
            .filter(|it| !it.is_empty());
        (devices.sent(line) || spellings.any(|spelling| from.admits(spelling))).then(|| Row {
            time: twsnmp::precise_time(line.time),
            from_address: from_address.clone(),
            trap_type: line.tag.to_owned(),
            variables: line.text.to_owned(),
        })
    })
    .await
}
