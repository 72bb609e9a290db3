//! Why an expression is false. The term that failed and its value come first, since lists and
//! alerts cut a long reason short.

use cel::common::ast::operators::*;
use cel::common::ast::{Expr, LiteralValue};
use cel::{IdedExpr, Value};
use net_text::{Text, catalogue};

use super::evaluate::{Evaluator, to_cel};
use super::sorted_variables;

/// CEL has no operators for the opposite and the mirror image of `in`.
const NOT_IN: &str = "!in";
const HOLDS: &str = "holds";

/// Each with its opposite, and with what it becomes when its sides change places.
const COMPARISONS: [(&str, &str, &str); 7] = [
    (EQUALS, NOT_EQUALS, EQUALS),
    (NOT_EQUALS, EQUALS, NOT_EQUALS),
    (LESS, GREATER_EQUALS, GREATER),
    (LESS_EQUALS, GREATER, GREATER_EQUALS),
    (GREATER, LESS_EQUALS, LESS),
    (GREATER_EQUALS, LESS, LESS_EQUALS),
    (IN, NOT_IN, HOLDS),
];

/// The operators go from the loosest binding to the tightest.
const PRECEDENCE: [&[&str]; 6] = [
    &[CONDITIONAL],
    &[LOGICAL_OR],
    &[LOGICAL_AND],
    &[
        EQUALS,
        NOT_EQUALS,
        LESS,
        LESS_EQUALS,
        GREATER,
        GREATER_EQUALS,
        IN,
    ],
    &[ADD, SUBSTRACT],
    &[MULTIPLY, DIVIDE, MODULO],
];

impl Evaluator<'_> {
    /// `term` has the opposite of the value that is `wanted`.
    pub(super) fn explain(&self, term: &IdedExpr, wanted: bool) -> Text {
        let term = self.chosen(term);
        let Expr::Call(call) = &term.expr else {
            return catalogue::unexpected(text(term), !wanted, Text::verbatim(wanted));
        };
        let operator = call.func_name.as_str();
        let comparison = COMPARISONS.iter().find(|it| it.0 == operator);
        match (operator, &call.args[..], comparison) {
            (LOGICAL_NOT, [operand], _) => self.explain(operand, !wanted),
            (LOGICAL_AND | LOGICAL_OR, operands, _) => {
                let failed = |it: &&IdedExpr| self.truth(it).is_ok_and(|truth| truth != wanted);
                let reasons = operands.iter().filter(failed);
                let reasons = reasons.map(|operand| self.explain(operand, wanted));
                let joined = match (operator == LOGICAL_AND) == wanted {
                    true => reasons.reduce(catalogue::then),
                    // Exceptions are written before the rule, as in `size == 0 || used < size`.
                    false => reasons.rev().reduce(catalogue::or_else),
                };
                joined.unwrap_or_default()
            }
            (_, [left, right], Some(&(_, opposite, _))) => {
                let relation = if wanted { operator } else { opposite };
                match COMPARISONS.iter().find(|it| it.0 == relation) {
                    Some(&(_, _, mirrored)) if sorted_variables(left).is_empty() => {
                        self.unmet(right, mirrored, left)
                    }
                    _ => self.unmet(left, relation, right),
                }
            }
            _ => {
                let expected = match wanted {
                    true => catalogue::expected(text(term)),
                    false => catalogue::expected_not(text(term)),
                };
                Text::list(self.keys(term).into_iter().chain([expected]))
            }
        }
    }

    fn unmet(&self, subject: &IdedExpr, relation: &str, limit: &IdedExpr) -> Text {
        let shown = |term| self.value(term).map(|it| literal(&it)).unwrap_or_default();
        let subject = self.chosen(subject);
        let name = text(subject);
        let mut expected = match relation {
            EQUALS => Text::verbatim(text(limit)),
            NOT_IN => catalogue::not_in(text(limit)),
            HOLDS => catalogue::to_hold(text(limit)),
            other => Text::verbatim(format_args!("{} {}", symbol(other), text(limit))),
        };
        if !sorted_variables(limit).is_empty() {
            expected = catalogue::which_is(expected, shown(limit));
        }
        let reason = catalogue::unexpected(format_args!("{name:.100}"), shown(subject), expected);
        let keys = self.keys(subject);
        if self.values.get(&name).is_some() || keys.is_empty() {
            return reason;
        }
        catalogue::detailed(reason, Text::list(keys))
    }

    /// The branch of a conditional that these values take.
    fn chosen<'t>(&self, term: &'t IdedExpr) -> &'t IdedExpr {
        let Expr::Call(call) = &term.expr else {
            return term;
        };
        let (CONDITIONAL, [condition, then, otherwise]) = (&*call.func_name, &call.args[..]) else {
            return term;
        };
        let branch = match self.truth(condition) {
            Ok(true) => then,
            _ => otherwise,
        };
        match branch.expr {
            // A constant would not show which key led to it.
            Expr::Literal(_) => term,
            _ => self.chosen(branch),
        }
    }

    /// Describes the value of each key in the term, as in `code is 503`.
    fn keys(&self, term: &IdedExpr) -> Vec<Text> {
        let describe = |key: String| {
            let value = literal(&to_cel(self.values.get(&key)?));
            Some(catalogue::key_is(key, value))
        };
        let keys = sorted_variables(term).into_iter();
        keys.filter_map(describe).collect()
    }
}

