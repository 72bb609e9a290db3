//! The layout of a message that a file declares.

use std::rc::Rc;

use proto_index::{Item, Message, Shape, Type};

use super::{EnumType, Field, Kind, Label, Layout, Types};

impl<'a> Types<'a> {
    pub(super) fn lay_out(&self, message: Message<'a>) -> Layout {
        let fields = message.fields().chain(message.extension_fields());
        let fields = fields.map(|it| self.field(it)).collect();
        Layout::new(message.full_name().to_owned(), fields)
    }

    fn field(&self, field: proto_index::Field<'a>) -> Field {
        let (name, json_name) = match field.is_extension() {
            true => {
                let name = format!("[{}]", Item::Field(field).full_name());
                (name.clone(), name)
            }
            false => (field.name().into(), field.json_name()),
        };
        let (shape, verifies_utf8) = (field.shape(), field.verifies_utf8());
        Field {
            name,
            json_name,
            number: field.number().cast_unsigned(),
            label: match shape {
                Shape::Map { .. } => Label::Map,
                _ if field.is_repeated() => Label::List {
                    is_packed: field.is_packed(),
                },
                _ if field.is_required() => Label::Required,
                _ if field.has_presence() => Label::Optional,
                _ => Label::Implicit,
            },
            kind: match shape {
                Shape::Plain(held) => self.kind(held),
                Shape::Group(message) => Kind::Group(self.declared(message)),
                Shape::Map { key, value } => {
                    let (key, value) = (self.kind(key), self.kind(value));
                    self.map_of(field.map_entry_name(), key, value, verifies_utf8)
                }
            },
            oneof: field.oneof().map(str::to_owned),
            verifies_utf8,
        }
    }

    fn kind(&self, held: Type<'a>) -> Kind {
        match held {
            Type::Scalar(scalar) => Kind::Scalar(scalar),
            Type::Message(message) => Kind::Message(self.declared(message)),
            Type::Enum(declared) => {
                let (name, mut enums) = (declared.full_name(), self.enums.borrow_mut());
                let entry = enums.entry((Item::Enum(declared).file().path(), name));
                Kind::Enum(Rc::clone(entry.or_insert_with(|| {
                    let values = declared.values().map(|it| (it.name(), it.number()));
                    Rc::new(EnumType::new(name, declared.is_closed(), values))
                })))
            }
            Type::Unresolved(_) => Kind::Missing(held.name().to_owned()),
        }
    }
}
