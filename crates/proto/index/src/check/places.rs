//! The places that the tree does not hold. They are found again, and only for a diagnostic.

use proto_syntax::{File, Label, NamePart, OptionSetting, Span};

use super::checker::Checker;
use crate::schema::Field;

/// Where a diagnostic goes. An offset stands for the whole name, range or value that starts there.
pub(super) trait Place {
    fn span(self, file: &File) -> Span;
}

impl Place for Span {
    fn span(self, _: &File) -> Span {
        self
    }
}

impl Place for u32 {
    fn span(self, file: &File) -> Span {
        let (mut end, mut previous, mut depth) = (self, "", 0);
        let is_string = |token: &str| token.starts_with(['"', '\'']);
        let is_number = |token: &str| token.starts_with(|first: char| first.is_ascii_digit());
        let mut is_range = false;
        for span in file.spans_from(self) {
            let token = file.text(span);
            let continues = match (previous, token) {
                ("" | "-", _) | ("map", "<") => true,
                (".", _) | (_, ".") if span.start == end => true,
                ("to", _) if is_range => true,
                (_, "to") if is_number(previous) => true,
                _ => depth > 0 || is_string(previous) && is_string(token),
            };
            if !continues {
                break;
            }
            is_range = is_number(previous);
            depth += i32::from(matches!(token, "{" | "<")) - i32::from(matches!(token, "}" | ">"));
            (end, previous) = (span.end, token);
        }
        Span { start: self, end }
    }
}

/// An option stands for its whole name, with the parentheses in it.
impl Place for &OptionSetting {
    fn span(self, file: &File) -> Span {
        let (first, last) = (self.name[0], self.name[self.name.len() - 1]);
        let (mut start, mut end) = (first.span().start, last.span().end);
        if let NamePart::Extension(_) = first {
            let before = file.source()[..start as usize].trim_end().strip_suffix('(');
            start = before.map_or(start, |before| before.len() as u32);
        }
        if let NamePart::Extension(_) = last {
            end = file.spans_from(end).next().map_or(end, |it| it.end);
        }
        Span { start, end }
    }
}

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
