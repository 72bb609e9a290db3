//! Traced paths, as vertices.

use std::collections::HashMap;
use std::net::IpAddr;

use super::Vertex;
use super::directory::{Claims, Directory};
use crate::subnet;

/// The vertices from the monitor to a node, both included. The routes of one node are next to each other.
pub(super) type Route = Vec<Vertex>;

pub(super) fn routes(directory: &mut Directory) -> Vec<Route> {
    // Each ends in its node's subnet.
    let mut paths: Vec<(Vertex, Vec<Option<IpAddr>>)> = Vec::new();
    for (vertex, (device, collected)) in directory.devices.iter().enumerate() {
        for path in collected.paths.iter().flat_map(|paths| paths.iter()) {
            let mut hops = path.hops.to_vec();
            hops.push(device.host.parse().ok().map(subnet));
            paths.push((vertex, hops));
        }
    }
    fill_gaps(&mut paths);
    identify_gateways(directory, &paths);
    let route = |(node, hops): (Vertex, Vec<Option<IpAddr>>)| {
        let mut route = vec![directory.monitor()];
        for &hop in hops[..hops.len() - 1].iter().flatten() {
            let known = directory.at(hop);
            let stranger = || directory.stranger(&hop.to_string(), &[hop.to_string()]);
            route.push(known.unwrap_or_else(stranger));
        }
        route.push(node);
        route.dedup();
        route
    };
    paths.into_iter().map(route).collect()
}

/// Routers limit their ICMP errors, and a hop that was missed would look like a way round it.
fn fill_gaps(paths: &mut [(Vertex, Vec<Option<IpAddr>>)]) {
    let mut before = HashMap::new();
    for (place, pair) in paths
        .iter()
        .flat_map(|(_, hops)| hops.windows(2).enumerate())
    {
        if let [Some(hop), Some(next)] = *pair {
            before.entry((place, next)).or_insert(hop);
        }
    }
    for (_, hops) in paths {
        for place in (0..hops.len() - 1).rev() {
            hops[place] = hops[place].or_else(|| before.get(&(place, hops[place + 1]?)).copied());
        }
    }
}

/// A router answers a trace from its near side, but a scan of a subnet finds it at its far side.
/// There it is the only node that is one hop nearer than the hosts.
fn identify_gateways(directory: &mut Directory, paths: &[(Vertex, Vec<Option<IpAddr>>)]) {
    let mut unknown = Vec::new();
    for (_, hops) in paths {
        // A hop inside the subnet shows that it is really several.
        if let [before @ .., Some(hop), Some(hosts)] = &hops[..]
            && subnet(*hop) != *hosts
            && directory.at(*hop).is_none()
        {
            unknown.push((*hop, (*hosts, before)));
        }
    }
    if unknown.is_empty() {
        return;
    }
    let mut nodes = Claims::new();
    for (node, hops) in paths {
        if let [before @ .., Some(own_subnet)] = &hops[..] {
            nodes.add((*own_subnet, before), *node);
        }
    }
    for (hop, place) in unknown {
        let Some(node) = nodes.owner(&place).filter(|_| directory.at(hop).is_none()) else {
            continue;
        };
        // A host whose route has changed has both paths.
        let (_, collected) = &directory.devices[node];
        let known = collected.paths.as_deref().unwrap_or_default();
        if !known.iter().any(|path| path.hops.contains(&Some(hop))) {
            directory.add_address(hop, node);
        }
    }
}
