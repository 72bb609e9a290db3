//! `add_event_log`.

use std::sync::Arc;

use mcp_kit::{Call, Reply, Tool, ToolResult};
use net_model::EventLevel;
use net_query::Query;
use schemars::JsonSchema;
use serde::Deserialize;

use super::caller;

pub(super) fn tool() -> Tool<Query> {
    Tool::writes("add_event_log", "Writes a note to the event log.", add)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    event: String,
    /// Default info.
    #[serde(default)]
    #[schemars(with = "Option<String>", extend("enum" = EventLevel::WORDS))]
    level: Option<EventLevel>,
    /// Its name.
    node: Option<String>,
}

async fn add(query: Arc<Query>, call: Call, arguments: Arguments) -> ToolResult {
    let Arguments { event, level, node } = arguments;
    let level = level.unwrap_or(EventLevel::Info);
    query
        .edits()
        .add_note(&caller(&call), level, node.as_deref(), event)
        .await?;
    Ok(Reply::text("ok"))
}
