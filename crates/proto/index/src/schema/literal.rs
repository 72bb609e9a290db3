//! Scalar literals as values of a type.

use proto_syntax::{File, Scalar, Value};
use serde_json::Value as Json;

use super::options::Constant;

/// `scalar` is `None` where the type is an enum or is not known. A message or a list is not a literal.
pub(crate) fn constant<'a>(file: &File, value: &Value, scalar: Option<Scalar>) -> Constant<'a> {
    if let Some(Scalar::Double | Scalar::Float) = scalar
        && let Some(number) = float(file, value)
    {
        return Constant::Float(number);
    }
    match (value, scalar) {
        (Value::String(string), Some(Scalar::Bytes)) => Constant::Bytes(file.bytes(*string)),
        (Value::String(string), _) => match String::from_utf8(file.bytes(*string)) {
            Ok(text) => Constant::String(text),
            // proto2 lets a string hold any bytes.
            Err(error) => Constant::Bytes(error.into_bytes()),
        },
        (Value::Integer { magnitude, .. }, Some(Scalar::Bool)) => Constant::Bool(*magnitude != 0),
        (
            Value::Integer {
                negative,
                magnitude,
            },
            _,
        ) => Constant::Integer(i128::from(*magnitude) * if *negative { -1 } else { 1 }),
        (Value::Float(number), _) => Constant::Float(*number),
        (Value::Word { negative, word }, _) => match (*negative, file.text(*word), scalar) {
            (false, "true", _) | (false, "True" | "t", Some(Scalar::Bool)) => Constant::Bool(true),
            (false, "false", _) | (false, "False" | "f", Some(Scalar::Bool)) => {
                Constant::Bool(false)
            }
            (false, word, _) => Constant::Word(word.to_owned()),
            (true, word, _) => Constant::Word(format!("-{word}")),
        },
        (Value::Message(_) | Value::List(_), _) => Constant::List(Vec::new()),
    }
}

/// A field's default, as the `default_value` of protoc's descriptors spells it.
pub(crate) fn default_text(file: &File, value: &Value, scalar: Option<Scalar>) -> Option<String> {
    Some(match (scalar, float(file, value)) {
        (Some(Scalar::Double), Some(number)) => {
            float_text(number, [15, 17], |text| text.parse() == Ok(number))
        }
        (Some(Scalar::Float), Some(number)) => {
            let number = number as f32;
            // protoc checks with `strtof`, which reports every subnormal number as an underflow.
            float_text(number.into(), [6, 9], |text| {
                text.parse() == Ok(number) && !number.is_subnormal()
            })
        }
        _ => match constant(file, value, scalar).to_json() {
            Json::Array(_) => return None,
            Json::String(text) => text,
            other => other.to_string(),
        },
    })
}

fn float(file: &File, value: &Value) -> Option<f64> {
    let (negative, magnitude) = match *value {
        Value::Float(number) => return Some(number),
        Value::Integer {
            negative,
            magnitude,
        } => (negative, magnitude as f64),
        // `inf`, `infinity` and `nan`, in any case.
        Value::Word { negative, word } => (negative, file.text(word).parse().ok()?),
        _ => return None,
    };
    Some(if negative { -magnitude } else { magnitude })
}

pub(super) fn non_finite(number: f64) -> String {
    number.to_string().to_lowercase()
}

/// C's `%g`, with the shorter precision if that reads back as the same number.
fn float_text(number: f64, [short, long]: [usize; 2], reads_back: impl Fn(&str) -> bool) -> String {
    if !number.is_finite() {
        return non_finite(number);
    }
    Some(general_format(number, short))
        .filter(|text| reads_back(text))
        .unwrap_or_else(|| general_format(number, long))
}

fn general_format(number: f64, digits: usize) -> String {
    let trim = |text: &str| {
        if text.contains('.') {
            text.trim_end_matches('0').trim_end_matches('.')
        } else {
            text
        }
        .to_owned()
    };
    let scientific = format!("{number:.*e}", digits - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: isize = exponent.parse().unwrap_or_default();
    if (-4..digits as isize).contains(&exponent) {
        trim(&format!(
            "{number:.*}",
            (digits as isize - 1 - exponent) as usize
        ))
    } else {
        format!("{}e{exponent:+03}", trim(mantissa))
    }
}

/// As they would be written between quotes in a `.proto` file.
pub(super) fn escape_bytes(bytes: &[u8]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        match byte {
            b'\n' | b'\r' | b'\t' | b' '..=b'~' => text.extend(byte.escape_ascii().map(char::from)),
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    text
}
