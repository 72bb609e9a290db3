//! `get_topology`.

use std::collections::BTreeSet;
use std::sync::Arc;

use mcp_kit::{Call, Paging, Tool, ToolResult};
use net_diagnose::ShownLink;
use net_model::{Device, LinkSource, Shortfall};
use net_monitor::Monitor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::twsnmp::local_time;

const NO_LINKS: &str =
    "no link is known; links come from devices with SNMP credentials, traced paths and import";
const SHORTFALLS_NAMED: usize = 3;
/// A link that was in the latest readings is not worth a time.
const STALE: jiff::SignedDuration = jiff::SignedDuration::from_hours(1);

pub(super) fn tool() -> Tool<Monitor> {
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

pub(super) fn partly_read((device, shortfall): (&Device, &Shortfall)) -> String {
    let (table, name, reason) = (shortfall.table, device.name(), &shortfall.reason);
    format!("the {table} table of {name} is incomplete: {reason}")
}

/// One note of a few remarks, which counts the rest.
pub(super) fn joined(remarks: impl IntoIterator<Item = String>) -> Option<String> {
    let mut remarks = remarks.into_iter();
    let mut named: Vec<_> = remarks.by_ref().take(SHORTFALLS_NAMED).collect();
    if let more @ 1.. = remarks.count() {
        named.push(format!("{more} more tables are incomplete"));
    }
    (!named.is_empty()).then(|| named.join("; "))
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
            .map(Device::site)
            .filter(|site| *site != own_site),
    }
}

async fn get_topology(
    monitor: Arc<Monitor>,
    call: Call,
    Arguments {
        node,
        limit,
        cursor,
    }: Arguments,
) -> ToolResult {
    call.blocking(move |call| {
        let device = node
            .map(|given| monitor.inventory().device(&given))
            .transpose()?;
        let sites = match &device {
            Some(device) => BTreeSet::from([device.site().to_owned()]),
            None => monitor.inventory().sites(),
        };
        let topologies: Vec<_> = sites
            .iter()
            .map(|site| monitor.topologies().topology(site))
            .collect();
        let id = device.as_ref().map(Device::id);
        let all = topologies.iter().flat_map(|topology| topology.links());
        let mut links: Vec<_> = all
            .filter(|link| id.is_none_or(|id| link.side_of(id).is_some()))
            .collect();
        // So the first page shows the backbone, however many hosts the first switch has.
        let branches: std::collections::HashSet<_> =
            links.iter().map(|link| link.ends[0].name).collect();
        links.sort_by_key(|link| {
            !branches.contains(link.ends[1].name)
                && link.ends[1].device.is_none_or(|it| it.network().is_none())
        });
        let path = id.map(|id| {
            let mut path: Vec<_> = topologies[0].upstream(id).map(Device::name).collect();
            path.reverse();
            path
        });
        let mut shortfalls = Vec::from_iter(topologies.iter().flat_map(|it| it.shortfalls()));
        shortfalls.sort_by_key(|(device, _)| Some(device.id()) != id);
        let none = links.is_empty().then(|| NO_LINKS.to_owned());
        let note = joined(
            none.into_iter()
                .chain(shortfalls.into_iter().map(partly_read)),
        );
        call.pager(
            &Paging {
                limit: Some(limit),
                cursor,
            },
            (),
        )?
        .of(&links)
        .object(
            |link| row(link, monitor.site()),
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
