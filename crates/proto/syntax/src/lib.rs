//! Parses Protocol Buffers source: proto2, proto3 and Editions.
//!
//! [`parse`] does no I/O and never gives up on a file: it returns what it could read, with a
//! diagnostic for each thing that it could not. It knows one file at a time, so what a name
//! refers to, and whether a declaration is allowed, is left to `proto-index`.
//!
//! The tree holds spans of the source. Comments, strings and line numbers are worked out when
//! they are asked for, since most of a large project is never shown.

mod braces;
mod comments;
mod diagnostic;
mod file;
mod lexer;
mod literal;
mod parser;
mod tokens;
mod tree;

pub use comments::Gap;
pub use diagnostic::{Diagnostic, Severity};
pub use file::{File, Position};
pub use tree::*;

/// The longest source that [`parse`] accepts, in bytes.
pub const MAX_SOURCE_BYTES: usize = u32::MAX as usize;

/// How deep blocks and option values may nest, together.
pub const MAX_NESTING: usize = 100;

/// Parses one file.
///
/// # Panics
///
/// If `source` is longer than [`MAX_SOURCE_BYTES`].
pub fn parse(source: String) -> File {
    assert!(source.len() <= MAX_SOURCE_BYTES, "spans are 32 bits wide");
    let mut reading = parser::parse(&source, &[]);
    if !reading.diagnostics.is_empty() {
        let unclosed = braces::unclosed(&source, &reading.unopened);
        if !unclosed.is_empty() {
            reading = parser::parse(&source, &unclosed);
        }
    }
    File::new(source, reading.tree, reading.diagnostics)
}
