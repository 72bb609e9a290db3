//! `get_interfaces`.

use std::sync::Arc;

use mcp_kit::{Call, Entry, Paging, Tool, ToolResult};
use net_model::{Interface, InterfaceStatus};
use net_query::{DeviceInterface, Query, Sort};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::probe_context;
use crate::twsnmp::local_time;

const RANKED: usize = 20;
const NONE_READ: &str = "no device has been read yet; give a node SNMP credentials with update_node, or add a switch with add_network";

pub(super) fn tool() -> Tool<Query> {
    let description = "Ranks the network's interfaces, or lists a node's: status, traffic, utilization (%), \
        and errors, discards and flaps in 24 h. Use it to find why the network is slow.";
    Tool::reads("get_interfaces", description, get_interfaces).open_world()
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A node or a switch.
    node: Option<String>,
    /// Highest first. Default: utilization, or index for a node.
    sort: Option<Sort>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Answer<'a> {
    interfaces: Vec<Entry<&'a DeviceInterface<'a>>>,
    total: usize,
    #[serde(skip_serializing_if = "str::is_empty")]
    note: &'a str,
}

#[derive(Serialize)]
struct Row<'a> {
    node: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<&'a str>,
    index: u32,
    name: &'a str,
    alias: &'a str,
    status: InterfaceStatus,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    disabled: bool,
    speed_bps: Option<u64>,
    in_bps: Option<u64>,
    out_bps: Option<u64>,
    utilization: Option<f64>,
    errors: Option<u64>,
    discards: Option<u64>,
    flaps: Option<u64>,
    /// The time when the interface was last read, if that is too long ago.
    #[serde(skip_serializing_if = "Option::is_none")]
    stale_since: Option<String>,
}

fn row<'a>(query: &Query, found: &DeviceInterface<'a>) -> Row<'a> {
    let (it, current) = (found.interface, found.current());
    let stale = found.view.reading.as_ref().filter(|_| found.view.is_stale);
    Row {
        node: &found.view.device.name,
        site: query.other_site(&found.view.device.site),
        index: it.index,
        name: &it.name,
        alias: &it.alias,
        status: current.map(|it| it.status).unwrap_or_default(),
        disabled: it.is_disabled,
        speed_bps: it.speed_bps,
        in_bps: current.and_then(|it| it.in_bps),
        out_bps: current.and_then(|it| it.out_bps),
        utilization: current
            .and_then(Interface::utilization)
            .map(|percent| (percent * 100.0).round() / 100.0),
        errors: it.errors,
        discards: it.discards,
        flaps: it.flaps,
        stale_since: stale.map(|reading| local_time(reading.read)),
    }
}

async fn get_interfaces(query: Arc<Query>, call: Call, arguments: Arguments) -> ToolResult {
    let mut paging = arguments.paging;
    let one = match &arguments.node {
        Some(given) => {
            let reading = paging.cursor.is_none().then(|| probe_context(&call));
            Some(query.interfaces_of(given, reading).await?)
        }
        None => None,
    };
    let default_sort = if one.is_some() {
        Sort::Index
    } else {
        paging.limit.get_or_insert(RANKED);
        Sort::Utilization
    };
    call.blocking(move |call| {
        let all = one.unwrap_or_else(|| query.all_interfaces());
        let found = all.ranked(arguments.sort.unwrap_or(default_sort));
        let note = if all.devices.is_empty() {
            NONE_READ.to_owned()
        } else {
            all.note(&found)
        };
        let total = all.total();
        call.pager(&paging, ())?.of(&found).object(
            |it| row(&query, it),
            |interfaces| Answer {
                interfaces,
                total,
                note: &note,
            },
        )
    })
    .await
}
