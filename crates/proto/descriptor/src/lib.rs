//! Writes the `FileDescriptorSet` that protoc would.
//!
//! Each file goes straight from its syntax tree to bytes, with no tree of descriptors between, so
//! fields are written in the order of their numbers in `descriptor.proto`. What a name or an
//! option means, and whether a file is valid, is left to `proto-index`.

mod enumeration;
mod error;
mod fidelity;
mod field;
mod file;
mod message;
mod numbers;
mod options;
mod selection;
mod set;
mod source_info;
mod value;
mod wire;

pub use error::BuildError;
pub use set::{DescriptorSet, Flags};
