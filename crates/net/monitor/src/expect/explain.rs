//! Why an expression is false. The term that failed and its value come first, since lists and
//! alerts cut a long reason short.

use cel::common::ast::operators::*;
use cel::common::ast::{Expr, LiteralValue};
use cel::{IdedExpr, Value};

use super::evaluate::{Evaluator, to_cel};
use super::sorted_variables;

/// Each with its opposite, and with what it becomes when its sides change places.
const COMPARISONS: [(&str, &str, &str); 7] = [
    (EQUALS, NOT_EQUALS, EQUALS),
    (NOT_EQUALS, EQUALS, NOT_EQUALS),
    (LESS, GREATER_EQUALS, GREATER),
    (LESS_EQUALS, GREATER, GREATER_EQUALS),
    (GREATER, LESS_EQUALS, LESS),
    (GREATER_EQUALS, LESS, LESS_EQUALS),
    (IN, "not in", "to hold"),
];

/// From the loosest binding to the tightest.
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
    pub(super) fn explain(&self, term: &IdedExpr, wanted: bool) -> String {
        let term = self.chosen(term);
        let Expr::Call(call) = &term.expr else {
            return format!("{} is {}, expected {wanted}", text(term), !wanted);
        };
        let operator = call.func_name.as_str();
        let comparison = COMPARISONS.iter().find(|it| it.0 == operator);
        match (operator, &call.args[..], comparison) {
            (LOGICAL_NOT, [operand], _) => self.explain(operand, !wanted),
            (LOGICAL_AND | LOGICAL_OR, operands, _) => {
                let failed = |it: &&IdedExpr| self.truth(it).is_ok_and(|truth| truth != wanted);
                let reasons = operands.iter().filter(failed);
                let reasons = reasons.map(|operand| self.explain(operand, wanted));
                match (operator == LOGICAL_AND) == wanted {
                    true => reasons.collect::<Vec<_>>().join("; "),
                    // Exceptions are written before the rule, as in `size == 0 || used < size`.
                    false => reasons.rev().collect::<Vec<_>>().join("; or "),
                }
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
                let not = if wanted { "" } else { "not " };
                let expected = format!("expected {not}{}", text(term));
                [self.keys(term), vec![expected]].concat().join(", ")
            }
        }
    }

    fn unmet(&self, subject: &IdedExpr, relation: &str, limit: &IdedExpr) -> String {
        let shown = |term| self.value(term).map(|it| literal(&it)).unwrap_or_default();
        let subject = self.chosen(subject);
        let name = text(subject);
        let relation = match relation {
            EQUALS => String::new(),
            other => format!("{} ", symbol(other)),
        };
        let (value, expected) = (shown(subject), text(limit));
        let mut reason = format!("{name:.100} is {value}, expected {relation}{expected}");
        if !sorted_variables(limit).is_empty() {
            reason += &format!(", which is {}", shown(limit));
        }
        let keys = self.keys(subject);
        if self.values.get(&name).is_none() && !keys.is_empty() {
            reason += &format!(" ({})", keys.join(", "));
        }
        reason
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

    /// Such as `code is 503`.
    fn keys(&self, term: &IdedExpr) -> Vec<String> {
        let describe = |key: String| {
            let value = literal(&to_cel(self.values.get(&key)?));
            Some(format!("{key} is {value}"))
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

/// It gets parentheses if it binds more loosely than `least`.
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
