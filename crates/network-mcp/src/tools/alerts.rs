//! `get_alerts`.

use std::sync::Arc;

use jiff::Zoned;
use mcp_kit::{Call, Entry, Paging, Tool, ToolResult};
use net_model::when;
use net_query::{Acknowledgement, Alert, AlertRequest, ChannelSummary, Delivered, Query};
use net_text::Text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::without_nulls;
use crate::twsnmp::local_time;

const PAGE_BYTES: usize = 10_000;
/// No incident takes fewer bytes.
const SHORTEST_ROW: usize = 64;
/// The channels together name so many nodes, so that one call says who was told what.
const MOST_TOLD_NAMED: usize = 400;
const MOST_AFFECTED_NAMED: usize = 8;
/// An incident that goes on for long lists only its latest.
const MOST_DELIVERIES: usize = 20;

pub(super) fn tool() -> Tool<Query> {
    let description = "Lists incidents, who was told or acknowledged, and the rules.";
    Tool::reads("get_alerts", description, get_alerts)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Default -7d.
    since: Option<String>,
    node: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Answer<'a> {
    since: &'a str,
    total: usize,
    open: usize,
    unacknowledged: usize,
    told_nobody: usize,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [Text],
    channels: &'a [Value],
    rules: &'a [Value],
    alerts: Vec<Entry<&'a Alert>>,
}

fn unless_zero(count: usize) -> Option<usize> {
    (count > 0).then_some(count)
}

fn unless_empty<T>(items: &[T]) -> Option<&[T]> {
    (!items.is_empty()).then_some(items)
}

fn channel(summary: &ChannelSummary, most_named: usize) -> Value {
    let nodes = Vec::from_iter(summary.nodes.iter().take(most_named));
    let is_known = !summary.kind.is_empty();
    without_nulls(json!({
        "name": summary.name,
        "type": is_known.then_some(summary.kind),
        "takes": is_known.then_some(&summary.takes),
        "sent": summary.told,
        "waiting": unless_zero(summary.waiting),
        "failed": unless_zero(summary.failed),
        "error": summary.error,
        "nodes": unless_empty(&nodes),
        "more_nodes": unless_zero(summary.nodes.len() - nodes.len()),
    }))
}

fn delivery(delivered: &Delivered) -> Value {
    without_nulls(json!({
        "channel": delivered.channel,
        "kind": delivered.kind,
        "state": delivered.state,
        "time": local_time(delivered.time),
        "count": (delivered.count > 1).then_some(delivered.count),
        "error": delivered.error,
    }))
}

fn acknowledgement(it: &Acknowledgement) -> Value {
    let note = Some(&it.note).filter(|note| !note.is_empty());
    without_nulls(json!({ "by": it.caller, "time": local_time(it.time), "note": note }))
}

fn row(query: &Query, alert: &Alert) -> Value {
    let named = &alert.affected[..alert.affected.len().min(MOST_AFFECTED_NAMED)];
    let earlier = alert.deliveries.len().saturating_sub(MOST_DELIVERIES);
    let latest = alert.acknowledgements.last().map(acknowledgement);
    let (acknowledged, lapsed) = match alert.to_acknowledge {
        None => (latest, None),
        Some(_) => (None, latest),
    };
    without_nulls(json!({
        "node": alert.node,
        "site": query.other_site(&alert.site),
        "state": alert.state,
        "level": alert.level,
        "since": local_time(alert.since),
        "until": alert.until.map(local_time),
        "reason": (!alert.reason.is_empty()).then_some(&alert.reason),
        "affected": unless_empty(named),
        "affected_total": unless_zero(alert.affected_total),
        "muted_until": alert.muted_until.map(local_time),
        "acknowledged": acknowledged,
        "acknowledged_before_worse": lapsed,
        "deliveries": Vec::from_iter(alert.deliveries[earlier..].iter().map(delivery)),
        "earlier_deliveries": unless_zero(earlier),
        "told_before_upgrade": alert.is_carried_over.then_some(true),
        "held_for": unless_empty(&alert.held_for),
    }))
}

async fn get_alerts(query: Arc<Query>, call: Call, arguments: Arguments) -> ToolResult {
    let since = arguments.since.as_deref().unwrap_or("-7d");
    let now = Zoned::now();
    let period = when::past(since, None, &now)?;
    // A node that has been removed still has its incidents.
    let node = (arguments.node.as_deref()).and_then(|it| query.device(it).ok());
    let rules = super::rules::in_force(&query, node.as_deref());
    let pager = (call.pager(&arguments.paging, ())?).by_default_within(PAGE_BYTES);
    let request = AlertRequest {
        node: arguments.node,
        since: period.start,
        // Only a named period, such as last week, ends before now.
        until: Some(period.end).filter(|end| *end < now.timestamp()),
        offset: 0,
        limit: pager.reach(SHORTEST_ROW),
    };
    let found = query.alerts(request).await?;
    let told = found.channels.iter().filter(|it| !it.nodes.is_empty());
    let most_named = MOST_TOLD_NAMED / told.count().max(1);
    let channels = Vec::from_iter(found.channels.iter().map(|it| channel(it, most_named)));
    let since = local_time(period.start);
    let listing = pager.of_changing(&found.alerts, |it| &it.id);
    listing.object(
        |alert| row(&query, alert),
        |alerts| Answer {
            since: &since,
            total: found.total,
            open: found.open,
            unacknowledged: found.unacknowledged,
            told_nobody: found.untold,
            notes: &found.notes,
            channels: &channels,
            rules: &rules,
            alerts,
        },
    )
}
