//! Looks names up exactly as protoc does. `scope` finds what an author meant; this also finds
//! what gets in the way, such as a method that has the name of its request.

use std::borrow::Cow;

use proto_syntax::{DottedName, Scalar};

use super::checker::Checker;
use super::names::{Named, Scope};
use crate::Edit;
use crate::schema::{Item, Message};
use crate::scope::{Wanted, enclosing_scopes};

/// What a name is written for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    /// Only here does protoc pass over a name that is not a type.
    FieldType,
    /// What a method takes or returns, or what is extended.
    Message,
    Option,
}

impl Use {
    pub(super) fn wanted(self) -> Wanted {
        if self == Use::Option {
            Wanted::Option
        } else {
            Wanted::Type
        }
    }

    pub(super) fn accepts(self, item: Item) -> bool {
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
pub(super) enum Resolution<'a> {
    Found(Named<'a>),
    /// A leading part is `holder`, which does not hold the next.
    NotInside {
        holder: Named<'a>,
        full_name: String,
    },
    Unknown,
}

impl<'a> Checker<'a, '_> {
    /// What `name` refers to from `scope`. If that is nothing fit for the use, it says why.
    pub(super) fn resolve(
        &mut self,
        scope: Scope,
        name: DottedName,
        usage: Use,
    ) -> Option<Item<'a>> {
        let (written, name) = (name.0, self.syntax.name(name));
        match self.look_up(scope, name.clone(), usage) {
            Resolution::Found(Named::Item(item)) if usage.accepts(item) => Some(item),
            failure => {
                let rule = match (usage, &failure) {
                    (Use::Option, _) => "OPTION_NOT_FOUND",
                    (_, Resolution::Found(_)) => "TYPE_NOT_ALLOWED",
                    _ if Scalar::from_keyword(&name, self.edition).is_some() => "TYPE_NOT_ALLOWED",
                    _ => "TYPE_NOT_FOUND",
                };
                if let Some(problem) = self.explain(&name, usage, &failure) {
                    self.error(rule, written, problem.text);
                    let import = problem.import.map(|name| self.import_insertion(name));
                    let renaming = problem.name.map(|name| Edit::replace(written, name));
                    self.offer_fix(import.into_iter().chain(renaming));
                    if usage == Use::Option {
                        self.amend_unknown_option(written, &failure);
                    }
                } else if let Some(doubt) = self.doubt(&name, usage) {
                    self.warning(rule, written, doubt);
                }
                None
            }
        }
    }

    pub(super) fn look_up(
        &mut self,
        scope: Scope,
        name: Cow<'a, str>,
        usage: Use,
    ) -> Resolution<'a> {
        if let Some(resolution) = self.look_in_blocks(scope, &name, usage) {
            return resolution;
        }
        let key = (usage, name);
        if let Some(known) = self.resolved.get(&key) {
            return known.clone();
        }
        let resolution = self.look_in_packages(self.file.package(), &key.1, usage);
        self.note_use(&resolution);
        self.resolved.insert(key, resolution.clone());
        resolution
    }

    pub(super) fn note_use(&mut self, resolution: &Resolution) {
        match resolution {
            Resolution::Found(Named::Item(item)) => self.used.insert(item.file().id),
            Resolution::Found(Named::MapEntry(map)) => self.used.insert(map.file.id),
            _ => false,
        };
    }

    fn look_in_blocks(&self, mut scope: Scope, name: &str, usage: Use) -> Option<Resolution<'a>> {
        let (first, rest) = split_first(name);
        loop {
            let outer = match scope {
                Scope::Package => return None,
                Scope::Service(_) => Scope::Package,
                Scope::Message(id) => Scope::within(
                    Message {
                        file: self.file,
                        id,
                    }
                    .syntax()
                    .parent,
                ),
            };
            if let Some(named) = self
                .names
                .get(scope, first)
                .filter(|it| usage.stops_at(*it, rest.is_some()))
            {
                return Some(self.descend(named, String::new(), rest, usage));
            }
            scope = outer;
        }
    }

    /// Searches `innermost`, which is a full name, and each scope around it.
    pub(super) fn look_in_packages(
        &self,
        innermost: &str,
        name: &str,
        usage: Use,
    ) -> Resolution<'a> {
        let (innermost, name) = name
            .strip_prefix('.')
            .map_or((innermost, name), |whole| ("", whole));
        let (first, rest) = split_first(name);
        for scope in enclosing_scopes(innermost).chain([""]) {
            let found = self.in_package(scope, first, usage);
            if let Some(named) =
                found.filter(|it| scope.is_empty() || usage.stops_at(*it, rest.is_some()))
            {
                return self.descend(named, joined(scope, first), rest, usage);
            }
        }
        Resolution::Unknown
    }

    fn in_package(&self, package: &str, name: &str, usage: Use) -> Option<Named<'a>> {
        let full_name = joined(package, name);
        let own = (package == self.file.package()).then(|| self.names.get(Scope::Package, name));
        own.flatten()
            .or_else(|| {
                self.file
                    .visible_symbol(&full_name, usage.wanted())
                    .map(Named::Item)
            })
            .or_else(|| {
                self.file
                    .sees_package(&full_name, usage.wanted())
                    .then_some(Named::Package)
            })
    }

    /// Follows the parts of `rest` down from `holder`. Only a package needs its name passed.
    fn descend(
        &self,
        mut holder: Named<'a>,
        mut package: String,
        rest: Option<&str>,
        usage: Use,
    ) -> Resolution<'a> {
        for part in rest.into_iter().flat_map(|rest| rest.split('.')) {
            let inner = match holder {
                Named::Package => self.in_package(&package, part, usage),
                Named::Item(Item::Message(message)) => self
                    .names_in(message.file)
                    .get(Scope::Message(message.id), part),
                _ => None,
            };
            match (inner, holder) {
                (Some(Named::Package), _) => package = joined(&package, part),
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

fn joined(scope: &str, name: &str) -> String {
    if scope.is_empty() {
        name.to_owned()
    } else {
        [scope, ".", name].concat()
    }
}
