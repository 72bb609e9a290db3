//! One field or extension: its label and its type.

use proto_syntax::{Edition, FieldType, Label, Scalar, TypeName};

use super::checker::Checker;
use super::damage::is_intact;
use crate::resolver::{Named, Scope, Use};
use crate::schema::features::Feature;
use crate::schema::options::Site;
use crate::schema::{Enum, Field, Item, ItemKind, Message};

/// The type of a field, or of a map's values.
#[derive(Clone, Copy)]
pub(super) enum Held<'a> {
    Scalar(Scalar),
    Message(Message<'a>),
    Enum(Enum<'a>),
    Unknown,
}

pub(super) fn is_map(field: Field) -> bool {
    matches!(field.syntax.field_type, FieldType::Map { .. })
}

/// Whether it is delimited on the wire, if it holds a message.
pub(super) fn is_delimited(field: Field) -> bool {
    match field.syntax.field_type {
        FieldType::Group(_) => true,
        FieldType::Map { .. } => false,
        FieldType::Single(_) => field.feature(Feature::MessageEncoding) == "DELIMITED",
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn check_field(&mut self, field: Field<'a>) -> Held<'a> {
        self.check_label(field);
        let held = match field.syntax.field_type {
            FieldType::Single(name) => self.check_type(field, name),
            FieldType::Map { key, value } => self.check_map(field, key, value),
            FieldType::Group(id) => {
                self.check_group(field);
                Held::Message(Message {
                    file: self.file,
                    id,
                })
            }
        };
        if let Held::Enum(enumeration) = held {
            self.check_enum_use(field, enumeration);
        }
        if self.edition == Edition::Proto3
            && field.syntax.label == Label::Optional
            && !field.is_extension()
        {
            self.check_implied_oneof(field);
        }
        if !field.syntax.options.is_empty() {
            self.check_options(Site::of(Item::Field(field)));
            self.check_field_options(field, held);
        }
        held
    }

    /// protoc puts a proto3 `optional` in a oneof, whose name makes way only for fields and oneofs.
    fn check_implied_oneof(&mut self, field: Field<'a>) {
        let name = format!("_{}", field.name());
        if let Some(Named::Item(other)) = self.file.declared(Scope::within(field.parent), &name)
            && other.kind() != ItemKind::Field
            && !name.starts_with("__")
        {
            self.error("NAME_DUPLICATE", other.offset(), format_args!("`{name}` is the name that protoc gives the oneof of the optional field `{}`; rename it", field.name()));
        }
    }

    fn check_type(&mut self, field: Field<'a>, name: TypeName) -> Held<'a> {
        let name = match name {
            TypeName::Scalar(scalar) => return Held::Scalar(scalar),
            TypeName::Named(name) => name,
        };
        let item = self.resolve(Scope::within(field.parent), name, Use::FieldType);
        if let Some(item) = item {
            self.check_access(item, name.0.start);
        }
        match item {
            Some(Item::Message(message)) => Held::Message(message),
            Some(Item::Enum(enumeration)) => Held::Enum(enumeration),
            _ => Held::Unknown,
        }
    }

    fn check_map(&mut self, field: Field<'a>, key: TypeName, value: TypeName) -> Held<'a> {
        if matches!(
            key,
            TypeName::Named(_) | TypeName::Scalar(Scalar::Float | Scalar::Double | Scalar::Bytes)
        ) {
            self.error(
                "MAP_INVALID",
                self.type_offset(field),
                "a map's key must be an integer type, `bool` or `string`",
            );
        }
        self.check_type(field, value)
    }

    fn check_group(&mut self, field: Field<'a>) {
        if self.has_editions() {
            self.error("GROUP_INVALID", self.type_offset(field), "editions have no groups; use a message field with `[features.message_encoding = DELIMITED]`");
        } else if self.edition == Edition::Proto3 {
            self.error(
                "GROUP_INVALID",
                self.type_offset(field),
                "proto3 has no groups; use a nested message",
            );
        } else if !field
            .written_name()
            .starts_with(|first: char| first.is_ascii_uppercase())
        {
            self.error(
                "GROUP_INVALID",
                field.syntax.name.start,
                "a group's name must start with a capital letter",
            );
        }
    }

    fn check_enum_use(&mut self, field: Field<'a>, enumeration: Enum<'a>) {
        if !is_intact(enumeration.file) {
            return;
        }
        let name = enumeration.full_name();
        // The value of a map entry inherits the map's features.
        let is_implicit = || {
            let has_own_presence = field.is_extension() || field.syntax.oneof.is_some();
            !has_own_presence
                && field.syntax.label != Label::Repeated
                && field.feature(Feature::FieldPresence) == "IMPLICIT"
        };
        if self.edition == Edition::Proto3 && enumeration.is_closed() {
            self.error("ENUM_CLOSED", self.type_offset(field), format_args!("`{name}` is a closed enum, as all of proto2 are, so proto3 cannot use it; use an open one, or wrap it in a proto2 message"));
        } else if self.has_editions() && is_implicit() && enumeration.is_closed() {
            self.error("ENUM_CLOSED", field.syntax.name.start, format_args!("`{name}` is a closed enum, so this field needs `features.field_presence = EXPLICIT`"));
        } else if is_map(field)
            && enumeration
                .values()
                .next()
                .is_some_and(|first| first.number() != 0)
        {
            self.error(
                "MAP_INVALID",
                self.type_offset(field),
                format_args!("the first value of `{name}` must be 0 for a map to hold it"),
            );
        }
    }
}
