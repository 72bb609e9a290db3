//! Finds what a name refers to.
//!
//! The search is protoc's, and so is strict: a method hides the message of its own name. `check`
//! reports that. Everything else wants what the author meant, and falls back to a lenient search,
//! which passes over whatever is of the wrong kind.

mod names;
mod search;
mod spelling;

use std::borrow::Cow;

use foldhash::HashMap;
use proto_syntax::DottedName;

pub(crate) use self::names::{Named, Names, Scope};
pub(crate) use self::search::Resolution;
use self::search::Search;
pub use self::search::Use;
pub use self::spelling::is_keyword;
use crate::schema::{Item, SchemaFile};
use crate::scope::Wanted;

pub(crate) fn last_part(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, last)| last)
}

impl<'a> SchemaFile<'a> {
    fn search(self, usage: Use, is_lenient: bool) -> Search<'a> {
        Search {
            file: self,
            usage,
            is_lenient,
        }
    }

    /// What protoc makes of `name` inside `scope`, which is a full name and may be of another file.
    pub(crate) fn look_up_in(self, scope: &str, name: &str, usage: Use) -> Resolution<'a> {
        self.search(usage, false).in_packages(scope, name)
    }

    /// What is meant by `name` inside `scope`, which is a full name and may be of another file.
    pub(crate) fn resolve_in(self, scope: &str, name: &str, wanted: Wanted) -> Option<Item<'a>> {
        self.meant(name, wanted, |search| search.in_packages(scope, name))
    }

    /// What is meant by `name`, as written in `scope`.
    pub(crate) fn resolve(self, scope: Scope, name: &str, wanted: Wanted) -> Option<Item<'a>> {
        self.meant(name, wanted, |search| {
            (search.in_blocks(scope, name))
                .unwrap_or_else(|| search.in_packages(self.package(), name))
        })
    }

    fn meant(
        self,
        name: &str,
        wanted: Wanted,
        mut run: impl FnMut(Search<'a>) -> Resolution<'a>,
    ) -> Option<Item<'a>> {
        let usage = match wanted {
            Wanted::Type => Use::FieldType,
            Wanted::Option => Use::Option,
        };
        // An option may name a plain field in full. By its last part alone, the field is in the way.
        let is_meant = |item: &Item| match item {
            Item::Field(field) if !field.is_extension() && !name.contains('.') => false,
            _ => usage.accepts(*item),
        };
        [false, true]
            .into_iter()
            .find_map(|is_lenient| run(self.search(usage, is_lenient)).item().filter(is_meant))
    }
}

/// Resolves many names of one file. Most come again and again, and each is worked out once.
pub struct Resolver<'a> {
    file: SchemaFile<'a>,
    /// What names mean outside of every block, by use and leniency.
    known: HashMap<(Use, bool, Cow<'a, str>), Resolution<'a>>,
}

impl<'a> Resolver<'a> {
    pub fn new(file: SchemaFile<'a>) -> Resolver<'a> {
        Resolver {
            file,
            known: HashMap::default(),
        }
    }

    /// What protoc makes of `name`, as written in `scope`.
    pub(crate) fn look_up(
        &mut self,
        scope: Scope,
        name: Cow<'a, str>,
        usage: Use,
    ) -> Resolution<'a> {
        self.run(self.file.search(usage, false), scope, name)
    }

    /// As [`SchemaFile::resolve`].
    pub(crate) fn resolve(
        &mut self,
        scope: Scope,
        name: DottedName,
        wanted: Wanted,
    ) -> Option<Item<'a>> {
        let (file, name) = (self.file, self.file.syntax().name(name));
        file.meant(&name, wanted, |search| {
            self.run(search, scope, name.clone())
        })
    }

    fn run(&mut self, search: Search<'a>, scope: Scope, name: Cow<'a, str>) -> Resolution<'a> {
        search.in_blocks(scope, &name).unwrap_or_else(|| {
            let known = self.known.entry((search.usage, search.is_lenient, name));
            let find =
                |(.., name): &(_, _, Cow<str>)| search.in_packages(search.file.package(), name);
            known.or_insert_with_key(find).clone()
        })
    }
}
