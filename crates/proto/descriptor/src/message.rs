//! The descriptor of a message, with the oneofs that protoc adds to it.

use std::borrow::Cow;

use foldhash::HashSet;
use proto_index::{Field, Item, Message, Site, is_message_set};
use proto_syntax::{FieldType, NumberRange, Reserved, Visibility};

use crate::field::is_proto3_optional;
use crate::file::{Encoder, Scope};
use crate::numbers::{message, oneof, range};

impl<'a> Encoder<'a> {
    /// `scopes` has that of each message of the file.
    pub(crate) fn message(&mut self, number: u32, own: Message<'a>, scopes: &[Scope<'a>]) {
        let (syntax, scope) = (own.syntax(), &scopes[own.id() as usize]);
        self.named(number, &Item::Message(own).name(), |encoder| {
            let mut synthetic_oneofs = syntax.oneofs.len() as u32..;
            for field in own.fields() {
                let oneof = match is_proto3_optional(field) {
                    true => synthetic_oneofs.next(),
                    false => field.syntax().oneof,
                };
                encoder.field(message::FIELD, field, oneof);
            }
            encoder.nested_types(own, scopes);
            for &enumeration in &scope.enums {
                encoder.enumeration(message::ENUM_TYPE, enumeration);
            }
            for statement in &syntax.extension_ranges {
                for &numbers in &statement.ranges {
                    encoder.nested(message::EXTENSION_RANGE, |encoder| {
                        encoder.range(numbers.first, end(own, numbers));
                        encoder.options(range::OPTIONS, Site::of_ranges(own, statement));
                    });
                }
            }
            for &extension in &scope.extensions {
                encoder.field(message::EXTENSION, extension, None);
            }
            encoder.options(message::OPTIONS, Site::of(Item::Message(own)));
            encoder.oneofs(own);
            let numbers = [message::RESERVED_RANGE, message::RESERVED_NAME];
            encoder.reserved(numbers, &syntax.reserved, |numbers| end(own, numbers));
            encoder.visibility(message::VISIBILITY, syntax.visibility);
        });
    }

    /// The entry type of a map stands among the messages, where its field does.
    fn nested_types(&mut self, own: Message<'a>, scopes: &[Scope<'a>]) {
        let is_map = |field: &Field| matches!(field.syntax().field_type, FieldType::Map { .. });
        let mut maps = own.fields().filter(is_map).peekable();
        for &inner in &scopes[own.id() as usize].messages {
            let is_earlier = |map: &Field| map.syntax().name.start < inner.syntax().name.start;
            while let Some(map) = maps.next_if(is_earlier) {
                self.map_entry(map);
            }
            self.message(message::NESTED_TYPE, inner, scopes);
        }
        maps.for_each(|map| self.map_entry(map));
    }

    fn oneofs(&mut self, own: Message<'a>) {
        let (file, stated) = (self.file.syntax(), &own.syntax().oneofs);
        for it in stated {
            self.named(message::ONEOF_DECL, file.text(it.name), |encoder| {
                encoder.options(oneof::OPTIONS, Site::of_oneof(own, it));
            });
        }
        let mut taken: Option<HashSet<Cow<str>>> = None;
        for field in own.fields().filter(|it| is_proto3_optional(*it)) {
            let taken = taken.get_or_insert_with(|| {
                let oneofs = stated.iter().map(|it| file.text(it.name).into());
                own.fields().map(Field::name).chain(oneofs).collect()
            });
            let mut name = field.name().into_owned();
            if !name.starts_with('_') {
                name.insert(0, '_');
            }
            while taken.contains(name.as_str()) {
                name.insert(0, 'X');
            }
            self.named(message::ONEOF_DECL, &name, |_| {});
            taken.insert(name.into());
        }
    }

    pub(crate) fn reserved(
        &mut self,
        [ranges, names]: [u32; 2],
        entries: &[Reserved],
        end: impl Fn(NumberRange) -> i32,
    ) {
        for entry in entries {
            if let Reserved::Numbers(numbers) = *entry {
                self.nested(ranges, |it| it.range(numbers.first, end(numbers)));
            }
        }
        let file = self.file.syntax();
        for entry in entries {
            match *entry {
                Reserved::QuotedName(name) => self.wire.bytes(names, file.bytes(name)),
                Reserved::Name(name) => self.wire.bytes(names, file.text(name)),
                Reserved::Numbers(_) => {}
            }
        }
    }

    fn range(&mut self, start: i32, end: i32) {
        self.wire.integer(range::START, start);
        self.wire.integer(range::END, end);
    }

    pub(crate) fn visibility(&mut self, number: u32, visibility: Visibility) {
        match visibility {
            Visibility::Unstated => {}
            Visibility::Local => self.wire.integer(number, 1),
            Visibility::Export => self.wire.integer(number, 2),
        }
    }
}

/// The number after the last of a message's range.
fn end(message: Message, numbers: NumberRange) -> i32 {
    match numbers.last {
        Some(last) => last.wrapping_add(1),
        None if is_message_set(message) => i32::MAX,
        None => 1 << 29,
    }
}
