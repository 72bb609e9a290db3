//! Messages and enums, and what they share with services.

use proto_syntax::{self as syntax, Comments, MessageId, OptionSetting, Span};

use super::options::{self, OptionValue};
use super::{Field, SchemaFile, Service};
use crate::Kind;

#[derive(Clone, Copy)]
pub enum Declaration<'a> {
    Message(Message<'a>),
    Service(Service<'a>),
    Enum(Enum<'a>),
}

/// What every declaration has in the tree.
struct Header<'a> {
    file: SchemaFile<'a>,
    full_name: &'a str,
    name: Span,
    comments: Comments,
    options: &'a [OptionSetting],
    options_type: &'static str,
}

impl<'a> Declaration<'a> {
    fn header(self) -> Header<'a> {
        let (file, full_name, name, comments, options, options_type) = match self {
            Declaration::Message(message) => {
                let it = message.syntax();
                (
                    message.file,
                    message.full_name(),
                    it.name,
                    it.comments,
                    &it.options,
                    "MessageOptions",
                )
            }
            Declaration::Enum(Enum {
                file,
                full_name,
                syntax: it,
            }) => (
                file,
                full_name,
                it.name,
                it.comments,
                &it.options,
                "EnumOptions",
            ),
            Declaration::Service(Service {
                file,
                full_name,
                syntax: it,
            }) => (
                file,
                full_name,
                it.name,
                it.comments,
                &it.options,
                "ServiceOptions",
            ),
        };
        Header {
            file,
            full_name,
            name,
            comments,
            options,
            options_type,
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Declaration::Message(_) => Kind::Message,
            Declaration::Service(_) => Kind::Service,
            Declaration::Enum(_) => Kind::Enum,
        }
    }

    pub fn file(self) -> SchemaFile<'a> {
        self.header().file
    }

    pub fn name(self) -> &'a str {
        self.file().syntax().text(self.header().name)
    }

    /// Without a leading dot.
    pub fn full_name(self) -> &'a str {
        self.header().full_name
    }

    pub fn line(self) -> u32 {
        self.file().syntax().line(self.header().name.start)
    }

    pub fn description(self) -> String {
        self.file().syntax().description(self.header().comments)
    }

    pub fn options(self) -> Vec<OptionValue> {
        let Header {
            file,
            full_name,
            options,
            options_type,
            ..
        } = self.header();
        // protoc looks up an option's name from outside the declaration that it is on.
        options::interpret(file, outer_scope(full_name), options_type, options)
    }
}

fn outer_scope(full_name: &str) -> &str {
    full_name.rsplit_once('.').map_or("", |(scope, _)| scope)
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
    pub(crate) fn syntax(self) -> &'a syntax::Message {
        &self.file.syntax().tree().messages[self.id as usize]
    }

    pub fn full_name(self) -> &'a str {
        self.file.source().scope(Some(self.id))
    }

    /// In source order, members of oneofs included.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field<'a>> {
        self.syntax().fields.iter().map(move |syntax| Field {
            file: self.file,
            parent: Some(self.id),
            extendee: None,
            syntax,
        })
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

    pub fn description(self) -> String {
        self.parent.file.syntax().description(self.syntax.comments)
    }

    pub fn options(self) -> Vec<OptionValue> {
        // A value is a sibling of its enum, not a child.
        options::interpret(
            self.parent.file,
            outer_scope(self.parent.full_name),
            "EnumValueOptions",
            &self.syntax.options,
        )
    }
}
