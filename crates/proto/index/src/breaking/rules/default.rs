//! The value that a reader sees in a field that was not sent.

use std::fmt;

use proto_syntax::{Scalar, Value};

use crate::breaking::damage;
use crate::breaking::member::{Cardinality, Holds, Member};

pub(super) enum DefaultValue<'a> {
    Text(Vec<u8>),
    /// With its name, if it is an enum value or a boolean.
    Integer(i128, Option<&'a str>),
    Float(f32),
    Double(f64),
}

use DefaultValue::{Double, Float, Integer, Text};

/// `None` for a field that can have none.
pub(super) fn of<'a>(member: &Member<'a>) -> Option<DefaultValue<'a>> {
    if matches!(
        member.cardinality(),
        Cardinality::Repeated | Cardinality::Map
    ) {
        return None;
    }
    let stated = member.whole().and_then(|field| field.default());
    let number = stated.as_deref().unwrap_or("0");
    Some(match member.holds {
        Holds::Scalar(Scalar::String | Scalar::Bytes) => {
            match member.setting(&["default"]).map(|it| &it.written.value) {
                Some(Value::String(text)) => Text(member.field.file.syntax().bytes(*text)),
                _ => Text(Vec::new()),
            }
        }
        Holds::Scalar(Scalar::Bool) if number == "true" => Integer(1, Some("true")),
        Holds::Scalar(Scalar::Bool) => Integer(0, Some("false")),
        Holds::Scalar(Scalar::Float) => Float(number.parse().ok()?),
        Holds::Scalar(Scalar::Double) => Double(number.parse().ok()?),
        Holds::Scalar(_) => Integer(number.parse().ok()?, None),
        Holds::Enum(enumeration) => {
            // An error may have cost it the value that comes first.
            if damage::errors(enumeration.file).next().is_some() {
                return None;
            }
            let mut values = enumeration.values();
            let value = values.find(|it| stated.as_ref().is_none_or(|name| it.name() == name))?;
            Integer(value.number().into(), Some(value.name()))
        }
        _ => return None,
    })
}

impl DefaultValue<'_> {
    /// By value, since a change of type has rules of its own.
    pub(super) fn equals(&self, other: &DefaultValue) -> bool {
        let same = |a: f64, b: f64| a == b || a.is_nan() && b.is_nan();
        let is_exactly =
            |float: f64, integer: i128| float == integer as f64 && float as i128 == integer;
        match (self, other) {
            (Text(a), Text(b)) => a == b,
            (Text(text), number) | (number, Text(text)) => {
                text.is_empty() && number.equals(&Integer(0, None))
            }
            (Integer(a, _), Integer(b, _)) => a == b,
            (Float(a), Float(b)) => same((*a).into(), (*b).into()),
            (Double(a), Double(b)) => same(*a, *b),
            (Float(a), Double(b)) | (Double(b), Float(a)) => same((*a).into(), (*b as f32).into()),
            (Float(a), Integer(b, _)) | (Integer(b, _), Float(a)) => is_exactly((*a).into(), *b),
            (Double(a), Integer(b, _)) | (Integer(b, _), Double(a)) => is_exactly(*a, *b),
        }
    }
}

impl fmt::Display for DefaultValue<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Text(bytes) => write!(out, "{:?}", String::from_utf8_lossy(bytes)),
            Integer(number, Some(name)) => write!(out, "{name} ({number})"),
            Integer(number, None) => number.fmt(out),
            Float(number) => number.fmt(out),
            Double(number) => number.fmt(out),
        }
    }
}
