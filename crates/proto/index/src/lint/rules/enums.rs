//! Enums: their first value, aliases, and the prefix and suffix of their values.

use proto_syntax::Span;

use super::{enums_of, standard_option};
use crate::lint::case::snake;
use crate::lint::linter::Linter;
use crate::lint::statement;
use crate::schema::Item;

pub(in crate::lint) fn first_value_zero(linter: &mut Linter) {
    let syntax = linter.syntax;
    let firsts = syntax
        .tree()
        .enums
        .iter()
        .filter_map(|it| it.values.first());
    for value in firsts.filter(|value| value.number != 0) {
        let mut number = syntax.spans_from(value.name.end).skip(1);
        let first = number.next().unwrap_or(value.name);
        let digits = number.next().filter(|_| syntax.text(first) == "-");
        let span = Span {
            start: first.start,
            end: digits.unwrap_or(first).end,
        };
        let name = syntax.text(value.name);
        let message = format!(
            "the first value, `{name}`, is the default but is not 0; begin the enum with a value numbered 0"
        );
        linter.report(span, message);
    }
}

pub(in crate::lint) fn no_allow_alias(linter: &mut Linter) {
    for item in enums_of(linter.file).map(Item::Enum) {
        if let Some(option) = standard_option(item, "allow_alias").filter(|it| it.value.is_true()) {
            linter.report(
                statement::around(linter.syntax, item.offset(), option.span.start),
                format!(
                    "enum `{}` allows aliases, which JSON cannot tell apart; keep one name for each number, and remove `allow_alias`",
                    item.name()
                ),
            );
        }
    }
}

pub(in crate::lint) fn value_prefix(linter: &mut Linter) {
    let syntax = linter.syntax;
    let mut prefix = String::new();
    for enumeration in &syntax.tree().enums {
        prefix.clear();
        prefix.extend(snake(syntax.text(enumeration.name)).chain(['_']));
        prefix.make_ascii_uppercase();
        for value in &enumeration.values {
            let name = syntax.text(value.name);
            if !name.starts_with(&prefix) {
                let message =
                    format!("value `{name}` lacks its enum's prefix; begin it with `{prefix}`");
                linter.report(value.name, message);
            }
        }
    }
}

pub(in crate::lint) fn zero_value_suffix(linter: &mut Linter) {
    let (syntax, suffix) = (linter.syntax, &linter.settings.enum_zero_value_suffix);
    let values = syntax.tree().enums.iter().flat_map(|it| &it.values);
    for value in values.filter(|value| value.number == 0) {
        let name = syntax.text(value.name);
        if !name.ends_with(suffix) {
            let message = format!(
                "value `{name}` is 0, which an unset field also reads as; end its name with `{suffix}`"
            );
            linter.report(value.name, message);
        }
    }
}
