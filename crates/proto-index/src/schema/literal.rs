//! Scalar literals as values of a type.

use proto_syntax::{File, Scalar, Value};
use serde_json::Value as Json;

/// `scalar` is `None` where the type is an enum or is not known.
pub(crate) fn json(file: &File, value: &Value, scalar: Option<Scalar>) -> Json {
    if let Some(Scalar::Double | Scalar::Float) = scalar
        && let Some(number) = float(file, value)
    {
        return float_json(number);
    }
    match (value, scalar) {
        (Value::String(string), Some(Scalar::Bytes)) => escape_bytes(&file.bytes(*string)).into(),
        (Value::String(string), _) => file.string(*string).into(),
        (Value::Integer { magnitude, .. }, Some(Scalar::Bool)) => (*magnitude != 0).into(),
        (
            Value::Integer {
                negative: false,
                magnitude,
            },
            _,
        ) => (*magnitude).into(),
        (
            Value::Integer {
                negative: true,
                magnitude,
            },
            _,
        ) => 0_i64
            .checked_sub_unsigned(*magnitude)
            .map_or_else(|| float_json(-(*magnitude as f64)), Json::from),
        (Value::Float(number), _) => float_json(*number),
        (Value::Word { negative, word }, _) => match (*negative, file.text(*word), scalar) {
            (false, "true", _) | (false, "True" | "t", Some(Scalar::Bool)) => true.into(),
            (false, "false", _) | (false, "False" | "f", Some(Scalar::Bool)) => false.into(),
            (false, word, _) => word.into(),
            (true, word, _) => format!("-{word}").into(),
        },
        (Value::Message(_) | Value::List(_), _) => Json::Null,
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
        _ => match json(file, value, scalar) {
            Json::Null => return None,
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

/// JSON has no numbers for `inf` and `nan`, so those are strings.
fn float_json(number: f64) -> Json {
    if number.is_finite() {
        number.into()
    } else {
        non_finite(number).into()
    }
}

fn non_finite(number: f64) -> String {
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
fn escape_bytes(bytes: &[u8]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        match byte {
            b'\n' | b'\r' | b'\t' | b' '..=b'~' => text.extend(byte.escape_ascii().map(char::from)),
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    text
}
