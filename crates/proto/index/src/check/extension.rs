//! Extensions, against the messages that they extend.

use foldhash::HashMap;
use proto_syntax::Edition;

use super::checker::Checker;
use super::damage::is_intact;
use super::declarations::Declared;
use super::field::{Held, is_delimited};
use super::message::{INTERNAL_NUMBERS, is_internal, max_number};
use super::ranges::{Range, Ranges};
use crate::resolver::{Scope, Use};
use crate::schema::options::settings::{is_lite, is_message_set};
use crate::schema::{Field, Item, Message};

/// What the extensions of one message in one file are checked against.
pub(super) struct Extendable<'a> {
    ranges: Ranges,
    declared: Declared,
    taken: HashMap<i32, Field<'a>>,
}

impl<'a> Extendable<'a> {
    fn new(message: Message<'a>) -> Extendable<'a> {
        let max = max_number(message);
        let ranges = message
            .syntax()
            .extension_ranges
            .iter()
            .flat_map(|it| &it.ranges);
        Extendable {
            ranges: ranges.map(|range| Range::new(*range, max)).collect(),
            declared: Declared::of(message),
            taken: HashMap::default(),
        }
    }

    fn number_problem(
        &mut self,
        extendee: Message,
        field: Field<'a>,
    ) -> Option<(&'static str, String)> {
        const RANGES_SHOWN: usize = 5;
        let (name, number) = (extendee.full_name(), field.number());
        let first = *self.taken.entry(number).or_insert(field);
        if self.ranges.containing(number.into()).is_none() && is_intact(extendee.file) {
            let ranges: Vec<_> = self
                .ranges
                .iter()
                .take(RANGES_SHOWN)
                .map(|range| range.to_string())
                .collect();
            return Some((
                "NUMBER_OUT_OF_RANGE",
                match ranges.is_empty() {
                    true => format!("`{name}` has no `extensions` range, so it cannot be extended"),
                    false => format!(
                        "{number} is not an extension number of `{name}`; use one of {}",
                        ranges.join(", ")
                    ),
                },
            ));
        }
        if is_internal(number.into()) {
            return Some((
                "NUMBER_RESERVED",
                format!(
                    "field numbers {INTERNAL_NUMBERS} are kept for protobuf itself; choose another"
                ),
            ));
        }
        (first.syntax.name != field.syntax.name).then(|| {
            (
                "NUMBER_DUPLICATE",
                format!(
                    "extension number {number} of `{name}` is already used by `{}`; choose another",
                    first.name()
                ),
            )
        })
    }
}

fn holds_options(message: Message) -> bool {
    let name = message.full_name().strip_prefix("google.protobuf.");
    name.and_then(|name| name.strip_suffix("Options"))
        .is_some_and(|kind| {
            matches!(
                kind,
                "File"
                    | "Message"
                    | "Field"
                    | "Oneof"
                    | "ExtensionRange"
                    | "Enum"
                    | "EnumValue"
                    | "Service"
                    | "Method"
            )
        })
}

impl<'a> Checker<'a, '_> {
    pub(super) fn check_extension(&mut self, field: Field<'a>) {
        let held = self.check_field(field);
        let Some(name) = field.extendee else {
            return;
        };
        let Some(item @ Item::Message(extendee)) =
            self.resolve(Scope::within(field.parent), name, Use::Message)
        else {
            return;
        };
        let offset = name.0.start;
        self.check_access(item, offset);
        if self.edition == Edition::Proto3 && !holds_options(extendee) {
            self.error("EXTENSION_NOT_ALLOWED", offset, "proto3 can extend only the option messages of descriptor.proto; use proto2 or an edition");
        }
        if is_lite(self.file) && !is_lite(extendee.file) {
            self.error("LITE_RUNTIME_CONFLICT", offset, format_args!("a file with `optimize_for = LITE_RUNTIME` cannot extend `{}`, whose file lacks that option", extendee.full_name()));
        }
        let is_plain_message = !field.is_repeated()
            && !is_delimited(field)
            && matches!(held, Held::Message(_) | Held::Unknown);
        if !is_plain_message && is_message_set(extendee) {
            self.error("MESSAGE_SET_INVALID", self.type_offset(field), "an extension of a message with `message_set_wire_format` must be an optional message");
        }

        let extendable = self
            .extended
            .entry(item.id())
            .or_insert_with(|| Extendable::new(extendee));
        // protoc does not enforce the declarations of descriptor.proto.
        let is_exempt = self.descriptor.is_some_and(|it| it.id == extendee.file.id);
        let range = extendable
            .ranges
            .containing(field.number().into())
            .filter(|_| !is_exempt && is_intact(extendee.file));
        let undeclared = range.and_then(|range| extendable.declared.problem(range, field, held));
        if let Some((rule, problem)) = extendable.number_problem(extendee, field) {
            self.error(rule, self.after_equals(field.syntax.name), problem);
        } else if let Some(problem) = undeclared {
            self.error(
                "EXTENSION_DECLARATION_INVALID",
                offset,
                format_args!("`{}` {problem}", extendee.full_name()),
            );
        }
    }
}
