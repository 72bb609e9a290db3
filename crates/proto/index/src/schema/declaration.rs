//! Messages and enums, and what they share with services.

use std::fmt;

use proto_syntax::{self as syntax, MessageId};

use super::{Field, Item, SchemaFile, Service};
use crate::Kind;

#[derive(Clone, Copy)]
pub enum Declaration<'a> {
    Message(Message<'a>),
    Service(Service<'a>),
    Enum(Enum<'a>),
}

impl<'a> Declaration<'a> {
    pub fn item(self) -> Item<'a> {
        match self {
            Declaration::Message(message) => Item::Message(message),
            Declaration::Service(service) => Item::Service(service),
            Declaration::Enum(enumeration) => Item::Enum(enumeration),
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Declaration::Message(_) => Kind::Message,
            Declaration::Service(_) => Kind::Service,
            Declaration::Enum(_) => Kind::Enum,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reserved {
    /// Both ends are included; `None` is `max`.
    Numbers {
        first: i32,
        last: Option<i32>,
    },
    Name(String),
}

/// As it is written after `reserved`, but a name has no quotes.
impl fmt::Display for Reserved {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reserved::Numbers {
                first,
                last: Some(last),
            } if first == last => write!(formatter, "{first}"),
            Reserved::Numbers {
                first,
                last: Some(last),
            } => write!(formatter, "{first} to {last}"),
            Reserved::Numbers { first, last: None } => write!(formatter, "{first} to max"),
            Reserved::Name(name) => formatter.write_str(name),
        }
    }
}

fn reserved<'a>(
    file: SchemaFile<'a>,
    entries: &'a [syntax::Reserved],
) -> impl Iterator<Item = Reserved> + 'a {
    entries.iter().map(move |entry| match *entry {
        syntax::Reserved::Numbers(range) => Reserved::Numbers {
            first: range.first,
            last: range.last,
        },
        syntax::Reserved::QuotedName(name) => Reserved::Name(file.syntax().string(name)),
        syntax::Reserved::Name(name) => Reserved::Name(file.syntax().text(name).to_owned()),
    })
}

#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub(crate) file: SchemaFile<'a>,
    pub(crate) id: MessageId,
}

impl<'a> Message<'a> {
    /// Its position among the messages of its file.
    pub fn id(self) -> MessageId {
        self.id
    }

    pub fn syntax(self) -> &'a syntax::Message {
        &self.file.syntax().tree().messages[self.id as usize]
    }

    pub fn full_name(self) -> &'a str {
        self.file.source().scope(Some(self.id))
    }

    /// In source order, members of oneofs included.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field<'a>> {
        self.syntax()
            .fields
            .iter()
            .map(move |syntax| self.field(syntax))
    }

    /// Whether it was declared with `group`, which is the word before its name.
    pub(crate) fn is_group(self) -> bool {
        let before = &self.file.syntax().source()[..self.syntax().name.start as usize];
        before.trim_end().ends_with("group")
    }

    pub(crate) fn field(self, syntax: &'a syntax::Field) -> Field<'a> {
        Field {
            file: self.file,
            parent: Some(self.id),
            extendee: None,
            syntax,
        }
    }

    pub fn reserved(self) -> impl Iterator<Item = Reserved> + 'a {
        reserved(self.file, &self.syntax().reserved)
    }
}

#[derive(Clone, Copy)]
pub struct Enum<'a> {
    pub(crate) file: SchemaFile<'a>,
    pub(crate) full_name: &'a str,
    pub(crate) syntax: &'a syntax::Enum,
}

impl<'a> Enum<'a> {
    pub fn syntax(self) -> &'a syntax::Enum {
        self.syntax
    }

    pub fn full_name(self) -> &'a str {
        self.full_name
    }

    pub fn values(self) -> impl ExactSizeIterator<Item = EnumValue<'a>> {
        self.syntax.values.iter().map(move |syntax| EnumValue {
            parent: self,
            syntax,
        })
    }

    pub fn reserved(self) -> impl Iterator<Item = Reserved> + 'a {
        reserved(self.file, &self.syntax.reserved)
    }
}

#[derive(Clone, Copy)]
pub struct EnumValue<'a> {
    pub(crate) parent: Enum<'a>,
    pub(crate) syntax: &'a syntax::EnumValue,
}

impl<'a> EnumValue<'a> {
    pub fn name(self) -> &'a str {
        self.parent.file.syntax().text(self.syntax.name)
    }

    pub fn number(self) -> i32 {
        self.syntax.number
    }
}
