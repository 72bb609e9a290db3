//! Why a name does not resolve, and what its author probably meant.

use proto_syntax::{ImportKind, Scalar};

use super::checker::{Checker, nearest};
use super::names::{Named, last_part};
use super::paths::{Absence, split};
use super::resolution::{Resolution, Use};
use crate::schema::Item;
use crate::scope::{Wanted, enclosing_scopes};
use crate::well_known;

/// What other languages call the scalar types.
const FOREIGN_SCALARS: [(&str, Scalar); 14] = [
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

impl<'a> Checker<'a, '_> {
    /// `None` if a missing import or a syntax error, which has its own diagnostic, may be the cause.
    pub(super) fn explain(
        &mut self,
        name: &str,
        usage: Use,
        failure: &Resolution<'a>,
    ) -> Option<String> {
        let (what, written) = match usage {
            Use::FieldType => ("type", format!("`{name}`")),
            Use::Message => ("message", format!("`{name}`")),
            Use::Option => ("option", format!("`({name})`")),
        };
        if usage == Use::Message && Scalar::from_keyword(name, self.edition).is_some() {
            return Some(format!(
                "{written} is a scalar, but a message is needed here; wrap it in one"
            ));
        }
        let is_settled = match failure {
            Resolution::Found(Named::Package)
            | Resolution::NotInside {
                holder: Named::Package,
                ..
            }
            | Resolution::Unknown => !self.may_be_absent(name),
            Resolution::Found(_) | Resolution::NotInside { .. } => true,
        };
        if !is_settled || self.may_be_lost(last_part(name)) {
            return None;
        }
        let problem = match failure {
            Resolution::Found(Named::MapEntry(_)) => {
                return Some(format!(
                    "{written} is the entry type of a map, which no other field may use; write `map<…>`, or use another name"
                ));
            }
            Resolution::Found(named) => {
                let article = if usage == Use::Option { "an" } else { "a" };
                format!("{written} is {} here, not {article} {what}", named.kind())
            }
            Resolution::NotInside { full_name, .. }
                if !name.trim_start_matches('.').starts_with(full_name.as_str()) =>
            {
                format!(
                    "{what} {written} is not defined in `{full_name}`, where its first part leads"
                )
            }
            _ => format!("{what} {written} is not defined"),
        };
        let remedy = self
            .may_suggest()
            .then(|| self.remedy(name, usage))
            .flatten();
        Some(match (remedy, failure) {
            (Some(remedy), _) => format!("{problem}; {remedy}"),
            (None, Resolution::Found(_)) => problem,
            (
                None,
                Resolution::NotInside {
                    holder: Named::Item(_),
                    full_name,
                },
            ) => format!("{problem}; define it in `{full_name}`"),
            (None, _) => format!("{problem}; define it, or import the file that does"),
        })
    }

    /// Whether an import that was not found may define `name`. A dependency adds nothing to the
    /// project's packages, or to those that are built in, unless its file's path says so.
    fn may_be_absent(&self, name: &str) -> bool {
        if !self.file.lacks_import() {
            return false;
        }
        let (scope, name) =
            (name.strip_prefix('.')).map_or((self.file.package(), name), |it| ("", it));
        // A package's name is in lower case by custom, and a message's is not.
        let parts: Vec<_> = name.split('.').collect();
        let is_type = |part: &&str| part.starts_with(char::is_uppercase);
        let qualifier = &parts[..parts.iter().position(is_type).unwrap_or(parts.len() - 1)];
        let packages: Vec<_> = (enclosing_scopes(scope).chain([""]))
            .map(|scope| {
                format!("{scope}.{}", qualifier.join("."))
                    .trim_matches('.')
                    .to_owned()
            })
            .collect();
        let (paths, visible) = (self.survey.paths(), || {
            self.file.visible_files(Wanted::Option)
        });
        let is_known = |package: &String| {
            paths.is_own_package(package)
                || visible().any(|it| it.package() == package && it.built_in_family().is_some())
        };
        let may_define = |file, missing: &'a str| {
            let directory = split(missing).0.replace('/', ".");
            let names_its_package = parts.len() > 1
                && qualifier.is_empty()
                && (missing.split(['/', '.'])).any(|it| it.eq_ignore_ascii_case(parts[0]));
            names_its_package
                || packages.iter().any(|package| ends_in(&directory, package))
                || matches!(paths.absence(missing, file), Absence::Mistake { .. })
        };
        !packages.iter().any(is_known)
            || visible().any(|file| {
                (file.imports())
                    .filter(|it| file.id == self.file.id || it.kind == ImportKind::Public)
                    .any(|it| it.target.is_none() && may_define(file, it.name))
            })
    }

    /// For a type that a missing import could define, but more likely is a slip.
    pub(super) fn doubt(&mut self, name: &str, usage: Use) -> Option<String> {
        let is_simple = !name.contains('.');
        let is_candidate =
            usage != Use::Option && (is_simple || name.starts_with("google.protobuf."));
        if !is_candidate || self.may_be_lost(last_part(name)) || !self.may_suggest() {
            return None;
        }
        let remedy = if is_simple {
            self.misspelling(name, usage)
        } else {
            well_known_remedy(name)
        }?;
        Some(format!(
            "`{name}` is not defined, unless by an import that is missing; {remedy}"
        ))
    }

    fn remedy(&self, name: &str, usage: Use) -> Option<String> {
        let name = name.trim_start_matches('.');
        let namesakes = self.survey.symbols_named(last_part(name)).iter().copied();
        let namesakes = namesakes.filter(|item| usage.accepts(*item));
        let best = namesakes.min_by_key(|item| self.distance(name, *item, usage));
        let exact = best.filter(|item| ends_in(&item.full_name(), name));
        let near = |item: &Item| self.is_in_reach(name, *item) || self.sees(*item, usage);
        (exact
            .filter(near)
            .map(|item| self.way_to(name, item, usage)))
        .or_else(|| well_known_remedy(name))
        .or_else(|| self.misspelling(name, usage).filter(|_| exact.is_none()))
        .or_else(|| best.map(|item| self.way_to(name, item, usage)))
    }

    /// Less for what is more likely to be meant.
    fn distance(&self, name: &str, item: Item<'a>, usage: Use) -> impl Ord + use<> {
        let shared = |own: &str, other: &str| {
            own.bytes()
                .zip(other.bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        (
            !self.is_in_reach(name, item),
            !ends_in(&item.full_name(), name),
            !self.sees(item, usage),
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

    fn way_to(&self, name: &str, item: Item<'a>, usage: Use) -> String {
        let (full_name, home) = (item.full_name(), item.file());
        let is_in_reach = self.is_in_reach(name, item);
        if self.sees(item, usage) {
            // If it is in reach, then something nearer hides it.
            return format!("write `{}{full_name}`", if is_in_reach { "." } else { "" });
        }
        let mut imports = self.file.imports().filter(|it| it.name == home.name());
        if let Some(other) = imports.find_map(|it| it.target.filter(|it| it.id != home.id)) {
            return format!(
                "it is in {}, but \"{}\" imports {}, which has the same import name; move or rename one",
                home.path(),
                home.name(),
                other.path()
            );
        }
        let is_option_import = (self.file.imports()).any(|it| {
            it.kind == ImportKind::Option && it.target.is_some_and(|it| it.id == home.id)
        });
        let verb = if is_option_import {
            "`import option` brings no types, so change it to"
        } else {
            "add"
        };
        let import = format!("{verb} `import \"{}\";`", home.name());
        if is_in_reach {
            import
        } else {
            format!("{import} and write `{full_name}`")
        }
    }

    fn misspelling(&self, name: &str, usage: Use) -> Option<String> {
        let last = last_part(name);
        let scalars = FOREIGN_SCALARS.iter().filter(|_| usage == Use::FieldType);
        let scalars = scalars.map(|&(word, scalar)| (word.into(), scalar.keyword().into()));
        let symbols = self
            .file
            .visible_files(usage.wanted())
            .flat_map(|file| file.symbols());
        let symbols = symbols.filter(|item| usage.accepts(*item));
        let (_, meant) = nearest(
            last,
            symbols
                .map(|item| (item.name(), item.full_name()))
                .chain(scalars),
        )?;
        let in_package = meant
            .strip_prefix(self.file.package())
            .and_then(|rest| rest.strip_prefix('.'));
        Some(format!("did you mean `{}`?", in_package.unwrap_or(&meant)))
    }
}

fn ends_in(full_name: &str, name: &str) -> bool {
    (full_name.strip_suffix(name)).is_some_and(|scope| scope.is_empty() || scope.ends_with('.'))
}

/// A built-in file is in the index only if some file imports it.
fn well_known_remedy(name: &str) -> Option<String> {
    let standard = format!("google.protobuf.{}", last_part(name));
    let full_name = if ends_in(&standard, name) {
        &standard
    } else {
        name
    };
    let file = well_known::declaring(full_name)?;
    let import = format!("add `import \"{file}\";`");
    Some(if name == full_name {
        import
    } else {
        format!("{import} and write `{full_name}`")
    })
}
