//! Why an echo never left this machine.

use std::io::{self, ErrorKind};
use std::net::IpAddr;

use net_text::{Text, ToText, catalogue};

#[derive(Debug, thiserror::Error)]
#[error("{}", self.to_text())]
pub enum PingError {
    NoPermission,
    Open { target: IpAddr, cause: io::Error },
    NoRoute { target: IpAddr },
    Send { target: IpAddr, cause: io::Error },
    Overloaded { target: IpAddr },
}

impl ToText for PingError {
    fn to_text(&self) -> Text {
        match self {
            Self::NoPermission => catalogue::icmp_forbidden(),
            Self::Open { target, cause } => catalogue::no_icmp_socket(target, cause),
            Self::NoRoute { target } => catalogue::no_route(target),
            Self::Send { target, cause } => {
                catalogue::echo_not_sent(target, cause).then(hint(cause))
            }
            Self::Overloaded { target } => catalogue::too_many_echoes(target),
        }
    }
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

fn hint(cause: &io::Error) -> Option<Text> {
    Some(match cause.kind() {
        ErrorKind::PermissionDenied => catalogue::echo_forbidden(),
        ErrorKind::InvalidInput => catalogue::check_blackhole(),
        ErrorKind::AddrNotAvailable => catalogue::no_source_address(),
        ErrorKind::OutOfMemory => catalogue::raise_neighbour_limit(),
        _ => return None,
    })
}
