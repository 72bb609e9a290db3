//! `get_topology`.

use std::sync::Arc;

use mcp_kit::{Call, Paging, Tool, ToolResult};
use net_diagnose::ShownLink;
use net_model::LinkSource;
use net_query::Query;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::twsnmp::local_time;

const NO_LINKS: &str =
    "no link is known; links come from devices with SNMP credentials, traced paths and import";
/// A link that was in the latest readings is not worth a time.
const STALE: jiff::SignedDuration = jiff::SignedDuration::from_hours(1);

pub(super) fn tool() -> Tool<Query> {
    let description = "Lists the links between devices, from the monitor outwards. \
        source: lldp, cdp, fdb (forwarding tables), trace (no router between them) or import.";
    Tool::reads("get_topology", description, get_topology)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Only this node's links, and its `path` from the monitor.
    node: Option<String>,
    #[serde(default = "default_limit")]
    #[schemars(range(min = 1))]
    limit: usize,
    cursor: Option<String>,
}

fn default_limit() -> usize {
    60
}

#[derive(Serialize)]
struct Row<'a> {
    from: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    from_port: &'a str,
    to: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    to_port: &'a str,
    source: LinkSource,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_seen: Option<String>,
    /// Only another than this monitor's.
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<&'a str>,
}

#[derive(Serialize)]
struct Answer<'a, L> {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a [&'a str]>,
    links: L,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
}

fn row<'a>(link: &ShownLink<'a>, own_site: &str) -> Row<'a> {
    let [from, to] = &link.ends;
    let is_stale = |time: &jiff::Timestamp| jiff::Timestamp::now().duration_since(*time) > STALE;
    Row {
        from: from.name,
        from_port: from.port,
        to: to.name,
        to_port: to.port,
        source: link.source,
        last_seen: link.last_seen.filter(is_stale).map(local_time),
        site: from
            .device
            .or(to.device)
            .map(|it| it.site.as_str())
            .filter(|site| *site != own_site),
    }
}

async fn get_topology(
    query: Arc<Query>,
    call: Call,
    Arguments {
        node,
        limit,
        cursor,
    }: Arguments,
) -> ToolResult {
    call.blocking(move |call| {
        let device = node.map(|given| query.device(&given)).transpose()?;
        let known = query.links(device.as_deref());
        let (links, path) = (known.list(), known.path());
        let note = known.note(links.is_empty().then(|| NO_LINKS.to_owned()));
        call.pager(
            &Paging {
                limit: Some(limit),
                cursor,
            },
            (),
        )?
        .of(&links)
        .object(
            |link| row(link, query.site()),
            |page| Answer {
                path: path.as_deref(),
                links: page,
                total: links.len(),
                note: note.as_deref(),
            },
        )
    })
    .await
}
