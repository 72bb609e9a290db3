//! Single network measurements, and the policy on where they may be sent.
//!
//! A probe takes a [`Target`], and only [`TargetPolicy::permit`] makes one, so no probe can skip
//! the policy. Scheduling, retries and states belong to the caller.

pub mod icmp;
mod invalid;
mod policy;
mod resolve;

pub use invalid::InvalidCheck;
pub use policy::{AddressRange, InvalidRange, Refusal, Target, TargetPolicy};
pub use resolve::{RESOLVE_TIMEOUT, ResolveError, is_global_unicast, resolve};
