//! The places that the tree does not hold. They are found again, and only for a diagnostic.

use proto_syntax::{Label, OptionSetting, Span};

use super::checker::Checker;
use crate::schema::Field;

impl Checker<'_, '_> {
    pub(super) fn label_offset(&self, field: Field) -> u32 {
        self.token_of(field, 0)
    }

    pub(super) fn type_offset(&self, field: Field) -> u32 {
        self.token_of(field, usize::from(field.syntax.label != Label::Unstated))
    }

    fn token_of(&self, field: Field, position: usize) -> u32 {
        let mut spans = self.syntax.spans_of_declaration(field.syntax.comments);
        spans.nth(position).unwrap_or(field.syntax.name).start
    }

    /// What follows the `=` after `name`: a number, or an option's value.
    pub(super) fn after_equals(&self, name: Span) -> u32 {
        let mut spans = self
            .syntax
            .spans_from(name.end)
            .skip_while(|span| self.syntax.text(*span) != "=");
        spans.nth(1).unwrap_or(name).start
    }

    /// The token after the `}` of the block that has this name.
    pub(super) fn after_block(&self, name: Span) -> u32 {
        let mut depth = 0;
        let mut spans = self.syntax.spans_from(name.end).skip_while(|span| {
            let token = self.syntax.text(*span);
            depth += i32::from(token == "{") - i32::from(token == "}");
            depth > 0
        });
        spans
            .nth(1)
            .map_or(self.syntax.source().len() as u32, |span| span.start)
    }

    pub(super) fn value_offset(&self, setting: &OptionSetting) -> u32 {
        self.after_equals(setting.name[0].span())
    }
}

pub(super) fn name_offset(setting: &OptionSetting) -> u32 {
    setting.name[0].span().start
}
