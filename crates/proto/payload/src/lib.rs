//! Converts messages between JSON and the wire format.
//!
//! A [`Codec`] reads a type from the index when a message first needs it, so a broken or absent
//! file matters only to the fields that use it. What another parser would pass over in silence,
//! such as an unknown field, is reported beside the result.
//!
//! This crate knows nothing of MCP, files or the network.

mod batch;
mod codec;
mod convert;
mod findings;
pub mod frame;
mod hints;
mod json;
mod path;
mod record;
mod rules;
mod schema;
mod subject;
mod text;
mod wire;

pub use codec::{Codec, Converted};
pub use convert::{Conversion, ConvertError, Input, convert};
pub use findings::UnknownField;
pub use json::{JsonError, parse_json};
pub use schema::MessageType;
pub use subject::Subject;
pub use text::{TextError, from_base64, from_hex};
pub use wire::WireError;

/// The largest payload, in bytes. It holds after decompression too.
pub const MAX_BYTES: usize = 64 << 20;

/// How deeply messages may nest, as in protobuf's own parsers.
const MAX_DEPTH: usize = 100;
