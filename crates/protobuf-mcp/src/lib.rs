//! The `protobuf-mcp` executable: its command line, its tools and their wire types.
//!
//! What the schemas say is left to `proto-index`, and the protocol to `mcp-kit`.

mod cli;
mod replies;
mod tools;
mod wire;
mod workspace;

pub use cli::{command, run};
pub use tools::server;
pub use workspace::Workspace;
