//! Where a value goes: a field, or an item, key or value of one.

use crate::validation::{Rules, Validator, Value, Violation};

#[derive(Clone, Copy)]
pub(super) struct Place<'p, 'a> {
    pub(super) rules: &'p Rules<'a>,
    /// What a string says if nothing is asked of it.
    pub(super) word: &'p str,
    /// The paths that a `FieldMask` may name.
    pub(super) paths: &'p [String],
    is_element: bool,
}

impl<'p, 'a> Place<'p, 'a> {
    pub(super) fn new(rules: &'p Rules<'a>, word: &'p str, paths: &'p [String]) -> Place<'p, 'a> {
        Place {
            rules,
            word,
            paths,
            is_element: false,
        }
    }

    /// That of a list's items or a map's values.
    pub(super) fn elements(self) -> Option<Place<'p, 'a>> {
        Some(Place {
            rules: self.rules.elements.as_ref()?,
            is_element: true,
            ..self
        })
    }

    pub(super) fn keys(self) -> Option<Place<'p, 'a>> {
        Some(Place {
            rules: self.rules.keys.as_ref()?,
            word: "key",
            is_element: true,
            ..self
        })
    }

    pub(super) fn check(self, validator: &Validator<'a>, value: &Value) -> Vec<Violation> {
        match self.is_element {
            true => validator.check_element(self.rules, value),
            false => validator.check(self.rules, Some(value)),
        }
    }
}
