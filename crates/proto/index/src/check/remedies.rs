//! What the author of a name that does not resolve probably meant.

use foldhash::HashSet;
use proto_syntax::{ImportKind, Scalar};

use super::checker::{Checker, nearest};
use super::slips::{is_mistyped, is_only_slip};
use super::survey::closure;
use crate::buf::stability::stability;
use crate::resolver::{Use, last_part};
use crate::schema::options::settings::is_lite;
use crate::schema::{Item, SchemaFile};
use crate::scope::{Wanted, enclosing_scopes};
use crate::well_known;

/// What the common scalar types are called, here and in other languages.
const SCALAR_NAMES: [(&str, Scalar); 18] = [
    ("bool", Scalar::Bool),
    ("float", Scalar::Float),
    ("uint32", Scalar::Uint32),
    ("uint64", Scalar::Uint64),
    ("str", Scalar::String),
    ("text", Scalar::String),
    ("string", Scalar::String),
    ("int", Scalar::Int32),
    ("integer", Scalar::Int32),
    ("int32", Scalar::Int32),
    ("uint", Scalar::Uint32),
    ("long", Scalar::Int64),
    ("int64", Scalar::Int64),
    ("boolean", Scalar::Bool),
    ("float32", Scalar::Float),
    ("float64", Scalar::Double),
    ("double", Scalar::Double),
    ("bytes", Scalar::Bytes),
];

/// Words for the author, and the parts of a fix if one is certain.
#[derive(Default)]
pub(super) struct Advice<'a> {
    pub(super) text: String,
    pub(super) import: Option<&'a str>,
    /// What to write in the name's place.
    pub(super) name: Option<String>,
}

