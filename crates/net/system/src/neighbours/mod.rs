//! This machine's neighbour table, which ARP and IPv6's neighbour discovery fill.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod table;

use std::net::IpAddr;
use std::time::Duration;

use net_model::{Mac, global_unicast_from};

pub use table::{confirmed_neighbours, own_neighbours};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbour {
    pub ip: IpAddr,
    pub mac: Mac,
    /// How long ago it was last heard from; zero if the table does not say.
    pub silent_for: Duration,
}

impl Neighbour {
    /// `None` for what is no host's address. A link-local one names a host only with its link.
    pub fn new(ip: &[u8], mac: &[u8], silent_for: Duration) -> Option<Neighbour> {
        let ip = global_unicast_from(ip)?;
        let mac = Mac(mac.try_into().ok()?);
        mac.is_unicast().then_some(Neighbour {
            ip,
            mac,
            silent_for,
        })
    }
}
