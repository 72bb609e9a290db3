//! MIB names, OIDs, indexes and value rendering. It knows nothing of the network.
//!
//! [`Mibs`] answers questions from one compact `table`. The built-in one is committed. A
//! [`MibLibrary`] compiles the user's files into another, once, when they are added.

mod compile;
mod facts;
mod index;
mod library;
mod mibs;
mod object;
mod render;
mod resolve;
mod search;
mod standard;
mod table;
mod tree;
mod value;
mod words;

pub use library::{AddReport, LibraryError, MibLibrary, Problem, Progress};
pub use mibs::{Mibs, numeric};
pub use object::{Object, Syntax};
pub use resolve::ResolveError;
pub use standard::standard_table;
pub use tree::Branch;
pub use value::Value;
pub use words::{Access, BaseType, Kind, Status};
