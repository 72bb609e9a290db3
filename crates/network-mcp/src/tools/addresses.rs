//! `get_ip_address_list`, `get_ip_address_info` and `get_mac_address_info`.

use std::net::IpAddr;
use std::sync::Arc;

use mcp_kit::{Call, Paging, Reply, Tool, ToolError, ToolResult};
use net_model::Mac;
use net_monitor::{Monitor, vendor};
use net_probe::Registration;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::restriction;
use super::topology::joined;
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

/// A row of another site than this monitor's says which.
fn at_site(mut row: Value, site: &str, monitor: &Monitor) -> Value {
    if site != monitor.site() {
        row["Site"] = site.into();
    }
    row
}

async fn list(monitor: Arc<Monitor>, call: Call, paging: Paging) -> ToolResult {
    call.blocking(move |call| {
        monitor.addresses().refresh_addresses();
        let sites = monitor.addresses().address_sites();
        let known: Vec<_> = (sites.iter())
            .map(|site| {
                (
                    site,
                    monitor.addresses().addresses_at(site),
                    monitor.addresses().nodes_by_ip(site),
                )
            })
            .collect();
        let note = joined(
            sites
                .iter()
                .flat_map(|site| monitor.addresses().address_shortfalls(site)),
        );
        let pager = call.pager(&paging, ())?;
        // The key's site is empty for this monitor's, which so comes first.
        let after = pager.after::<(String, IpAddr)>()?;
        let after = after.as_ref().map(|(site, ip)| (site.as_str(), *ip));
        let rows = known.iter().flat_map(|(site, addresses, nodes)| {
            let key = if *site == monitor.site() {
                ""
            } else {
                site.as_str()
            };
            (addresses.iter()).map(move |seen| ((key, seen.ip), *site, seen, nodes))
        });
        let mut rest = rows.filter(|(key, ..)| Some(*key) > after).peekable();
        let first = rest.peek().map(|(key, ..)| *key);
        pager.of(rest).keyed_by(|(key, ..)| json!(key)).array(
            |(key, site, seen, nodes)| {
                let mut row = json!({
                    "IP": seen.ip,
                    "MAC": seen.mac.to_string(),
                    "Node": nodes.get(&seen.ip).map_or("", |node| &node.name),
                    "Vendor": vendor(seen.mac),
                    "FirstTime": twsnmp::precise_time(seen.first_seen),
                    "LastTime": twsnmp::precise_time(seen.last_seen),
                });
                // A bare array has no other place for it.
                if let Some(note) = note.as_deref().filter(|_| Some(*key) == first) {
                    row["Note"] = format!("this list is incomplete: {note}").into();
                }
                at_site(row, site, &monitor)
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
    // A private address that is in use here is not another site's node.
    let is_here =
        |site: &&String| *site == monitor.site() || monitor.addresses().seen_mac(ip).is_none();
    let sites = monitor.addresses().address_sites();
    let node = (sites.iter().filter(is_here))
        .find_map(|site| monitor.addresses().nodes_by_ip(site).remove(&ip));
    let mut info = json!({
        "IP": ip,
        "Node": node.as_ref().map_or("", |node| &node.name),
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
    let site = node.as_ref().map_or(monitor.site(), |node| &node.site);
    Reply::json(&at_site(info, site, &monitor))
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
    monitor.addresses().refresh_addresses();
    let found = monitor
        .addresses()
        .address_sites()
        .into_iter()
        .find_map(|site| {
            let (name, ip) = match monitor.addresses().node_with_mac(&site, mac) {
                Some(node) => (node.name.clone(), node.host.clone()),
                None => (
                    String::new(),
                    monitor.addresses().ip_with_mac(&site, mac)?.to_string(),
                ),
            };
            Some((site, name, ip))
        });
    let (site, name, ip) =
        found.unwrap_or_else(|| (monitor.site().to_owned(), String::new(), String::new()));
    let mut info = json!({
        "MAC": mac.to_string(),
        "Node": name,
        "IP": ip,
        "Vendor": vendor(mac),
    });
    if let Some(note) =
        joined(monitor.addresses().address_shortfalls(&site)).filter(|_| ip.is_empty())
    {
        info["Note"] = note.into();
    }
    Reply::json(&at_site(info, &site, &monitor))
}
