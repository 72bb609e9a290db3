//! Anything that has a name, a place and a comment.

use std::borrow::Cow;

use proto_syntax::OptionSetting;

use super::options::settings::sets;
use super::{
    Declaration, Enum, EnumValue, Field, Message, Method, OptionValue, SchemaFile, Service, options,
};
use crate::link::FileId;
use crate::resolver::Scope;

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
    pub(crate) file: FileId,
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
    pub fn scope(self) -> &'a str {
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

    pub fn name_span(self) -> proto_syntax::Span {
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

    /// In bytes. Unlike the name, it is known without a look at the source.
    pub(crate) fn name_length(self) -> usize {
        let span = self.name_span();
        (span.end - span.start) as usize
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

    pub fn comment_place(self) -> Option<proto_syntax::Comments> {
        Some(match self {
            Item::File(_) => return None,
            Item::Method(method) => method.syntax.comments,
            Item::Message(message) => message.syntax().comments,
            Item::Enum(enumeration) => enumeration.syntax.comments,
            Item::Service(service) => service.syntax.comments,
            Item::Field(field) => field.syntax.comments,
            Item::Value(value) => value.syntax.comments,
        })
    }

    /// The leading comment, else the trailing one.
    pub fn description(self) -> String {
        let syntax = self.file().syntax();
        match (self, self.comment_place()) {
            (Item::Method(method), _) => syntax.method_description(method.syntax),
            (_, place) => place
                .map(|place| syntax.description(place))
                .unwrap_or_default(),
        }
    }

    /// The description, and the trailing comment if that is another.
    pub(crate) fn comments(self) -> [String; 2] {
        let description = self.description();
        let trailing = self
            .comment_place()
            .map(|place| self.file().syntax().trailing_comment(place));
        let trailing = trailing
            .filter(|trailing| *trailing != description)
            .unwrap_or_default();
        [description, trailing]
    }

    /// The first sentence of its comments.
    pub fn summary(self) -> String {
        crate::summary::summary(&self.comments().join("\n\n"))
    }

    /// All but a field's `default`.
    pub fn options(self) -> Vec<OptionValue> {
        let is_default = |setting| matches!(self, Item::Field(field) if sets(field.file.syntax(), setting, "default"));
        let settings = self
            .settings()
            .iter()
            .filter(|setting| !is_default(setting));
        settings
            .map(|setting| options::interpret(self, setting))
            .collect()
    }

    pub(crate) fn settings(self) -> &'a [OptionSetting] {
        match self {
            Item::File(file) => &file.syntax().tree().options,
            Item::Message(message) => &message.syntax().options,
            Item::Enum(enumeration) => &enumeration.syntax.options,
            Item::Service(service) => &service.syntax.options,
            Item::Field(field) => &field.syntax.options,
            Item::Value(value) => &value.syntax.options,
            Item::Method(method) => &method.syntax.options,
        }
    }

    /// The full name of the scope that protoc declares it in. That of a file is its package.
    pub fn protoc_scope(self) -> &'a str {
        match self {
            Item::File(file) => file.package(),
            Item::Value(value) => Item::Enum(value.parent).scope(),
            _ => self.scope(),
        }
    }

    /// The message, enum or service that it is declared in.
    pub fn parent(self) -> Option<Item<'a>> {
        match self {
            Item::Value(value) => Some(Item::Enum(value.parent)),
            Item::Method(method) => Some(Item::Service(method.service)),
            _ => match Scope::around(self) {
                Scope::Message(id) => Some(Item::Message(Message {
                    file: self.file(),
                    id,
                })),
                _ => None,
            },
        }
    }

    pub(crate) fn member(self, position: usize) -> Option<Item<'a>> {
        Some(match self {
            Item::Message(message) => {
                Item::Field(message.field(message.syntax().fields.get(position)?))
            }
            Item::Enum(parent) => Item::Value(EnumValue {
                parent,
                syntax: parent.syntax.values.get(position)?,
            }),
            Item::Service(service) => Item::Method(Method {
                service,
                syntax: service.syntax.methods.get(position)?,
            }),
            _ => return None,
        })
    }

    /// Its fields, values or methods.
    pub fn members(self) -> impl Iterator<Item = Item<'a>> {
        (0..).map_while(move |position| self.member(position))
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
