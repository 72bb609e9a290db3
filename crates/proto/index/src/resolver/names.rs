//! Every name that one file declares, by scope, as protoc has them: fields, oneofs and the types
//! of map entries too, and enum values beside their enum.

use std::borrow::Cow;
use std::hash::BuildHasher;

use proto_syntax::{FieldType, MessageId, Oneof};

use crate::hash_table::with_hash;
use crate::schema::field::camel_case;
use crate::schema::{Enum, EnumValue, Field, Item, Message, SchemaFile, Service};

/// A search looks at no more than so many declarations of one name in one scope.
const MAX_NAMESAKES: usize = 64;

/// A block of one file, or its top.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    Package,
    Message(MessageId),
    /// By where its name is.
    Service(u32),
}

impl Scope {
    pub(crate) fn within(parent: Option<MessageId>) -> Scope {
        parent.map_or(Scope::Package, Scope::Message)
    }

    /// The one that `item` is declared in.
    pub(crate) fn around(item: Item) -> Scope {
        match item {
            Item::File(_) | Item::Service(_) => Scope::Package,
            Item::Message(message) => Scope::within(message.syntax().parent),
            Item::Enum(enumeration) => Scope::within(enumeration.syntax.parent),
            Item::Value(value) => Scope::within(value.parent.syntax.parent),
            Item::Field(field) => Scope::within(field.parent),
            Item::Method(method) => Scope::of_service(method.service),
        }
    }

    pub(crate) fn of_service(service: Service) -> Scope {
        Scope::Service(service.syntax.name.start)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Named<'a> {
    Item(Item<'a>),
    Oneof(Message<'a>, &'a Oneof),
    /// The message that protoc makes for this map field.
    MapEntry(Field<'a>),
    Package,
}

impl<'a> Named<'a> {
    /// The scope that it is declared in, and its name there. A package is in no file's table.
    pub(crate) fn key(self) -> (Scope, Cow<'a, str>) {
        match self {
            Named::Item(item) => (Scope::around(item), item.name()),
            Named::Oneof(message, oneof) => (
                Scope::Message(message.id),
                message.file.syntax().text(oneof.name).into(),
            ),
            Named::MapEntry(field) => (
                Scope::within(field.parent),
                (camel_case(field.written_name(), true) + "Entry").into(),
            ),
            Named::Package => (Scope::Package, "".into()),
        }
    }

    pub(crate) fn offset(self) -> u32 {
        match self {
            Named::Item(item) => item.offset(),
            Named::Oneof(_, oneof) => oneof.name.start,
            Named::MapEntry(field) => field.syntax.name.start,
            Named::Package => 0,
        }
    }

    /// Such as `an enum`.
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Named::Item(Item::File(_)) => "a file",
            Named::Item(Item::Message(_)) => "a message",
            Named::Item(Item::Enum(_)) => "an enum",
            Named::Item(Item::Service(_)) => "a service",
            Named::Item(Item::Field(field)) if field.is_extension() => "an extension",
            Named::Item(Item::Field(_)) => "a field",
            Named::Item(Item::Value(_)) => "an enum value",
            Named::Item(Item::Method(_)) => "a method",
            Named::Oneof(..) => "a oneof",
            Named::MapEntry(_) => "the entry type of a map",
            Named::Package => "a package",
        }
    }

    /// protoc declares names in this order, and blames the later of two.
    fn turn(self) -> (u8, u32) {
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
            Named::Item(Item::Message(it)) if it.syntax().parent.is_none() => 0,
            Named::Oneof(..) | Named::Package => 0,
            Named::Item(Item::Field(field)) if !field.is_extension() => 1,
            Named::Item(Item::Enum(_) | Item::Value(_)) => 2,
            Named::Item(Item::Service(_) | Item::Method(_) | Item::File(_)) => 3,
            Named::Item(Item::Field(_)) => 4,
            Named::Item(Item::Message(_)) | Named::MapEntry(_) => 5,
        };
        (kind, offset)
    }
}

/// In order of hash, and namesakes in the order in which protoc declares them. It depends on one
/// file alone, so it is kept with the parse.
pub(crate) struct Names(Box<[(u32, Slot)]>);

