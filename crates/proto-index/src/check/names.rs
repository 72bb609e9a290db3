//! Every name that one file declares, by scope, as protoc has them: fields, oneofs and the types
//! of map entries too, and enum values beside their enum.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};
use proto_syntax::{FieldType, MessageId};

use super::checker::Checker;
use crate::schema::field::camel_case;
use crate::schema::{Field, Item, Message, SchemaFile, Service};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Package,
    Message(MessageId),
    /// By where its name is.
    Service(u32),
}

impl Scope {
    pub(super) fn within(parent: Option<MessageId>) -> Scope {
        parent.map_or(Scope::Package, Scope::Message)
    }

    /// The one that `item` is declared in.
    pub(super) fn around(item: Item) -> Scope {
        match item {
            Item::File(_) | Item::Service(_) => Scope::Package,
            Item::Message(message) => Scope::within(message.syntax().parent),
            Item::Enum(enumeration) => Scope::within(enumeration.syntax.parent),
            Item::Value(value) => Scope::within(value.parent.syntax.parent),
            Item::Field(field) => Scope::within(field.parent),
            Item::Method(method) => Scope::of_service(method.service),
        }
    }

    pub(super) fn of_service(service: Service) -> Scope {
        Scope::Service(service.syntax.name.start)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Named<'a> {
    Item(Item<'a>),
    /// With where its name is.
    Oneof(u32),
    /// The message that protoc makes for this map field.
    MapEntry(Field<'a>),
    Package,
}

impl Named<'_> {
    fn offset(self) -> u32 {
        match self {
            Named::Item(item) => item.offset(),
            Named::Oneof(offset) => offset,
            Named::MapEntry(field) => field.syntax.name.start,
            Named::Package => 0,
        }
    }

    /// Such as `an enum`.
    pub(super) fn kind(self) -> &'static str {
        match self {
            Named::Item(Item::File(_)) => "a file",
            Named::Item(Item::Message(_)) => "a message",
            Named::Item(Item::Enum(_)) => "an enum",
            Named::Item(Item::Service(_)) => "a service",
            Named::Item(Item::Field(field)) if field.is_extension() => "an extension",
            Named::Item(Item::Field(_)) => "a field",
            Named::Item(Item::Value(_)) => "an enum value",
            Named::Item(Item::Method(_)) => "a method",
            Named::Oneof(_) => "a oneof",
            Named::MapEntry(_) => "the entry type of a map",
            Named::Package => "a package",
        }
    }

    /// protoc declares names in this order, and blames the later of two.
    fn turn(self, scope: Scope) -> (u8, u32) {
        let offset = match self {
            Named::Item(Item::Enum(it)) => {
                it.syntax
                    .values
                    .last()
                    .map_or(it.syntax.name, |last| last.name)
                    .end
            }
            _ => self.offset(),
        };
        let kind = match self {
            Named::Item(Item::Message(_)) if scope == Scope::Package => 0,
            Named::Oneof(_) | Named::Package => 0,
            Named::Item(Item::Field(field)) if !field.is_extension() => 1,
            Named::Item(Item::Enum(_) | Item::Value(_)) => 2,
            Named::Item(Item::Service(_) | Item::Method(_) | Item::File(_)) => 3,
            Named::Item(Item::Field(_)) => 4,
            Named::Item(Item::Message(_)) | Named::MapEntry(_) => 5,
        };
        (kind, offset)
    }
}

pub(super) struct Names<'a> {
    declared: HashMap<(Scope, Cow<'a, str>), Named<'a>>,
    /// Those that lost their name to another.
    duplicates: Vec<((Scope, Cow<'a, str>), Named<'a>)>,
    /// For each message that has any.
    required: HashMap<MessageId, Vec<Field<'a>>>,
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, last)| last)
}

impl<'a> Names<'a> {
    pub(super) fn of(file: SchemaFile<'a>) -> Names<'a> {
        let mut names = Names {
            declared: HashMap::with_capacity(file.items().count()),
            duplicates: Vec::new(),
            required: HashMap::default(),
        };
        for item in file.items() {
            names.declare(Scope::around(item), item.name(), Named::Item(item));
            if let Item::Message(message) = item {
                names.declare_implied(message);
            }
        }
        names
    }

    fn declare_implied(&mut self, message: Message<'a>) {
        let scope = Scope::Message(message.id);
        for oneof in &message.syntax().oneofs {
            self.declare(
                scope,
                message.file.syntax().text(oneof.name).into(),
                Named::Oneof(oneof.name.start),
            );
        }
        for field in message.fields() {
            if let FieldType::Map { .. } = field.syntax.field_type {
                let name = camel_case(field.written_name(), true) + "Entry";
                self.declare(scope, name.into(), Named::MapEntry(field));
            } else if field.is_required() {
                self.required.entry(message.id).or_default().push(field);
            }
        }
    }

    fn declare(&mut self, scope: Scope, name: Cow<'a, str>, mut named: Named<'a>) {
        match self.declared.entry((scope, name)) {
            Entry::Vacant(slot) => drop(slot.insert(named)),
            Entry::Occupied(mut slot) => {
                if named.turn(scope) < slot.get().turn(scope) {
                    named = slot.insert(named);
                }
                self.duplicates.push((slot.key().clone(), named));
            }
        }
    }

    pub(super) fn get(&self, scope: Scope, name: &str) -> Option<Named<'a>> {
        self.declared.get(&(scope, name.into())).copied()
    }

    pub(super) fn required_fields(&self, message: Message) -> &[Field<'a>] {
        self.required.get(&message.id).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn names_in(&self, file: SchemaFile<'a>) -> &Names<'a> {
        if file.id == self.file.id {
            &self.names
        } else {
            self.survey.names(file)
        }
    }

    pub(super) fn check_duplicate_names(&mut self) {
        for (key, later) in std::mem::take(&mut self.names.duplicates) {
            let (first, (_, name)) = (self.names.declared[&key], key);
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
