//! Fields and their types.

use std::borrow::Cow;

use proto_syntax::{
    self as syntax, Edition, FieldType, Label, MessageId, NamePart, OptionSetting, Scalar, TypeName,
};

use super::options::{self, OptionValue};
use super::{Declaration, Enum, Message, SchemaFile, features, literal};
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
    pub(super) fn named(file: SchemaFile<'a>, scope: &str, name: Cow<'a, str>) -> Type<'a> {
        match file
            .resolve(scope, &name, Wanted::Type)
            .and_then(|(file, symbol)| Declaration::new(file, symbol))
        {
            Some(Declaration::Message(message)) => Type::Message(message),
            Some(Declaration::Enum(enumeration)) => Type::Enum(enumeration),
            _ => Type::Unresolved(name),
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
    pub(super) file: SchemaFile<'a>,
    /// The message that it is written in.
    pub(super) parent: Option<MessageId>,
    pub(super) is_extension: bool,
    pub(super) syntax: &'a syntax::Field,
}

impl<'a> Field<'a> {
    fn scope(self) -> &'a str {
        self.file.source().scope(self.parent)
    }

    /// For a group this is the name of its message.
    pub(super) fn written_name(self) -> &'a str {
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

    pub fn description(self) -> String {
        self.file.syntax().description(self.syntax.comments)
    }

    pub fn shape(self) -> Shape<'a> {
        let resolve = |name| match name {
            TypeName::Scalar(scalar) => Type::Scalar(scalar),
            TypeName::Named(name) => {
                Type::named(self.file, self.scope(), self.file.syntax().name(name))
            }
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
                Type::Message(message)
                    if features::of(self, "message_encoding") == Some("DELIMITED") =>
                {
                    Shape::Group(message)
                }
                other => Shape::Plain(other),
            },
        }
    }

    /// The full name of the message that protoc makes for the entries of a map.
    pub fn map_entry_name(self) -> String {
        let mut name = format!("{}.", self.scope());
        for word in self.written_name().split('_') {
            let mut letters = word.chars();
            name.extend(
                letters
                    .next()
                    .map(|first| first.to_ascii_uppercase())
                    .into_iter()
                    .chain(letters),
            );
        }
        name + "Entry"
    }

    pub fn is_repeated(self) -> bool {
        self.syntax.label == Label::Repeated
            || matches!(self.syntax.field_type, FieldType::Map { .. })
    }

    pub fn is_required(self) -> bool {
        self.syntax.label == Label::Required
            || !self.is_repeated()
                && features::of(self, "field_presence") == Some("LEGACY_REQUIRED")
    }

    /// Whether unset can be told from the default. An unresolved type is taken for a message.
    pub fn has_presence(self) -> bool {
        let explicit = match self.file.syntax().tree().edition {
            Edition::Proto2 => true,
            Edition::Proto3 => self.syntax.label != Label::Unstated,
            _ => features::of(self, "field_presence") != Some("IMPLICIT"),
        };
        let is_message = || !matches!(self.shape(), Shape::Plain(Type::Scalar(_) | Type::Enum(_)));
        !self.is_repeated()
            && (explicit || self.is_extension || self.syntax.oneof.is_some() || is_message())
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

    fn is_default(self, setting: &OptionSetting) -> bool {
        matches!(*setting.name, [NamePart::Field(name)] if self.file.syntax().text(name) == "default")
    }

    /// As the `default_value` of protoc's descriptors spells it.
    pub fn default(self) -> Option<String> {
        let setting = self
            .syntax
            .options
            .iter()
            .find(|setting| self.is_default(setting))?;
        let scalar = match self.syntax.field_type {
            FieldType::Single(TypeName::Scalar(scalar)) => Some(scalar),
            _ => None,
        };
        literal::default_text(self.file.syntax(), &setting.value, scalar)
    }

    /// All that stands in its brackets but `default`.
    pub fn options(self) -> Vec<OptionValue> {
        let settings = self
            .syntax
            .options
            .iter()
            .filter(|setting| !self.is_default(setting));
        options::interpret(self.file, self.scope(), "FieldOptions", settings)
    }
}
