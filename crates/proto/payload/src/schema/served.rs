//! The layout of a message that only a server's descriptors have.

use std::rc::Rc;

use foldhash::HashMap;
use prost::Message;
use proto_index::{Scalar, camel_case};

use super::descriptors::{self, Features, File, MessageDescriptor};
use super::{EnumType, Field, Kind, Label, Layout, Types};

const LABEL_REQUIRED: i32 = 2;
const LABEL_REPEATED: i32 = 3;
const TYPE_GROUP: i32 = 10;
const EXPLICIT: i32 = 1;
const IMPLICIT: i32 = 2;
const LEGACY_REQUIRED: i32 = 3;
const OPEN: i32 = 1;
const CLOSED: i32 = 2;
const PACKED: i32 = 1;
const VERIFY: i32 = 2;
const DELIMITED: i32 = 2;

#[derive(Debug, thiserror::Error)]
#[error("A file's descriptor cannot be read: {0}")]
pub struct DescriptorError(#[from] prost::DecodeError);

/// Declarations by full name, each with the features of its file.
#[derive(Default)]
pub(crate) struct Served {
    messages: HashMap<String, (MessageDescriptor, Features)>,
    enums: HashMap<String, Rc<EnumType>>,
    /// By the message that they extend.
    extensions: HashMap<String, Vec<(descriptors::Field, Features)>>,
}

impl Served {
    /// `file` is an encoded `FileDescriptorProto`.
    pub(crate) fn add(&mut self, file: &[u8]) -> Result<(), DescriptorError> {
        let file = File::decode(file)?;
        let editions = Features {
            field_presence: EXPLICIT,
            enum_type: OPEN,
            repeated_field_encoding: PACKED,
            utf8_validation: VERIFY,
            ..Features::default()
        };
        let defaults = match &*file.syntax {
            "editions" => editions,
            "proto3" => Features {
                field_presence: IMPLICIT,
                ..editions
            },
            _ => Features {
                enum_type: CLOSED,
                ..Features::default()
            },
        };
        let mut top = MessageDescriptor {
            messages: file.messages,
            enums: file.enums,
            extensions: file.extensions,
            ..MessageDescriptor::default()
        };
        let features = inherit(defaults, file.options.and_then(|it| it.features));
        self.add_nested(&file.package, &mut top, features);
        Ok(())
    }

    fn add_nested(&mut self, scope: &str, outer: &mut MessageDescriptor, features: Features) {
        let full = |name: &str| format!("{scope}.{name}").trim_start_matches('.').to_owned();
        for mut message in outer.messages.drain(..) {
            let name = full(&message.name);
            self.add_nested(&name, &mut message, features);
            self.messages.insert(name, (message, features));
        }
        for it in outer.enums.drain(..) {
            let own = inherit(features, it.options.and_then(|it| it.features));
            let values = it.values.iter().map(|it| (&*it.name, it.number));
            let declared = EnumType::new(&full(&it.name), own.enum_type == CLOSED, values);
            self.enums.insert(full(&it.name), Rc::new(declared));
        }
        for mut field in outer.extensions.drain(..) {
            field.name = format!("[{}]", full(&field.name));
            field.json_name = Some(field.name.clone());
            let extendee = field.extendee.trim_start_matches('.').to_owned();
            let known = self.extensions.entry(extendee).or_default();
            known.push((field, features));
        }
    }

    pub(super) fn has_message(&self, name: &str) -> bool {
        self.messages.contains_key(name)
    }

    pub(super) fn lay_out(&self, name: &str, types: &Types) -> Layout {
        let (message, features) = &self.messages[name];
        let own = message.fields.iter().map(|it| (it, features));
        let added = self.extensions.get(name).into_iter().flatten();
        let fields = own.chain(added.map(|(field, features)| (field, features)));
        let fields = fields.map(|(field, features)| self.field(field, *features, types));
        Layout::new(name.to_owned(), fields.collect())
    }

    fn field(&self, field: &descriptors::Field, outer: Features, types: &Types) -> Field {
        let options = field.options.clone().unwrap_or_default();
        let features = inherit(outer, options.features);
        let verifies_utf8 = features.utf8_validation == VERIFY;
        let type_name = field.type_name.trim_start_matches('.');
        let entry = self.messages.get(type_name).map(|(message, _)| message);
        let entry = entry.filter(|it| it.options.as_ref().is_some_and(|it| it.is_map_entry));
        let (kind, is_map) = match (entry.map(|it| &it.fields[..]), self.kind(field, types)) {
            (Some([key, value]), _) => {
                let (key, value) = (self.kind(key, types), self.kind(value, types));
                let kind = types.map_of(type_name.into(), key, value, verifies_utf8);
                (kind, true)
            }
            (_, Kind::Message(id))
                if field.kind == TYPE_GROUP || features.message_encoding == DELIMITED =>
            {
                (Kind::Group(id), false)
            }
            (_, kind) => (kind, false),
        };
        let is_packed = (options.is_packed).unwrap_or(features.repeated_field_encoding == PACKED);
        let is_plain = matches!(kind, Kind::Scalar(_) | Kind::Enum(_))
            && field.oneof_index.is_none()
            && field.extendee.is_empty();
        Field {
            name: field.name.clone(),
            json_name: (field.json_name.clone()).unwrap_or_else(|| camel_case(&field.name, false)),
            number: field.number.cast_unsigned(),
            label: match (field.label, features.field_presence) {
                _ if is_map => Label::Map,
                (LABEL_REPEATED, _) => Label::List {
                    is_packed: is_packed && kind.is_packable(),
                },
                (LABEL_REQUIRED, _) | (_, LEGACY_REQUIRED) => Label::Required,
                (_, IMPLICIT) if is_plain => Label::Implicit,
                _ => Label::Optional,
            },
            kind,
            oneof: field.oneof_index.map(|it| it.to_string()),
            verifies_utf8,
        }
    }

    fn kind(&self, field: &descriptors::Field, types: &Types) -> Kind {
        use Scalar::*;
        let name = field.type_name.trim_start_matches('.');
        Kind::Scalar(match field.kind {
            1 => Double,
            2 => Float,
            3 => Int64,
            4 => Uint64,
            5 => Int32,
            6 => Fixed64,
            7 => Fixed32,
            8 => Bool,
            9 => String,
            12 => Bytes,
            13 => Uint32,
            15 => Sfixed32,
            16 => Sfixed64,
            17 => Sint32,
            18 => Sint64,
            _ => {
                return (self.enums.get(name).cloned().map(Kind::Enum))
                    .or_else(|| types.named(name).map(Kind::Message))
                    .unwrap_or_else(|| Kind::Missing(name.to_owned()));
            }
        })
    }
}

fn inherit(outer: Features, own: Option<Features>) -> Features {
    let own = own.unwrap_or_default();
    let pick = |feature: fn(&Features) -> i32| match feature(&own) {
        0 => feature(&outer),
        stated => stated,
    };
    Features {
        field_presence: pick(|it| it.field_presence),
        enum_type: pick(|it| it.enum_type),
        repeated_field_encoding: pick(|it| it.repeated_field_encoding),
        utf8_validation: pick(|it| it.utf8_validation),
        message_encoding: pick(|it| it.message_encoding),
    }
}
