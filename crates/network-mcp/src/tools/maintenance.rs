//! `set_maintenance`.

use std::sync::Arc;

use jiff::Zoned;
use mcp_kit::{Call, Reply, Tool, ToolResult};
use net_model::when;
use net_query::{MaintenanceWindow, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::caller;
use crate::twsnmp;

pub(super) fn tool() -> Tool<Query> {
    let description = "Mutes a node or one polling for planned work. Polls go on, and that time is left out of availability. Windows add up.";
    Tool::writes("set_maintenance", description, set_maintenance)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Its name, ID or address.
    node: String,
    /// Such as 2h, 06:00 or 2026/12/25 09:00. `now` ends maintenance.
    until: String,
    /// Such as 22:00. Default now.
    from: Option<String>,
    /// Its name or ID. Default: all.
    polling: Option<String>,
    /// The id of the one window that `now` ends. Default: all.
    window: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Row {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    polling: Option<String>,
    from: String,
    until: String,
}

async fn set_maintenance(query: Arc<Query>, call: Call, arguments: Arguments) -> ToolResult {
    let plan = when::planned(arguments.from.as_deref(), &arguments.until, &Zoned::now())?;
    let device = query
        .edits()
        .set_maintenance(
            &caller(&call),
            &arguments.node,
            arguments.polling.as_deref(),
            plan,
            arguments.window.as_deref().map(str::trim).as_slice(),
        )
        .await?;
    Reply::json(&json!({ "node": device.name, "maintenance": rows(&query.maintenance(&device)) }))
}

pub(super) fn rows(windows: &[MaintenanceWindow]) -> Vec<Row> {
    let row = |it: &MaintenanceWindow| Row {
        id: it.window.id(),
        polling: it.polling.clone(),
        from: twsnmp::local_time(it.window.from),
        until: twsnmp::local_time(it.window.until),
    };
    windows.iter().map(row).collect()
}
