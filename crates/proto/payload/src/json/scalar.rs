//! Scalars and enums from JSON. An error is a clause that says what was expected.

use proto_index::Scalar;
use serde_json::Value;

use super::{advice, expected};
use crate::record::Datum;
use crate::schema::EnumType;
use crate::text::json_base64;

/// A double holds every integer below this.
pub(super) const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

pub(super) fn scalar(scalar: Scalar, json: &Value) -> Result<Datum, String> {
    use Scalar::*;
    let (datum, what) = match scalar {
        Bool => (json.as_bool().map(Datum::Bool), "true or false"),
        String => (json.as_str().map(|it| Datum::String(it.into())), "a string"),
        Bytes => (
            json.as_str().and_then(json_base64).map(Datum::Bytes),
            "bytes in base64",
        ),
        Double => (float(json).map(Datum::Float), "a number"),
        Float => {
            let narrow = |wide: f64| {
                let narrow = f64::from(wide as f32);
                (narrow.is_finite() == wide.is_finite()).then_some(Datum::Float(narrow))
            };
            (float(json).and_then(narrow), "a number that a float holds")
        }
        Int32 | Sint32 | Sfixed32 => (
            integer::<i32>(json).map(|it| Datum::Int(it.into())),
            "an integer from -2147483648 to 2147483647",
        ),
        Uint32 | Fixed32 => (
            integer::<u32>(json).map(|it| Datum::Uint(it.into())),
            "an integer from 0 to 4294967295",
        ),
        Int64 | Sint64 | Sfixed64 => (
            integer(json).map(Datum::Int),
            "the digits of a signed 64-bit integer",
        ),
        Uint64 | Fixed64 => (
            integer(json).map(Datum::Uint),
            "the digits of an unsigned 64-bit integer",
        ),
    };
    datum.ok_or_else(|| expected(what, json) + ".")
}

fn float(json: &Value) -> Option<f64> {
    match json.as_str() {
        None => json.as_f64(),
        Some("NaN") => Some(f64::NAN),
        Some("Infinity") => Some(f64::INFINITY),
        Some("-Infinity") => Some(f64::NEG_INFINITY),
        Some(text) => text.parse().ok().filter(|it: &f64| it.is_finite()),
    }
}

/// One with a point or an exponent counts only while no digit can have been rounded away.
fn integer<T: TryFrom<i128>>(json: &Value) -> Option<T> {
    let exact = match json {
        Value::Number(number) => number.as_i128(),
        Value::String(text) => text.parse().ok(),
        _ => None,
    };
    let whole = || float(json).filter(|it| it.fract() == 0.0 && it.abs() < EXACT_INTEGERS);
    exact.or_else(|| Some(whole()? as i128))?.try_into().ok()
}

pub(super) fn enumerated(declared: &EnumType, json: &Value) -> Result<Datum, String> {
    let named = json.as_str().and_then(|it| declared.numbers.get(it));
    let null = (json.is_null() && declared.is_null()).then_some(0);
    let is_allowed = |it: &i32| !declared.is_closed || declared.names.contains_key(it);
    let number = (named.copied().or(null)).or_else(|| integer(json).filter(is_allowed));
    number.map(|it| Datum::Int(it.into())).ok_or_else(|| {
        let mut values: Vec<_> = declared.names.iter().collect();
        values.sort();
        let names: Vec<_> = values.iter().map(|(_, name)| name.as_str()).collect();
        let problem = expected(&format!("a value of {}", declared.name), json);
        format!("{problem}. {}", advice(json.as_str().unwrap_or(""), &names))
    })
}
