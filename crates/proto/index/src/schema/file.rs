//! One file of an index.

use proto_syntax::{ImportKind, Severity};

use super::{Declaration, Field, Item};
use crate::Index;
use crate::link::{FileId, LinkedFile, VENDOR_DIRECTORIES};
use crate::source::{Declared, Source, Symbol};
use crate::well_known::Family;

#[derive(Clone, Copy)]
pub struct SchemaFile<'a> {
    pub(crate) index: &'a Index,
    pub(crate) id: FileId,
}

impl PartialEq for SchemaFile<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.index, other.index)
    }
}

impl Eq for SchemaFile<'_> {}

impl std::hash::Hash for SchemaFile<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

#[derive(Clone, Copy)]
pub struct Import<'a> {
    /// As written.
    pub name: &'a str,
    pub kind: ImportKind,
    /// `None` if it was not found.
    pub target: Option<SchemaFile<'a>>,
    /// Where its name is written.
    pub(crate) offset: u32,
}

impl<'a> SchemaFile<'a> {
    pub(crate) fn linked(self) -> &'a LinkedFile {
        &self.index.linked.files[self.id as usize]
    }

    pub(crate) fn source(self) -> &'a Source {
        &self.linked().source
    }

    pub fn syntax(self) -> &'a proto_syntax::File {
        &self.source().syntax
    }

    /// The name that importers use, else the shortest that they could.
    pub fn name(self) -> &'a str {
        &self.linked().name
    }

    /// Relative to the project root.
    pub fn path(self) -> &'a str {
        &self.linked().path
    }

    pub fn package(self) -> &'a str {
        &self.source().package
    }

    /// Whether its package is `package` or one below it.
    pub(crate) fn is_in(self, package: &str) -> bool {
        self.package()
            .strip_prefix(package)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// Whether it is one of the project's own files, and not only imported.
    pub fn is_listed(self) -> bool {
        (self.id as usize) < self.index.linked.listed
    }

    /// Whether it is listed, and no copy of a dependency. A package may well be named `vendor`.
    pub fn is_own(self) -> bool {
        let is_foreign = |directory| {
            (VENDOR_DIRECTORIES.contains(&directory) || directory == "third_party")
                && !self.package().split('.').any(|part| part == directory)
        };
        self.is_listed() && !self.path().split('/').any(is_foreign)
    }

    /// The files that import it directly.
    pub fn importing_files(self) -> impl Iterator<Item = SchemaFile<'a>> {
        (self.importers().iter()).map(move |&(id, _)| SchemaFile { id, ..self })
    }

    /// Whether it is this program's copy of a well-known file or a dependency, and not on disk.
    pub fn is_built_in(self) -> bool {
        self.linked().is_built_in
    }

    /// The name of its dependency, if it comes from the table of those, which has no original text.
    pub fn built_in_dependency(self) -> Option<&'static str> {
        self.built_in_family().map(Family::name)
    }

    /// Whether some of its bytes are not valid in the project's encoding.
    pub fn is_garbled(self) -> bool {
        self.source().garbled
    }

    /// Whether it starts with UTF-8's byte order mark, which its text does not have.
    pub fn has_utf8_mark(self) -> bool {
        self.source().has_utf8_mark
    }

    /// The dependency that it is the built-in copy of.
    pub(crate) fn built_in_family(self) -> Option<&'static Family> {
        self.is_built_in().then(|| Family::of(self.path()))?
    }

    pub fn has_syntax_error(self) -> bool {
        (self.syntax().diagnostics().iter()).any(|it| it.severity == Severity::Error)
    }

    /// Whether it declares well-known types, which need no introduction.
    pub(crate) fn is_well_known(self) -> bool {
        self.package() == "google.protobuf"
            && crate::well_known::COMMON_TYPES.contains(&self.name())
    }

    pub fn imports(self) -> impl Iterator<Item = Import<'a>> {
        let names = self.source().imports.iter().zip(&self.linked().imports);
        (names.zip(&self.syntax().tree().imports)).map(move |((name, target), syntax)| Import {
            name,
            kind: syntax.kind,
            target: target.map(|id| SchemaFile { id, ..self }),
            offset: syntax.path.0.start,
        })
    }

    /// Its messages, enums, services and extensions, nested ones included.
    pub fn symbols(self) -> impl Iterator<Item = Item<'a>> {
        self.source()
            .symbols
            .iter()
            .map(move |symbol| self.item(symbol))
    }

    /// Its symbols, each followed by its fields, values or methods.
    pub fn items(self) -> impl Iterator<Item = Item<'a>> {
        self.symbols()
            .flat_map(|item| [item].into_iter().chain(item.members()))
    }

    /// A symbol by its position, or one of its members.
    pub(crate) fn item_at(self, symbol: u32, member: Option<u32>) -> Item<'a> {
        let symbol = self.item(&self.source().symbols[symbol as usize]);
        member
            .and_then(|at| symbol.member(at as usize))
            .unwrap_or(symbol)
    }

    pub(crate) fn item(self, symbol: &'a Symbol) -> Item<'a> {
        let (tree, full_name) = (self.syntax().tree(), self.source().full_name(symbol));
        match symbol.declared {
            Declared::Message(id) => Item::Message(super::Message { file: self, id }),
            Declared::Enum(id) => Item::Enum(super::Enum {
                file: self,
                full_name,
                syntax: &tree.enums[id as usize],
            }),
            Declared::Service(id) => Item::Service(super::Service {
                file: self,
                full_name,
                syntax: &tree.services[id as usize],
            }),
            Declared::Extension { extend, field } => {
                let extend = &tree.extends[extend as usize];
                Item::Field(Field {
                    file: self,
                    parent: extend.parent,
                    extendee: Some(extend.extendee),
                    syntax: &extend.fields[field as usize],
                })
            }
        }
    }

    /// `None` for an extension.
    pub(crate) fn declaration(self, symbol: &'a Symbol) -> Option<Declaration<'a>> {
        self.item(symbol).declaration()
    }
}
