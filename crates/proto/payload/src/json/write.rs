//! Writes a message as JSON. What the mapping has no form for is shown as plain fields, with a
//! warning, so that one odd value does not lose the rest.

use base64::prelude::{BASE64_STANDARD, Engine};
use proto_index::{Scalar, camel_case};
use serde_json::{Map, Value};

use super::scalar::EXACT_INTEGERS;
use super::{RAW_VALUE, time};
use crate::findings::Findings;
use crate::path::Path;
use crate::record::{Datum, Record};
use crate::schema::{Field, Form, Kind, Label, Types};

pub(crate) struct Writer<'r, 'a> {
    pub(crate) types: &'r Types<'a>,
    pub(crate) findings: &'r mut Findings,
    /// If not, the walk is only for its warnings.
    pub(crate) fills_objects: bool,
}

impl Writer<'_, '_> {
    pub(crate) fn message(&mut self, record: &Record, path: &Path) -> Value {
        let layout = &record.layout;
        let time = |text: fn(i64, i64) -> Option<String>| {
            text(record.integer(1), record.integer(2)).map(Value::String)
        };
        let special = match layout.form {
            Form::Object | Form::MapEntry => Some(self.fields(record, Map::new(), path)),
            Form::Any => Some(self.any(record, path)),
            Form::Timestamp => time(time::timestamp_text),
            Form::Duration => time(time::duration_text),
            Form::FieldMask => mask(record.get(1).map_or(&[], Datum::items)),
            Form::Transparent => {
                let zero = Datum::zero(&layout.fields[0], self.types);
                Some(self.field(&layout.fields[0], record.get(1).unwrap_or(&zero), path))
            }
            Form::Value => match record.fields().next() {
                Some((_, Datum::Float(number))) if !number.is_finite() => None,
                held => held.map(|(field, datum)| self.field(field, datum, path)),
            },
        };
        special.unwrap_or_else(|| {
            let text = format_args!(
                "JSON has no form for this {}, so its fields are shown",
                layout.name
            );
            self.findings.warn(path, text);
            self.fields(record, Map::new(), path)
        })
    }

    fn fields(&mut self, record: &Record, mut object: Map<String, Value>, path: &Path) -> Value {
        for field in record.missing() {
            let text = format_args!("it is required, so parsers refuse a message without it");
            self.findings.warn(&Path::Field(path, &field.name), text);
        }
        let layout = &record.layout;
        for (field, datum) in record.fields() {
            let value = self.field(field, datum, &Path::Field(path, &field.name));
            if !self.fills_objects {
                continue;
            }
            // proto2 lets two fields have one JSON name, and parsers also take a field's own.
            let owner = layout.position_of(&field.json_name);
            let is_owner = owner.is_some_and(|it| layout.fields[it].number == field.number);
            let key = if is_owner {
                &field.json_name
            } else {
                &field.name
            };
            object.insert(key.clone(), value);
        }
        Value::Object(object)
    }

    fn any(&mut self, any: &Record, path: &Path) -> Value {
        let (url, mut object) = (any.text(1), Map::new());
        if any.fields().next().is_none() {
            return Value::Object(object);
        }
        object.insert("@type".into(), url.into());
        match &any.packed {
            Some(packed) if packed.layout.form == Form::Object => {
                return self.fields(packed, object, path);
            }
            Some(packed) => object.insert("value".into(), self.message(packed, path)),
            None => {
                if self.types.of_url(url).is_none() {
                    let text = format_args!(
                        "no message has the type {url:.200}, so {RAW_VALUE} has its bytes"
                    );
                    self.findings.warn(path, text);
                }
                object.insert(
                    RAW_VALUE.into(),
                    BASE64_STANDARD.encode(any.bytes(2)).into(),
                )
            }
        };
        Value::Object(object)
    }

    fn field(&mut self, field: &Field, datum: &Datum, path: &Path) -> Value {
        match field.label {
            Label::List { .. } => (datum.items().iter().enumerate())
                .map(|(at, item)| self.single(&field.kind, item, &Path::Item(path, at)))
                .collect(),
            Label::Map => {
                let pairs = datum.pairs();
                if pairs.len() < datum.items().len() {
                    let text =
                        format_args!("a key occurs more than once, and its last value counts");
                    self.findings.warn(path, text);
                }
                let pairs = pairs.into_iter().map(|(key, field, value)| {
                    let value = self.single(&field.kind, value, &Path::Key(path, key));
                    (key.key_text().into_owned(), value)
                });
                Value::Object(pairs.collect())
            }
            _ => self.single(&field.kind, datum, path),
        }
    }

    fn single(&mut self, kind: &Kind, datum: &Datum, path: &Path) -> Value {
        use Scalar::{Fixed64, Int64, Sfixed64, Sint64, Uint64};
        match (datum, kind) {
            (Datum::Int(0), Kind::Enum(declared)) if declared.is_null() => Value::Null,
            (Datum::Int(number), Kind::Enum(declared)) => {
                match declared.names.get(&(*number as i32)) {
                    Some(name) => name.as_str().into(),
                    None => {
                        let text = format_args!("{} has no value {number}", declared.name);
                        self.findings.warn(path, text);
                        (*number).into()
                    }
                }
            }
            (_, Kind::Scalar(Int64 | Uint64 | Sint64 | Fixed64 | Sfixed64)) => {
                datum.key_text().into()
            }
            (Datum::Bool(flag), _) => (*flag).into(),
            (Datum::Int(number), _) => (*number).into(),
            (Datum::Uint(number), _) => (*number).into(),
            (Datum::Float(number), _) => {
                float(*number, matches!(kind, Kind::Scalar(Scalar::Float)))
            }
            (Datum::String(text), _) => text.as_str().into(),
            (Datum::Bytes(bytes), _) => BASE64_STANDARD.encode(bytes).into(),
            (Datum::Message(record), _) => self.message(record, path),
            (Datum::List(_), _) => unreachable!("a list holds no lists"),
        }
    }
}

fn float(number: f64, is_narrow: bool) -> Value {
    // A `float` gets no more digits than it needs. Python refuses the largest once it is rounded up.
    let is_same = |it: &f64| *it as f32 == number as f32 && it.abs() <= f32::MAX.into();
    let shortest = is_narrow.then(|| format!("{:e}", number as f32).parse().ok());
    let number = shortest.flatten().filter(is_same).unwrap_or(number);
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ if number.abs() < EXACT_INTEGERS
            && (number as i64 as f64).to_bits() == number.to_bits() =>
        {
            (number as i64).into()
        }
        _ => number.into(),
    }
}

/// `None` if a path would not be the same when it is read back.
fn mask(paths: &[Datum]) -> Option<Value> {
    let paths = paths.iter().map(|path| {
        let path = path.key_text();
        let starts_word = |it: &str| it.starts_with(|it: char| it.is_ascii_lowercase());
        let is_kept = !path.is_empty()
            && !path.contains(|it: char| it.is_ascii_uppercase() || it == ',')
            && path.split('_').skip(1).all(starts_word);
        is_kept.then(|| camel_case(&path, false))
    });
    Some(paths.collect::<Option<Vec<_>>>()?.join(",").into())
}
