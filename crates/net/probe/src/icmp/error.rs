//! Why an echo never left this machine.

use std::io::{self, ErrorKind};
use std::net::IpAddr;

#[derive(Debug, thiserror::Error)]
pub enum PingError {
    #[error(
        "this process may not send ICMP; allow it with \
         `sudo sysctl -w net.ipv4.ping_group_range=\"0 2147483647\"` (which covers IPv6 too), \
         or give the executable a capability with `sudo setcap cap_net_raw+ep FILE` and restart it"
    )]
    NoPermission,
    #[error("cannot open an ICMP socket to ping {target}: {cause}")]
    Open { target: IpAddr, cause: io::Error },
    #[error("this machine has no route to {target}; check its interfaces and routing table")]
    NoRoute { target: IpAddr },
    #[error(
        "this machine could not send an echo to {target}: {cause}{}",
        hint(cause)
    )]
    Send { target: IpAddr, cause: io::Error },
    #[error("too many echoes are waiting on this machine to ping {target} now; try again")]
    Overloaded { target: IpAddr },
}

impl PingError {
    pub(super) fn opening(target: IpAddr, cause: io::Error) -> Self {
        match cause.kind() {
            ErrorKind::PermissionDenied => Self::NoPermission,
            _ => Self::Open { target, cause },
        }
    }

    pub(super) fn sending(target: IpAddr, cause: io::Error) -> Self {
        match cause.kind() {
            ErrorKind::NetworkUnreachable | ErrorKind::HostUnreachable => Self::NoRoute { target },
            _ => Self::Send { target, cause },
        }
    }
}

fn hint(cause: &io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::PermissionDenied => {
            "; its firewall or a route forbids it, or that is a subnet's broadcast address"
        }
        ErrorKind::InvalidInput => "; check for a blackhole route",
        ErrorKind::AddrNotAvailable => "; it has no address to send from",
        ErrorKind::OutOfMemory => {
            "; if its neighbour table is full, raise gc_thresh3 in net.ipv4.neigh.default \
             or net.ipv6.neigh.default"
        }
        _ => "",
    }
}
