//! `search_event_log`.

use std::sync::Arc;

use jiff::{Timestamp, Zoned};
use mcp_kit::{Call, Paging, Tool, ToolError, ToolResult};
use net_model::{Event, EventKind, EventLevel};
use net_monitor::Monitor;
use net_store::{EventKey, EventQuery};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::filter::Filter;
use super::moment;
use crate::twsnmp;

/// No row is shorter, which bounds how many can fit in a result.
const LEAST_ROW_BYTES: usize = 64;

pub(super) fn tool() -> Tool<Monitor> {
    let description = "Searches the log of state changes (type polling) and writes (type mcp). Gives the newest \
        matches, oldest first. Filters are regular expressions.";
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
    /// Such as -12h, yesterday or 2026/12/25 09:00. Default -1h.
    start_time: Option<String>,
    /// Default now.
    end_time: Option<String>,
    #[serde(default = "default_limit")]
    #[schemars(range(min = 1, max = 10_000))]
    limit: usize,
    /// `next_cursor` of the previous page, for older events.
    cursor: Option<String>,
}

fn default_limit() -> usize {
    100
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
    fn query(&self, now: &Zoned) -> Result<EventQuery, ToolError> {
        let since = moment::parse(
            "start_time",
            self.start_time.as_deref().unwrap_or("-1h"),
            now,
        )?;
        let until = self
            .end_time
            .as_deref()
            .map(|text| moment::parse("end_time", text, now))
            .transpose()?;
        if since >= until.unwrap_or(now.timestamp()) {
            return Err(ToolError::new("start_time must be before end_time"));
        }
        Ok(EventQuery {
            since,
            until: until.unwrap_or(Timestamp::MAX),
            node: Filter::new("node_filter", self.node_filter.as_deref())?.0,
            kind: Filter::new("type_filter", self.type_filter.as_deref())?.0,
            level: Filter::new("level_filter", self.level_filter.as_deref())?.0,
            text: Filter::new("event_filter", self.event_filter.as_deref())?.0,
            ..EventQuery::default()
        })
    }
}

async fn search(monitor: Arc<Monitor>, call: Call, arguments: Arguments) -> ToolResult {
    let mut query = arguments.query(&Zoned::now())?;
    let pager = call.pager(
        &Paging {
            limit: Some(arguments.limit),
            cursor: arguments.cursor,
        },
        (),
    )?;
    query.before = pager
        .after::<String>()?
        .map(|key| key.parse::<EventKey>())
        .transpose()?;
    // One more than can be shown, which tells whether there is another page.
    let wanted = arguments
        .limit
        .min(call.max_result_bytes() / LEAST_ROW_BYTES)
        + 1;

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
        Some(key) => {
            let cause = format!(
                "time ran out after searching back to {}; give that as end_time to go on",
                twsnmp::precise_time(key.time())
            );
            Err(listing.ended_early(|(_, event)| row(event), &cause))
        }
    }
}
