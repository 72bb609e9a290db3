//! A value for a message, in protobuf's JSON mapping.

use std::collections::BTreeSet;

use proto_syntax::Scalar;
use serde_json::{Map, Value as Json, json};

use crate::schema::{Enum, Field, Item, ItemId, Message, Shape, Type};
use crate::search::OptionFilter;

/// Required fields are filled in below any depth, and can branch without end.
const MOST_VALUES: usize = 10_000;
/// Parsers refuse about 100 levels.
const MOST_NESTING: usize = 32;

/// The first level that is too deep has this many plain fields, which says more than `{}`.
const SAMPLED_FIELDS: usize = 2;

pub(super) struct Builder {
    /// This many levels have all of their fields.
    depth: usize,
    /// grpcurl reads these two types in forms of its own, and refuses the standard ones.
    pub(super) omits_masks_and_any: bool,
    enclosing: Vec<ItemId>,
    pub(super) values: usize,
    pub(super) is_cut: bool,
    pub(super) unresolved: BTreeSet<String>,
    output_only: OptionFilter,
    deprecated: OptionFilter,
    required: OptionFilter,
}

impl Builder {
    pub(super) fn new(depth: usize) -> Builder {
        Builder {
            depth,
            omits_masks_and_any: false,
            enclosing: Vec::new(),
            values: 0,
            is_cut: false,
            unresolved: BTreeSet::new(),
            output_only: OptionFilter::new("field_behavior=OUTPUT_ONLY"),
            deprecated: OptionFilter::new("deprecated"),
            required: OptionFilter::new("required"),
        }
    }

    pub(super) fn message(&mut self, message: Message<'_>) -> Option<Json> {
        if self.omits_masks_and_any
            && matches!(
                message.full_name(),
                "google.protobuf.FieldMask" | "google.protobuf.Any"
            )
        {
            return None;
        }
        if let Some(special) = well_known(message) {
            return Some(special);
        }
        let id = Item::Message(message).id();
        if self.enclosing.contains(&id) || self.enclosing.len() == MOST_NESTING {
            return None;
        }
        let is_sampled = self.enclosing.len() == self.depth;
        let is_too_deep = self.enclosing.len() >= self.depth;
        self.enclosing.push(id);
        let (mut object, mut filled_oneofs) = (Map::new(), BTreeSet::new());
        for field in message.fields() {
            let item = Item::Field(field);
            let carries = |filter: &OptionFilter| filter.in_file(item.file())(item);
            let is_required = carries(&self.required);
            let is_unwanted =
                carries(&self.output_only) || !is_required && carries(&self.deprecated);
            if is_unwanted && !field.is_required()
                || field.oneof().is_some_and(|it| filled_oneofs.contains(it))
            {
                continue;
            }
            let is_plain =
                || matches!(field.shape(), Shape::Plain(Type::Scalar(_) | Type::Enum(_)));
            let is_sample = is_sampled && object.len() < SAMPLED_FIELDS && is_plain();
            if is_too_deep && !is_required && !is_sample
                || self.enclosing.len() > 1 && self.values > MOST_VALUES
            {
                self.is_cut = true;
                continue;
            }
            if let Some(value) = self.field(field) {
                self.values += 1;
                // proto2 lets two fields have one JSON name, and parsers also take a field's own.
                let is_taken = object.contains_key(&field.json_name());
                object.insert(
                    if is_taken {
                        field.name().into()
                    } else {
                        field.json_name()
                    },
                    value,
                );
                filled_oneofs.extend(field.oneof());
            }
        }
        self.enclosing.pop();
        Some(Json::Object(object))
    }

    fn field(&mut self, field: Field<'_>) -> Option<Json> {
        let value = match field.shape() {
            Shape::Group(message) => self.message(message)?,
            Shape::Plain(held) => self.value(&held, field)?,
            Shape::Map { key, value } => {
                let key = match key {
                    Type::Scalar(Scalar::String) => "key",
                    Type::Scalar(Scalar::Bool) => "true",
                    _ => "1",
                };
                return Some(json!({ key: self.value(&value, field)? }));
            }
        };
        match value {
            // Parsers refuse `null` in a list, also where it stands for `NULL_VALUE`.
            Json::Null if field.is_repeated() => Some(json!([])),
            _ if field.is_repeated() => Some(json!([value])),
            _ => Some(value),
        }
    }

    fn value(&mut self, held: &Type<'_>, field: Field<'_>) -> Option<Json> {
        match held {
            Type::Scalar(Scalar::String) => Some(field.name().into()),
            Type::Scalar(held) => Some(scalar(*held)),
            Type::Message(message) => self.message(*message),
            Type::Enum(enumeration) => self.enum_value(*enumeration),
            Type::Unresolved(name) => {
                self.unresolved.insert(name.to_string());
                None
            }
        }
    }

    /// Zero usually means "unspecified", which servers refuse.
    fn enum_value(&self, enumeration: Enum<'_>) -> Option<Json> {
        if enumeration.full_name() == "google.protobuf.NullValue" {
            return Some(Json::Null);
        }
        let mut is_deprecated = self.deprecated.in_file(enumeration.file);
        let telling = enumeration
            .values()
            .find(|value| value.number() != 0 && !is_deprecated(Item::Value(*value)));
        telling
            .or_else(|| enumeration.values().next())
            .map(|value| value.name().into())
    }
}

fn scalar(scalar: Scalar) -> Json {
    use Scalar::*;
    match scalar {
        String => json!("text"),
        // "bytes" in base64.
        Bytes => json!("Ynl0ZXM="),
        Bool => json!(true),
        Double | Float => json!(1.5),
        Int32 | Uint32 | Sint32 | Fixed32 | Sfixed32 => json!(1),
        Int64 | Uint64 | Sint64 | Fixed64 | Sfixed64 => json!("1"),
    }
}

/// The types that have a JSON form of their own.
fn well_known(message: Message<'_>) -> Option<Json> {
    Some(
        match message.full_name().strip_prefix("google.protobuf.")? {
            "Timestamp" => json!("2025-01-01T00:00:00Z"),
            "Duration" => json!("60s"),
            // Any path, and any packed type, could be one that the server does not know.
            "FieldMask" => json!(""),
            "Any" => json!({}),
            "Struct" => json!({ "key": "value" }),
            "Value" => json!("value"),
            "ListValue" => json!(["value"]),
            "DoubleValue" | "FloatValue" | "Int64Value" | "UInt64Value" | "Int32Value"
            | "UInt32Value" | "BoolValue" | "StringValue" | "BytesValue" => {
                match message.fields().next()?.shape() {
                    Shape::Plain(Type::Scalar(wrapped)) => scalar(wrapped),
                    _ => return None,
                }
            }
            _ => return None,
        },
    )
}
