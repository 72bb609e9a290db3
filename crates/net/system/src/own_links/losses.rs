//! What a link carried before it died, vanished or lost its address. Those packets now take another route, as
//! over Wi-Fi, which need not lead to their target.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::{Duration, Instant};

use ipnet::IpNet;

use super::source_for;

/// After this long, a lost link is taken to be gone for good.
const REMEMBERED: Duration = Duration::from_secs(24 * 3600);

/// No host has these (RFC 7526, RFC 6666), so only a default route leads to them.
const FAR_AWAY: [IpAddr; 2] = [
    IpAddr::V4(Ipv4Addr::new(192, 88, 99, 1)),
    IpAddr::V6(Ipv6Addr::new(0x100, 0, 0, 0, 0, 0, 0, 1)),
];

/// This machine's addresses on its default routes.
pub(super) fn default_sources() -> Vec<IpAddr> {
    FAR_AWAY.into_iter().filter_map(source_for).collect()
}

pub(super) struct Loss {
    pub(super) link: String,
    subnet: IpNet,
    had_default_route: bool,
    time: Instant,
    /// The targets that have answered by another route.
    bypassed: HashSet<IpAddr>,
}

impl Loss {
    pub(super) fn new(
        link: &str,
        subnet: IpNet,
        default_sources: &[IpAddr],
        time: Instant,
    ) -> Loss {
        Loss {
            link: link.to_owned(),
            subnet,
            had_default_route: default_sources.contains(&subnet.addr()),
            time,
            bypassed: HashSet::new(),
        }
    }

    /// Whether a link that works makes up for it with this subnet. A new lease may be in another one.
    pub(super) fn is_mended_by(&self, link: &str, subnet: &IpNet) -> bool {
        subnet.trunc() == self.subnet.trunc()
            || self.had_default_route && link == self.link && self.has_family_of(subnet.addr())
    }

    pub(super) fn is_forgotten(&self, now: Instant) -> bool {
        now > self.time + REMEMBERED
    }

    fn has_family_of(&self, address: IpAddr) -> bool {
        address.is_ipv4() == self.subnet.addr().is_ipv4()
    }

    pub(super) fn cuts_off(&self, target: IpAddr, takes_default_route: bool) -> bool {
        let was_routed =
            takes_default_route && self.had_default_route && self.has_family_of(target);
        (was_routed || self.subnet.contains(&target)) && !self.bypassed.contains(&target)
    }

    pub(super) fn note_answer(&mut self, target: IpAddr) {
        if self.cuts_off(target, true) {
            self.bypassed.insert(target);
        }
    }
}
