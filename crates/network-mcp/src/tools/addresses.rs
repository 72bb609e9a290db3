//! `get_ip_address_list`, `get_ip_address_info` and `get_mac_address_info`.

use std::net::IpAddr;
use std::sync::Arc;

use mcp_kit::{Call, Paging, Reply, Tool, ToolError, ToolResult};
use net_model::Mac;
use net_monitor::{Monitor, vendor};
use net_probe::Registration;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::restriction;
use crate::twsnmp;

pub(super) fn list_tool() -> Tool<Monitor> {
    let description = "Lists the IP addresses seen in ARP tables, with MAC, vendor and node.";
    Tool::reads("get_ip_address_list", description, list)
}

pub(super) fn ip_tool() -> Tool<Monitor> {
    let description = "Gives an IP address's node, DNS name, location and RDAP registration.";
    Tool::reads("get_ip_address_info", description, ip_info).open_world()
}

pub(super) fn mac_tool() -> Tool<Monitor> {
    let description = "Gives a MAC address's node, IP address and vendor.";
    Tool::reads("get_mac_address_info", description, mac_info)
}

async fn list(monitor: Arc<Monitor>, call: Call, paging: Paging) -> ToolResult {
    call.blocking(move |call| {
        monitor.refresh_addresses();
        let (addresses, nodes) = (monitor.seen_addresses(), monitor.nodes_by_ip());
        let pager = call.pager(&paging, ())?;
        let after = pager.after::<IpAddr>()?;
        let rest = addresses.iter().filter(|seen| Some(seen.ip) > after);
        pager.of(rest).keyed_by(|seen| seen.ip.to_string()).array(
            |seen| {
                json!({
                    "IP": seen.ip,
                    "MAC": seen.mac.to_string(),
                    "Node": nodes.get(&seen.ip).map_or("", |node| &node.name),
                    "Vendor": vendor(seen.mac),
                    "FirstTime": twsnmp::precise_time(seen.first_seen),
                    "LastTime": twsnmp::precise_time(seen.last_seen),
                })
            },
            &[],
        )
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
struct IpArguments {
    ip: String,
}

async fn ip_info(monitor: Arc<Monitor>, call: Call, IpArguments { ip }: IpArguments) -> ToolResult {
    let ip = ip.trim().parse::<IpAddr>();
    let ip = ip.map_err(|_| ToolError::argument("ip", "give an IPv4 or IPv6 address alone"))?;
    let ip = ip.to_canonical();
    let (prober, whereabouts) = (monitor.prober(), monitor.whereabouts());
    let location = twsnmp::location(ip, whereabouts.geoip.as_ref());
    let registration = async {
        match &whereabouts.rdap {
            Some(server) if location != twsnmp::LOCAL => {
                let restriction = restriction(&call);
                (prober.registration(server, ip, restriction.as_deref())).await
            }
            _ => Ok(Registration::default()),
        }
    };
    let (name, registration) = tokio::join!(prober.name_of(ip), registration);

    let failure = registration.as_ref().err().cloned();
    let registration = registration.unwrap_or_default();
    let mut info = json!({
        "IP": ip,
        "Node": monitor.nodes_by_ip().get(&ip).map_or("", |node| &node.name),
        "DNSNames": name.map(|name| [name]),
        "Location": location,
        "RDAPIPVersion": registration.ip_version,
        "RDAPType": registration.kind,
        "RDAPHandle": registration.handle,
        "RDAPName": registration.name,
        "RDAPCountry": registration.country,
        "RDAPWhoisServer": registration.whois_server,
    });
    if let Some(cause) = failure {
        info["Note"] = format!("the RDAP look-up failed: {cause}").into();
    }
    Reply::json(&info)
}

#[derive(Deserialize, JsonSchema)]
struct MacArguments {
    mac: String,
}

async fn mac_info(
    monitor: Arc<Monitor>,
    _: Call,
    MacArguments { mac }: MacArguments,
) -> ToolResult {
    let mac: Mac = (mac.parse()).map_err(|invalid| ToolError::argument("mac", invalid))?;
    monitor.refresh_addresses();
    let (name, ip) = match monitor.node_with_mac(mac) {
        Some(node) => (node.name.clone(), Some(node.host.clone())),
        None => (
            String::new(),
            monitor.ip_with_mac(mac).map(|ip| ip.to_string()),
        ),
    };
    Reply::json(&json!({
        "MAC": mac.to_string(),
        "Node": name,
        "IP": ip.unwrap_or_default(),
        "Vendor": vendor(mac),
    }))
}
