//! Calls a server's RPCs, and compares its schema with the files.
//!
//! It connects only to an [`Address`], which cannot be made without passing the host rule. It uses
//! no proxy, follows no redirect and never sends a request twice. Messages are left to
//! `proto-payload`.

mod address;
mod compare;
mod error;
mod headers;
mod redact;
mod rpc;
mod status;
mod transport;

pub use address::{Address, AllowedHost};
pub use compare::{Comparison, Difference, compare};
pub use error::CallError;
pub use headers::Headers;
pub use rpc::{Ending, Outcome, Request, call};
pub use status::Code;
pub use transport::{Limits, Protocol};
