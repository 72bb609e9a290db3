//! A value in protobuf's JSON mapping.

use base64::prelude::{BASE64_STANDARD, Engine};
use proto_syntax::Scalar;
use serde_json::{Map, Value as Json, json};

use crate::schema::field::camel_case;
use crate::schema::{Message, Type};
use crate::validation::{Fields, Value, ValueType};

/// Writes JSON, and notes where grpcurl needs another form.
#[derive(Default)]
pub(super) struct Writer {
    /// The way from the top, as jq spells it.
    path: String,
    /// jq filters. grpcurl reads a `FieldMask` as the message that it is, and refuses an `Any`
    /// that is empty.
    pub(super) for_grpcurl: Vec<String>,
}

impl Writer {
    pub(super) fn write(&mut self, value: &Value, value_type: &ValueType) -> Json {
        let element = value_type.element_type();
        let is_wide = |scalar| {
            use Scalar::*;
            matches!(scalar, Int64 | Uint64 | Sint64 | Fixed64 | Sfixed64)
        };
        match (value, value_type.element()) {
            (Value::Null, _) => Json::Null,
            // Parsers refuse `null` in a list, also where it stands for `NULL_VALUE`.
            (Value::List(_), held) if held.name() == "google.protobuf.NullValue" => json!([]),
            (Value::Int(_), held) if held.name() == "google.protobuf.NullValue" => Json::Null,
            (Value::Int(number), Type::Enum(enumeration)) => (enumeration.values())
                .find(|it| i64::from(it.number()) == *number)
                .map_or(json!(number), |it| it.name().into()),
            (Value::Int(_) | Value::Uint(_), _) if value_type.scalar().is_some_and(is_wide) => {
                value.to_string().into()
            }
            (Value::Bool(flag), _) => json!(flag),
            (Value::Int(number), _) => json!(number),
            (Value::Uint(number), _) => json!(number),
            (Value::Float(number), _) => float(*number, value_type.scalar()),
            (Value::String(text), _) => json!(text),
            (Value::Bytes(bytes), _) => BASE64_STANDARD.encode(bytes).into(),
            (Value::Duration(_) | Value::Timestamp(_), _) => value.to_string().into(),
            (Value::List(items), _) => (items.iter().enumerate())
                .map(|(at, item)| self.within(&format!("[{at}]"), item, &element))
                .collect(),
            (Value::Map(pairs), _) => {
                Json::Object(Map::from_iter(pairs.iter().map(|(key, value)| {
                    let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
                    let value = self.within(&member(&key), value, &element);
                    (key, value)
                })))
            }
            (Value::Message(fields), _) => match (value_type.well_known(), value_type.message()) {
                (Some("FieldMask"), _) => self.mask(value.field("paths")),
                (Some("Any"), _) => self.any(value.field("type_url").first()),
                (_, message) => message.map_or(Json::Null, |it| self.message(it, fields)),
            },
        }
    }

    fn within(&mut self, step: &str, value: &Value, value_type: &ValueType) -> Json {
        let length = self.path.len();
        self.path += step;
        let json = self.write(value, value_type);
        self.path.truncate(length);
        json
    }

    fn message(&mut self, message: Message, fields: &Fields) -> Json {
        let mut object = Map::new();
        for field in message.fields() {
            if let Some(value) = fields.get(&*field.name()) {
                // proto2 lets two fields have one JSON name, and parsers also take a field's own.
                let key = Some(field.json_name()).filter(|it| !object.contains_key(it));
                let key = key.unwrap_or_else(|| field.name().into());
                let value = self.within(&member(&key), value, &ValueType::of(field));
                object.insert(key, value);
            }
        }
        Json::Object(object)
    }

    fn mask(&mut self, paths: &[Value]) -> Json {
        let paths: Vec<_> = paths.iter().filter_map(Value::as_str).collect();
        let place = if self.path.is_empty() {
            "."
        } else {
            &self.path
        };
        self.for_grpcurl
            .push(format!("{place}={}", json!({"paths": paths})));
        camel_case(&paths.join(","), false).into()
    }

    fn any(&mut self, url: Option<&Value>) -> Json {
        let Some(url) = url.and_then(Value::as_str) else {
            self.for_grpcurl.push(match &*self.path {
                "" => "empty".into(),
                path => format!("del({path})"),
            });
            return json!({});
        };
        // A type with a JSON form of its own is put under `value`.
        let packed = match url.rsplit_once("/google.protobuf.").map(|(_, name)| name) {
            Some("Duration") => json!("60s"),
            Some("Timestamp") => json!("2025-01-01T00:00:00Z"),
            Some("Any" | "Struct") => json!({}),
            Some("ListValue") => json!([]),
            Some("BoolValue") => json!(true),
            Some("BytesValue" | "FieldMask" | "StringValue") => json!(""),
            Some(name) if name.ends_with("Value") && name != "EnumValue" => json!(1),
            _ => return json!({"@type": url}),
        };
        json!({"@type": url, "value": packed})
    }
}

fn member(key: &str) -> String {
    let is_word = key.starts_with(|it: char| it.is_ascii_alphabetic())
        && key.bytes().all(|it| it.is_ascii_alphanumeric());
    match is_word {
        true => format!(".{key}"),
        false => format!(".{}", json!(key)),
    }
}

fn float(number: f64, scalar: Option<Scalar>) -> Json {
    match number {
        f64::INFINITY => json!("Infinity"),
        f64::NEG_INFINITY => json!("-Infinity"),
        _ if number.is_nan() => json!("NaN"),
        // A `float` is written with no more digits than it has.
        _ if scalar == Some(Scalar::Float) => {
            json!((number as f32).to_string().parse().unwrap_or(number))
        }
        _ => json!(number),
    }
}
