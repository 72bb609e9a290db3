//! `search_event_log`.

use std::sync::Arc;

use mcp_kit::{Call, Tool, ToolError, ToolResult};
use net_model::{Event, EventKind, EventLevel};
use net_monitor::Monitor;
use net_store::{EventKey, EventQuery};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::filter::Filter;
use super::window::{NewestRows, Window, out_of_time};
use crate::twsnmp;

pub(super) fn tool() -> Tool<Monitor> {
    let description = "Searches the log of state changes (type polling), writes (mcp) and new addresses (arpwatch). \
        Gives the newest matches, oldest first. Filters are regular expressions.";
    Tool::reads("search_event_log", description, search)
        .argument_alias(twsnmp::OLD_LIMIT, "limit")
        .zero_is_absent(&["limit"])
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    node_filter: Option<String>,
    type_filter: Option<String>,
    level_filter: Option<String>,
    event_filter: Option<String>,
    #[serde(flatten)]
    window: Window,
    #[serde(flatten)]
    newest: NewestRows,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Row<'a> {
    time: String,
    #[serde(rename = "Type")]
    kind: EventKind,
    level: EventLevel,
    node: &'a str,
    event: &'a str,
}

fn row(event: &Event) -> Row<'_> {
    Row {
        time: twsnmp::precise_time(event.time),
        kind: event.kind,
        level: event.level,
        node: &event.node_name,
        event: &event.text,
    }
}

impl Arguments {
    async fn query(&self, monitor: &Monitor) -> Result<EventQuery, ToolError> {
        let (since, until) = self.window.ends()?;
        let (node, devices) =
            Filter::of_devices(monitor, "node_filter", self.node_filter.as_deref()).await?;
        Ok(EventQuery {
            since,
            until,
            node: node.0,
            devices,
            kind: Filter::new("type_filter", self.type_filter.as_deref())?.0,
            level: Filter::new("level_filter", self.level_filter.as_deref())?.0,
            text: Filter::new("event_filter", self.event_filter.as_deref())?.0,
            ..EventQuery::default()
        })
    }
}

async fn search(monitor: Arc<Monitor>, call: Call, arguments: Arguments) -> ToolResult {
    let mut query = arguments.query(&monitor).await?;
    let (pager, wanted) = arguments.newest.pager(&call)?;
    query.before = pager
        .after::<String>()?
        .map(|key| key.parse::<EventKey>())
        .transpose()?;

    let mut events = Vec::new();
    let stopped_at = loop {
        query.limit = wanted - events.len();
        let page = monitor.store().events(&query).await?;
        events.extend(page.events);
        query.before = page.next;
        if !page.out_of_budget || events.len() >= wanted {
            break None;
        }
        if Instant::now() >= call.deadline() {
            break page.next;
        }
    };
    let listing = pager
        .of(&events)
        .keyed_by(|(key, _)| key.to_string())
        .reversed();
    match stopped_at {
        None => listing.array(|(_, event)| row(event), &[]),
        Some(key) => Err(listing.ended_early(|(_, event)| row(event), &out_of_time(key.time()))),
    }
}
