//! The descriptor of an enum.

use proto_index::{Enum, Item, Site};

use crate::file::Encoder;
use crate::numbers::{enum_value, enumeration};

impl<'a> Encoder<'a> {
    pub(crate) fn enumeration(&mut self, number: u32, own: Enum<'a>) {
        self.named(number, &Item::Enum(own).name(), |encoder| {
            for value in own.values() {
                encoder.named(enumeration::VALUE, value.name(), |encoder| {
                    encoder.wire.integer(enum_value::NUMBER, value.number());
                    encoder.options(enum_value::OPTIONS, Site::of(Item::Value(value)));
                });
            }
            encoder.options(enumeration::OPTIONS, Site::of(Item::Enum(own)));
            // Unlike a message's range, an enum's includes its end.
            encoder.reserved(
                [enumeration::RESERVED_RANGE, enumeration::RESERVED_NAME],
                &own.syntax().reserved,
                |numbers| numbers.last.unwrap_or(i32::MAX),
            );
            encoder.visibility(enumeration::VISIBILITY, own.syntax().visibility);
        });
    }
}
