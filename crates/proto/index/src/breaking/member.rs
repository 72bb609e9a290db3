//! Messages and fields as descriptors have them, where a map is a list of entries of a message
//! that has a key and a value.

use std::borrow::Cow;
use std::fmt;

use proto_syntax::{Label, Scalar};

use super::settings::Setting;
use crate::schema::features::Feature;
use crate::schema::{Enum, Field, Item, Message, Shape, Type};

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Declared(Message<'a>),
    /// The message that is made for this map.
    Entry(Field<'a>),
}

impl<'a> Body<'a> {
    pub(super) fn item(self) -> Item<'a> {
        match self {
            Body::Declared(message) => Item::Message(message),
            Body::Entry(map) => Item::Field(map),
        }
    }

    pub(super) fn declared(self) -> Option<Message<'a>> {
        match self {
            Body::Declared(message) => Some(message),
            Body::Entry(_) => None,
        }
    }

    pub(super) fn members(self) -> Vec<Member<'a>> {
        match self {
            Body::Declared(message) => message.fields().map(Member::new).collect(),
            Body::Entry(field) => {
                let Shape::Map { key, value } = field.shape() else {
                    return Vec::new();
                };
                let member = |(part, held): (Part, Type<'a>)| Member {
                    field,
                    part: Some(part),
                    holds: held.into(),
                };
                [(Part::Key, key), (Part::Value, value)].map(member).into()
            }
        }
    }
}

#[derive(Clone)]
pub(super) enum Holds<'a> {
    Scalar(Scalar),
    Enum(Enum<'a>),
    Message(&'a str),
    Group(&'a str),
    /// The name of the entries' message, and the type as people write it.
    Map(String, String),
    /// As written.
    Unresolved(Cow<'a, str>),
}

impl<'a> From<Type<'a>> for Holds<'a> {
    fn from(held: Type<'a>) -> Holds<'a> {
        match held {
            Type::Scalar(scalar) => Holds::Scalar(scalar),
            Type::Message(message) => Holds::Message(message.full_name()),
            Type::Enum(enumeration) => Holds::Enum(enumeration),
            Type::Unresolved(name) => Holds::Unresolved(name),
        }
    }
}

impl Holds<'_> {
    pub(super) fn name(&self) -> &str {
        match self {
            Holds::Scalar(scalar) => scalar.keyword(),
            Holds::Enum(enumeration) => enumeration.full_name(),
            Holds::Message(name) | Holds::Group(name) => name,
            Holds::Map(name, _) => name,
            Holds::Unresolved(name) => name.trim_start_matches('.'),
        }
    }
}

impl fmt::Display for Holds<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Holds::Enum(_) => write!(out, "enum {}", self.name()),
            Holds::Group(name) => write!(out, "group {name}"),
            Holds::Map(entry, written) => write!(out, "{written} ({entry})"),
            _ => out.write_str(self.name()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cardinality {
    Implicit,
    Explicit,
    Required,
    Repeated,
    Map,
}

#[derive(Clone, Copy)]
pub(super) enum Part {
    Key = 1,
    Value = 2,
}

pub(super) struct Member<'a> {
    pub(super) field: Field<'a>,
    /// Then `field` is a map, and this stands for one side of its entries.
    pub(super) part: Option<Part>,
    pub(super) holds: Holds<'a>,
}

impl<'a> Member<'a> {
    pub(super) fn new(field: Field<'a>) -> Member<'a> {
        let holds = match field.shape() {
            Shape::Plain(held) => held.into(),
            Shape::Group(message) => Holds::Group(message.full_name()),
            Shape::Map { key, value } => Holds::Map(
                field.map_entry_name(),
                format!("map<{}, {}>", key.name(), value.name()),
            ),
        };
        Member {
            field,
            part: None,
            holds,
        }
    }

    pub(super) fn item(&self) -> Item<'a> {
        Item::Field(self.field)
    }

    /// The field, unless this is only a part of it.
    pub(super) fn whole(&self) -> Option<Field<'a>> {
        self.part.is_none().then_some(self.field)
    }

    pub(super) fn number(&self) -> i32 {
        self.part.map_or(self.field.number(), |part| part as i32)
    }

    pub(super) fn name(&self) -> Cow<'a, str> {
        match self.part {
            Some(Part::Key) => "key".into(),
            Some(Part::Value) => "value".into(),
            None if self.field.is_extension() => self.item().full_name(),
            None => self.field.name(),
        }
    }

    pub(super) fn scalar(&self) -> Option<Scalar> {
        match self.holds {
            Holds::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub(super) fn setting(&self, path: &[&str]) -> Option<Setting<'a>> {
        Setting::find(Item::Field(self.whole()?), path)
    }

    pub(super) fn offset_of(&self, path: &[&str]) -> Option<u32> {
        self.setting(path).map(|setting| setting.offset)
    }

    pub(super) fn has_label(&self, label: Label) -> bool {
        self.whole()
            .is_some_and(|field| field.syntax.label == label)
    }

    pub(super) fn cardinality(&self) -> Cardinality {
        let has_presence = match self.whole() {
            _ if matches!(self.holds, Holds::Map(..)) => return Cardinality::Map,
            Some(field) if field.is_repeated() => return Cardinality::Repeated,
            Some(field) if field.is_required() => return Cardinality::Required,
            Some(field) => field.has_presence(),
            None => {
                matches!(self.holds, Holds::Message(_))
                    || self.field.feature(Feature::FieldPresence) != "IMPLICIT"
            }
        };
        if has_presence {
            Cardinality::Explicit
        } else {
            Cardinality::Implicit
        }
    }
}
