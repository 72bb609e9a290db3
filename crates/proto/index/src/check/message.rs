//! A message as a whole: its numbers, ranges and oneofs.

use std::cell::LazyCell;

use foldhash::{HashMap, HashMapExt};
use proto_syntax::Edition;

use super::checker::Checker;
use super::damage::is_intact;
use super::field::is_map;
use super::places::name_offset;
use super::ranges::{Range, Ranges, Reservations};
use crate::schema::options::Site;
use crate::schema::options::settings::{Settings, is_message_set};
use crate::schema::{Item, Message};

pub(super) const MAX_FIELD_NUMBER: i64 = crate::schema::numbers::MAX_FIELD_NUMBER as i64;
/// A range is stored with its end excluded, in 32 bits.
const MAX_RANGE_END: i64 = i32::MAX as i64 - 1;
const MAX_FIELDS: usize = 65_535;
const MAX_DEPTH: usize = 31;

/// The numbers that protobuf keeps for itself.
pub(super) const INTERNAL_NUMBERS: Range = Range {
    first: 19_000,
    last: 19_999,
    offset: 0,
};

/// What `max` stands for in its ranges.
pub(super) fn max_number(message: Message) -> i64 {
    if is_message_set(message) {
        MAX_RANGE_END
    } else {
        MAX_FIELD_NUMBER
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn check_message(&mut self, message: Message<'a>) {
        let (item, syntax) = (Item::Message(message), message.syntax());
        self.check_options(Site::of(item));
        self.check_visibility_keyword(item);
        self.check_size(message);
        self.check_special_kinds(message);
        self.check_oneofs(message);
        let reserved = self.check_reserved(
            &syntax.reserved,
            item.offset(),
            1..=MAX_RANGE_END,
            max_number(message),
        );
        let extensions = self.check_extension_ranges(message, &reserved.numbers);
        self.check_field_numbers(message, &reserved, &extensions);
        self.check_json_names(message);
        for field in message.fields() {
            self.check_field(field);
        }
    }

    fn check_size(&mut self, message: Message) {
        let syntax = message.syntax();
        let messages = &self.syntax.tree().messages;
        let depth =
            std::iter::successors(Some(message.id), |&id| messages[id as usize].parent).count();
        let has_map = || message.fields().any(is_map);
        if depth == MAX_DEPTH + 1 || depth == MAX_DEPTH && has_map() {
            self.error(
                "LIMIT_EXCEEDED",
                syntax.name.start,
                format_args!("messages and maps nest at most {MAX_DEPTH} deep; move this one up"),
            );
        }
        if syntax.fields.len() > MAX_FIELDS {
            self.error(
                "LIMIT_EXCEEDED",
                syntax.name.start,
                format_args!("a message may have at most {MAX_FIELDS} fields; split it"),
            );
        }
    }

    fn check_special_kinds(&mut self, message: Message) {
        if let Some(setting) = Settings::of(Item::Message(message)).get("map_entry") {
            self.error(
                "OPTION_NOT_ALLOWED",
                name_offset(setting),
                "`map_entry` is set only by protoc; use a `map<key, value>` field",
            );
        }
        if !is_message_set(message) {
            return;
        }
        if self.edition == Edition::Proto3 {
            self.error(
                "MESSAGE_SET_INVALID",
                message.syntax().name.start,
                "proto3 has no `message_set_wire_format`; remove the option",
            );
        }
        for field in message.fields() {
            self.error(
                "MESSAGE_SET_INVALID",
                field.syntax.name.start,
                "a message with `message_set_wire_format` has only extensions; remove this field",
            );
        }
    }

    fn check_oneofs(&mut self, message: Message<'a>) {
        let syntax = message.syntax();
        let mut is_empty = vec![is_intact(self.file); syntax.oneofs.len()];
        for oneof in syntax.fields.iter().filter_map(|field| field.oneof) {
            is_empty[oneof as usize] = false;
        }
        for (oneof, is_empty) in syntax.oneofs.iter().zip(is_empty) {
            self.check_options(Site::of_oneof(message, oneof));
            if is_empty {
                self.error(
                    "BLOCK_EMPTY",
                    oneof.name.start,
                    "a oneof needs at least one field",
                );
            }
        }
    }

    fn check_extension_ranges(&mut self, message: Message<'a>, reserved: &Ranges) -> Ranges {
        let (statements, max) = (&message.syntax().extension_ranges, max_number(message));
        let ranges: Vec<_> = statements
            .iter()
            .flat_map(|it| &it.ranges)
            .map(|range| Range::new(*range, max))
            .collect();
        if let Some(range) = ranges.first().filter(|_| self.edition == Edition::Proto3) {
            self.error(
                "EXTENSION_NOT_ALLOWED",
                range.offset,
                "proto3 has no extension ranges; use `google.protobuf.Any`, or an edition",
            );
        }
        for range in &ranges {
            if let Some(other) = reserved.overlapping(range.first, range.last) {
                self.error(
                    "RANGE_OVERLAP",
                    range.offset,
                    format_args!(
                        "extension range {range} overlaps the reserved {other} on line {}",
                        self.line(other.offset)
                    ),
                );
            }
        }
        for statement in statements {
            self.check_options(Site::of_ranges(message, statement));
        }
        self.check_declarations(message);
        self.check_ranges("extension", ranges, 1..=max)
    }

    fn check_field_numbers(
        &mut self,
        message: Message<'a>,
        reserved: &Reservations,
        extensions: &Ranges,
    ) {
        let survey = self.survey;
        let free = LazyCell::new(|| survey.advise(&message.next_free_number()));
        let mut by_number = HashMap::with_capacity(message.fields().len());
        for field in message.fields() {
            let (name, span, number) = (field.name(), field.syntax.name, i64::from(field.number()));
            let first = *by_number.entry(number).or_insert(field);
            if !(1..=MAX_FIELD_NUMBER).contains(&number) {
                self.error(
                    "NUMBER_OUT_OF_RANGE",
                    self.after_equals(span),
                    format_args!(
                        "field number {number} is not within 1 to {MAX_FIELD_NUMBER}; {}",
                        *free
                    ),
                );
            } else if is_internal(number) {
                self.error(
                    "NUMBER_RESERVED",
                    self.after_equals(span),
                    format_args!(
                        "field numbers {INTERNAL_NUMBERS} are kept for protobuf itself; {}",
                        *free
                    ),
                );
            } else if first.syntax.name != span {
                self.error(
                    "NUMBER_DUPLICATE",
                    self.after_equals(span),
                    format_args!(
                        "field number {number} is already used by `{}`; {}",
                        first.name(),
                        *free
                    ),
                );
            }
            for (ranges, state) in [
                (&reserved.numbers, "reserved"),
                (extensions, "kept for extensions"),
            ] {
                if let Some(range) = ranges.containing(number) {
                    self.error("NUMBER_RESERVED", range.offset, format_args!("field `{name}` on line {} uses the number {number}, which is {state}; {}", self.line(span.start), *free));
                }
            }
            if let Some(&offset) = reserved.names.get(&*name) {
                self.error(
                    "NAME_RESERVED",
                    span.start,
                    format_args!(
                        "the name `{name}` is reserved on line {}; choose another",
                        self.line(offset)
                    ),
                );
            }
        }
    }
}

pub(super) fn is_internal(number: i64) -> bool {
    (INTERNAL_NUMBERS.first..=INTERNAL_NUMBERS.last).contains(&number)
}
