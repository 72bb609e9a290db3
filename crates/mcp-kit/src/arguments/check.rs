//! Checks the arguments of a call, forgiving the ways in which models spell a value.
//!
//! No message repeats a value, since a caller may put a password in any argument.

use rmcp::model::JsonObject;
use serde_json::{Number, Value};

use super::Conventions;
use super::shape::{Parameter, Shape};
use crate::{ToolError, suggest};

/// Up to here, an `f64` holds every whole number exactly.
const MAX_EXACT_FLOAT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub(super) fn arguments(
    parameters: &[Parameter],
    conventions: &Conventions,
    given: JsonObject,
) -> Result<JsonObject, ToolError> {
    let mut values: Vec<Option<Value>> = vec![None; parameters.len()];
    for (spelling, value) in given {
        let alias = conventions
            .aliases
            .iter()
            .find(|(alias, _)| *alias == spelling);
        let name = alias.map_or(spelling.as_str(), |(_, name)| name);
        let Some(index) = parameters
            .iter()
            .position(|parameter| parameter.name == name)
        else {
            return Err(unknown(name, parameters));
        };
        if is_absent(name, &value, conventions) {
            continue;
        }
        let value = match value {
            Value::Number(number) if conventions.number_is_text.contains(&name) => {
                number.to_string().into()
            }
            Value::Array(items) if conventions.list_is_text.contains(&name) => {
                let words: Option<Vec<_>> = items.iter().map(Value::as_str).collect();
                let text = words.map(|words| words.join(",").into());
                text.unwrap_or(Value::Array(items))
            }
            value if !value.is_string() && conventions.json_is_text.contains(&name) => {
                value.to_string().into()
            }
            value if conventions.object_is_lines.contains(&name) => lines(value),
            other => other,
        };
        let value = coerce(&parameters[index].shape, value)
            .map_err(|remedy| ToolError::argument(&spelling, remedy))?;
        if values[index]
            .as_ref()
            .is_some_and(|earlier| *earlier != value)
        {
            return Err(ToolError::argument(
                name,
                "it is given under two names with different values; give one",
            ));
        }
        values[index] = Some(value);
    }
    let mut checked = JsonObject::new();
    for (parameter, value) in parameters.iter().zip(values) {
        match value {
            Some(value) => drop(checked.insert(parameter.name.clone(), value)),
            None if parameter.required => return Err(missing(parameter, conventions)),
            None => {}
        }
    }
    Ok(checked)
}

fn lines(value: Value) -> Value {
    let line = |(name, value): (String, Value)| match value {
        Value::String(text) => format!("{name}: {text}").into(),
        Value::Number(_) | Value::Bool(_) => format!("{name}: {value}").into(),
        other => other,
    };
    match value {
        Value::Object(members) => members.into_iter().map(line).collect::<Vec<Value>>().into(),
        Value::String(text) => match serde_json::from_str(&text) {
            Ok(inner @ (Value::Object(_) | Value::Array(_))) => lines(inner),
            _ => vec![text].into(),
        },
        other => other,
    }
}

fn unknown(name: &str, parameters: &[Parameter]) -> ToolError {
    let valid: Vec<_> = parameters
        .iter()
        .map(|parameter| parameter.name.as_str())
        .collect();
    let remedy = match valid[..] {
        [] => "this tool takes none".to_owned(),
        _ => suggest::remedy(name, &valid),
    };
    ToolError::new(format!(
        "unknown argument `{}`; {remedy}",
        suggest::excerpt(name)
    ))
}

fn missing(parameter: &Parameter, conventions: &Conventions) -> ToolError {
    let Parameter {
        name,
        description,
        shape,
        ..
    } = parameter;
    let phrase = conventions.when_missing.iter().find(|(_, it)| it == name);
    let phrase = phrase.map_or_else(String::new, |(phrase, _)| format!("{phrase}: "));
    let message = format!(
        "{phrase}missing required argument `{name}`: give {}. {description}",
        shape.in_words()
    );
    ToolError::new(message.trim_end())
}

fn is_absent(name: &str, value: &Value, conventions: &Conventions) -> bool {
    if value == "" {
        return !conventions.empty_is_value.contains(&name);
    }
    let is_zero = || number(value).and_then(|number| number.as_f64()) == Some(0.0);
    value.is_null() || (conventions.zero_is_absent.contains(&name) && is_zero())
}

/// `value` in the JSON type of `shape`, or what to give instead.
fn coerce(shape: &Shape, value: Value) -> Result<Value, String> {
    let coerced = match (shape, value) {
        (Shape::Boolean, Value::Bool(flag)) => Some(flag.into()),
        (Shape::Boolean, Value::String(text)) => {
            text.trim().to_lowercase().parse().ok().map(Value::Bool)
        }
        (Shape::Integer(range) | Shape::Number(range), value) => number(&value)
            .filter(|number| matches!(shape, Shape::Number(_)) || !number.is_f64())
            .filter(|number| number.as_f64().is_some_and(|number| range.contains(number)))
            .map(Value::Number),
        (Shape::Text(length), Value::String(text)) => length
            .contains(text.chars().count() as f64)
            .then(|| text.into()),
        (Shape::Choice(choices), Value::String(text)) => {
            if !choices.contains(&text) {
                let choices: Vec<_> = choices.iter().map(String::as_str).collect();
                return Err(suggest::remedy(&text, &choices));
            }
            Some(text.into())
        }
        (Shape::List(item, length), Value::Array(items)) if length.contains(items.len() as f64) => {
            let coerce_item = |(index, value)| {
                coerce(item, value).map_err(|remedy| format!("in item {index}, {remedy}"))
            };
            Some(
                (1usize..)
                    .zip(items)
                    .map(coerce_item)
                    .collect::<Result<_, _>>()?,
            )
        }
        _ => None,
    };
    coerced.ok_or_else(|| format!("give {}", shape.in_words()))
}

/// A number or a string that holds one. A whole number comes back as an integer.
fn number(value: &Value) -> Option<Number> {
    let number: Number = match value {
        Value::Number(number) => number.clone(),
        Value::String(text) => text.trim().parse().ok()?,
        _ => return None,
    };
    match number.as_f64() {
        Some(float)
            if number.is_f64() && float.fract() == 0.0 && float.abs() <= MAX_EXACT_FLOAT =>
        {
            Some((float as i64).into())
        }
        _ => Some(number),
    }
}
