//! The descriptors of a field, and of the entry type of a map.

use proto_index::{Field, Item, Shape, Site, Type};
use proto_syntax::{Edition, FieldType, Label, NamePart, Scalar};

use crate::file::Encoder;
use crate::numbers::{field, message, message_options};
use crate::options::write_options;

const LABEL_OPTIONAL: i32 = 1;
const LABEL_REQUIRED: i32 = 2;
const LABEL_REPEATED: i32 = 3;
const TYPE_GROUP: i32 = 10;
const TYPE_MESSAGE: i32 = 11;
const TYPE_ENUM: i32 = 14;

pub(crate) fn is_proto3_optional(field: Field) -> bool {
    field.syntax().label == Label::Optional
        && Item::Field(field).file().syntax().tree().edition == Edition::Proto3
}

impl<'a> Encoder<'a> {
    /// Features leave the label and the type alone: only proto2 says `required` and `group` there.
    pub(crate) fn field(&mut self, number: u32, own: Field<'a>, oneof: Option<u32>) {
        self.named(number, &own.name(), |encoder| {
            if let Some(extendee) = own.extendee() {
                encoder.wire.type_name(field::EXTENDEE, extendee.name());
            }
            encoder.wire.integer(field::NUMBER, own.number());
            let label = match own.syntax().label {
                _ if own.is_repeated() => LABEL_REPEATED,
                Label::Required => LABEL_REQUIRED,
                _ => LABEL_OPTIONAL,
            };
            encoder.wire.integer(field::LABEL, label);
            match (
                own.shape_with(&mut encoder.resolver),
                own.syntax().field_type,
            ) {
                (Shape::Plain(plain), _) => encoder.field_type(&plain),
                (Shape::Group(group), FieldType::Group(_)) => {
                    encoder.named_type(TYPE_GROUP, group.full_name());
                }
                (Shape::Group(delimited), _) => encoder.field_type(&Type::Message(delimited)),
                (Shape::Map { .. }, _) => encoder.named_type(TYPE_MESSAGE, &own.map_entry_name()),
            }
            if let Some(default) = own.default_bytes() {
                encoder.wire.bytes(field::DEFAULT_VALUE, default);
            }
            encoder.field_options(own);
            if let Some(oneof) = oneof {
                encoder.wire.integer(field::ONEOF_INDEX, oneof);
            }
            encoder.wire.bytes(field::JSON_NAME, own.json_name());
            (encoder.wire).flag(field::PROTO3_OPTIONAL, is_proto3_optional(own));
        });
    }

    pub(crate) fn map_entry(&mut self, map: Field<'a>) {
        let Shape::Map { key, value } = map.shape() else {
            return;
        };
        let (file, full_name) = (self.file.syntax(), map.map_entry_name());
        let name = full_name.rsplit('.').next().unwrap_or_default();
        // The key and the value each get a copy of the map's features.
        let site = Site::of(Item::Field(map));
        let features = site.settings.iter().filter(
            |setting| matches!(setting.name[0], NamePart::Field(it) if file.text(it) == "features"),
        );
        self.named(message::NESTED_TYPE, name, |encoder| {
            for (number, name, part) in [(1, "key", key), (2, "value", value)] {
                encoder.named(message::FIELD, name, |encoder| {
                    encoder.wire.integer(field::NUMBER, number);
                    encoder.wire.integer(field::LABEL, LABEL_OPTIONAL);
                    encoder.field_type(&part);
                    write_options(&mut encoder.wire, field::OPTIONS, site, features.clone());
                    encoder.wire.bytes(field::JSON_NAME, name);
                });
            }
            encoder.nested(message::OPTIONS, |encoder| {
                encoder.wire.flag(message_options::MAP_ENTRY, true);
            });
        });
    }

    fn field_type(&mut self, own: &Type) {
        match own {
            Type::Scalar(scalar) => self.wire.integer(field::TYPE, type_number(*scalar)),
            Type::Enum(_) => self.named_type(TYPE_ENUM, own.name()),
            Type::Message(_) | Type::Unresolved(_) => self.named_type(TYPE_MESSAGE, own.name()),
        }
    }

    fn named_type(&mut self, kind: i32, full_name: &str) {
        self.wire.integer(field::TYPE, kind);
        self.wire.type_name(field::TYPE_NAME, full_name);
    }
}

fn type_number(scalar: Scalar) -> i32 {
    match scalar {
        Scalar::Double => 1,
        Scalar::Float => 2,
        Scalar::Int64 => 3,
        Scalar::Uint64 => 4,
        Scalar::Int32 => 5,
        Scalar::Fixed64 => 6,
        Scalar::Fixed32 => 7,
        Scalar::Bool => 8,
        Scalar::String => 9,
        Scalar::Bytes => 12,
        Scalar::Uint32 => 13,
        Scalar::Sfixed32 => 15,
        Scalar::Sfixed64 => 16,
        Scalar::Sint32 => 17,
        Scalar::Sint64 => 18,
    }
}
