//! A field as the bytes have it, and how that stands to its declaration.

use prost::encoding::WireType;

use super::WireError;
use super::cursor::Cursor;
use crate::findings::UnknownField;
use crate::path::Path;
use crate::schema::{Field, Kind, Label};

/// One occurrence of a field, after its tag.
pub(super) struct Occurrence<'o, 'b> {
    /// That of the message that holds it.
    pub(super) outer: &'o Path<'o>,
    pub(super) number: u32,
    pub(super) wire_type: WireType,
    pub(super) offset: usize,
    pub(super) value: Cursor<'b>,
}

impl Occurrence<'_, '_> {
    pub(super) fn error(&self, path: &Path, problem: String) -> WireError {
        error(self.offset, path, problem)
    }

    pub(super) fn unknown(&self, reason: Option<String>) -> UnknownField {
        UnknownField {
            path: self.outer.to_string(),
            number: self.number,
            offset: self.offset,
            value: self.value.describe(self.wire_type),
            reason,
        }
    }
}

pub(super) fn error(offset: usize, path: &Path, problem: String) -> WireError {
    WireError {
        offset,
        path: path.to_string(),
        problem,
        partial: Box::default(),
    }
}

/// A list of numbers may come packed or not, whatever its declaration says.
pub(super) fn accepts(field: &Field, wire_type: WireType) -> bool {
    field.kind.wire_type() == Some(wire_type)
        || wire_type == WireType::LengthDelimited
            && matches!(field.label, Label::List { .. })
            && field.kind.is_packable()
}

pub(super) fn mismatch(field: &Field) -> String {
    match &field.kind {
        Kind::Missing(name) => format!("the type of {}, {name}, was not found", field.name),
        _ => format!("{} has this number, but another wire type", field.name),
    }
}
