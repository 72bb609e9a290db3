//! Declarations that lack a leading comment.

use proto_syntax::{Comments, FieldType, Span};

use super::fields_of;
use crate::lint::comment::Comment;
use crate::lint::ignores::MARKER;
use crate::lint::linter::Linter;
use crate::lint::statement;

fn check(linter: &mut Linter, kind: &str, declarations: impl Iterator<Item = (Span, Comments)>) {
    let syntax = linter.syntax;
    for (name, comments) in declarations {
        let gap = syntax.gap_before(comments);
        let mut lines = Comment::leading(syntax, gap)
            .into_iter()
            .flat_map(Comment::lines);
        if lines.any(|line| !line.is_empty() && !line.starts_with(MARKER)) {
            continue;
        }
        // buf's range leaves out `export` and `local`.
        let mut tokens = syntax.spans_from(gap.end);
        let keyword = tokens.find(|it| *it == name || syntax.text(*it) == kind);
        let start = keyword.filter(|it| *it != name && matches!(kind, "message" | "enum"));
        linter.report(
            statement::starting_at(syntax, start.map_or(gap.end, |it| it.start)),
            format!(
                "{kind} `{}` has no comment; describe it on the line above",
                syntax.text(name)
            ),
        );
    }
}

pub(in crate::lint) fn messages(linter: &mut Linter) {
    let messages = linter.syntax.tree().messages.iter();
    check(linter, "message", messages.map(|it| (it.name, it.comments)));
}

/// A group's comment belongs to its message.
pub(in crate::lint) fn fields(linter: &mut Linter) {
    let fields = (fields_of(linter.file).map(|field| field.syntax))
        .filter(|it| !matches!(it.field_type, FieldType::Group(_)));
    check(linter, "field", fields.map(|it| (it.name, it.comments)));
}

pub(in crate::lint) fn oneofs(linter: &mut Linter) {
    let oneofs = linter
        .syntax
        .tree()
        .messages
        .iter()
        .flat_map(|it| &it.oneofs);
    check(linter, "oneof", oneofs.map(|it| (it.name, it.comments)));
}

pub(in crate::lint) fn enums(linter: &mut Linter) {
    let enums = linter.syntax.tree().enums.iter();
    check(linter, "enum", enums.map(|it| (it.name, it.comments)));
}

pub(in crate::lint) fn values(linter: &mut Linter) {
    let values = linter.syntax.tree().enums.iter().flat_map(|it| &it.values);
    check(linter, "value", values.map(|it| (it.name, it.comments)));
}

pub(in crate::lint) fn services(linter: &mut Linter) {
    let services = linter.syntax.tree().services.iter();
    check(linter, "service", services.map(|it| (it.name, it.comments)));
}

pub(in crate::lint) fn methods(linter: &mut Linter) {
    let methods = linter
        .syntax
        .tree()
        .services
        .iter()
        .flat_map(|it| &it.methods);
    check(linter, "RPC", methods.map(|it| (it.name, it.comments)));
}
