//! The data that a field or a message holds.

use std::collections::BTreeMap;
use std::fmt;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use proto_syntax::Scalar;

use crate::schema::options::{Constant, Entries};
use crate::schema::{Field, Item, Message, Shape, Type};

/// The fields that are set, by their names in the schema.
pub(crate) type Fields = BTreeMap<String, Value>;

/// As in CEL, an enum is its number, a wrapper is what it wraps, and `Struct`, `ListValue` and
/// `Value` are the data that they stand for.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
    String(String),
    Bytes(Vec<u8>),
    Duration(TimeDelta),
    Timestamp(DateTime<Utc>),
    Message(Fields),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
}

/// The type of a whole field, or of one of its items, keys or values.
#[derive(Clone)]
pub(crate) enum ValueType<'a> {
    Single(Type<'a>),
    List(Type<'a>),
    Map(Type<'a>, Type<'a>),
}

impl<'a> ValueType<'a> {
    pub(crate) fn of(field: Field<'a>) -> ValueType<'a> {
        let held = match field.shape() {
            Shape::Map { key, value } => return ValueType::Map(key, value),
            Shape::Group(message) => Type::Message(message),
            Shape::Plain(held) => held,
        };
        match field.is_repeated() {
            true => ValueType::List(held),
            false => ValueType::Single(held),
        }
    }

    /// The type itself, or that of a list's items or a map's values.
    pub(crate) fn element(&self) -> &Type<'a> {
        let (ValueType::Single(held) | ValueType::List(held) | ValueType::Map(_, held)) = self;
        held
    }

    pub(crate) fn element_type(&self) -> ValueType<'a> {
        ValueType::Single(self.element().clone())
    }

    pub(crate) fn message(&self) -> Option<Message<'a>> {
        match self {
            ValueType::Single(Type::Message(message)) => Some(*message),
            _ => None,
        }
    }

    /// The name of a message in the package `google.protobuf`.
    pub(crate) fn well_known(&self) -> Option<&'a str> {
        self.message()?.full_name().strip_prefix("google.protobuf.")
    }

    /// The scalar that it is, or that it wraps.
    pub(crate) fn scalar(&self) -> Option<Scalar> {
        if let ValueType::Single(Type::Scalar(scalar)) = self {
            return Some(*scalar);
        }
        Some(match self.well_known()?.strip_suffix("Value")? {
            "Bool" => Scalar::Bool,
            "Bytes" => Scalar::Bytes,
            "Double" => Scalar::Double,
            "Float" => Scalar::Float,
            "Int32" => Scalar::Int32,
            "Int64" => Scalar::Int64,
            "String" => Scalar::String,
            "UInt32" => Scalar::Uint32,
            "UInt64" => Scalar::Uint64,
            _ => return None,
        })
    }

    pub(crate) fn zero(&self) -> Value {
        match (self, self.scalar(), self.well_known()) {
            (ValueType::List(_), ..) | (.., Some("ListValue")) => Value::List(Vec::new()),
            (ValueType::Map(..), ..) | (.., Some("Struct")) => Value::Map(Vec::new()),
            (_, Some(Scalar::Bool), _) => Value::Bool(false),
            (_, Some(Scalar::String), _) => Value::String(String::new()),
            (_, Some(Scalar::Bytes), _) => Value::Bytes(Vec::new()),
            (.., Some("Duration")) => Value::Duration(TimeDelta::zero()),
            (.., Some("Timestamp")) => Value::Timestamp(DateTime::UNIX_EPOCH),
            (.., Some("Value")) => Value::Null,
            (ValueType::Single(Type::Message(_)), None, _) => Value::Message(Fields::new()),
            _ => self.integer(0).unwrap_or(Value::Null),
        }
    }

    /// The value of a numeric type or an enum, if the number is within its range.
    pub(crate) fn integer(&self, number: i128) -> Option<Value> {
        use Scalar::*;
        let is_enum = matches!(self, ValueType::Single(Type::Enum(_)));
        Some(match self.scalar().or(is_enum.then_some(Int32))? {
            Int32 | Sint32 | Sfixed32 => Value::Int(i32::try_from(number).ok()?.into()),
            Int64 | Sint64 | Sfixed64 => Value::Int(number.try_into().ok()?),
            Uint32 | Fixed32 => Value::Uint(u32::try_from(number).ok()?.into()),
            Uint64 | Fixed64 => Value::Uint(number.try_into().ok()?),
            _ => self.float(number as f64)?,
        })
    }

    /// The nearest value of a floating-point type.
    pub(crate) fn float(&self, number: f64) -> Option<Value> {
        match self.scalar()? {
            Scalar::Double => Some(Value::Float(number)),
            Scalar::Float => Some(Value::Float((number as f32).into())),
            _ => None,
        }
    }

    /// The value that an option's constant stands for, if it is of this type.
    pub(crate) fn read(&self, constant: &Constant) -> Option<Value> {
        match (constant, self.element()) {
            (Constant::Bool(flag), _) => Some(Value::Bool(*flag)),
            (Constant::Float(number), _) => self.float(*number),
            (Constant::String(text), Type::Scalar(Scalar::Bytes)) => {
                Some(Value::Bytes(text.clone().into()))
            }
            (Constant::String(text), _) => Some(Value::String(text.clone())),
            (Constant::Bytes(bytes), _) => Some(Value::Bytes(bytes.clone())),
            (Constant::Word(word), Type::Enum(enumeration)) => {
                let value = enumeration.values().find(|it| it.name() == word)?;
                Some(Value::Int(value.number().into()))
            }
            (Constant::Message(entries), _) => self.read_message(entries),
            _ => self.integer(constant.as_integer()?),
        }
    }

    fn read_message(&self, entries: &Entries) -> Option<Value> {
        let mut fields = read_fields(entries);
        let time = || {
            let part = |name| match fields.get(name) {
                Some(Value::Int(number)) => *number,
                _ => 0,
            };
            TimeDelta::try_seconds(part("seconds"))?
                .checked_add(&TimeDelta::nanoseconds(part("nanos")))
        };
        match self.well_known() {
            Some("Duration") => time().map(Value::Duration),
            Some("Timestamp") => {
                (DateTime::UNIX_EPOCH.checked_add_signed(time()?)).map(Value::Timestamp)
            }
            _ if self.scalar().is_some() => fields.remove("value").or(Some(self.zero())),
            _ => Some(Value::Message(fields)),
        }
    }
}

