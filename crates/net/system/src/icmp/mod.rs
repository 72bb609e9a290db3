//! A socket that sends ICMP echoes, and reads the replies and errors that they bring back.

mod message;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod socket;

use std::net::IpAddr;
use std::time::SystemTime;

pub use message::{EchoMessage, Token, payload};
pub use socket::Socket;

/// A reply, or an error with the request that it quotes.
pub struct Arrival<'a> {
    pub kind: AnswerKind,
    pub sender: IpAddr,
    /// The destination of the request that an error quotes.
    pub quoted_target: Option<IpAddr>,
    pub echo: EchoMessage<'a>,
    pub ttl: u8,
    /// The kernel's stamp, which leaves out the time that the packet waited to be read.
    pub received_at: SystemTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerKind {
    Reply,
    TimeExceeded,
    Unreachable,
    /// A link's MTU is too small, and fragmenting to the size that the router gave did not help.
    TooBig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    V4,
    V6,
}

impl Family {
    pub fn of(address: IpAddr) -> Self {
        match address {
            IpAddr::V4(_) => Self::V4,
            IpAddr::V6(_) => Self::V6,
        }
    }
}
