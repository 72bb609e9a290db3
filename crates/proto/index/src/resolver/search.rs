//! The search for a name: from the innermost scope outwards, until one has its first part.

use super::names::{Named, Scope};
use crate::schema::{Item, Message, SchemaFile};
use crate::scope::{Wanted, enclosing_scopes};

/// What a name is written for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Use {
    /// Only here does protoc pass over a name that is not a type.
    FieldType,
    /// What a method takes or returns, or what is extended.
    Message,
    Option,
}

impl Use {
    pub(crate) fn wanted(self) -> Wanted {
        if self == Use::Option {
            Wanted::Option
        } else {
            Wanted::Type
        }
    }

    pub(crate) fn accepts(self, item: Item) -> bool {
        matches!(
            (self, item),
            (Use::FieldType, Item::Message(_) | Item::Enum(_))
                | (Use::Message, Item::Message(_))
                | (Use::Option, Item::Field(_))
        )
    }

    /// Whether the search for a name ends at `named`, which has its first part.
    fn stops_at(self, named: Named, has_more_parts: bool) -> bool {
        match named {
            Named::Item(Item::Message(_) | Item::Enum(_)) | Named::MapEntry(_) => true,
            Named::Item(Item::Service(_)) | Named::Package if has_more_parts => true,
            _ => !has_more_parts && self != Use::FieldType,
        }
    }
}

#[derive(Clone)]
pub(crate) enum Resolution<'a> {
    Found(Named<'a>),
    /// A leading part is `holder`, which does not hold the next.
    NotInside {
        holder: Named<'a>,
        full_name: String,
    },
    Unknown,
}

impl<'a> Resolution<'a> {
    pub(crate) fn item(&self) -> Option<Item<'a>> {
        match self {
            Resolution::Found(Named::Item(item)) => Some(*item),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    /// The one that the name is written in.
    pub(super) file: SchemaFile<'a>,
    pub(super) usage: Use,
    /// Whether to pass over what cannot be meant, where protoc would stop at it.
    pub(super) is_lenient: bool,
}

impl<'a> Search<'a> {
    /// Searches `scope` and the blocks around it. `None` if the search goes on in the packages.
    pub(super) fn in_blocks(self, mut scope: Scope, name: &str) -> Option<Resolution<'a>> {
        let (file, (first, rest)) = (self.file, split_first(name));
        loop {
            let outer = match scope {
                Scope::Package => return None,
                Scope::Service(_) => Scope::Package,
                Scope::Message(id) => Scope::within(Message { file, id }.syntax().parent),
            };
            let found = self.declared(file, scope, first, rest.is_some());
            if let Some(named) = found.filter(|it| self.usage.stops_at(*it, rest.is_some())) {
                return Some(self.descend(named, String::new(), rest));
            }
            scope = outer;
        }
    }

    /// Searches `innermost`, which is a full name, and each scope around it.
    pub(super) fn in_packages(self, innermost: &str, name: &str) -> Resolution<'a> {
        let (innermost, name) = name
            .strip_prefix('.')
            .map_or((innermost, name), |whole| ("", whole));
        let (first, rest) = split_first(name);
        let mut full_name = String::with_capacity(innermost.len() + 1 + name.len());
        for scope in enclosing_scopes(innermost).chain([""]) {
            scope.clone_into(&mut full_name);
            append(&mut full_name, first);
            let found = self.in_package(&full_name, rest.is_some());
            if let Some(named) =
                found.filter(|it| scope.is_empty() || self.usage.stops_at(*it, rest.is_some()))
            {
                return match (named, rest) {
                    (Named::Package, Some(rest)) => self.below_package(full_name, rest),
                    _ => self.descend(named, full_name, rest),
                };
            }
        }
        Resolution::Unknown
    }

    /// Most such names are of an imported symbol, which one look finds. Only a failure needs the
    /// parts one by one, to say which of them is missing.
    fn below_package(self, mut full_name: String, rest: &str) -> Resolution<'a> {
        let package_length = full_name.len();
        append(&mut full_name, rest);
        match self.file.visible_symbol(&full_name, self.usage.wanted()) {
            Some(item) if self.usage.accepts(item) && item.file().id != self.file.id => {
                Resolution::Found(Named::Item(item))
            }
            _ => {
                full_name.truncate(package_length);
                self.descend(Named::Package, full_name, Some(rest))
            }
        }
    }

    fn in_package(self, full_name: &str, has_more_parts: bool) -> Option<Named<'a>> {
        let (file, wanted) = (self.file, self.usage.wanted());
        let (package, name) = full_name.rsplit_once('.').unwrap_or(("", full_name));
        let own = (package == file.package())
            .then(|| self.declared(file, Scope::Package, name, has_more_parts));
        let is_seen = |named: &Named| self.sees(*named, has_more_parts);
        own.flatten()
            .or_else(|| {
                let symbol = file.visible_symbol(full_name, wanted);
                symbol.map(Named::Item).filter(is_seen)
            })
            .or_else(|| {
                Some(Named::Package)
                    .filter(|it| is_seen(it) && file.sees_package(full_name, wanted))
            })
    }

    fn declared(
        self,
        file: SchemaFile<'a>,
        scope: Scope,
        name: &str,
        has_more_parts: bool,
    ) -> Option<Named<'a>> {
        (file.namesakes(scope, name)).find(|it| self.sees(*it, has_more_parts))
    }

    fn sees(self, named: Named, has_more_parts: bool) -> bool {
        match named {
            _ if !self.is_lenient => true,
            Named::Package | Named::Item(Item::Message(_)) if has_more_parts => true,
            Named::Item(Item::Field(field)) if !field.is_extension() => false,
            Named::Item(item) => !has_more_parts && self.usage.accepts(item),
            _ => false,
        }
    }

    /// Follows the parts of `rest` down from `holder`. Only a package needs its name passed.
    fn descend(
        self,
        mut holder: Named<'a>,
        mut package: String,
        mut rest: Option<&str>,
    ) -> Resolution<'a> {
        while let Some((part, further)) = rest.map(split_first) {
            rest = further;
            let inner = match holder {
                Named::Package => self.in_package(&[&package, part].join("."), rest.is_some()),
                Named::Item(Item::Message(Message { file, id })) => {
                    self.declared(file, Scope::Message(id), part, rest.is_some())
                }
                _ => None,
            };
            match (inner, holder) {
                (Some(Named::Package), _) => append(&mut package, part),
                (Some(inner), _) => holder = inner,
                (None, Named::Item(item)) => {
                    return Resolution::NotInside {
                        holder,
                        full_name: item.full_name().into(),
                    };
                }
                (None, Named::Package) => {
                    return Resolution::NotInside {
                        holder,
                        full_name: package,
                    };
                }
                (None, _) => return Resolution::Unknown,
            }
        }
        Resolution::Found(holder)
    }
}

fn split_first(name: &str) -> (&str, Option<&str>) {
    name.split_once('.')
        .map_or((name, None), |(first, rest)| (first, Some(rest)))
}

fn append(scope: &mut String, name: &str) {
    if !scope.is_empty() {
        scope.push('.');
    }
    scope.push_str(name);
}