/// The entries that are declared and fit their type. A repeated one becomes a list.
pub(super) fn read_fields(entries: &Entries) -> Fields {
    let mut fields = Fields::new();
    for entry in entries.iter() {
        let Some(field) = entry.field else {
            continue;
        };
        let element = ValueType::of(field).element_type();
        let values = entry.value.elements().iter();
        for value in values.filter_map(|it| element.read(it)) {
            let slot = (fields.entry(entry.name.to_string())).or_insert(Value::List(Vec::new()));
            match slot {
                Value::List(items) if field.is_repeated() => items.push(value),
                _ => *slot = value,
            }
        }
    }
    fields
}

impl Value {
    /// What CEL reads from a field that is not set.
    pub(super) fn default_of(field: Field) -> Value {
        let value_type = ValueType::of(field);
        let options = Item::Field(field).typed_options();
        let stated = options.get("default").and_then(|it| value_type.read(it));
        stated.unwrap_or_else(|| match &value_type {
            ValueType::Single(Type::Message(_)) if value_type.scalar().is_some() => Value::Null,
            ValueType::Single(Type::Enum(enumeration)) => Value::Int(
                enumeration
                    .values()
                    .next()
                    .map_or(0, |it| it.number().into()),
            ),
            _ => value_type.zero(),
        })
    }

    pub(crate) fn is_zero(&self) -> bool {
        match self {
            Value::Null | Value::Bool(false) | Value::Int(0) | Value::Uint(0) => true,
            Value::Float(number) => number.to_bits() == 0,
            Value::Message(fields) => fields.is_empty(),
            _ => self.size() == Some(0),
        }
    }

    /// The count of characters, bytes, items or pairs.
    pub(crate) fn size(&self) -> Option<usize> {
        match self {
            Value::String(text) => Some(text.chars().count()),
            Value::Bytes(bytes) => Some(bytes.len()),
            Value::List(items) => Some(items.len()),
            Value::Map(pairs) => Some(pairs.len()),
            _ => None,
        }
    }

    pub(crate) fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Value::String(text) => Some(text.as_bytes()),
            Value::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    /// The items of a list, or else the value alone.
    pub(crate) fn items(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    /// The values in a field of a message.
    pub(crate) fn field(&self, name: &str) -> &[Value] {
        match self {
            Value::Message(fields) => fields.get(name).map_or(&[], Value::items),
            _ => &[],
        }
    }
}

/// Durations and timestamps are written as in JSON, without the quotes.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |parts: Vec<String>| format!("[{}]", parts.join(", "));
        let text = match self {
            Value::Null => "null".to_owned(),
            Value::Bool(flag) => flag.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Uint(number) => number.to_string(),
            // A `float` would show the digits that it gained as a `double`.
            Value::Float(number) if f64::from(*number as f32) == *number => {
                (*number as f32).to_string()
            }
            Value::Float(number) => number.to_string(),
            Value::String(text) => format!("{text:?}"),
            Value::Bytes(bytes) => format!("\"{}\"", bytes.escape_ascii()),
            Value::Duration(span) => {
                let sign = if *span < TimeDelta::zero() { "-" } else { "" };
                let (seconds, nanos) = (span.abs().num_seconds(), span.abs().subsec_nanos());
                let digits = format!("{seconds}.{nanos:09}");
                format!(
                    "{sign}{}s",
                    digits.trim_end_matches('0').trim_end_matches('.')
                )
            }
            Value::Timestamp(time) => time.to_rfc3339_opts(SecondsFormat::AutoSi, true),
            Value::Message(fields) => {
                list(fields.iter().map(|(k, v)| format!("{k}: {v}")).collect())
            }
            Value::List(items) => list(items.iter().map(Value::to_string).collect()),
            Value::Map(pairs) => list(pairs.iter().map(|(k, v)| format!("{k}: {v}")).collect()),
        };
        formatter.pad(&text)
    }
}