impl<'a> Advice<'a> {
    pub(super) fn words(text: String) -> Advice<'a> {
        Advice {
            text,
            ..Advice::default()
        }
    }

    fn certain_if(self, is_certain: bool) -> Advice<'a> {
        if is_certain {
            self
        } else {
            Advice::words(self.text)
        }
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn remedy(&self, name: &str, usage: Use) -> Option<Advice<'a>> {
        let name = name.trim_start_matches('.');
        let namesakes = self.survey.symbols_named(last_part(name));
        let namesakes = namesakes
            .iter()
            .copied()
            .filter(|item| usage.accepts(*item));
        let best = (namesakes.clone()).min_by_key(|item| self.distance(name, *item, usage));
        let exact = best.filter(|item| ends_in(&item.full_name(), name));
        let near = |item: &Item| self.is_in_reach(name, *item) || self.sees(*item, usage);
        let way_to = |item: Item<'a>| {
            let fit = |item| self.distance(name, item, usage).0;
            let rivals = namesakes.clone().filter(|other| fit(*other) == fit(item));
            self.way_to(name, item, usage)
                .certain_if(rivals.count() == 1 && self.can_only_mean(name, item))
        };
        let has_own = || {
            namesakes
                .clone()
                .any(|it| it.file().is_listed() && ends_in(&it.full_name(), name))
        };
        (exact.filter(near).map(way_to))
            .or_else(|| {
                Some(self.well_known_remedy(name)?.certain_if(
                    !has_own()
                        && (usage == Use::Option
                            || name.contains('.')
                            || well_known::is_distinctive(name))
                        && (usage == Use::Option)
                            != last_part(name).starts_with(char::is_uppercase),
                ))
            })
            .or_else(|| self.misspelling(name, usage).filter(|_| exact.is_none()))
            .or_else(|| best.map(way_to))
    }

    /// Whether `name` stands for `item`, and not for a namesake that is yet to be written.
    fn can_only_mean(&self, name: &str, item: Item<'a>) -> bool {
        let (own, home) = (self.file, item.file());
        let workspace = |file: SchemaFile<'a>| file.buf_module().map(|it| &it.workspace);
        let unversioned = |file: SchemaFile<'a>| {
            stability(file.package())
                .and(file.package().rsplit_once('.'))
                .map(|(api, _)| api)
        };
        let is_other_version = unversioned(own).is_some_and(|it| Some(it) == unversioned(home));
        let may_lack_package = match home.is_listed() {
            true => !is_other_version || own.package() == home.package(),
            false => well_known::is_distinctive(name),
        };
        ends_in(&item.full_name(), name)
            && (name.contains('.') || self.is_in_reach(name, item) || may_lack_package)
            && (!home.is_listed() || workspace(own).is_none_or(|it| Some(it) == workspace(home)))
    }

    /// Less for what is more likely to be meant: first by the language, then by a guess.
    fn distance(&self, name: &str, item: Item<'a>, usage: Use) -> ([bool; 3], impl Ord + use<>) {
        let shared = |own: &str, other: &str| {
            own.bytes()
                .zip(other.bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        (
            [
                !self.is_in_reach(name, item),
                !ends_in(&item.full_name(), name),
                !self.sees(item, usage),
            ],
            std::cmp::Reverse((
                shared(self.file.package(), item.file().package()),
                shared(self.file.path(), item.file().path()),
            )),
        )
    }

    /// Whether `name` leads to `item` from this file's package, given the import.
    fn is_in_reach(&self, name: &str, item: Item) -> bool {
        let full_name = item.full_name();
        let scope = full_name
            .strip_suffix(name)
            .and_then(|scope| scope.strip_suffix('.'));
        full_name == name
            || enclosing_scopes(self.file.package()).any(|package| Some(package) == scope)
    }

    fn sees(&self, item: Item, usage: Use) -> bool {
        self.file
            .visible_symbol(&item.full_name(), usage.wanted())
            .is_some()
    }

    fn way_to(&self, name: &str, item: Item<'a>, usage: Use) -> Advice<'a> {
        let (full_name, home) = (item.full_name(), item.file());
        let is_in_reach = self.is_in_reach(name, item);
        if self.sees(item, usage) {
            // If it is in reach, then something nearer hides it.
            let meant = if is_in_reach {
                format!(".{full_name}")
            } else {
                self.unhidden(&full_name)
            };
            return Advice {
                text: format!("write `{meant}`"),
                import: None,
                name: Some(meant),
            };
        }
        let mut imports = self.file.imports().filter(|it| it.name == home.name());
        if let Some(other) = imports.find_map(|it| it.target.filter(|it| it.id != home.id)) {
            return Advice::words(format!(
                "it is in {}, but \"{}\" imports {}, which has the same import name; move or rename one",
                home.path(),
                home.name(),
                other.path()
            ));
        }
        let is_option_import = (self.file.imports()).any(|it| {
            it.kind == ImportKind::Option && it.target.is_some_and(|it| it.id == home.id)
        });
        let advice = self.importing(home.name(), (!is_in_reach).then_some(&full_name));
        if is_option_import {
            let change = "`import option` brings no types, so change it to";
            return Advice::words(advice.text.replacen("add", change, 1));
        }
        advice.certain_if(!self.is_imported_by(home) && (is_lite(self.file) || !is_lite(home)))
    }

    /// Whether `other` imports this file, at any depth.
    pub(super) fn is_imported_by(&self, other: SchemaFile) -> bool {
        (closure(other, &mut HashSet::default()).iter()).any(|it| it.id == self.file.id)
    }

    /// `full_name` is given if the name must change too.
    fn importing(&self, file: &'a str, full_name: Option<&str>) -> Advice<'a> {
        let name = full_name.map(|it| self.unhidden(it));
        let renaming = (name.as_ref()).map_or_else(String::new, |it| format!(" and write `{it}`"));
        let text = format!("add `import \"{file}\";`{renaming}");
        let is_new = self.file.imports().all(|it| it.name != file);
        Advice {
            text,
            import: Some(file),
            name,
        }
        .certain_if(is_new)
    }

    /// A full name, with a leading dot if its first part means something nearer in this package.
    fn unhidden(&self, full_name: &str) -> String {
        let first = full_name.split('.').next().unwrap_or_default();
        let is_hidden = enclosing_scopes(self.file.package()).any(|scope| {
            let nearer = format!("{scope}.{first}");
            self.file.sees_package(&nearer, Wanted::Option)
                || self.file.visible_symbol(&nearer, Wanted::Option).is_some()
        });
        format!("{}{full_name}", if is_hidden { "." } else { "" })
    }

    /// A built-in file is in the index only if some file imports it.
    pub(super) fn well_known_remedy(&self, name: &str) -> Option<Advice<'a>> {
        let standard = format!("google.protobuf.{}", last_part(name));
        let full_name = if ends_in(&standard, name) {
            &standard
        } else {
            name
        };
        let file = well_known::declaring(full_name)?;
        Some(self.importing(file, (name != full_name).then_some(full_name)))
    }

    pub(super) fn misspelling(&self, name: &str, usage: Use) -> Option<Advice<'a>> {
        let last = last_part(name);
        let candidates = || {
            let scalars = SCALAR_NAMES.iter().filter(|_| usage == Use::FieldType);
            let scalars = scalars.map(|&(word, scalar)| (word.into(), Err(scalar)));
            let symbols = (self.file.visible_files(usage.wanted())).flat_map(|file| file.symbols());
            let symbols = symbols.filter(|item| usage.accepts(*item));
            symbols.map(|item| (item.name(), Ok(item))).chain(scalars)
        };
        let (word, found) = nearest(last, candidates())?;
        let meant = match found {
            Ok(item) => {
                let full_name = item.full_name();
                let in_package = (full_name.strip_prefix(self.file.package()))
                    .and_then(|rest| rest.strip_prefix('.'));
                in_package.map_or_else(|| self.unhidden(&full_name), str::to_owned)
            }
            Err(scalar) => scalar.keyword().to_owned(),
        };
        // A qualifier that the author wrote must lead to it too, or another package was meant.
        let qualifier = &name[..name.len() - last.len()];
        let is_there = qualifier.is_empty()
            || found.is_ok_and(|item| ends_in(&item.full_name(), &format!("{qualifier}{word}")));
        // `Text` may be a message that is yet to be written, but `String` and `long` are not.
        let is_meant = match found {
            Err(_) if last.starts_with(char::is_uppercase) => last.eq_ignore_ascii_case(&meant),
            Ok(item) if item.file().is_listed() || !name.contains('.') => {
                is_mistyped(last, &word, self.syntax.source())
            }
            _ => true,
        };
        let is_certain =
            is_there && is_meant && is_only_slip(last, &word, candidates().map(|(it, _)| it));
        let text = format!("did you mean `{meant}`?");
        Some(
            Advice {
                text,
                import: None,
                name: Some(meant),
            }
            .certain_if(is_certain),
        )
    }
}

pub(super) fn ends_in(full_name: &str, name: &str) -> bool {
    (full_name.strip_suffix(name)).is_some_and(|scope| scope.is_empty() || scope.ends_with('.'))
}
