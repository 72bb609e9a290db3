//! `buf:lint:ignore` comments. Each turns a rule off in the statement that it leads.

use proto_syntax::{FieldType, File, Span};

use super::comment::Comment;
use super::statement::{self, holds};
use crate::Diagnostic;

pub(super) const MARKER: &str = "buf:lint:ignore";

/// What follows each marker, with a range in which it applies.
#[derive(Default)]
pub(super) struct Ignores<'a>(Vec<(&'a str, Span)>);

impl<'a> Ignores<'a> {
    pub(super) fn of(file: &'a File) -> Ignores<'a> {
        let mut ignores = Ignores::default();
        if memchr::memmem::find(file.source().as_bytes(), MARKER.as_bytes()).is_none() {
            return ignores;
        }
        let mut previous = Span::default();
        // A comment inside an option's value leads no statement.
        let mut value_end = 0;
        for token in file.spans_from(0) {
            let is_first = matches!(file.text(previous), "" | ";" | "{" | "}");
            let gap = Span {
                start: previous.end,
                end: token.start,
            };
            if token.start >= value_end {
                if is_first {
                    ignores.add(file, gap, token);
                }
                if file.text(token) == "[" || is_first && file.text(token) == "option" {
                    value_end = option_end(file, token);
                }
            }
            previous = token;
        }
        ignores
    }

    fn add(&mut self, file: &'a File, gap: Span, first: Span) {
        let lines = Comment::leading(file, gap)
            .into_iter()
            .flat_map(Comment::lines);
        for rule in lines.filter_map(|line| line.strip_prefix(MARKER)?.strip_prefix(' ')) {
            self.0
                .extend(reach(file, first).into_iter().map(|span| (rule, span)));
        }
    }

    /// buf asks only that the text begins with the rule's name.
    pub(super) fn cover(&self, finding: &Diagnostic) -> bool {
        let Span { start, end } = finding.span;
        start < end
            && (self.0.iter())
                .any(|(text, span)| holds(*span, start) && text.starts_with(finding.rule))
    }
}

/// The end of an `option` statement, or of a list of options in brackets.
fn option_end(file: &File, first: Span) -> u32 {
    if file.text(first) != "[" {
        return statement::starting_at(file, first.start).end;
    }
    let mut depth = 0;
    let close = file.spans_from(first.start).find(|span| {
        depth += i32::from(file.text(*span) == "[") - i32::from(file.text(*span) == "]");
        depth == 0
    });
    close.unwrap_or(first).end
}

/// Where a comment on the statement that begins with `first` applies. buf goes by the nesting of
/// descriptors, in which a oneof holds no fields and the `extend` blocks of one scope are one list.
fn reach(file: &File, first: Span) -> Vec<Span> {
    let whole = statement::starting_at(file, first.start);
    let extends = &file.tree().extends;
    match file.text(first) {
        "oneof" => file.spans_from(first.start).take(2).collect(),
        "extend" => {
            let block = extends.iter().find(|it| holds(whole, it.extendee.0.start));
            let scope = block.map(|it| it.parent);
            let blocks = extends.iter().filter(|it| Some(it.parent) == scope);
            let leading = blocks.clone().map(|it| it.extendee.0.start).min();
            let is_leading = leading.is_some_and(|start| holds(whole, start));
            (blocks.filter(|_| is_leading).flat_map(|it| &it.fields))
                .filter(|field| !matches!(field.field_type, FieldType::Group(_)))
                .map(|field| statement::declaration(file, field.comments))
                .collect()
        }
        _ => vec![whole],
    }
}
