//! Why a name does not resolve.

use proto_syntax::{ImportKind, Scalar};

use super::checker::Checker;
use super::paths::{Absence, split};
use super::remedies::{Advice, ends_in};
use crate::resolver::{Named, Resolution, Use, last_part};
use crate::scope::{Wanted, enclosing_scopes};

impl<'a> Checker<'a, '_> {
    /// `None` if a missing import or a syntax error, which has its own diagnostic, may be the cause.
    pub(super) fn explain(
        &mut self,
        name: &str,
        usage: Use,
        failure: &Resolution<'a>,
    ) -> Option<Advice<'a>> {
        let (what, written) = match usage {
            Use::FieldType => ("type", format!("`{name}`")),
            Use::Message => ("message", format!("`{name}`")),
            Use::Option => ("option", format!("`({name})`")),
        };
        if usage == Use::Message && Scalar::from_keyword(name, self.edition).is_some() {
            return Some(Advice::words(format!(
                "{written} is a scalar, but a message is needed here; wrap it in one"
            )));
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
                return Some(Advice::words(format!(
                    "{written} is the entry type of a map, which no other field may use; write `map<…>`, or use another name"
                )));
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
        Some(Advice::words(match (remedy, failure) {
            (Some(remedy), _) => {
                let text = format!("{problem}; {}", remedy.text);
                return Some(Advice { text, ..remedy });
            }
            (None, Resolution::Found(_)) => problem,
            (
                None,
                Resolution::NotInside {
                    holder: Named::Item(_),
                    full_name,
                },
            ) => format!("{problem}; define it in `{full_name}`"),
            (None, _) => format!("{problem}; define it, or import the file that does"),
        }))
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
                || self
                    .file
                    .index
                    .linked
                    .dependencies
                    .left_out(missing)
                    .is_some()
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
    pub(super) fn doubt(&mut self, name: &str, usage: Use) -> Option<Advice<'a>> {
        let is_simple = !name.contains('.');
        let is_candidate =
            usage != Use::Option && (is_simple || name.starts_with("google.protobuf."));
        if !is_candidate || self.may_be_lost(last_part(name)) || !self.may_suggest() {
            return None;
        }
        let mut advice = if is_simple {
            self.misspelling(name, usage)
        } else {
            self.well_known_remedy(name)
        }?;
        advice.text = format!(
            "`{name}` is not defined, unless by an import that is missing; {}",
            advice.text
        );
        // Only the import of a well-known type is right whatever the missing file has.
        advice.import = advice.import.filter(|_| !is_simple);
        Some(advice)
    }
}
