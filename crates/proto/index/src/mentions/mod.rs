//! Every place where a file names a declaration: as a type, in an option, or in a string whose
//! grammar is known.

mod cel;
mod options;
mod strings;

use std::borrow::Cow;

use proto_syntax::{DottedName, Span};

pub use self::strings::{Text, whole_words};
use crate::Index;
use crate::references::{Role, written_types};
use crate::resolver::{Resolver, Scope, Use};
use crate::schema::{Item, SchemaFile};
use crate::scope::Wanted;

/// How a name leads to its declaration.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    /// The last parts of a full name, searched for from the scope that `beside` is declared in.
    Scoped { beside: Item<'a>, usage: Use },
    /// A full name, as in a type URL.
    Full { needs_import: bool },
    /// A full name, or one within the package of the file.
    InPackage,
    /// The name alone, of a field or an enum value whose holder the context gives.
    Member,
    /// As `Member`, for a field that CEL selects.
    Selection,
    /// As `Member`, by a field's JSON name.
    Json,
}

#[derive(Clone)]
pub struct Mention<'a> {
    /// The declaration that it is written in.
    pub user: Item<'a>,
    pub target: Item<'a>,
    /// The whole name, with its qualifiers.
    pub span: Span,
    /// The name without any blanks, comments or quotes between its parts.
    pub written: Cow<'a, str>,
    pub form: Form<'a>,
}

/// A name whose declaration is not known.
pub struct Unresolved<'a> {
    pub user: Item<'a>,
    pub span: Span,
    pub written: Cow<'a, str>,
    /// Whether it stands in a string, where a compiler does not look.
    pub is_quoted: bool,
}

/// What one file names.
#[derive(Default)]
pub struct Mentions<'a> {
    pub found: Vec<Mention<'a>>,
    pub unresolved: Vec<Unresolved<'a>>,
    /// The fields that a route, a rule or the like names and cannot have, each with the reason.
    pub faults: Vec<(Span, String)>,
    /// The strings of options that may name more than was found.
    pub texts: Vec<Text<'a>>,
}

impl Mention<'_> {
    /// Whether it names `item`, itself or as a qualifier.
    fn names(&self, item: Item) -> bool {
        self.target.id() == item.id() || self.target.is_named_through(item, &self.written)
    }
}

struct Collector<'a> {
    file: SchemaFile<'a>,
    user: Item<'a>,
    resolver: Resolver<'a>,
    mentions: Mentions<'a>,
}

impl<'a> Collector<'a> {
    fn new(file: SchemaFile<'a>) -> Collector<'a> {
        Collector {
            file,
            user: Item::File(file),
            resolver: Resolver::new(file),
            mentions: Mentions::default(),
        }
    }

    fn add(&mut self, target: Item<'a>, span: Span, written: Cow<'a, str>, form: Form<'a>) {
        self.mentions.found.push(Mention {
            user: self.user,
            target,
            span,
            written,
            form,
        });
    }

    fn add_unresolved(&mut self, span: Span, written: Cow<'a, str>, is_quoted: bool) {
        self.mentions.unresolved.push(Unresolved {
            user: self.user,
            span,
            written,
            is_quoted,
        });
    }

    fn add_scoped(&mut self, target: Option<Item<'a>>, name: DottedName, form: Form<'a>) {
        let written = self.file.syntax().name(name);
        match target {
            Some(target) => self.add(target, name.0, written, form),
            None => self.add_unresolved(name.0, written, false),
        }
    }

    fn read_types(&mut self) {
        let beside = self.user;
        for (role, name) in written_types(beside).into_iter().flatten() {
            let usage = match role {
                Role::Request | Role::Response | Role::Extends => Use::Message,
                _ => Use::FieldType,
            };
            let target = (self.resolver).resolve(Scope::around(beside), name, Wanted::Type);
            self.add_scoped(target, name, Form::Scoped { beside, usage });
        }
    }
}

impl<'a> SchemaFile<'a> {
    pub fn mentions(self) -> Mentions<'a> {
        let mut collector = Collector::new(self);
        for user in [Item::File(self)].into_iter().chain(self.items()) {
            collector.user = user;
            collector.read_types();
            collector.read_options(|_| true);
        }
        collector.mentions
    }

    /// The mentions in options that name `item`, whose spellings have the `hashes`. Only the
    /// options that have such a word are read.
    pub(crate) fn option_mentions(self, item: Item<'a>, hashes: &[u32]) -> Vec<Mention<'a>> {
        let users = || [Item::File(self)].into_iter().chain(self.items());
        let words = self.source().option_words.get_or_init(|| {
            let mut words = Vec::new();
            for setting in users().flat_map(Item::sites).flat_map(|it| it.settings) {
                options::hash_words(self.syntax(), setting, &mut |hash| words.push(hash));
            }
            words.sort_unstable();
            words.dedup();
            words.into()
        });
        if !hashes.iter().any(|hash| words.binary_search(hash).is_ok()) {
            return Vec::new();
        }
        let mut collector = Collector::new(self);
        for user in users() {
            collector.user = user;
            collector.read_options(|setting| {
                let mut has_it = false;
                options::hash_words(self.syntax(), setting, &mut |it| {
                    has_it |= hashes.contains(&it)
                });
                has_it
            });
        }
        let mut found = collector.mentions.found;
        found.retain(|mention| mention.names(item));
        found
    }

    fn has_any(self, words: &[String]) -> bool {
        let source = self.syntax().source();
        (words.iter()).any(|word| whole_words(source, word).next().is_some())
    }
}

impl Item<'_> {
    /// Whether it is declared within `outer`, at any depth.
    pub fn is_inside(self, outer: Item) -> bool {
        self.file().id == outer.file().id
            && (self.scope().strip_prefix(&*outer.full_name()))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// Whether `written`, which names it, has `outer` as a qualifier, as `Outer.Inner` has.
    pub(crate) fn is_named_through(self, outer: Item, written: &str) -> bool {
        self.is_inside(outer) && written.len() > self.full_name().len() - outer.full_name().len()
    }

    /// Its name, and the others that an option may call a field by.
    pub fn spellings(self) -> Vec<String> {
        let mut words = vec![self.name().into_owned()];
        if let Item::Field(field) = self {
            words.extend([field.written_name().to_owned(), field.json_name()]);
            if let crate::Shape::Group(message) = field.shape() {
                words.push(Item::Message(message).name().into_owned());
            }
        }
        words.sort_unstable();
        words.dedup();
        words
    }
}

impl Index {
    /// What is named by each file that can see one of `files` or has one of `words` in its text.
    /// A string may name what its file does not import.
    pub fn mentions_near<'a>(
        &'a self,
        files: &[SchemaFile<'a>],
        words: &[String],
    ) -> Vec<(SchemaFile<'a>, Mentions<'a>)> {
        let viewers = files.iter().flat_map(|file| file.viewers());
        let viewers: foldhash::HashSet<_> = viewers.map(|file| file.id).collect();
        self.in_every_file(|file| {
            let is_near = viewers.contains(&file.id) || !file.is_built_in() && file.has_any(words);
            is_near.then(|| (file, file.mentions()))
        })
    }
}
