//! What a project declares, with names resolved and features applied.
//!
//! These are small handles into an [`Index`]; each fact is worked out when it is asked for.

mod declaration;
mod features;
mod field;
mod literal;
mod options;
mod service;

pub use declaration::{Declaration, Enum, EnumValue, Message, Reserved};
pub use field::{Field, Shape, Type};
pub use options::OptionValue;
pub use service::{Method, Payload, Service};

use crate::Index;
use crate::link::{FileId, LinkedFile};
use crate::source::Source;

#[derive(Clone, Copy)]
pub struct SchemaFile<'a> {
    pub(crate) index: &'a Index,
    pub(crate) id: FileId,
}

impl<'a> SchemaFile<'a> {
    fn linked(self) -> &'a LinkedFile {
        &self.index.linked.files[self.id as usize]
    }

    pub(crate) fn source(self) -> &'a Source {
        &self.linked().source
    }

    fn syntax(self) -> &'a proto_syntax::File {
        &self.source().syntax
    }

    /// The name that importers use, else the shortest that they could.
    pub fn name(self) -> &'a str {
        &self.linked().name
    }

    /// Relative to the project root.
    pub fn path(self) -> &'a str {
        &self.linked().path
    }

    pub fn package(self) -> &'a str {
        &self.source().package
    }
}
