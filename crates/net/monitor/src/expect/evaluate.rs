//! The value of an expression. The operators are evaluated here, and the functions by CEL.
//!
//! CEL calls values of different types unequal, which would be an outage that never ends, or a
//! check that never fails. Here that is an error.

use std::cmp::Ordering;
use std::mem::discriminant;
use std::sync::Arc;

use cel::common::ast::operators::*;
use cel::common::ast::{CallExpr, Expr, LiteralValue};
use cel::{Context, Env, ExecutionError, IdedExpr, Value};
use net_model::Values;
use net_text::{Text, catalogue};

use super::explain::{literal, text};
use super::number::Number;

pub(super) enum Error {
    /// The result lacks this key.
    Absent(String),
    /// The expression would fail for other values of these types too.
    Invalid(Text),
    /// These values have no answer, as in a division by zero.
    Undefined(Text),
}

impl From<ExecutionError> for Error {
    fn from(error: ExecutionError) -> Error {
        let problem = Text::verbatim(format_args!("{:.200}", error.to_string()));
        match error {
            ExecutionError::FunctionError { function, .. } if function != "matches" => {
                Error::Undefined(problem)
            }
            _ => Error::Invalid(problem),
        }
    }
}

pub(super) struct Evaluator<'a> {
    pub(super) functions: &'a Arc<Env>,
    pub(super) values: &'a Values,
}

impl Evaluator<'_> {
    pub(super) fn value(&self, term: &IdedExpr) -> Result<Value, Error> {
        match &term.expr {
            Expr::Ident(key) => {
                let value = self.values.get(key).map(to_cel);
                value.ok_or_else(|| Error::Absent(key.clone()))
            }
            Expr::Call(call) => self.call(term, call),
            Expr::List(list) => {
                let items = list.elements.iter().map(|item| self.value(item));
                Ok(items.collect::<Result<Vec<_>, _>>()?.into())
            }
            _ => self.leave_to_cel(term),
        }
    }

    pub(super) fn truth(&self, term: &IdedExpr) -> Result<bool, Error> {
        match self.value(term)? {
            Value::Bool(truth) => Ok(truth),
            _ => Err(Error::Invalid(catalogue::not_a_truth(format_args!(
                "{:.100}",
                text(term)
            )))),
        }
    }

    fn call(&self, term: &IdedExpr, call: &CallExpr) -> Result<Value, Error> {
        let operator = call.func_name.as_str();
        match (operator, &call.args[..]) {
            (LOGICAL_AND | LOGICAL_OR, [left, right]) => {
                // Either side can settle it, even if the other has no value.
                let settles = operator == LOGICAL_OR;
                match self.truth(left) {
                    Ok(truth) if truth == settles => Ok(settles.into()),
                    left => match self.truth(right) {
                        Ok(truth) if truth == settles => Ok(settles.into()),
                        right => left.and(right).map(Value::Bool),
                    },
                }
            }
            (LOGICAL_NOT, [operand]) => Ok((!self.truth(operand)?).into()),
            (CONDITIONAL, [condition, then, otherwise]) => match self.truth(condition)? {
                true => self.value(then),
                false => self.value(otherwise),
            },
            (
                EQUALS | NOT_EQUALS | LESS | LESS_EQUALS | GREATER | GREATER_EQUALS,
                [left, right],
            ) => self.compare(left, operator, right).map(Value::Bool),
            (IN, [left, right]) => {
                let Expr::List(list) = &right.expr else {
                    return self.function(call);
                };
                let mut items = list.elements.iter();
                let is_among = |found, item| Ok(self.compare(left, EQUALS, item)? || found);
                items.try_fold(false, is_among).map(Value::Bool)
            }
            (ADD | SUBSTRACT | MULTIPLY | DIVIDE | MODULO, [left, right]) => {
                self.arithmetic(term, left, operator, right)
            }
            (NEGATE, [operand]) => {
                let operand = number(operand, &self.value(operand)?)?;
                calculate(term, Number::Whole(0), SUBSTRACT, operand)
            }
            _ => self.function(call),
        }
    }

    fn arithmetic(
        &self,
        term: &IdedExpr,
        left: &IdedExpr,
        operator: &str,
        right: &IdedExpr,
    ) -> Result<Value, Error> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        let has_no_number = || Number::of(&a).or(Number::of(&b)).is_none();
        if operator == ADD && (is_written_as_text(term) || has_no_number()) {
            return Ok((a + b)?);
        }
        calculate(term, number(left, &a)?, operator, number(right, &b)?)
    }

    fn compare(&self, left: &IdedExpr, operator: &str, right: &IdedExpr) -> Result<bool, Error> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        let is_equality = matches!(operator, EQUALS | NOT_EQUALS);
        let as_numbers = match (&a, &b) {
            // As text, "10" would be less than "5".
            (Value::String(_), Value::String(_)) => !is_equality,
            _ => !is_written_as_text(left) && !is_written_as_text(right),
        };
        let order = match Number::of(&a).zip(Number::of(&b)).filter(|_| as_numbers) {
            Some((a, b)) => Value::from(a).partial_cmp(&b.into()),
            None if !are_of_one_kind(&a, &b) => None,
            None if is_equality && a == b => Some(Ordering::Equal),
            None if is_equality => Some(Ordering::Less),
            None => a.partial_cmp(&b),
        };
        let order = order.ok_or_else(|| match left.expr {
            Expr::Literal(_) => mismatch(right, &b, &a),
            _ => mismatch(left, &a, &b),
        })?;
        Ok(match operator {
            EQUALS => order.is_eq(),
            NOT_EQUALS => order.is_ne(),
            LESS => order.is_lt(),
            LESS_EQUALS => order.is_le(),
            GREATER => order.is_gt(),
            _ => order.is_ge(),
        })
    }

    /// The arguments are evaluated first, so that `int(a / b)` has our division.
    fn function(&self, call: &CallExpr) -> Result<Value, Error> {
        let converts = matches!(call.func_name.as_str(), "double" | "int");
        let mut context = Context::with_env(Arc::clone(self.functions));
        let mut call = call.clone();
        let target = call.target.as_deref_mut();
        for (position, argument) in target.into_iter().chain(&mut call.args).enumerate() {
            let value = self.value(argument)?;
            let number = Number::of(&value).filter(|_| converts);
            let name = format!("argument{position}");
            context.add_variable_from_value(name.as_str(), number.map_or(value, Value::from));
            argument.expr = Expr::Ident(name);
        }
        let expr = Expr::Call(call);
        match context.resolve(&IdedExpr { id: 0, expr })? {
            // `double("NaN")` would be unequal to every limit.
            Value::Float(float) if !float.is_finite() => {
                Err(Error::Undefined(catalogue::not_finite(float)))
            }
            value => Ok(value),
        }
    }

    fn leave_to_cel(&self, term: &IdedExpr) -> Result<Value, Error> {
        let mut context = Context::with_env(Arc::clone(self.functions));
        if !matches!(term.expr, Expr::Literal(_)) {
            for (key, value) in self.values.iter() {
                context.add_variable_from_value(key, to_cel(value));
            }
        }
        context.resolve(term).map_err(|error| match error {
            ExecutionError::UndeclaredReference(key) => Error::Absent(key.to_string()),
            other => other.into(),
        })
    }

    /// What is wrong with any term, even one that these values would not lead to.
    pub(super) fn flaw(&self, term: &IdedExpr) -> Option<Text> {
        let Expr::Call(call) = &term.expr else {
            return None;
        };
        let inner = call.args.iter().find_map(|operand| self.flaw(operand));
        inner.or_else(|| match self.value(term) {
            Err(Error::Invalid(problem)) => Some(problem),
            _ => None,
        })
    }
}

