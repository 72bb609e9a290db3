//! The letter case of names.

use proto_syntax::Span;

use super::fields_of;
use crate::lint::case::Case;
use crate::lint::linter::{Linter, WHOLE_FILE};
use crate::lint::statement;

fn check(linter: &mut Linter, kind: &str, name: &str, span: Span, case: Case) {
    if !case.allows(name) {
        let (label, better) = (case.label(), case.convert(name));
        // Nothing is left of `_`, and `_1st` would begin with a digit.
        let message = match better.starts_with(|first: char| first.is_ascii_alphabetic()) {
            true => format!("{kind} `{name}` is not {label}; name it `{better}`"),
            false => format!("{kind} `{name}` is not {label}; begin it with a letter"),
        };
        linter.report(span, message);
    }
}

fn check_each(linter: &mut Linter, kind: &str, names: impl Iterator<Item = Span>, case: Case) {
    for span in names {
        check(linter, kind, linter.syntax.text(span), span, case);
    }
}

pub(in crate::lint) fn messages(linter: &mut Linter) {
    let names = linter.syntax.tree().messages.iter().map(|it| it.name);
    check_each(linter, "message", names, Case::Pascal);
}

pub(in crate::lint) fn fields(linter: &mut Linter) {
    for field in fields_of(linter.file) {
        check(
            linter,
            "field",
            &field.name(),
            field.syntax.name,
            Case::LowerSnake,
        );
    }
}

pub(in crate::lint) fn oneofs(linter: &mut Linter) {
    let oneofs = linter
        .syntax
        .tree()
        .messages
        .iter()
        .flat_map(|it| &it.oneofs);
    check_each(linter, "oneof", oneofs.map(|it| it.name), Case::LowerSnake);
}

pub(in crate::lint) fn enums(linter: &mut Linter) {
    let names = linter.syntax.tree().enums.iter().map(|it| it.name);
    check_each(linter, "enum", names, Case::Pascal);
}

pub(in crate::lint) fn values(linter: &mut Linter) {
    let values = linter.syntax.tree().enums.iter().flat_map(|it| &it.values);
    check_each(linter, "value", values.map(|it| it.name), Case::UpperSnake);
}

pub(in crate::lint) fn services(linter: &mut Linter) {
    let names = linter.syntax.tree().services.iter().map(|it| it.name);
    check_each(linter, "service", names, Case::Pascal);
}

pub(in crate::lint) fn methods(linter: &mut Linter) {
    let methods = linter
        .syntax
        .tree()
        .services
        .iter()
        .flat_map(|it| &it.methods);
    check_each(linter, "RPC", methods.map(|it| it.name), Case::Pascal);
}

pub(in crate::lint) fn package(linter: &mut Linter) {
    let package = linter.file.package();
    if !package.split('.').all(|part| Case::LowerSnake.allows(part))
        && let Some(span) = statement::package(linter.syntax)
    {
        let parts = package
            .split('.')
            .map(|part| Case::LowerSnake.convert(part));
        let better = parts.collect::<Vec<_>>().join(".");
        let message = format!("package `{package}` is not lower_snake.case; name it `{better}`");
        linter.report(span, message);
    }
}

pub(in crate::lint) fn file(linter: &mut Linter) {
    let name = linter.base_name;
    let stem = name.strip_suffix(".proto").unwrap_or(name);
    if !Case::LowerSnake.allows(stem) {
        let better = Case::LowerSnake.convert(stem);
        let message =
            format!("the file name {name} is not lower_snake_case; name it {better}.proto");
        linter.report(WHOLE_FILE, message);
    }
}
