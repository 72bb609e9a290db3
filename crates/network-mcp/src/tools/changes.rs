//! `get_changes`.

use std::collections::BTreeMap;

use std::sync::Arc;

use jiff::Zoned;
use mcp_kit::{Call, Entry, Paging, Tool, ToolResult};
use net_diagnose::changes::{self, Change, Kind};
use net_model::when;
use net_query::{ChangeQuery, Changes, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::without_nulls;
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
    /// The counts are of all changes, shown or not.
    counts: &'a BTreeMap<Kind, usize>,
    changes: Vec<Entry<&'a Change>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
}

fn row(change: &Change, own_site: &str) -> Value {
    let (mut text, affected) = (change.text.to_string(), &change.affected);
    if text.len() > MOST_TEXT_BYTES {
        text.replace_range(text.floor_char_boundary(MOST_TEXT_BYTES).., "…");
    }
    let named = &affected[..affected.len().min(MOST_AFFECTED_NAMED)];
    let node = Some(&change.node).filter(|name| !name.is_empty());
    // A new device is no node, and is filed under its switch.
    let is_new = change.kind == Kind::NewDevice;
    without_nulls(json!({
        "kind": change.kind,
        "node": node.filter(|_| !is_new),
        "site": Some(&change.site).filter(|site| !site.is_empty() && *site != own_site),
        "time": local_time(change.time),
        "last": (change.count > 1).then(|| local_time(change.last)),
        "count": change.count,
        "text": text,
        "ongoing": change.ongoing.then_some(true),
        "affected": (!named.is_empty()).then_some(named),
        "affected_count": (!named.is_empty()).then_some(affected.len()),
        "cause": change.cause,
        "mac": change.mac,
        "ip": change.ip,
        "vendor": change.mac.map(net_monitor::vendor),
        "switch": node.filter(|_| is_new),
        "port": change.port,
    }))
}

async fn get_changes(query: Arc<Query>, call: Call, arguments: Arguments) -> ToolResult {
    let (kind, mut paging) = (arguments.kind, arguments.paging);
    let since = arguments.since.as_deref().unwrap_or("-24h");
    let window = when::past(since, arguments.until.as_deref(), &Zoned::now())?;
    paging.limit = paging.limit.or(kind.map(|_| DEFAULT_LIMIT));
    let pager = call.pager(&paging, ())?;
    let device = arguments.node.map(|it| query.device(&it)).transpose()?;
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
    let size = |change: &Change| row(change, query.site()).to_string().len();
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
