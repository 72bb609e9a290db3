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

/// glibc's allocator takes a sixth of the time of a check or a conversion. Both executables get this one.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
