//! How to write a name so that the search finds what is meant.

use proto_syntax::{Edition, Scalar, Span};

use super::{Named, Scope, Use};
use crate::Index;
use crate::schema::{Item, SchemaFile};
use crate::scope::enclosing_scopes;

/// The words that the parser takes for something else where a type's name may begin.
const KEYWORDS: [&str; 15] = [
    "enum",
    "export",
    "extend",
    "extensions",
    "group",
    "local",
    "map",
    "message",
    "oneof",
    "option",
    "optional",
    "repeated",
    "required",
    "reserved",
    "stream",
];

/// Whether a type's name that begins with `word` would be misread.
pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word) || Scalar::from_keyword(word, Edition::Proto3).is_some()
}

/// A declaration that has a full name.
pub struct Holder<'a> {
    pub file: SchemaFile<'a>,
    /// Such as `an enum`.
    pub kind: &'static str,
    pub line: u32,
}

impl Index {
    /// What has that full name already, in any file. An enum's values are named beside it.
    pub fn holders_of<'a>(&'a self, full_name: &str) -> impl Iterator<Item = Holder<'a>> {
        self.all_files().filter_map(move |file| {
            let (named, offset) = match file.own(full_name) {
                Some(named) => (named, named.offset()),
                None if file.is_in(full_name) => (Named::Package, file.package_span()?.start),
                None => return None,
            };
            Some(Holder {
                file,
                kind: named.kind(),
                line: file.syntax().line(offset),
            })
        })
    }
}

impl<'a> SchemaFile<'a> {
    /// Where the name of its package is written.
    pub fn package_span(self) -> Option<Span> {
        Some(self.syntax().tree().package?.0)
    }

    /// What the file itself declares by that full name.
    fn own(self, full_name: &str) -> Option<Named<'a>> {
        let name = match self.package() {
            "" => full_name,
            package => full_name.strip_prefix(package)?.strip_prefix('.')?,
        };
        let mut parts = name.split('.');
        let outermost = self.declared(Scope::Package, parts.next()?)?;
        parts.try_fold(outermost, |holder, part| {
            self.declared(inside(holder)?, part)
        })
    }

    /// What protoc takes `name` for inside `scope`, which is a full name and may be of another file.
    pub fn meaning(self, scope: &str, name: &str, usage: Use) -> Option<Item<'a>> {
        let search = self.search(usage, false);
        let resolution = match self.own(scope).and_then(inside) {
            Some(block) => (search.in_blocks(block, name))
                .unwrap_or_else(|| search.in_packages(self.package(), name)),
            None => search.in_packages(scope, name),
        };
        resolution.item().filter(|item| usage.accepts(*item))
    }

    /// The shortest name that means `target` inside `scope`. What is in another package is named
    /// in full, as is usual. The file must see `target`.
    pub fn spelling(self, scope: &str, target: Item, usage: Use) -> String {
        let (full_name, package) = (target.full_name(), target.file().package());
        let roots = enclosing_scopes(scope)
            .filter(|root| package == self.package() && root.len() >= package.len());
        let relative = roots.filter_map(|root| full_name.strip_prefix(root)?.strip_prefix('.'));
        let shortest = relative.chain([&*full_name]).find(|name| {
            !name.split('.').next().is_some_and(is_keyword)
                && (self.meaning(scope, name, usage)).is_some_and(|it| it.id() == target.id())
        });
        shortest.map_or_else(|| format!(".{full_name}"), str::to_owned)
    }
}

fn inside(holder: Named) -> Option<Scope> {
    match holder {
        Named::Item(Item::Message(message)) => Some(Scope::Message(message.id)),
        Named::Item(Item::Service(service)) => Some(Scope::of_service(service)),
        _ => None,
    }
}
