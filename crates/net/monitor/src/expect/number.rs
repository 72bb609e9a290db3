//! Arithmetic as people mean it. CEL's own truncates a quotient, fails on overflow, refuses an
//! integer beside a float, and lets a float's division by zero through as infinity.

use cel::Value;
use cel::common::ast::operators::{ADD, DIVIDE, MODULO, MULTIPLY, SUBSTRACT};
use net_text::{Text, catalogue};

/// Whole numbers stay whole while they can, since a float would round a 64-bit counter.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Whole(i64),
    Real(f64),
}

impl Number {
    /// Agents give some numbers as text, such as the load average `0.15`.
    pub(super) fn of(value: &Value) -> Option<Number> {
        let real = |real: f64| real.is_finite().then_some(Number::Real(real));
        match value {
            Value::Int(whole) => Some(Number::Whole(*whole)),
            Value::UInt(whole) => {
                Some(i64::try_from(*whole).map_or(Number::Real(*whole as f64), Number::Whole))
            }
            Value::Float(float) => real(*float),
            Value::String(text) => match text.trim().parse() {
                Ok(whole) => Some(Number::Whole(whole)),
                Err(_) => real(text.trim().parse().ok()?),
            },
            _ => None,
        }
    }

    fn real(self) -> f64 {
        match self {
            Number::Whole(whole) => whole as f64,
            Number::Real(real) => real,
        }
    }

    /// The error words the problem of the term that it is given.
    pub(super) fn apply(self, operator: &str, other: Number) -> Result<Number, fn(String) -> Text> {
        if matches!(operator, DIVIDE | MODULO) && other.real() == 0.0 {
            return Err(catalogue::divides_by_zero);
        }
        if let (Number::Whole(left), Number::Whole(right)) = (self, other) {
            let exact = match operator {
                ADD => left.checked_add(right),
                SUBSTRACT => left.checked_sub(right),
                MULTIPLY => left.checked_mul(right),
                DIVIDE => left.checked_div(right).filter(|_| left % right == 0),
                _ => left.checked_rem(right),
            };
            if let Some(exact) = exact {
                return Ok(Number::Whole(exact));
            }
        }
        let (left, right) = (self.real(), other.real());
        let result = match operator {
            ADD => left + right,
            SUBSTRACT => left - right,
            MULTIPLY => left * right,
            DIVIDE => left / right,
            _ => left % right,
        };
        let result = result.is_finite().then_some(Number::Real(result));
        result.ok_or(catalogue::too_large)
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        match number {
            Number::Whole(whole) => Value::Int(whole),
            Number::Real(real) => Value::Float(real),
        }
    }
}
