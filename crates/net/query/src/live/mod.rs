//! Questions that are answered by probing now, under the monitor's target policy and the caller's.

mod ping;

mod sites;
mod snmp;
mod target;
mod traceroute;

use std::sync::Arc;

use net_model::Invalid;
use net_probe::icmp::PingError;
use net_probe::{Refusal, ResolveError, TargetPolicy};
use net_text::Text;
use tokio::time::Instant;

pub use net_probe::AddressSpan;
pub use net_probe::icmp::{Answer, AnswerKind, Echo, Outcome, Statistics};
pub use sites::{Departure, FromSite};
pub use snmp::*;
pub use traceroute::Route;

/// What a probe takes from the call that asks for it.
pub struct ProbeContext {
    /// The caller's own rules, which apply besides the monitor's.
    pub restriction: Option<Arc<TargetPolicy>>,
    pub deadline: Instant,
    pub progress: Box<dyn Fn(String) + Send + Sync>,
}

#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    #[error(transparent)]
    Inventory(#[from] crate::Error),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Resolve(#[from] ResolveError),
    #[error(transparent)]
    Ping(#[from] PingError),
    /// The credentials cannot be used, or the agent fails.
    #[error(transparent)]
    Snmp(#[from] Text),
    /// `hint` names a node that the target may be a mistyping of.
    #[error("{what} not found: {cause}{hint}")]
    NoTarget {
        what: &'static str,
        cause: ResolveError,
        hint: String,
    },
    #[error("{0}")]
    Failed(String),
}

impl ProbeError {
    /// The cause, if the target is an IPv4 address that is written wrongly.
    pub fn malformed_address(&self) -> Option<String> {
        match self {
            ProbeError::NoTarget {
                cause: cause @ ResolveError::MalformedIpv4(_),
                ..
            } => Some(cause.to_string()),
            _ => None,
        }
    }
}