pub(super) fn to_cel(value: &net_model::Value) -> Value {
    match value {
        net_model::Value::Bool(value) => (*value).into(),
        net_model::Value::Integer(value) => (*value).into(),
        net_model::Value::Float(value) => (*value).into(),
        net_model::Value::Text(value) => value.clone().into(),
        net_model::Value::Reason(value) => value.to_string().into(),
    }
}

/// Such a term is meant as text, whatever it looks like.
fn is_written_as_text(term: &IdedExpr) -> bool {
    match &term.expr {
        Expr::Literal(LiteralValue::String(_)) => true,
        Expr::Call(call) if call.func_name == ADD => call.args.iter().any(is_written_as_text),
        Expr::Call(call) => call.func_name == "string",
        _ => false,
    }
}

fn number(term: &IdedExpr, value: &Value) -> Result<Number, Error> {
    Number::of(value).ok_or_else(|| {
        let (term, value) = (text(term), literal(value));
        Error::Invalid(catalogue::not_a_number(format_args!("{term:.100}"), value))
    })
}

fn calculate(term: &IdedExpr, left: Number, operator: &str, right: Number) -> Result<Value, Error> {
    let result = left.apply(operator, right).map(Value::from);
    result.map_err(|problem| Error::Undefined(problem(format!("{:.100}", text(term)))))
}

fn are_of_one_kind(a: &Value, b: &Value) -> bool {
    discriminant(a) == discriminant(b) || kind(a) == kind(b)
}

fn kind(value: &Value) -> Text {
    match value {
        Value::Int(_) | Value::UInt(_) | Value::Float(_) => catalogue::a_number(),
        Value::String(_) => catalogue::a_text(),
        Value::Bool(_) => catalogue::a_truth(),
        Value::List(_) => catalogue::a_list(),
        _ => catalogue::another_type(),
    }
}

fn mismatch(term: &IdedExpr, value: &Value, other: &Value) -> Error {
    let term = format!("{:.100}", text(term));
    let (actual, written) = (kind(value), kind(other));
    let detail = match value {
        Value::String(text) if !text.is_empty() => Some(catalogue::its_value_is(literal(value))),
        Value::String(_) if Number::of(other).is_some() => Some(catalogue::use_numeric_key(&term)),
        _ => None,
    };
    Error::Invalid(catalogue::types_differ(term, actual, written).then(detail))
}
