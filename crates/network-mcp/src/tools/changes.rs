//! `get_changes`.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use jiff::Zoned;
use mcp_kit::{Call, Entry, Paging, Tool, ToolResult};
use net_diagnose::changes::{self, Change, Kind};
use net_model::{Mac, when};
use net_query::{ChangeQuery, Changes, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::twsnmp::local_time;

const OVERVIEW_BYTES: usize = 6500;
const DEFAULT_LIMIT: usize = 20;
const MOST_TEXT_BYTES: usize = 200;
const MOST_AFFECTED_NAMED: usize = 8;

pub(super) fn tool() -> Tool<Query> {
    let description = "Says what changed, most important first: failures, reboots, port flaps, new and moved devices, \
        unusual values, new syslog. Give kind or node for more.";
    Tool::reads("get_changes", description, get_changes)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Such as -12h or yesterday 18:00. Default -24h.
    since: Option<String>,
    until: Option<String>,
    node: Option<String>,
    #[serde(default)]
    #[schemars(with = "Option<String>", extend("enum" = Kind::WORDS))]
    kind: Option<Kind>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Answer<'a> {
    since: String,
    until: String,
    /// Of all changes, shown or not.
    counts: &'a BTreeMap<Kind, usize>,
    changes: Vec<Entry<&'a Change>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
}

#[derive(Serialize)]
struct Row<'a> {
    kind: Kind,
    #[serde(skip_serializing_if = "str::is_empty")]
    node: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<&'a str>,
    time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    last: Option<String>,
    count: usize,
    text: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    ongoing: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    affected: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    affected_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mac: Option<Mac>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ip: Option<IpAddr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vendor: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    switch: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port: Option<&'a str>,
}

fn row<'a>(change: &'a Change, own_site: &str) -> Row<'a> {
    let (text, affected) = (change.text.to_string(), &change.affected);
    // A new device is no node, and is filed under its switch.
    let switch =
        (change.kind == Kind::NewDevice && !change.node.is_empty()).then_some(change.node.as_str());
    Row {
        kind: change.kind,
        node: if switch.is_some() { "" } else { &change.node },
        site: Some(change.site.as_str()).filter(|site| !site.is_empty() && *site != own_site),
        time: local_time(change.time),
        last: (change.count > 1).then(|| local_time(change.last)),
        count: change.count,
        text: match text.floor_char_boundary(MOST_TEXT_BYTES) {
            end if end < text.len() => format!("{}…", &text[..end]),
            _ => text,
        },
        ongoing: change.ongoing,
        affected: &affected[..affected.len().min(MOST_AFFECTED_NAMED)],
        affected_count: Some(affected.len()).filter(|count| *count > 0),
        cause: change.cause.as_deref(),
        mac: change.mac,
        ip: change.ip,
        vendor: change.mac.map(net_monitor::vendor),
        switch,
        port: change.port.as_deref(),
    }
}

async fn get_changes(query: Arc<Query>, call: Call, arguments: Arguments) -> ToolResult {
    let Arguments {
        since,
        until,
        node,
        kind,
        mut paging,
    } = arguments;
    let window = when::past(
        since.as_deref().unwrap_or("-24h"),
        until.as_deref(),
        &Zoned::now(),
    )?;
    paging.limit = paging.limit.or(kind.map(|_| DEFAULT_LIMIT));
    let pager = call.pager(&paging, ())?;
    let device = node.map(|given| query.device(&given)).transpose()?;
    let request = ChangeQuery {
        window: window.start..=window.end,
        device,
        kind,
    };
    let Changes { changes, mut notes } = query.changes(request).await?;

    let mut counts = BTreeMap::new();
    for change in &changes {
        *counts.entry(change.kind).or_default() += 1;
    }
    let size = |change: &Change| {
        serde_json::to_vec(&row(change, query.site())).map_or(0, |json| json.len())
    };
    let shown = match kind {
        Some(_) => changes.iter().collect(),
        None => changes::overview(&changes, OVERVIEW_BYTES, size),
    };
    let is_folded = |change: &&Change| kind.is_none() && change.cause.is_some();
    let folded = changes.iter().filter(is_folded).count();
    if folded > 0 {
        notes.push(format!(
            "{folded} of the `state` changes are folded into the `affected` of their cause"
        ));
    }
    if shown.len() + folded < changes.len() {
        let left_out = changes.len() - shown.len() - folded;
        notes.push(format!(
            "changes that are not shown: {left_out}; give `kind` for all of one kind"
        ));
    }
    pager.of(shown).object(
        |&change| row(change, query.site()),
        |changes| Answer {
            since: local_time(window.start),
            until: local_time(window.end),
            counts: &counts,
            changes,
            notes: &notes,
        },
    )
}
