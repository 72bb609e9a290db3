//! Names that must resolve, and the files that they use.

use std::borrow::Cow;

use proto_syntax::{DottedName, Scalar};

use super::checker::Checker;
use crate::Edit;
use crate::resolver::{Named, Resolution, Scope, Use};
use crate::schema::Item;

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
                    let import = problem
                        .import
                        .map(|name| self.file.import_edits(&[name], &[]));
                    let renaming = problem.name.map(|name| Edit::replace(written, name));
                    self.offer_fix(import.into_iter().flatten().chain(renaming));
                    if usage == Use::Option {
                        self.amend_unknown_option(written, &failure);
                    }
                } else if let Some(doubt) = self.doubt(&name, usage) {
                    self.warning(rule, written, doubt.text);
                    if let Some(name) = doubt.import {
                        self.offer_fix(self.file.import_edits(&[name], &[]));
                    }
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
        let resolution = self.resolver.look_up(scope, name, usage);
        self.note_use(&resolution);
        resolution
    }

    pub(super) fn note_use(&mut self, resolution: &Resolution) {
        match resolution {
            Resolution::Found(Named::Item(item)) => self.used.insert(item.file().id),
            Resolution::Found(Named::MapEntry(map)) => self.used.insert(map.file.id),
            _ => false,
        };
    }
}
