//! ICMP echo over IPv4 and IPv6.
//!
//! What the network did with an echo is an [`Outcome`]. What went wrong on this machine is a
//! [`PingError`], and is never passed off as a timeout.

mod channel;
mod error;
mod pending;
mod pinger;
mod statistics;
mod trace;

use std::net::IpAddr;
use std::num::NonZeroU8;
use std::time::Duration;

pub use error::PingError;
pub use net_system::icmp::AnswerKind;
pub use pinger::Pinger;
pub use statistics::{RoundTrips, Statistics};
pub use trace::{Trace, TraceEnd};

/// What to send, and how long to wait.
#[derive(Clone, Copy, Debug)]
pub struct Echo {
    /// The size without the ICMP and IP headers. An echo larger than the path's MTU is fragmented.
    pub payload_bytes: u16,
    pub ttl: NonZeroU8,
    pub timeout: Duration,
}

impl Echo {
    /// This echo only asks whether a host is there, and waits briefly enough for a tool call.
    pub const BRIEF: Echo = Echo {
        payload_bytes: 56,
        ttl: NonZeroU8::new(64).unwrap(),
        timeout: Duration::from_secs(1),
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Answered(Answer),
    Timeout,
}

/// An ICMP message that an echo brought back, from its target or from a router on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub kind: AnswerKind,
    pub sender: IpAddr,
    pub round_trip: Duration,
    /// What was left of the answer's own TTL or hop limit.
    pub ttl: u8,
}

impl Outcome {
    pub fn answer(self) -> Option<Answer> {
        match self {
            Self::Answered(answer) => Some(answer),
            Self::Timeout => None,
        }
    }

    /// The answer, if it came from the target.
    pub fn reply(self) -> Option<Answer> {
        self.answer()
            .filter(|answer| answer.kind == AnswerKind::Reply)
    }
}
