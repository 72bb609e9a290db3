//! Single network measurements, and the policy on where they may be sent.
//!
//! A probe takes a [`Target`], and only [`TargetPolicy::permit`] makes one, so no probe can skip
//! the policy. A [`Prober`] runs one try of a [`Check`]. Scheduling, retries and states belong to
//! the caller.

mod checks;
mod courier;
mod fault;
pub mod icmp;
#[cfg_attr(target_os = "linux", path = "inbound_linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "inbound_unsupported.rs")]
mod inbound;
mod invalid;
mod machine;
mod neighbours;
mod own_links;
mod pacer;
mod policy;
mod prober;
mod resolve;
pub mod snmp;
mod sockets;
mod span;
mod survey;
mod transport;

pub use checks::{
    Check, Destination, POLLING_TYPES, PollingType, Probe, RdapServer, Registration, Watch,
};
pub use courier::{Courier, Mail, MailAddress, MailServer, MailTls, Undelivered, Webhook};
pub use inbound::Backlog;
pub use invalid::InvalidCheck;
pub use machine::OwnAddresses;
pub use neighbours::{Neighbour, confirmed_neighbours, own_neighbours};
pub use own_links::OWN_LINK_REASON;
pub use pacer::Pacer;
pub use policy::{AddressRange, InvalidRange, Refusal, Target, TargetPolicy};
pub use prober::{AccessError, Poll, Prober, TargetError};
pub use resolve::{RESOLVE_TIMEOUT, ResolveError, is_global_unicast, resolve};
pub use span::{AddressSpan, InvalidSpan};
pub use survey::DeviceAgent;
pub use transport::CONNECTION_REFUSED;
