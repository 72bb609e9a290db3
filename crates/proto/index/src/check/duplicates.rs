//! Names that one file declares twice.

use super::checker::Checker;
use crate::resolver::Named;
use crate::schema::{Item, Message};

impl Checker<'_, '_> {
    pub(super) fn check_duplicate_names(&mut self) {
        for [first, later] in self.file.duplicates() {
            let (_, name) = first.key();
            let (kind, line) = (first.kind(), self.line(first.offset()));
            let taken = format!("`{name}` is already defined as {kind} on line {line}");
            match (first, later) {
                // Two maps of one name are reported as fields.
                (Named::MapEntry(one), Named::MapEntry(other)) if one.name() == other.name() => {}
                (_, Named::MapEntry(map)) => {
                    let message = map.parent.map(|id| {
                        Item::Message(Message {
                            file: self.file,
                            id,
                        })
                    });
                    let offset = message.map_or(later.offset(), Item::offset);
                    self.error("NAME_DUPLICATE", offset, format_args!("{taken}, but the map `{}` needs that name for its entry type; rename one of them", map.name()));
                }
                (Named::Item(Item::Value(one)), Named::Item(Item::Value(other)))
                    if !std::ptr::eq(one.parent.syntax, other.parent.syntax) =>
                {
                    self.error("NAME_DUPLICATE", later.offset(), format_args!("{taken}. Enum values share the scope around their enums, so prefix each with its enum's name"));
                }
                _ => self.error(
                    "NAME_DUPLICATE",
                    later.offset(),
                    format_args!("{taken}; rename or remove one of them"),
                ),
            }
        }
    }
}
