//! Conclusions from what the monitor has measured and collected.
//!
//! It sends no packet, writes nothing and reads no clock.

pub mod changes;
pub mod history;
mod layout;
mod masking;
mod measure;
mod topology;
pub mod unusual;

pub use masking::Masker;
pub use measure::rounded;

pub use layout::{Placement, lay_out};
pub use topology::{Location, Move, Reach, ShownEnd, ShownLink, SiteFacts, Topology};
