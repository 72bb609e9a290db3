//! Reads a message from JSON as strictly as a server would.

use std::rc::Rc;

use proto_index::Scalar;
use serde_json::{Map, Value};

use super::{JsonError, RAW_VALUE, advice, expected, scalar, time};
use crate::path::Path;
use crate::record::{Datum, Record};
use crate::schema::{Field, Form, Kind, Label, Layout, MessageType, Types};
use crate::{MAX_DEPTH, wire};

type Result<T> = std::result::Result<T, JsonError>;

#[derive(Clone, Copy)]
pub(crate) struct Reader<'r, 'a> {
    pub(crate) types: &'r Types<'a>,
    pub(crate) depth: usize,
}

fn error(path: &Path, problem: String) -> JsonError {
    JsonError {
        path: path.to_string(),
        problem,
    }
}

fn mismatch(path: &Path, what: &str, json: &Value) -> JsonError {
    error(path, expected(what, json) + ".")
}

impl Reader<'_, '_> {
    pub(crate) fn message(self, id: MessageType, json: &Value, path: &Path) -> Result<Record> {
        let (inner, layout) = (self.deeper(path)?, self.types.layout(id));
        let mut record = Record::new(Rc::clone(&layout));
        let mut set_time = |parse: fn(&str) -> Option<(i64, i64)>, what| {
            let parsed = json.as_str().and_then(parse);
            let (seconds, nanos) = parsed.ok_or_else(|| mismatch(path, what, json))?;
            record.set(0, Datum::Int(seconds));
            record.set(1, Datum::Int(nanos));
            Ok(())
        };
        match (layout.form, json) {
            (Form::Timestamp, _) => {
                set_time(
                    time::parse_timestamp,
                    "a time such as \"2025-01-31T09:00:00Z\"",
                )?;
            }
            (Form::Duration, _) => set_time(time::parse_duration, "seconds such as \"1.5s\"")?,
            (Form::FieldMask, _) => {
                let what = "paths in lowerCamelCase, such as \"title,author.displayName\"";
                let paths = json.as_str().and_then(mask_paths);
                record.set(0, paths.ok_or_else(|| mismatch(path, what, json))?);
            }
            (Form::Transparent | Form::Value, _) => {
                let position = match json {
                    _ if layout.form == Form::Transparent => 0,
                    Value::Null => 0,
                    Value::Number(_) => 1,
                    Value::String(_) => 2,
                    Value::Bool(_) => 3,
                    Value::Object(_) => 4,
                    Value::Array(_) => 5,
                };
                record.set(position, inner.field(&layout.fields[position], json, path)?);
            }
            (Form::Any, Value::Object(object)) => inner.any(&mut record, object, path)?,
            (_, Value::Object(object)) => inner.fields(&mut record, object.iter(), path)?,
            _ => {
                return Err(mismatch(
                    path,
                    &format!("an object for {}", layout.name),
                    json,
                ));
            }
        }
        Ok(record)
    }

    fn deeper(self, path: &Path) -> Result<Self> {
        if self.depth > MAX_DEPTH {
            let problem = format!("messages nest more than the limit of {MAX_DEPTH} deep.");
            return Err(error(path, problem));
        }
        Ok(Reader {
            depth: self.depth + 1,
            ..self
        })
    }

