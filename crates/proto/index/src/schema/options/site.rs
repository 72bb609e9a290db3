//! Where options stand.

use proto_syntax::{ExtensionRanges, Oneof, OptionSetting};

use super::settings::sets;
use crate::resolver::Scope;
use crate::schema::{Item, Message, SchemaFile};

/// A kind of declaration that takes options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Target {
    /// The message of `descriptor.proto` that holds them.
    pub(crate) options_type: &'static str,
    /// Its name in the `targets` of an option, after `TARGET_TYPE_`.
    pub(crate) constant: &'static str,
    pub(crate) noun: &'static str,
}

const fn target(options_type: &'static str, constant: &'static str, noun: &'static str) -> Target {
    Target {
        options_type,
        constant,
        noun,
    }
}

pub(crate) const FILE: Target = target("FileOptions", "FILE", "a file");
const MESSAGE: Target = target("MessageOptions", "MESSAGE", "a message");
pub(crate) const FIELD: Target = target("FieldOptions", "FIELD", "a field");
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

pub(crate) const TARGETS: [Target; 9] = [
    FILE, MESSAGE, FIELD, ONEOF, RANGE, ENUM, VALUE, SERVICE, METHOD,
];

/// The options of one declaration.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub(crate) file: SchemaFile<'a>,
    pub(crate) target: Target,
    pub settings: &'a [OptionSetting],
    /// Where the search for an extension's name starts.
    pub(crate) scope: Scope,
    /// Where the declaration is named.
    pub(crate) offset: u32,
}

impl<'a> Site<'a> {
    pub fn of(item: Item<'a>) -> Site<'a> {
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
            file: item.file(),
            target,
            settings: item.settings(),
            scope: Scope::around(item),
            offset: item.offset(),
        }
    }

    pub fn of_oneof(message: Message<'a>, oneof: &'a Oneof) -> Site<'a> {
        Site {
            file: message.file,
            target: ONEOF,
            settings: &oneof.options,
            scope: Scope::Message(message.id),
            offset: oneof.name.start,
        }
    }

    pub fn of_ranges(message: Message<'a>, statement: &'a ExtensionRanges) -> Site<'a> {
        Site {
            file: message.file,
            target: RANGE,
            settings: &statement.options,
            scope: Scope::around(Item::Message(message)),
            offset: statement.ranges[0].offset,
        }
    }

    /// Its settings but a field's `default` and `json_name`, which are only written like options.
    pub fn options(self) -> impl Iterator<Item = &'a OptionSetting> {
        self.settings.iter().filter(move |setting| {
            let is = |name| sets(self.file.syntax(), setting, name);
            !((is("default") || is("json_name")) && self.target == FIELD)
        })
    }
}

impl<'a> Item<'a> {
    /// Its own options, then those of a message's oneofs and extension ranges.
    pub fn sites(self) -> impl Iterator<Item = Site<'a>> {
        let message = match self {
            Item::Message(message) => Some(message),
            _ => None,
        };
        let inner = message.into_iter().flat_map(|message| {
            let syntax = message.syntax();
            let oneofs = (syntax.oneofs.iter()).map(move |it| Site::of_oneof(message, it));
            let ranges = (syntax.extension_ranges.iter()).filter(|it| !it.options.is_empty());
            oneofs.chain(ranges.map(move |it| Site::of_ranges(message, it)))
        });
        std::iter::once(Site::of(self)).chain(inner)
    }

    /// The one of its sites that has `setting`.
    pub(crate) fn site_of(self, setting: &OptionSetting) -> Site<'a> {
        let has =
            |site: &Site| (site.settings.as_ptr_range()).contains(&std::ptr::from_ref(setting));
        self.sites().find(has).unwrap_or_else(|| Site::of(self))
    }
}
