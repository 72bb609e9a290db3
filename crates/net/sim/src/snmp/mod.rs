//! The SNMP agent. async-snmp gives the encoding and the ciphers; its own agent cannot misbehave.

mod agent;
mod counter;
mod interface;
mod layout;
mod mistype;
mod objects;
mod operations;
mod socket;
mod usm;

pub(crate) use agent::Agent;
pub use agent::Requests;
pub(crate) use socket::serve;