    fn fields<'j>(
        self,
        record: &mut Record,
        members: impl Iterator<Item = (&'j String, &'j Value)>,
        outer: &Path,
    ) -> Result<()> {
        let layout = Rc::clone(&record.layout);
        for (key, json) in members {
            let path = Path::Field(outer, key);
            let position = layout.position_of(key);
            let position = position.ok_or_else(|| error(&path, no_field(&layout, key)))?;
            let field = &layout.fields[position];
            if json.is_null() && !self.takes_null(field) {
                continue;
            }
            if let Some(rival) = record.rival(field) {
                let rival = &layout.fields[rival].json_name;
                let problem = format!("it is in a oneof with {rival}, so give only one of them.");
                return Err(error(&path, problem));
            }
            if record
                .set(position, self.field(field, json, &path)?)
                .is_some()
            {
                let (name, json_name) = (&field.name, &field.json_name);
                let problem = format!("{name} and {json_name} are one field, so give only one.");
                return Err(error(&path, problem));
            }
        }
        Ok(())
    }

    /// For any other field, `null` means that it is not set.
    fn takes_null(self, field: &Field) -> bool {
        match &field.kind {
            _ if matches!(field.label, Label::List { .. } | Label::Map) => false,
            Kind::Enum(declared) => declared.is_null(),
            Kind::Message(id) | Kind::Group(id) => self.types.layout(*id).form == Form::Value,
            _ => false,
        }
    }

    fn field(self, field: &Field, json: &Value, path: &Path) -> Result<Datum> {
        let items: Result<_> = match (field.label, &field.kind, json) {
            (Label::List { .. }, kind, Value::Array(items)) => (items.iter().enumerate())
                .map(|(at, item)| self.single(kind, item, &Path::Item(path, at)))
                .collect(),
            (Label::List { .. }, ..) => Err(mismatch(path, "a list", json)),
            (Label::Map, Kind::Message(id), Value::Object(pairs)) => {
                let (inner, entry) = (self.deeper(path)?, self.types.layout(*id));
                let entries = pairs
                    .iter()
                    .map(|(key, json)| inner.entry(&entry, key, json, path));
                entries.collect()
            }
            (Label::Map, Kind::Message(_), _) => Err(mismatch(path, "an object for a map", json)),
            (_, kind, _) => return self.single(kind, json, path),
        };
        items.map(Datum::List)
    }

    fn entry(self, layout: &Rc<Layout>, key: &str, json: &Value, path: &Path) -> Result<Datum> {
        let kind = &layout.fields[0].kind;
        let spelled = match (kind, key.parse()) {
            (Kind::Scalar(Scalar::Bool), Ok(flag)) => Value::Bool(flag),
            _ => key.into(),
        };
        let key = self.single(kind, &spelled, path).map_err(|it| JsonError {
            problem: format!("as a key, {}", it.problem),
            ..it
        })?;
        let value = self.single(&layout.fields[1].kind, json, &Path::Key(path, &key))?;
        let mut entry = Record::new(Rc::clone(layout));
        entry.set(0, key);
        entry.set(1, value);
        Ok(Datum::Message(entry))
    }

    fn single(self, kind: &Kind, json: &Value, path: &Path) -> Result<Datum> {
        let datum = match kind {
            Kind::Scalar(kind) => scalar::scalar(*kind, json),
            Kind::Enum(declared) => scalar::enumerated(declared, json),
            Kind::Message(id) | Kind::Group(id) => {
                return self.message(*id, json, path).map(Datum::Message);
            }
            Kind::Missing(name) => Err(format!(
                "its type, {name}, was not found. Check the file's imports."
            )),
        };
        datum.map_err(|problem| error(path, problem))
    }

    fn any(self, any: &mut Record, object: &Map<String, Value>, path: &Path) -> Result<()> {
        if object.is_empty() {
            return Ok(());
        }
        let url = object.get("@type").and_then(Value::as_str);
        let Some(url) = url.filter(|it| it.contains('/') || object.contains_key(RAW_VALUE)) else {
            let problem =
                "an Any needs \"@type\", such as \"type.googleapis.com/package.Message\".";
            return Err(error(path, problem.into()));
        };
        any.set(0, Datum::String(url.to_owned()));
        let mut members = object.iter().filter(|(key, _)| *key != "@type");
        if let Some(raw) = object.get(RAW_VALUE).filter(|_| object.len() == 2) {
            let path = Path::Field(path, RAW_VALUE);
            any.set(1, self.single(&Kind::Scalar(Scalar::Bytes), raw, &path)?);
            return Ok(());
        }
        let Some(id) = self.types.of_url(url) else {
            let problem = format!(
                "no message has the type {url:.200}. Give its full name, or its bytes in base64 as \"{RAW_VALUE}\"."
            );
            return Err(error(path, problem));
        };
        let mut packed = Record::new(self.types.layout(id));
        let name = &packed.layout.name;
        // Go writes an `Empty` as it does the types that have a form of their own.
        let is_empty = name == "google.protobuf.Empty" && object.contains_key("value");
        if packed.layout.form == Form::Object && !is_empty {
            self.deeper(path)?.fields(&mut packed, members, path)?;
        } else {
            let sole = members
                .next()
                .filter(|(key, _)| *key == "value" && object.len() == 2);
            let problem = || format!("an Any of {name} has \"@type\" and \"value\" alone.");
            let (key, json) = sole.ok_or_else(|| error(path, problem()))?;
            packed = self.message(id, json, &Path::Field(path, key))?;
        }
        any.set(1, Datum::Bytes(wire::write(&packed)));
        any.packed = Some(Box::new(packed));
        Ok(())
    }
}

fn no_field(layout: &Layout, key: &str) -> String {
    let members = layout
        .fields
        .iter()
        .filter(|it| it.oneof.as_deref() == Some(key));
    let members: Vec<_> = members.map(|it| &*it.json_name).collect();
    if !members.is_empty() {
        let members = members.join(", ");
        return format!("it is a oneof, so give one of its fields in its place: {members:.500}.");
    }
    let names: Vec<_> = layout.fields.iter().map(|it| &*it.json_name).collect();
    format!("{} has no such field. {}", layout.name, advice(key, &names))
}

/// `None` for what is not in lowerCamelCase.
fn mask_paths(text: &str) -> Option<Datum> {
    let mut snake = String::new();
    for letter in text.chars() {
        match letter {
            '_' => return None,
            'A'..='Z' => snake.extend(['_', letter.to_ascii_lowercase()]),
            _ => snake.push(letter),
        }
    }
    let paths = snake.split_terminator(',');
    Some(Datum::List(
        paths.map(|it| Datum::String(it.into())).collect(),
    ))
}
