//! Finds a project's `.proto` files, links them, and answers questions about them.
//!
//! A [`Project`] hands out an [`Index`], which is a snapshot of the files as they are at that
//! moment. Broken input gives a partial index with [`Index::warnings`], not an error. Names are
//! resolved when they are asked for, so an edit costs one parse and no pass over every field.
//!
//! This crate knows nothing of MCP or of the form that answers take.

mod baseline;
mod breaking;
mod buf;
mod cel;
mod check;
mod describe;
mod diagnostic;
mod disk;
mod error;
mod example;
mod fix;
mod git;
mod hash_table;
mod index;
mod layout;
mod link;
mod lint;
mod lookup;
mod mentions;
mod preview;
mod project;
mod references;
mod resolver;
mod schema;
mod scope;
mod search;
mod source;
mod summary;
mod validation;
mod warnings;
mod well_known;
mod write;

pub use baseline::{Against, Baseline};
pub use breaking::{BreakingChange, Comparison, Level};
pub use describe::NOT_FOUND;
pub use diagnostic::{Diagnostic, Edit, statement};
pub use error::{Error, ReadError};
pub use example::{Commands, Example, ExampleError};
pub use fix::{Fixed, MAX_FIX_PASSES, compatible_fixes};
pub use git::GitError;
pub use index::{Counts, Index, Kind};
pub use layout::{
    CONFIG_FILE, Environment, MANIFESTS, OUTPUT_DIRECTORIES, TOOL_DIRECTORIES, TOOL_MARKERS,
};
pub use lint::Lint;
pub use lookup::{LookupError, Target, fold};
pub use mentions::{Form, Mention, Mentions, Text, whole_words};
pub use preview::{Changes, Preview};
pub use project::{Project, Projects};
pub use proto_syntax::{Position, Scalar, Severity};
pub use references::{Reach, Reached, Reference, Role};
pub use resolver::{Resolver, Use, is_keyword};
pub use schema::*;
pub use search::{Caveat, Findings, Route, Search, SearchError};
pub use validation::{Validator, Value as RuleValue, Violation};
pub use write::{Draft, Editor, WriteError};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// The most `.proto` files in a project.
pub const MAX_FILES: usize = 200_000;

/// The most directories that are searched for them.
pub const MAX_DIRECTORIES: usize = 500_000;
