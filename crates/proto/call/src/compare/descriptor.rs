//! What a comparison reads of `descriptor.proto`. The types of `prost-types` lack features.

use prost::Message;

const TYPE_NAMES: [&str; 19] = [
    "", "double", "float", "int64", "uint64", "int32", "fixed64", "fixed32", "bool", "string",
    "group", "message", "bytes", "uint32", "enum", "sfixed32", "sfixed64", "sint32", "sint64",
];
pub(super) const LABEL_REQUIRED: i32 = 2;
pub(super) const LABEL_REPEATED: i32 = 3;

pub(super) const EXPLICIT: i32 = 1;
pub(super) const IMPLICIT: i32 = 2;
pub(super) const LEGACY_REQUIRED: i32 = 3;
pub(super) const CLOSED: i32 = 2;
pub(super) const EXPANDED: i32 = 2;
pub(super) const UTF8_NONE: i32 = 3;
pub(super) const DELIMITED: i32 = 2;

#[derive(Message)]
pub(super) struct File {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(string, tag = "2")]
    pub(super) package: String,
    #[prost(string, repeated, tag = "3")]
    pub(super) dependency: Vec<String>,
    #[prost(message, repeated, tag = "4")]
    pub(super) message_type: Vec<MessageType>,
    #[prost(message, repeated, tag = "5")]
    pub(super) enum_type: Vec<Enum>,
    #[prost(message, repeated, tag = "6")]
    pub(super) service: Vec<Service>,
    #[prost(message, repeated, tag = "7")]
    pub(super) extension: Vec<Field>,
    #[prost(message, required, tag = "8")]
    options: FileOptions,
    #[prost(string, tag = "12")]
    syntax: String,
}

#[derive(Message)]
struct FileOptions {
    #[prost(message, required, tag = "50")]
    features: Features,
}

#[derive(Message)]
pub(super) struct MessageType {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(message, repeated, tag = "2")]
    pub(super) field: Vec<Field>,
    #[prost(message, repeated, tag = "3")]
    pub(super) nested_type: Vec<MessageType>,
    #[prost(message, repeated, tag = "4")]
    pub(super) enum_type: Vec<Enum>,
    #[prost(message, repeated, tag = "5")]
    extension_range: Vec<()>,
    #[prost(message, repeated, tag = "6")]
    pub(super) extension: Vec<Field>,
    #[prost(message, required, tag = "7")]
    pub(super) options: MessageOptions,
    #[prost(message, repeated, tag = "8")]
    pub(super) oneof_decl: Vec<Named>,
}

#[derive(Message)]
pub(super) struct MessageOptions {
    #[prost(bool, tag = "1")]
    message_set_wire_format: bool,
    #[prost(bool, tag = "7")]
    pub(super) map_entry: bool,
}

#[derive(Message)]
pub(super) struct Named {
    #[prost(string, tag = "1")]
    pub(super) name: String,
}

#[derive(Message)]
pub(super) struct Field {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(string, tag = "2")]
    pub(super) extendee: String,
    #[prost(int32, tag = "3")]
    pub(super) number: i32,
    #[prost(int32, tag = "4")]
    pub(super) label: i32,
    #[prost(uint32, tag = "5")]
    kind: u32,
    #[prost(string, tag = "6")]
    pub(super) type_name: String,
    /// The default of a proto2 string need not be UTF-8.
    #[prost(bytes = "vec", optional, tag = "7")]
    pub(super) default_value: Option<Vec<u8>>,
    #[prost(message, required, tag = "8")]
    pub(super) options: FieldOptions,
    #[prost(uint32, optional, tag = "9")]
    pub(super) oneof_index: Option<u32>,
    #[prost(string, optional, tag = "10")]
    pub(super) json_name: Option<String>,
    #[prost(bool, tag = "17")]
    pub(super) proto3_optional: bool,
}

#[derive(Message)]
pub(super) struct FieldOptions {
    #[prost(bool, optional, tag = "2")]
    pub(super) packed: Option<bool>,
    #[prost(message, required, tag = "21")]
    pub(super) features: Features,
}

#[derive(Message)]
pub(super) struct Enum {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(message, repeated, tag = "2")]
    pub(super) value: Vec<EnumValue>,
    #[prost(message, required, tag = "3")]
    pub(super) options: EnumOptions,
}

#[derive(Message)]
pub(super) struct EnumOptions {
    #[prost(message, required, tag = "7")]
    pub(super) features: Features,
}

#[derive(Message)]
pub(super) struct EnumValue {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(int32, tag = "2")]
    pub(super) number: i32,
}

#[derive(Message)]
pub(super) struct Service {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(message, repeated, tag = "2")]
    pub(super) method: Vec<Method>,
}

#[derive(Message)]
pub(super) struct Method {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(string, tag = "2")]
    pub(super) input_type: String,
    #[prost(string, tag = "3")]
    pub(super) output_type: String,
    #[prost(bool, tag = "5")]
    pub(super) client_streaming: bool,
    #[prost(bool, tag = "6")]
    pub(super) server_streaming: bool,
}

/// Each is 0 where it is not stated.
#[derive(Clone, Copy, Message)]
pub(super) struct Features {
    #[prost(int32, tag = "1")]
    pub(super) field_presence: i32,
    #[prost(int32, tag = "2")]
    pub(super) enum_type: i32,
    #[prost(int32, tag = "3")]
    pub(super) repeated_field_encoding: i32,
    #[prost(int32, tag = "4")]
    pub(super) utf8_validation: i32,
    #[prost(int32, tag = "5")]
    pub(super) message_encoding: i32,
}

impl File {
    /// A feature of a field or an enum that states `own`. No message or oneof may set these.
    /// It is 0 for the default of Editions.
    pub(super) fn feature(&self, own: Features, which: fn(Features) -> i32) -> i32 {
        let of_file = match self.syntax.as_str() {
            "editions" => self.options.features,
            "proto3" => Features {
                field_presence: IMPLICIT,
                ..Features::default()
            },
            _ => Features {
                field_presence: EXPLICIT,
                enum_type: CLOSED,
                repeated_field_encoding: EXPANDED,
                utf8_validation: UTF8_NONE,
                ..Features::default()
            },
        };
        match which(own) {
            0 => which(of_file),
            stated => stated,
        }
    }
}

impl MessageType {
    /// The extensions of a message set are not fields.
    pub(super) fn takes_extension_fields(&self) -> bool {
        !self.extension_range.is_empty() && !self.options.message_set_wire_format
    }
}

impl Field {
    /// A scalar's keyword, `group`, `message` or `enum`.
    pub(super) fn kind(&self) -> &'static str {
        TYPE_NAMES.get(self.kind as usize).unwrap_or(&"")
    }
}
