//! What decides how a message is written on the wire, beyond its fields' types and numbers.

use super::features::Feature;
use super::options::settings::is_message_set;
use super::{Enum, Field, Item, Message};

impl Field<'_> {
    /// Whether a parser refuses a string of this field that is not UTF-8.
    pub fn verifies_utf8(self) -> bool {
        self.feature(Feature::Utf8Validation) == "VERIFY"
    }
}

impl Enum<'_> {
    /// Whether a parser takes a number that it does not declare for an unknown field.
    pub fn is_closed(self) -> bool {
        Feature::EnumType.of(self.file.syntax(), &self.syntax.options, self.syntax.parent)
            == "CLOSED"
    }
}

impl<'a> Message<'a> {
    /// The extensions that any file adds to it as fields. Those of a message set are not fields.
    pub fn extension_fields(self) -> Vec<Field<'a>> {
        if self.syntax().extension_ranges.is_empty() || is_message_set(self) {
            return Vec::new();
        }
        let files = self.file.index.all_files();
        let files = files.filter(|it| !it.syntax().tree().extends.is_empty());
        let fields = files.flat_map(|it| it.symbols()).filter_map(|it| match it {
            Item::Field(field) if field.extendee()?.name() == self.full_name() => Some(field),
            _ => None,
        });
        fields.collect()
    }
}