pub(super) fn literal(value: &Value) -> String {
    match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::UInt(value) => value.to_string(),
        Value::Float(value) if (1e-3..1e9).contains(&value.abs()) => {
            ((value * 1e6).round() / 1e6).to_string()
        }
        Value::Float(value) => value.to_string(),
        Value::String(value) => format!("\"{value:.100}\""),
        Value::List(items) => list(items.iter().map(literal)),
        _ => "…".to_owned(),
    }
}

/// A term as it is written. The parser keeps no place in the source at which one ends.
pub(super) fn text(term: &IdedExpr) -> String {
    text_within(term, 0)
}

/// The term gets parentheses if it binds more loosely than `least`.
fn text_within(term: &IdedExpr, least: usize) -> String {
    let call = match &term.expr {
        Expr::Call(call) => call,
        Expr::Ident(key) => return key.clone(),
        Expr::List(items) => return list(items.elements.iter().map(text)),
        Expr::Literal(LiteralValue::Boolean(value)) => return (**value).to_string(),
        Expr::Literal(LiteralValue::Int(value)) => return (**value).to_string(),
        Expr::Literal(LiteralValue::UInt(value)) => return (**value).to_string(),
        Expr::Literal(LiteralValue::Double(value)) => return (**value).to_string(),
        Expr::Literal(LiteralValue::String(value)) => return format!("\"{}\"", &**value),
        _ => return "…".to_owned(),
    };
    let operator = call.func_name.as_str();
    let level = PRECEDENCE.iter().position(|it| it.contains(&operator));
    let tightest = |operand| text_within(operand, PRECEDENCE.len());
    let written = match (operator, &call.args[..], level) {
        (_, [condition, then, otherwise], Some(_)) => {
            let [condition, then] = [condition, then].map(|it| text_within(it, 1));
            format!("{condition} ? {then} : {}", text(otherwise))
        }
        (_, [left, right], Some(level)) => {
            let (left, right) = (text_within(left, level), text_within(right, level + 1));
            format!("{left} {} {right}", symbol(operator))
        }
        (LOGICAL_NOT | NEGATE, [operand], _) => [symbol(operator), &tightest(operand)].concat(),
        (INDEX, [items, index], _) => format!("{}[{}]", tightest(items), text(index)),
        // It changes no number, and would only push the value further back.
        ("double", [operand], _) => text_within(operand, least),
        (function, arguments, _) => {
            let target = call.target.as_deref().map(|it| tightest(it) + ".");
            let arguments: Vec<_> = arguments.iter().map(text).collect();
            format!(
                "{}{function}({})",
                target.unwrap_or_default(),
                arguments.join(", ")
            )
        }
    };
    match level.is_some_and(|level| level < least) {
        true => format!("({written})"),
        false => written,
    }
}

fn symbol(operator: &str) -> &str {
    operator.trim_matches(['_', '@'])
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}
