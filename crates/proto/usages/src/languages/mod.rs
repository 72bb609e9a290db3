//! What each language supplies. The judgement of what a name means is shared.

mod braces;
mod csharp;
mod go;
mod java;
pub(crate) mod jsdoc;
mod jvm;
mod kotlin;
mod python;
mod rust;
mod typed;
mod typescript;

use proto_index::{Item, SchemaFile};

use crate::lexer::{Syntax, Tokens};
use crate::outline::Outline;

pub(crate) static LANGUAGES: &[&Language] = &[
    &go::GO,
    &python::PYTHON,
    &rust::RUST,
    &typescript::TYPESCRIPT,
    &java::JAVA,
    &kotlin::KOTLIN,
    &csharp::CSHARP,
];

pub(crate) struct Language {
    pub(crate) extensions: &'static [&'static str],
    pub(crate) syntax: Syntax,
    /// How the names of generated files end. A generator's header is recognised in any file.
    pub(crate) generated: &'static [&'static str],
    /// Whether a file of this name holds tests. Folders of tests are recognised in any language.
    pub(crate) is_test: fn(&str) -> bool,
    pub(crate) outline: fn(&Tokens) -> Outline,
    /// The identifiers that generators make of an item.
    pub(crate) names: fn(Item) -> Vec<Name>,
    /// Whether a module, as it is imported, holds the code that is generated from a file.
    pub(crate) holds: fn(&str, SchemaFile) -> Fit,
    /// The words for the object whose method is running.
    pub(crate) this: &'static [&'static str],
    /// The members that give their receiver again, or what it wraps or contains, such as `clone`.
    pub(crate) transparent: &'static [&'static str],
    /// The marks after a field's name where a message is constructed, as in `Memo(name=…)`.
    pub(crate) initializers: &'static [&'static str],
    /// Whether the files of a folder see each other's names without an import.
    pub(crate) shares_folder: bool,
    /// Whether a method with an RPC's signature handles it, whatever its type is declared to be.
    pub(crate) is_structural: bool,
}

impl Language {
    pub(crate) fn is_python(&self) -> bool {
        std::ptr::eq(self, &python::PYTHON)
    }

    pub(crate) fn is_typescript(&self) -> bool {
        std::ptr::eq(self, &typescript::TYPESCRIPT)
    }

    pub(crate) fn is_kotlin(&self) -> bool {
        std::ptr::eq(self, &kotlin::KOTLIN)
    }

    pub(crate) fn is_csharp(&self) -> bool {
        std::ptr::eq(self, &csharp::CSHARP)
    }

    /// Whether generated code is all in classes, whose members an import may name.
    pub(crate) fn imports_members(&self) -> bool {
        self.shares_folder && !self.this.is_empty()
    }

    pub(crate) fn is_rust(&self) -> bool {
        std::ptr::eq(self, &rust::RUST)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    /// The module may export it again, or the generator may have been told another place.
    Maybe,
    Yes,
}

pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) form: Form,
}

/// What an identifier is to the item that it is generated from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// It stands in a module, or in the type of the item's parent: a message's or an enum's type,
    /// builder or schema, a service's descriptor or outer class, or a constant.
    Plain,
    /// As `Plain`, for a service: the type of its client, or a function that makes one.
    Client,
    /// As `Plain`, for a service: what a server extends or implements, or what registers one.
    Server,
    /// As `Plain`, for an RPC: the type of the server's end of its stream.
    ServerStream,
    /// A member of the parent: an RPC's method, a field or its getter, or an enum's value.
    Member,
    /// A member for a field that gives the message again, or nothing of the field's type.
    Setter,
    /// For a message: one of its oneofs, which has the message's members and is no usage of it.
    Oneof,
}

impl Form {
    /// One name for each pattern, with `name` in the place of its `{}`.
    pub(crate) fn spelled(self, name: &str, patterns: &[&str]) -> Vec<Name> {
        patterns
            .iter()
            .map(|it| self.of(it.replace("{}", name)))
            .collect()
    }

    pub(crate) fn of(self, text: impl Into<String>) -> Name {
        Name {
            text: text.into(),
            form: self,
        }
    }
}
