//! Declarations as results show them. Clients depend on every name here.

use std::borrow::Cow;

use proto_index::{self as index, Declaration, OptionValue, SchemaFile, Shape, Type};
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub(crate) struct Item<'a> {
    name: Cow<'a, str>,
    full_name: Cow<'a, str>,
    #[serde(flatten)]
    members: Members<'a>,
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    line: u32,
    package: &'a str,
    description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<Setting>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reserved: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Members<'a> {
    Fields(Vec<Field<'a>>),
    Methods(Vec<Method<'a>>),
    Values(Vec<EnumValue<'a>>),
}

#[derive(Serialize)]
struct Field<'a> {
    name: Cow<'a, str>,
    number: i32,
    #[serde(rename = "type")]
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    type_name: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unresolved: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    map: Option<Map>,
    optional: bool,
    repeated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    oneof: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<Setting>,
}

#[derive(Serialize)]
struct Map {
    key: String,
    value: String,
}

#[derive(Serialize)]
struct Method<'a> {
    name: &'a str,
    input_type: String,
    output_type: String,
    client_streaming: bool,
    server_streaming: bool,
    description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<Setting>,
}

#[derive(Serialize)]
struct EnumValue<'a> {
    name: &'a str,
    number: i32,
    description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<Setting>,
}

#[derive(Serialize)]
struct Setting {
    name: String,
    value: Value,
}

/// The two tools spell names differently, and their callers expect that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// `pkg.Service`, taking `pkg.Request`.
    Schema,
    /// `.pkg.Service`, taking `Request`.
    ServiceList,
}

/// Also returns the names in it that did not resolve.
pub(crate) fn item(declaration: Declaration<'_>, spelling: Spelling) -> (Item<'_>, Vec<String>) {
    let declared = declaration.item();
    let file = declared.file();
    let mut builder = Builder {
        file,
        spelling,
        unresolved: Vec::new(),
    };
    let (members, reserved) = match declaration {
        Declaration::Message(it) => (
            Members::Fields(it.fields().map(|it| builder.field(it)).collect()),
            it.reserved().map(|entry| entry.to_string()).collect(),
        ),
        Declaration::Enum(it) => (
            Members::Values(it.values().map(|it| builder.enum_value(it)).collect()),
            it.reserved().map(|entry| entry.to_string()).collect(),
        ),
        Declaration::Service(it) => (
            Members::Methods(it.methods().map(|it| builder.method(it)).collect()),
            Vec::new(),
        ),
    };
    let item = Item {
        name: declared.name(),
        full_name: match spelling {
            Spelling::Schema => declared.full_name(),
            Spelling::ServiceList => format!(".{}", declared.full_name()).into(),
        },
        members,
        file: file.name(),
        path: Some(file.path()).filter(|path| *path != file.name()),
        line: declared.line(),
        package: file.package(),
        description: declared.description(),
        options: builder.settings(declared.options()),
        reserved,
    };
    (item, builder.unresolved)
}

struct Builder<'a> {
    file: SchemaFile<'a>,
    spelling: Spelling,
    unresolved: Vec<String>,
}

impl<'a> Builder<'a> {
    fn note_unresolved(&mut self, name: &str) {
        (self.unresolved).push(format!("{name:.200} (in {})", self.file.path()));
    }

    fn type_name(&mut self, named: &Type) -> String {
        let name = named.name();
        match (named, self.spelling) {
            (Type::Unresolved(_), _) => self.note_unresolved(name),
            (_, Spelling::ServiceList) => {
                return name.rsplit('.').next().unwrap_or(name).to_owned();
            }
            (_, Spelling::Schema) => {}
        }
        name.to_owned()
    }

    fn settings(&mut self, options: Vec<OptionValue>) -> Vec<Setting> {
        let setting = |OptionValue {
                           name,
                           value,
                           resolved,
                       }| {
            if !resolved {
                self.note_unresolved(&name);
            }
            Setting { name, value }
        };
        options.into_iter().map(setting).collect()
    }

    fn field(&mut self, field: index::Field<'a>) -> Field<'a> {
        let shape = field.shape();
        let (kind, type_name, map) = match &shape {
            Shape::Plain(Type::Scalar(scalar)) => (scalar.keyword(), None, None),
            Shape::Plain(named @ Type::Enum(_)) => ("enum", Some(self.type_name(named)), None),
            Shape::Plain(named) => ("message", Some(self.type_name(named)), None),
            Shape::Group(message) => ("group", Some(message.full_name().to_owned()), None),
            Shape::Map { key, value } => {
                let map = Map {
                    key: self.type_name(key),
                    value: self.type_name(value),
                };
                ("message", Some(field.map_entry_name()), Some(map))
            }
        };
        Field {
            name: field.name(),
            number: field.number(),
            kind,
            type_name,
            unresolved: matches!(
                shape,
                Shape::Plain(Type::Unresolved(_))
                    | Shape::Map {
                        value: Type::Unresolved(_),
                        ..
                    }
            ),
            map,
            optional: field.has_presence(),
            repeated: field.is_repeated(),
            required: field.is_required(),
            oneof: field.oneof(),
            default: field.default(),
            description: proto_index::Item::Field(field).description(),
            options: self.settings(proto_index::Item::Field(field).options()),
        }
    }

    fn method(&mut self, method: index::Method<'a>) -> Method<'a> {
        let (input, output) = (method.input(), method.output());
        Method {
            name: method.name(),
            input_type: self.type_name(&input.message),
            output_type: self.type_name(&output.message),
            client_streaming: input.streaming,
            server_streaming: output.streaming,
            description: proto_index::Item::Method(method).description(),
            options: self.settings(proto_index::Item::Method(method).options()),
        }
    }

    fn enum_value(&mut self, value: index::EnumValue<'a>) -> EnumValue<'a> {
        EnumValue {
            name: value.name(),
            number: value.number(),
            description: proto_index::Item::Value(value).description(),
            options: self.settings(proto_index::Item::Value(value).options()),
        }
    }
}
