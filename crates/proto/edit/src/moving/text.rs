//! The text that moves, and the gap that it leaves.

use proto_index::{Edit, Item, SchemaFile, statement};
use proto_syntax::{File, Span};

use crate::extent::{Extent, indent_at, indent_unit};

pub(super) struct Cutting<'a> {
    file: SchemaFile<'a>,
    /// The declaration with its comments.
    body: Span,
    /// The `extend … {` of an extension that leaves others behind in its block.
    head: Option<Span>,
    pub(super) removal: Span,
}

impl<'a> Cutting<'a> {
    pub(super) fn of(item: Item<'a>) -> Cutting<'a> {
        let (file, syntax) = (item.file(), item.file().syntax());
        let mut blocks = syntax.tree().extends.iter();
        let block = blocks.find(|it| it.fields.iter().any(|field| field.name == item.name_span()));
        let (mut extent, mut head) = (Extent::of(item), None);
        if let Some(block) = block {
            let start = statement::around(syntax, 0, block.extendee.0.start).start;
            if block.fields.len() == 1 {
                let before = syntax.spans_from(0).take_while(|it| it.end <= start).last();
                extent = Extent::after(syntax, before.map_or(0, |token| token.end));
            } else {
                head = Some(Span {
                    start,
                    end: block.extendee.0.end,
                });
            }
        }
        Cutting {
            file,
            body: extent.commented,
            head,
            removal: extent.removal(file),
        }
    }

    /// As it stands at the top level, with `edits` made and a line end after it.
    pub(super) fn text(&self, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|edit| edit.span.start);
        edits.dedup();
        let syntax = self.file.syntax();
        let old_indent = indent_at(syntax.source(), self.body.start);
        let indent = self.head.map_or("", |_| indent_unit(self.file));
        let body = edited(syntax, self.body, &edits);
        let lines = body
            .lines()
            .map(|line| match line.strip_prefix(old_indent).unwrap_or(line) {
                "" => "\n".to_owned(),
                line => format!("{indent}{line}\n"),
            });
        let body = String::from_iter(lines);
        match self.head {
            Some(head) => format!("{} {{\n{body}}}\n", edited(syntax, head, &edits)),
            None => body,
        }
    }
}

/// The text of `span` with those of the `edits` that are in it. They are in order.
fn edited(syntax: &File, mut span: Span, edits: &[Edit]) -> String {
    let (whole, mut text) = (span, String::new());
    for edit in edits
        .iter()
        .filter(|it| statement::holds(whole, it.span.start))
    {
        text += syntax.text(Span {
            end: edit.span.start,
            ..span
        });
        text += &edit.text;
        span.start = edit.span.end;
    }
    text + syntax.text(span)
}

/// Puts `text` at the end of the file, after a blank line.
pub(super) fn appended(file: SchemaFile, text: &str) -> Edit {
    let source = file.syntax().source();
    let line_ends = source[source.trim_end().len()..].matches('\n').count();
    let missing = if source.is_empty() {
        0
    } else {
        2usize.saturating_sub(line_ends)
    };
    Edit::insert(source.len() as u32, "\n".repeat(missing) + text)
}
