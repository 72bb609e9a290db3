//! `locate`.

use std::net::IpAddr;
use std::sync::Arc;

use mcp_kit::{Call, Paging, Tool, ToolError, ToolResult};
use net_diagnose::{Location, Topology};
use net_model::{Device, InterfaceStatus, Mac, TableKind};
use net_monitor::{Error, Monitor, vendor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::topology::{joined, partly_read};
use crate::twsnmp::local_time;

pub(super) fn tool() -> Tool<Monitor> {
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
    port: &'a str,
    vlan: Option<u16>,
    mac: Mac,
    ip: Option<IpAddr>,
    vendor: &'static str,
    first_seen: String,
    last_seen: String,
    macs_on_port: usize,
    /// Of the port, if it is known to be down.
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

enum Sought {
    Mac(Mac),
    Ip(IpAddr),
    Device(Device),
}

async fn sought(monitor: &Monitor, given: &str, site: Option<&str>) -> Result<Sought, ToolError> {
    if let Ok(address) = given.parse::<IpAddr>() {
        return Ok(Sought::Ip(address.to_canonical()));
    }
    let found = match site.and_then(|site| monitor.inventory().device_named(given, site)) {
        Some(device) => Ok(device),
        None => monitor.inventory().device(given),
    };
    match (found, given.parse()) {
        (Ok(device), _) => Ok(Sought::Device(device)),
        (_, Ok(mac)) => Ok(Sought::Mac(mac)),
        (Err(Error::NotFound { .. }), _) => match net_probe::resolve(given).await {
            Ok(addresses) => {
                let seen = addresses
                    .iter()
                    .find(|it| monitor.addresses().seen_mac(**it).is_some());
                Ok(Sought::Ip(*seen.unwrap_or(&addresses[0])))
            }
            Err(_) => {
                let hint = super::nearest_node(monitor, given);
                Err(ToolError::argument(
                    "address",
                    format!(
                        "`{given:.100}` is no MAC address, IP address, node or host name{hint}"
                    ),
                ))
            }
        },
        (Err(error), _) => Err(error.into()),
    }
}

impl Sought {
    fn macs(&self, topology: &Topology) -> Vec<Mac> {
        let of_device = |device: &Device| topology.macs_of(device.id());
        match self {
            Sought::Mac(mac) => vec![*mac],
            Sought::Device(device) => of_device(device),
            Sought::Ip(ip) => match topology.mac_at(*ip) {
                Some(mac) => vec![mac],
                None => topology.device_at(*ip).map(of_device).unwrap_or_default(),
            },
        }
    }
}

fn note(topology: &Topology, macs: &[Mac], locations: &[(Mac, Location<'_>)]) -> Option<String> {
    Some(match (macs, locations) {
        (_, []) if !topology.has_forwarding_tables() => "no forwarding table has been read; add the switches with add_network".to_owned(),
        ([], _) => "its MAC address is in no ARP table that is read; on the monitor's own subnet it must have answered (try do_ping), and elsewhere its router needs SNMP credentials".to_owned(),
        ([mac, ..], []) => format!("no monitored switch has learned {mac} ({})", vendor(*mac)),
        (_, [(_, first), ..]) if first.is_uplink => "it was seen only on links between switches, so its own port is not known".to_owned(),
        _ => return None,
    })
}

async fn locate(
    monitor: Arc<Monitor>,
    call: Call,
    Arguments {
        address,
        site,
        paging,
    }: Arguments,
) -> ToolResult {
    let sought = sought(&monitor, address.trim(), site.as_deref()).await?;
    call.blocking(move |call| {
        let site = match (&sought, site.as_deref()) {
            (Sought::Device(device), Some(site)) if device.site() != site => {
                return Err(ToolError::argument(
                    "site",
                    format!("{} is at the site {}", device.name(), device.site()),
                ));
            }
            (Sought::Device(device), _) => device.site(),
            (_, Some(site)) => {
                monitor.inventory().check_site(site)?;
                site
            }
            (_, None) => monitor.site(),
        };
        let mut topology = monitor.topologies().topology(site);
        if sought.macs(&topology).is_empty() {
            // It may have been pinged a moment ago.
            monitor.addresses().refresh_addresses();
            topology = monitor.topologies().topology(site);
        }
        let macs = sought.macs(&topology);
        let of_mac =
            |mac: &Mac| Vec::from_iter(topology.locate(*mac).into_iter().map(|it| (*mac, it)));
        let mut locations: Vec<_> = macs.iter().flat_map(of_mac).collect();
        locations.sort_by_key(|(_, location)| location.is_uplink);
        let device = match &sought {
            Sought::Device(device) => Some(device),
            Sought::Ip(ip) => topology.device_at(*ip),
            Sought::Mac(mac) => topology.device_with_mac(*mac),
        };
        let ip_of = |mac: Mac| match sought {
            Sought::Ip(ip) => Some(ip),
            _ => topology
                .ip_with_mac(mac)
                .or_else(|| device?.host().parse().ok()),
        };
        let mut remarks = Vec::from_iter(note(&topology, &macs, &locations));
        if macs.is_empty() {
            remarks.extend(monitor.addresses().address_shortfalls(site));
        } else {
            // Any switch whose table is incomplete may have the true port.
            let shortfalls = topology
                .shortfalls()
                .filter(|(_, it)| it.table != TableKind::Addresses);
            remarks.extend(shortfalls.map(partly_read));
        }
        let note = joined(remarks);
        call.pager(&paging, ())?.of(&locations).object(
            |&(mac, location)| Row {
                switch: location.switch.name(),
                port: &location.port,
                vlan: location.vlan,
                mac: *mac,
                ip: ip_of(*mac),
                vendor: vendor(*mac),
                first_seen: local_time(location.first_seen),
                last_seen: local_time(location.last_seen),
                macs_on_port: location.macs_on_port,
                status: monitor
                    .problems()
                    .is_port_down(location)
                    .then_some(InterfaceStatus::Down),
                uplink: location.is_uplink,
                gone: !location.is_current,
            },
            |locations| Answer {
                node: device.map(Device::name),
                locations,
                note: note.as_deref(),
            },
        )
    })
    .await
}
