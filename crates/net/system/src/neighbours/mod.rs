//! This machine's neighbour table, which ARP and IPv6's neighbour discovery fill.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod table;

use std::net::IpAddr;
use std::time::Duration;

use net_model::{Mac, is_global_unicast};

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
        let ip = match <[u8; 4]>::try_from(ip) {
            Ok(v4) => IpAddr::from(v4),
            Err(_) => IpAddr::from(<[u8; 16]>::try_from(ip).ok()?).to_canonical(),
        };
        let mac = Mac(mac.try_into().ok()?);
        (is_global_unicast(ip) && mac.is_unicast()).then_some(Neighbour {
            ip,
            mac,
            silent_for,
        })
    }
}
