//! This machine's own interfaces, so that a pulled cable is not taken for an outage of all that lies beyond it.

mod losses;

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ipnet::IpNet;
use net_text::{Text, catalogue};
use parking_lot::Mutex;

use crate::interfaces::{Carrier, OwnInterface};
use losses::{Loss, default_sources};

/// A switch port listens and learns for 30 s before it forwards (IEEE 802.1D).
const SPANNING_TREE_DELAY: Duration = Duration::from_secs(35);
/// The longest that a try takes.
const LONGEST_TRY: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct OwnLinks {
    known: Mutex<Known>,
    /// Some link is lost, or has come back and has yet to carry an answer.
    is_any_unproven: AtomicBool,
}

#[derive(Default)]
struct Known {
    read: Option<Instant>,
    links: HashMap<String, Link>,
    default_sources: Vec<IpAddr>,
    losses: Vec<Loss>,
}

struct Link {
    carrier: Carrier,
    /// A dead link keeps those that it had, since a DHCP client may take its address away.
    subnets: Vec<IpNet>,
    /// Silence means nothing for a try that began before this.
    doubted_until: Option<Instant>,
}

impl Link {
    fn is_doubted(&self, time: Instant) -> bool {
        self.doubted_until.is_some_and(|until| time < until)
    }

    fn reason(&self, name: &str) -> Text {
        match self.carrier {
            Carrier::Disabled => catalogue::own_link_down(name),
            Carrier::Absent => catalogue::own_link_without_carrier(name),
            Carrier::Present => catalogue::own_link_just_up(name),
        }
    }
}

impl Known {
    /// The subnets of the links that work, each with its link's name.
    fn live_subnets(&self) -> Vec<(String, IpNet)> {
        let live = self
            .links
            .iter()
            .filter(|(_, it)| it.carrier == Carrier::Present);
        live.flat_map(|(name, link)| link.subnets.iter().map(|it| (name.clone(), *it)))
            .collect()
    }

    fn update(
        &mut self,
        default_sources: Vec<IpAddr>,
        interfaces: Vec<OwnInterface>,
        now: Instant,
    ) {
        // A list without even loopback could not be read, as when descriptors run out.
        if interfaces.is_empty() {
            return;
        }
        let before = self.live_subnets();
        self.update_links(interfaces, now);
        let live = self.live_subnets();
        let mender = |loss: &Loss| live.iter().find(|(link, it)| loss.is_mended_by(link, it));
        for (name, _) in self.losses.iter().filter_map(mender) {
            let doubt = |link: &mut Link| link.doubted_until = Some(now + SPANNING_TREE_DELAY);
            self.links.entry(name.clone()).and_modify(doubt);
        }
        let gone = before.iter().filter(|it| !live.contains(it));
        (self.losses)
            .extend(gone.map(|(link, it)| Loss::new(link, *it, &self.default_sources, now)));
        (self.losses).retain(|it| mender(it).is_none() && !it.is_forgotten(now));
        (self.default_sources, self.read) = (default_sources, Some(now));
    }

    fn update_links(&mut self, interfaces: Vec<OwnInterface>, now: Instant) {
        let mut earlier = std::mem::take(&mut self.links);
        for OwnInterface {
            name,
            carrier,
            mut subnets,
        } in interfaces
        {
            let earlier = earlier.remove(&name);
            let mut doubted_until = earlier.as_ref().and_then(|it| it.doubted_until);
            doubted_until.take_if(|until| *until + LONGEST_TRY < now);
            if carrier != Carrier::Present {
                doubted_until = Some(now + SPANNING_TREE_DELAY);
                let lost = earlier.into_iter().flat_map(|it| it.subnets);
                let lost = Vec::from_iter(lost.filter(|it| !subnets.contains(it)));
                subnets.extend(lost);
            }
            let link = Link {
                carrier,
                subnets,
                doubted_until,
            };
            self.links.insert(name, link);
        }
    }

    /// What explains that a try which began at `started` got no answer from `target`.
    fn fault(&mut self, target: IpAddr, source: Option<IpAddr>, started: Instant) -> Option<Text> {
        let mut is_on_link = source == Some(target);
        if let Some((name, link)) = self.link_to(target, source) {
            if link.is_doubted(started) {
                return Some(link.reason(name));
            }
            is_on_link = link.subnets.iter().any(|it| it.contains(&target));
        }
        let takes_default_route = source.is_none_or(|it| self.default_sources.contains(&it));
        let mut losses = self.losses.iter().filter(|_| !is_on_link);
        let name = &losses
            .find(|it| it.cuts_off(target, takes_default_route))?
            .link;
        Some(match self.links.get(name) {
            Some(link) if link.carrier != Carrier::Present => link.reason(name),
            Some(_) => catalogue::own_link_without_address(name),
            None => catalogue::own_link_gone(name),
        })
    }

    /// The link by which packets for `target` leave, or would if that link worked.
    fn link_to(&mut self, target: IpAddr, source: Option<IpAddr>) -> Option<(&String, &mut Link)> {
        // An address of this machine is reached without any link.
        if source == Some(target) {
            return None;
        }
        let fit = |link: &Link| {
            let subnets = || link.subnets.iter();
            let is_on_link = subnets().any(|it| it.contains(&target));
            let is_source = subnets().any(|it| Some(it.addr()) == source);
            (is_on_link, is_source)
        };
        let links = self.links.iter_mut();
        links
            .filter(|(_, link)| fit(link) != (false, false))
            .max_by_key(|(_, link)| fit(link))
    }
}

/// Connecting a datagram socket only looks the route up, and sends nothing.
fn source_for(target: IpAddr) -> Option<IpAddr> {
    let any: IpAddr = match target {
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((any, 0)).ok()?;
    socket.connect((target, 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

impl OwnLinks {
    /// This is shorter than any timeout, so a poll that was lost with the link finds the link dead.
    pub const STAYS_FRESH: Duration = Duration::from_millis(200);

    /// Says whether any link with an address is lost, or was in doubt at that time.
    pub fn refresh(&self, time: Instant) -> bool {
        let (mut known, now) = (self.known.lock(), Instant::now());
        if known.read.is_none_or(|read| now > read + Self::STAYS_FRESH) {
            known.update(default_sources(), OwnInterface::all(), now);
            self.note_unproven(&known, now);
        }
        let mut links = known.links.values();
        !known.losses.is_empty() || links.any(|it| it.is_doubted(time) && !it.subnets.is_empty())
    }

    fn note_unproven(&self, known: &Known, now: Instant) {
        let mut links = known.links.values();
        let is_any = links.any(|it| it.carrier == Carrier::Present && it.is_doubted(now));
        self.is_any_unproven
            .store(is_any || !known.losses.is_empty(), Ordering::Relaxed);
    }

    pub fn is_any_unproven(&self) -> bool {
        self.is_any_unproven.load(Ordering::Relaxed)
    }

    /// The fault of the link to `target`, if that explains why a try which began at `started` got no answer.
    pub fn fault(&self, target: IpAddr, started: Instant) -> Option<Text> {
        let source = source_for(target);
        self.known.lock().fault(target, source, started)
    }

    /// An answer from `target` proves that the link to it forwards.
    pub fn note_answer(&self, target: IpAddr) {
        let (source, now) = (source_for(target), Instant::now());
        let mut known = self.known.lock();
        if let Some((_, link)) = known.link_to(target, source) {
            link.doubted_until = link.doubted_until.min(Some(now));
        }
        for loss in &mut known.losses {
            loss.note_answer(target);
        }
        self.note_unproven(&known, now);
    }
}

#[cfg(test)]
mod tests;
