//! Resolves many names of one file. Most come again and again, and each is worked out once.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use proto_syntax::DottedName;

use crate::schema::{Item, SchemaFile};
use crate::scope::Wanted;

pub(crate) struct Resolver<'a> {
    file: SchemaFile<'a>,
    wanted: Wanted,
    /// The names of what is declared inside messages. Any other means the same all over the file.
    nested: HashSet<&'a str>,
    known: HashMap<Cow<'a, str>, Option<Item<'a>>>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(file: SchemaFile<'a>, wanted: Wanted) -> Resolver<'a> {
        let source = file.source();
        let nested = (source.symbols.iter())
            .filter_map(|symbol| source.full_name(symbol).rsplit_once('.'))
            .filter(|(scope, _)| scope.len() > source.package.len())
            .map(|(_, name)| name)
            .collect();
        Resolver {
            file,
            wanted,
            nested,
            known: HashMap::default(),
        }
    }

    pub(crate) fn resolve(&mut self, scope: &str, name: DottedName) -> Option<Item<'a>> {
        let (file, wanted) = (self.file, self.wanted);
        let find = |name: &str| {
            file.resolve(scope, name, wanted)
                .map(|(file, symbol)| file.item(symbol))
        };
        let name = file.syntax().name(name);
        if name
            .split('.')
            .next()
            .is_some_and(|first| self.nested.contains(first))
        {
            return find(&name);
        }
        *self.known.entry(name).or_insert_with_key(|name| find(name))
    }
}