/// A symbol by its position, and the part of it that has the name.
#[derive(Clone, Copy)]
struct Slot(u32, Part);

#[derive(Clone, Copy)]
enum Part {
    Whole,
    Member(u32),
    Oneof(u32),
    MapEntry(u32),
}

fn hash(scope: Scope, name: &str) -> u32 {
    foldhash::quality::FixedState::default().hash_one((scope, name)) as u32
}

impl Names {
    fn of(file: SchemaFile) -> Names {
        let mut entries = Vec::new();
        for (symbol, item) in (0..).zip(file.symbols()) {
            let mut add = |part, named: Named| {
                let (scope, name) = named.key();
                entries.push((hash(scope, &name), Slot(symbol, part)));
            };
            add(Part::Whole, Named::Item(item));
            for (at, member) in (0..).zip(item.members()) {
                add(Part::Member(at), Named::Item(member));
                if let Item::Field(field) = member
                    && let FieldType::Map { .. } = field.syntax.field_type
                {
                    add(Part::MapEntry(at), Named::MapEntry(field));
                }
            }
            if let Item::Message(message) = item {
                for (at, oneof) in (0..).zip(&message.syntax().oneofs) {
                    add(Part::Oneof(at), Named::Oneof(message, oneof));
                }
            }
        }
        let turn = |slot: Slot| slot.named(file).turn();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| turn(a.1).cmp(&turn(b.1))));
        Names(entries.into())
    }
}

impl Slot {
    fn named(self, file: SchemaFile<'_>) -> Named<'_> {
        let Slot(symbol, part) = self;
        match (file.item_at(symbol, None), part) {
            (Item::Message(message), Part::Oneof(at)) => {
                Named::Oneof(message, &message.syntax().oneofs[at as usize])
            }
            (Item::Message(message), Part::MapEntry(at)) => {
                Named::MapEntry(message.field(&message.syntax().fields[at as usize]))
            }
            (item, Part::Member(at)) => Named::Item(item.member(at as usize).unwrap_or(item)),
            (item, _) => Named::Item(item),
        }
    }
}

impl<'a> SchemaFile<'a> {
    fn names(self) -> &'a [(u32, Slot)] {
        &self.source().declared.get_or_init(|| Names::of(self)).0
    }

    /// What has `name` in `scope`. A valid file has at most one.
    pub(super) fn namesakes(self, scope: Scope, name: &str) -> impl Iterator<Item = Named<'a>> {
        let near = with_hash(self.names(), hash(scope, name)).iter();
        near.take(MAX_NAMESAKES)
            .map(move |(_, slot)| slot.named(self))
            .filter(move |named| named.key() == (scope, name.into()))
    }

    /// What protoc takes `name` in `scope` for.
    pub(crate) fn declared(self, scope: Scope, name: &str) -> Option<Named<'a>> {
        self.namesakes(scope, name).next()
    }

    /// Each declaration that lost its name, after the one that has it.
    pub(crate) fn duplicates(self) -> impl Iterator<Item = [Named<'a>; 2]> {
        let runs = self.names().chunk_by(|a, b| a.0 == b.0);
        runs.flat_map(move |run| {
            (1..run.len()).filter_map(move |at| {
                let later = run[at].1.named(self);
                let mut earlier = run[..at].iter().map(|(_, slot)| slot.named(self));
                Some([earlier.find(|it| it.key() == later.key())?, later])
            })
        })
    }
}

impl<'a> Message<'a> {
    pub(crate) fn field_named(self, name: &str) -> Option<Field<'a>> {
        let mut namesakes = self.file.namesakes(Scope::Message(self.id), name);
        namesakes.find_map(|named| match named {
            Named::Item(Item::Field(field)) if !field.is_extension() => Some(field),
            _ => None,
        })
    }
}

impl<'a> Enum<'a> {
    pub(crate) fn value_named(self, name: &str) -> Option<EnumValue<'a>> {
        let mut namesakes = self.file.namesakes(Scope::within(self.syntax.parent), name);
        namesakes.find_map(|named| match named {
            Named::Item(Item::Value(it)) if std::ptr::eq(it.parent.syntax, self.syntax) => Some(it),
            _ => None,
        })
    }
}
