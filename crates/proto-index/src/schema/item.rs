//! Anything that has a name, a place and a comment.

use std::borrow::Cow;

use super::{
    Declaration, Enum, EnumValue, Field, Message, Method, OptionValue, SchemaFile, Service,
};
use crate::link::FileId;

#[derive(Clone, Copy)]
pub enum Item<'a> {
    File(SchemaFile<'a>),
    Message(Message<'a>),
    Enum(Enum<'a>),
    Service(Service<'a>),
    /// Also an extension.
    Field(Field<'a>),
    Value(EnumValue<'a>),
    Method(Method<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemKind {
    Service,
    Message,
    Enum,
    Method,
    Extension,
    Field,
    EnumValue,
    File,
}

impl ItemKind {
    pub fn word(self) -> &'static str {
        match self {
            ItemKind::Service => "service",
            ItemKind::Message => "message",
            ItemKind::Enum => "enum",
            ItemKind::Method => "method",
            ItemKind::Extension => "extension",
            ItemKind::Field => "field",
            ItemKind::EnumValue => "enum_value",
            ItemKind::File => "file",
        }
    }
}

/// Tells an item from every other of its index, copies included. It sorts in source order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ItemId {
    file: FileId,
    offset: u32,
    /// A group's field and its message have their name in one place.
    is_field: bool,
}

impl<'a> Item<'a> {
    pub fn kind(self) -> ItemKind {
        match self {
            Item::File(_) => ItemKind::File,
            Item::Message(_) => ItemKind::Message,
            Item::Enum(_) => ItemKind::Enum,
            Item::Service(_) => ItemKind::Service,
            Item::Field(field) if field.is_extension() => ItemKind::Extension,
            Item::Field(_) => ItemKind::Field,
            Item::Value(_) => ItemKind::EnumValue,
            Item::Method(_) => ItemKind::Method,
        }
    }

    pub fn file(self) -> SchemaFile<'a> {
        match self {
            Item::File(file)
            | Item::Message(Message { file, .. })
            | Item::Enum(Enum { file, .. })
            | Item::Service(Service { file, .. })
            | Item::Field(Field { file, .. }) => file,
            Item::Value(value) => value.parent.file,
            Item::Method(method) => method.service.file,
        }
    }

    pub fn name(self) -> Cow<'a, str> {
        match self {
            Item::File(file) => file.name().into(),
            Item::Field(field) => field.name(),
            _ => self.file().syntax().text(self.name_span()).into(),
        }
    }

    /// The full name of what it is in. For a value that is its enum, though protoc scopes a value
    /// beside its enum: readers look for it inside.
    pub(crate) fn scope(self) -> &'a str {
        let outer = |name: &'a str| name.rsplit_once('.').map_or("", |(scope, _)| scope);
        match self {
            Item::File(_) => "",
            Item::Message(message) => outer(message.full_name()),
            Item::Enum(Enum { full_name, .. }) | Item::Service(Service { full_name, .. }) => {
                outer(full_name)
            }
            Item::Field(field) => field.scope(),
            Item::Value(value) => value.parent.full_name,
            Item::Method(method) => method.service.full_name,
        }
    }

    /// Without a leading dot. That of a file is its name.
    pub fn full_name(self) -> Cow<'a, str> {
        match self {
            Item::Message(message) => message.full_name().into(),
            Item::Enum(Enum { full_name, .. }) | Item::Service(Service { full_name, .. }) => {
                full_name.into()
            }
            _ if self.scope().is_empty() => self.name(),
            _ => format!("{}.{}", self.scope(), self.name()).into(),
        }
    }

    fn name_span(self) -> proto_syntax::Span {
        match self {
            Item::File(_) => proto_syntax::Span::default(),
            Item::Message(message) => message.syntax().name,
            Item::Enum(enumeration) => enumeration.syntax.name,
            Item::Service(service) => service.syntax.name,
            Item::Field(field) => field.syntax.name,
            Item::Value(value) => value.syntax.name,
            Item::Method(method) => method.syntax.name,
        }
    }

    /// Where its name is written.
    pub(crate) fn offset(self) -> u32 {
        self.name_span().start
    }

    pub(crate) fn id(self) -> ItemId {
        ItemId {
            file: self.file().id,
            offset: self.offset(),
            is_field: matches!(self, Item::Field(_)),
        }
    }

    pub fn line(self) -> u32 {
        self.file().syntax().line(self.offset())
    }

    pub fn description(self) -> String {
        match self {
            Item::Field(field) => field.description(),
            Item::Value(value) => value.description(),
            Item::Method(method) => method.description(),
            _ => self
                .declaration()
                .map(Declaration::description)
                .unwrap_or_default(),
        }
    }

    pub fn options(self) -> Vec<OptionValue> {
        match self {
            Item::File(file) => file.options(),
            Item::Field(field) => field.options(),
            Item::Value(value) => value.options(),
            Item::Method(method) => method.options(),
            _ => self
                .declaration()
                .map(Declaration::options)
                .unwrap_or_default(),
        }
    }

    /// Its fields, values or methods.
    pub fn members(self) -> impl Iterator<Item = Item<'a>> {
        let (mut fields, mut values, mut methods) = (None, None, None);
        match self {
            Item::Message(message) => fields = Some(message.fields().map(Item::Field)),
            Item::Enum(enumeration) => values = Some(enumeration.values().map(Item::Value)),
            Item::Service(service) => methods = Some(service.methods().map(Item::Method)),
            _ => {}
        }
        (fields.into_iter().flatten())
            .chain(values.into_iter().flatten())
            .chain(methods.into_iter().flatten())
    }

    pub(crate) fn declaration(self) -> Option<Declaration<'a>> {
        match self {
            Item::Message(message) => Some(Declaration::Message(message)),
            Item::Enum(enumeration) => Some(Declaration::Enum(enumeration)),
            Item::Service(service) => Some(Declaration::Service(service)),
            _ => None,
        }
    }
}
