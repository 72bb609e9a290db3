//! Which device a neighbour is, by what it announces.
//!
//! A MAC address settles that. An IP address or a name may be borrowed or a maker's default, so it
//! counts only if nothing else that is known of its owner contradicts it.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use net_model::{Mac, Peer};

use super::Vertex;
use super::directory::{Directory, listed_macs, short};

pub(super) struct Recognizer {
    /// The addresses that different neighbours announce.
    contested: HashSet<IpAddr>,
}

/// `None` also for a name that only spells a MAC address.
fn name_of(peer: &Peer) -> Option<String> {
    (!peer.name.is_empty() && peer.name.parse::<Mac>().is_err()).then(|| short(&peer.name))
}

fn are_distinct(a: &Peer, b: &Peer) -> bool {
    match a.macs.is_empty() || b.macs.is_empty() {
        true => name_of(a).zip(name_of(b)).is_some_and(|(a, b)| a != b),
        false => !a.macs.iter().any(|mac| b.macs.contains(mac)),
    }
}

impl Recognizer {
    pub(super) fn new(directory: &Directory) -> Recognizer {
        let (mut first_claims, mut contested) = (HashMap::new(), HashSet::new());
        let tables = (0..directory.monitor()).filter_map(|it| directory.tables(it));
        for peer in tables.flat_map(|it| &it.peers) {
            for address in &peer.addresses {
                let first: &Peer = first_claims.entry(*address).or_insert(peer);
                if are_distinct(first, peer) {
                    contested.insert(*address);
                }
            }
        }
        Recognizer { contested }
    }

    pub(super) fn vertex(
        &self,
        directory: &mut Directory,
        listener: Vertex,
        peer: &Peer,
    ) -> Vertex {
        let by_mac = peer.macs.iter().find_map(|mac| directory.with_mac(*mac));
        let by_address = || {
            peer.addresses.iter().find_map(|address| {
                let is_contested = self.contested.contains(address);
                (directory.at(*address)).filter(|it| may_be(directory, *it, peer, is_contested))
            })
        };
        let by_name = || {
            let vertex = directory.named(&name_of(peer)?)?;
            (!is_namesake(directory, vertex, peer)).then_some(vertex)
        };
        let known = by_mac.or_else(by_address).or_else(by_name);
        known.unwrap_or_else(|| self.stranger(directory, listener, peer))
    }

    fn stranger(&self, directory: &mut Directory, listener: Vertex, peer: &Peer) -> Vertex {
        let is_own = |it: &&IpAddr| !self.contested.contains(*it) && directory.at(**it).is_none();
        let addresses = peer
            .addresses
            .iter()
            .filter(is_own)
            .map(ToString::to_string);
        let macs = peer.macs.iter().map(ToString::to_string);
        let mut keys: Vec<_> = addresses.chain(macs).collect();
        let name = Some(&peer.name)
            .filter(|name| !name.is_empty())
            .or(keys.first())
            .cloned();
        let name = name.as_deref().unwrap_or("(unnamed)");
        // Names are often a maker's default, so they join only what one port hears. That finds the
        // CDP row, which has no MAC address, of a neighbour that also speaks LLDP.
        let on_port = format!("{listener} {:?} {}", peer.if_index, short(name));
        if peer.macs.is_empty() {
            keys.insert(0, on_port);
            return directory.stranger(name, &keys);
        }
        // One with a MAC address is found by its own keys, and only then takes the port's.
        directory.stranger(name, &keys);
        keys.push(on_port);
        directory.stranger(name, &keys)
    }
}

/// Returns `None` if the neighbour or the device's agent gives no MAC address.
fn lists_mac_of(directory: &Directory, vertex: Vertex, peer: &Peer) -> Option<bool> {
    let listed = match directory.devices.get(vertex) {
        Some((_, collected)) => listed_macs(collected).collect(),
        None => directory.macs_of(vertex),
    };
    (!listed.is_empty() && !peer.macs.is_empty())
        .then(|| listed.iter().any(|mac| peer.macs.contains(mac)))
}

fn has_other_chassis(directory: &Directory, vertex: Vertex, peer: &Peer) -> bool {
    let tells_chassis = (directory.tables(vertex)).is_some_and(|it| !it.identity.macs.is_empty());
    tells_chassis && lists_mac_of(directory, vertex, peer) == Some(false)
}

/// Whether the device that has the name which `peer` announces is another than that neighbour.
fn is_namesake(directory: &Directory, vertex: Vertex, peer: &Peer) -> bool {
    if has_other_chassis(directory, vertex, peer) {
        return true;
    }
    let identity = directory.tables(vertex).map(|it| &it.identity);
    let own_name = identity.map(|it| &*it.name).filter(|it| !it.is_empty());
    let domains = [own_name.unwrap_or(directory.name(vertex)), &peer.name]
        .map(|name| Some(name.split_once('.')?.1.to_lowercase()));
    if let [Some(a), Some(b)] = domains {
        // A long name may be cut. A whole one that agrees outweighs an address, since an agent may
        // not list those of its management VRF.
        return !a.starts_with(&b) && !b.starts_with(&a);
    }
    let listed = identity.map_or(&[][..], |it| &it.addresses);
    let is_own = |it: &IpAddr| listed.contains(it) || directory.at(*it) == Some(vertex);
    let is_comparable = |it: &IpAddr| listed.iter().any(|own| own.is_ipv4() == it.is_ipv4());
    peer.addresses.iter().any(is_comparable) && !peer.addresses.iter().any(is_own)
}

/// Whether the device that has an address which `peer` announces can be that neighbour.
fn may_be(directory: &Directory, vertex: Vertex, peer: &Peer, is_contested: bool) -> bool {
    // Devices of one maker come with the same name and the same address.
    if has_other_chassis(directory, vertex, peer) {
        return false;
    }
    let is_named = |name: &str| Some(name_of(peer)? == short(name));
    let own_name = directory.tables(vertex).map(|it| it.identity.name.as_str());
    let evidence = [
        own_name.filter(|it| !it.is_empty()).and_then(is_named),
        lists_mac_of(directory, vertex, peer),
    ];
    if evidence.contains(&Some(true)) {
        return true;
    }
    if evidence.contains(&Some(false)) {
        return false;
    }
    // With no agent, the name is the user's choice. The MAC address at which it answers need not
    // be that of its chassis either, but the two are of one maker.
    let answering = directory.macs_of(vertex).first().copied();
    let is_of_other_maker = answering
        .zip(peer.macs.first())
        .is_some_and(|(own, _)| peer.macs.iter().all(|mac| mac.0[..3] != own.0[..3]));
    is_named(directory.name(vertex)) == Some(true) || !is_contested && !is_of_other_maker
}
