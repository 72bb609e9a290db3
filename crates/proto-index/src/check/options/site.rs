//! Where options stand.

use proto_syntax::{ExtensionRanges, Oneof, OptionSetting};

use crate::check::names::Scope;
use crate::schema::{Item, Message};

/// A kind of declaration that takes options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Target {
    /// The message of `descriptor.proto` that holds them.
    pub(super) options_type: &'static str,
    /// Its name in the `targets` of an option, after `TARGET_TYPE_`.
    pub(super) constant: &'static str,
    pub(super) noun: &'static str,
}

const fn target(options_type: &'static str, constant: &'static str, noun: &'static str) -> Target {
    Target {
        options_type,
        constant,
        noun,
    }
}

pub(super) const FILE: Target = target("FileOptions", "FILE", "a file");
const MESSAGE: Target = target("MessageOptions", "MESSAGE", "a message");
pub(super) const FIELD: Target = target("FieldOptions", "FIELD", "a field");
const ONEOF: Target = target("OneofOptions", "ONEOF", "a oneof");
const RANGE: Target = target(
    "ExtensionRangeOptions",
    "EXTENSION_RANGE",
    "an extension range",
);
const ENUM: Target = target("EnumOptions", "ENUM", "an enum");
const VALUE: Target = target("EnumValueOptions", "ENUM_ENTRY", "an enum value");
const SERVICE: Target = target("ServiceOptions", "SERVICE", "a service");
const METHOD: Target = target("MethodOptions", "METHOD", "a method");

pub(super) const TARGETS: [Target; 9] = [
    FILE, MESSAGE, FIELD, ONEOF, RANGE, ENUM, VALUE, SERVICE, METHOD,
];

/// The options of one declaration.
#[derive(Clone, Copy)]
pub(in crate::check) struct Site<'a> {
    pub(super) target: Target,
    pub(super) settings: &'a [OptionSetting],
    /// Where the search for an extension's name starts.
    pub(super) scope: Scope,
    /// Where the declaration is named.
    pub(super) offset: u32,
}

impl<'a> Site<'a> {
    pub(in crate::check) fn of(item: Item<'a>) -> Site<'a> {
        let target = match item {
            Item::File(_) => FILE,
            Item::Message(_) => MESSAGE,
            Item::Enum(_) => ENUM,
            Item::Service(_) => SERVICE,
            Item::Field(_) => FIELD,
            Item::Value(_) => VALUE,
            Item::Method(_) => METHOD,
        };
        Site {
            target,
            settings: item.settings(),
            scope: Scope::around(item),
            offset: item.offset(),
        }
    }

    pub(in crate::check) fn of_oneof(message: Message, oneof: &'a Oneof) -> Site<'a> {
        Site {
            target: ONEOF,
            settings: &oneof.options,
            scope: Scope::Message(message.id),
            offset: oneof.name.start,
        }
    }

    pub(in crate::check) fn of_ranges(
        message: Message,
        statement: &'a ExtensionRanges,
    ) -> Site<'a> {
        Site {
            target: RANGE,
            settings: &statement.options,
            scope: Scope::around(Item::Message(message)),
            offset: statement.ranges[0].offset,
        }
    }
}
