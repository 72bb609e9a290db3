//! `locate`.

use std::net::IpAddr;
use std::sync::Arc;

use mcp_kit::{Call, Paging, Tool, ToolResult};
use net_model::{InterfaceStatus, Mac};
use net_monitor::vendor;
use net_query::{Query, Unlocated};
use net_text::Text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::twsnmp::local_time;

pub(super) fn tool() -> Tool<Query> {
    let description = "Finds the switch port of a host. The first location is where it is plugged in, \
        unless that is an uplink too.";
    Tool::reads("locate", description, locate)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A MAC address, an IP address or a name.
    address: String,
    /// Default: the node's, or this monitor's.
    site: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Row<'a> {
    switch: &'a str,
    port: &'a Text,
    vlan: Option<u16>,
    mac: Mac,
    ip: Option<IpAddr>,
    vendor: Text,
    first_seen: String,
    last_seen: String,
    macs_on_port: usize,
    /// The port has a status only if it is known to be down.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<InterfaceStatus>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    uplink: bool,
    /// The switch no longer has it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    gone: bool,
}

#[derive(Serialize)]
struct Answer<'a, L> {
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<&'a str>,
    locations: L,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
}

fn advice(unlocated: Unlocated) -> String {
    match unlocated {
        Unlocated::NoForwardingTable => "no forwarding table has been read; add the switches with add_network".to_owned(),
        Unlocated::NoMac => "its MAC address is in no ARP table that is read; on the monitor's own subnet it must have answered (try do_ping), and elsewhere its router needs SNMP credentials".to_owned(),
        Unlocated::Unlearned(mac) => format!("no monitored switch has learned {mac} ({})", vendor(mac)),
        Unlocated::OnlyOnUplinks => "it was seen only on links between switches, so its own port is not known".to_owned(),
    }
}

async fn locate(query: Arc<Query>, call: Call, arguments: Arguments) -> ToolResult {
    let (address, site) = (arguments.address.trim(), arguments.site);
    let host = query.locate(address, site).await?;
    call.blocking(move |call| {
        let locations = host.locations();
        let note = host.note(host.why_unlocated(&locations).map(advice));
        call.pager(&arguments.paging, ())?.of(&locations).object(
            |&(mac, location)| Row {
                switch: &location.switch.name,
                port: &location.port,
                vlan: location.vlan,
                mac: *mac,
                ip: host.ip_of(*mac),
                vendor: vendor(*mac),
                first_seen: local_time(location.first_seen),
                last_seen: local_time(location.last_seen),
                macs_on_port: location.macs_on_port,
                status: query
                    .is_port_down(location)
                    .then_some(InterfaceStatus::Down),
                uplink: location.is_uplink,
                gone: !location.is_current,
            },
            |locations| Answer {
                node: host.device.as_ref().map(|it| it.name.as_str()),
                locations,
                note: note.as_deref(),
            },
        )
    })
    .await
}
