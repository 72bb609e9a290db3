//! The MCP client: which servers there are, reaching them, and their tools as one list.

mod child;
mod config;
mod connection;
mod schema;
mod sse;
mod toolbox;

pub(crate) use config::{Server, USUAL_URL};
pub(crate) use toolbox::Toolbox;
