//! Fields and their types.

use std::borrow::Cow;

use proto_syntax::{
    self as syntax, DottedName, Edition, FieldType, Label, MessageId, Scalar, TypeName,
};

use super::features::Feature;
use super::options::settings::{Settings, string};
use super::{Enum, Item, Message, SchemaFile, literal};
use crate::resolver::{Resolver, Scope};
use crate::scope::Wanted;

#[derive(Clone)]
pub enum Type<'a> {
    Scalar(Scalar),
    Message(Message<'a>),
    Enum(Enum<'a>),
    /// As written.
    Unresolved(Cow<'a, str>),
}

impl<'a> Type<'a> {
    pub(crate) fn named(file: SchemaFile<'a>, scope: Scope, name: Cow<'a, str>) -> Type<'a> {
        Type::of(file.resolve(scope, &name, Wanted::Type)).unwrap_or(Type::Unresolved(name))
    }

    fn of(found: Option<Item<'a>>) -> Option<Type<'a>> {
        match found? {
            Item::Message(message) => Some(Type::Message(message)),
            Item::Enum(enumeration) => Some(Type::Enum(enumeration)),
            _ => None,
        }
    }

    /// A scalar's keyword, a full name, or an unresolved name; never with a leading dot.
    pub fn name(&self) -> &str {
        match self {
            Type::Scalar(scalar) => scalar.keyword(),
            Type::Message(message) => message.full_name(),
            Type::Enum(enumeration) => enumeration.full_name(),
            Type::Unresolved(name) => name.trim_start_matches('.'),
        }
    }
}

/// What a field holds.
#[derive(Clone)]
pub enum Shape<'a> {
    Plain(Type<'a>),
    /// A proto2 group, or a message with the `DELIMITED` encoding, which is the same on the wire.
    Group(Message<'a>),
    Map {
        key: Type<'a>,
        value: Type<'a>,
    },
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub(crate) file: SchemaFile<'a>,
    /// The message that it is written in.
    pub(crate) parent: Option<MessageId>,
    /// Only an extension has one.
    pub(crate) extendee: Option<DottedName>,
    pub(crate) syntax: &'a syntax::Field,
}

impl<'a> Field<'a> {
    pub fn syntax(self) -> &'a syntax::Field {
        self.syntax
    }

    pub(crate) fn scope(self) -> &'a str {
        self.file.source().scope(self.parent)
    }

    pub(crate) fn feature(self, feature: Feature) -> &'a str {
        feature.of(self.file.syntax(), &self.syntax.options, self.parent)
    }

    pub fn is_extension(self) -> bool {
        self.extendee.is_some()
    }

    /// The message that an extension adds to.
    pub fn extendee(self) -> Option<Type<'a>> {
        Some(Type::named(
            self.file,
            Scope::within(self.parent),
            self.file.syntax().name(self.extendee?),
        ))
    }

    /// Its `json_name`, or else its name in lowerCamelCase.
    pub fn json_name(self) -> String {
        (Settings::of(Item::Field(self)).get("json_name"))
            .and_then(|stated| string(self.file.syntax(), &stated.value))
            .unwrap_or_else(|| camel_case(&self.name(), false))
    }

    /// For a group this is the name of its message.
    pub(crate) fn written_name(self) -> &'a str {
        self.file.syntax().text(self.syntax.name)
    }

    pub fn name(self) -> Cow<'a, str> {
        match self.syntax.field_type {
            FieldType::Group(_) => self.written_name().to_ascii_lowercase().into(),
            _ => self.written_name().into(),
        }
    }

    pub fn number(self) -> i32 {
        self.syntax.number
    }

    pub fn shape(self) -> Shape<'a> {
        let file = self.file;
        self.shape_by(|scope, name| file.resolve(scope, &file.syntax().name(name), Wanted::Type))
    }

    /// As [`Field::shape`], for a pass over all fields of the resolver's file.
    pub fn shape_with(self, resolver: &mut Resolver<'a>) -> Shape<'a> {
        self.shape_by(|scope, name| resolver.resolve(scope, name, Wanted::Type))
    }

    fn shape_by(self, mut find: impl FnMut(Scope, DottedName) -> Option<Item<'a>>) -> Shape<'a> {
        let mut resolve = |name| match name {
            TypeName::Scalar(scalar) => Type::Scalar(scalar),
            TypeName::Named(name) => Type::of(find(Scope::within(self.parent), name))
                .unwrap_or_else(|| Type::Unresolved(self.file.syntax().name(name))),
        };
        match self.syntax.field_type {
            FieldType::Group(id) => Shape::Group(Message {
                file: self.file,
                id,
            }),
            FieldType::Map { key, value } => Shape::Map {
                key: resolve(key),
                value: resolve(value),
            },
            FieldType::Single(name) => match resolve(name) {
                Type::Message(message) if self.feature(Feature::MessageEncoding) == "DELIMITED" => {
                    Shape::Group(message)
                }
                other => Shape::Plain(other),
            },
        }
    }

    /// The full name of the message that protoc makes for the entries of a map.
    pub fn map_entry_name(self) -> String {
        format!(
            "{}.{}Entry",
            self.scope(),
            camel_case(self.written_name(), true)
        )
    }

    pub fn is_repeated(self) -> bool {
        self.syntax.label == Label::Repeated
            || matches!(self.syntax.field_type, FieldType::Map { .. })
    }

    /// Whether its elements are written as one field, which only numbers, bools and enums can be.
    pub fn is_packed(self) -> bool {
        let is_wanted = || match Settings::of(Item::Field(self)).word("packed") {
            Some(stated) => stated == "true",
            None => self.feature(Feature::RepeatedFieldEncoding) == "PACKED",
        };
        self.is_repeated()
            && is_wanted()
            && match self.shape() {
                Shape::Plain(Type::Scalar(it)) => !matches!(it, Scalar::String | Scalar::Bytes),
                shape => matches!(shape, Shape::Plain(Type::Enum(_))),
            }
    }

    pub fn is_required(self) -> bool {
        self.syntax.label == Label::Required
            || !self.is_repeated() && self.feature(Feature::FieldPresence) == "LEGACY_REQUIRED"
    }

    /// Whether unset can be told from the default. An unresolved type is taken for a message.
    pub fn has_presence(self) -> bool {
        let explicit = match self.file.syntax().tree().edition {
            Edition::Proto2 => true,
            Edition::Proto3 => self.syntax.label != Label::Unstated,
            _ => self.feature(Feature::FieldPresence) != "IMPLICIT",
        };
        let is_message = || !matches!(self.shape(), Shape::Plain(Type::Scalar(_) | Type::Enum(_)));
        !self.is_repeated()
            && (explicit || self.is_extension() || self.syntax.oneof.is_some() || is_message())
    }

    /// The oneof that its author put it in; not the one that protoc makes for a proto3 `optional`.
    pub fn oneof(self) -> Option<&'a str> {
        let message = Message {
            file: self.file,
            id: self.parent?,
        };
        Some(
            self.file
                .syntax()
                .text(message.syntax().oneofs[self.syntax.oneof? as usize].name),
        )
    }

    /// As the `default_value` of protoc's descriptors spells it.
    pub fn default(self) -> Option<String> {
        let setting = Settings::of(Item::Field(self)).get("default")?;
        let scalar = match self.syntax.field_type {
            FieldType::Single(TypeName::Scalar(scalar)) => Some(scalar),
            _ => None,
        };
        literal::default_text(self.file.syntax(), &setting.value, scalar)
    }

    /// As [`Field::default`], but a string that is not UTF-8 stays as it is.
    pub fn default_bytes(self) -> Option<Vec<u8>> {
        let setting = Settings::of(Item::Field(self)).get("default")?;
        match (&setting.value, self.syntax.field_type) {
            (syntax::Value::String(text), FieldType::Single(TypeName::Scalar(Scalar::String))) => {
                Some(self.file.syntax().bytes(*text))
            }
            _ => self.default().map(String::into_bytes),
        }
    }

    /// Whether protoc leaves it out of descriptors, when it is set as an option.
    pub fn has_source_retention(self) -> bool {
        Settings::of(Item::Field(self)).word("retention") == Some("RETENTION_SOURCE")
    }
}

/// As protoc does it: each `_` goes, and makes the next letter a capital.
pub fn camel_case(name: &str, mut is_capital: bool) -> String {
    let mut camel = String::with_capacity(name.len());
    for letter in name.chars() {
        if letter != '_' {
            camel.push(if is_capital {
                letter.to_ascii_uppercase()
            } else {
                letter
            });
        }
        is_capital = letter == '_';
    }
    camel
}
