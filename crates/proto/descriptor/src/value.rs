//! The values of options.
//!
//! protoc reads them back into a message before it writes them. So fields are in order of number,
//! the parts of a message are merged, and a field without presence is left out when it is zero.

use proto_index::{Constant, Entries, Entry, Field, Shape, Type, is_message_set};
use proto_syntax::Scalar;

use crate::wire::{Wire, WireType};

/// Which fields are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Retention {
    Runtime,
    /// protoc does not look for source retention inside a group or an `Any`.
    All,
}

impl Retention {
    pub(crate) fn drops(self, field: Field) -> bool {
        self == Retention::Runtime && field.has_source_retention()
    }
}

impl Wire {
    /// The content of a message that `entries` set, which are in source order.
    pub(crate) fn fields<'e, 'a: 'e>(
        &mut self,
        entries: impl Iterator<Item = &'e Entry<'a>>,
        retention: Retention,
    ) {
        let mut set: Vec<(Field, &Constant)> = Vec::new();
        for entry in entries {
            match entry.field {
                Some(field) => {
                    if let Some(oneof) = field.syntax().oneof {
                        set.retain(|(other, _)| {
                            other.syntax().oneof != Some(oneof) || other.number() == field.number()
                        });
                    }
                    set.push((field, &entry.value));
                }
                None if entry.is_extension => self.any(entry),
                // The text format skips a field whose name is reserved.
                None => {}
            }
        }
        set.sort_by_key(|(field, _)| field.number());
        for run in set.chunk_by(|a, b| a.0.number() == b.0.number()) {
            if !retention.drops(run[0].0) {
                let values = run.iter().flat_map(|(_, value)| value.elements());
                self.field(run[0].0, &values.collect::<Vec<_>>(), retention);
            }
        }
    }

    /// The two fields of an `Any`, from `[type.googleapis.com/pkg.Type] { … }`.
    fn any(&mut self, entry: &Entry) {
        self.bytes(1, entry.name.as_bytes());
        let open = self.open(2);
        self.merged(&[&entry.value], Retention::All);
        self.close_unless_empty(open);
    }

    fn merged(&mut self, parts: &[&Constant], retention: Retention) {
        let messages = parts.iter().filter_map(|it| it.as_message());
        self.fields(messages.flat_map(Entries::iter), retention);
    }

    fn field(&mut self, field: Field, values: &[&Constant], retention: Retention) {
        let (number, shape) = (field.number() as u32, field.shape());
        match &shape {
            Shape::Plain(plain) if field.is_packed() => {
                let open = self.open(number);
                values.iter().for_each(|it| self.scalar(plain, Some(it)));
                self.close_unless_empty(open);
            }
            _ if field.is_repeated() => {
                for value in values.chunks(1) {
                    self.value(number, &shape, value, retention);
                }
            }
            Shape::Plain(Type::Message(_)) if is_in_message_set(field) => {
                self.tag(1, WireType::StartGroup);
                self.integer(2, number);
                self.value(3, &shape, values, retention);
                self.tag(1, WireType::EndGroup);
            }
            _ if is_emptied(&shape, values, retention) => {}
            _ => {
                let is_set = |value: &&&Constant| !is_zero(&shape, value) || field.has_presence();
                let set: Vec<_> = values.iter().filter(is_set).copied().collect();
                if !set.is_empty() {
                    self.value(number, &shape, &set, retention);
                }
            }
        }
    }

    /// One field on the wire. A message is made of all `parts`, and a scalar is the last or else zero.
    fn value(&mut self, number: u32, shape: &Shape, parts: &[&Constant], retention: Retention) {
        match shape {
            Shape::Group(_) => {
                self.tag(number, WireType::StartGroup);
                self.merged(parts, Retention::All);
                self.tag(number, WireType::EndGroup);
            }
            Shape::Plain(Type::Message(_)) => {
                let open = self.open(number);
                self.merged(parts, retention);
                self.close(open);
            }
            // An entry always has both its key and its value.
            Shape::Map { key, value } => {
                let open = self.open(number);
                for (number, name, part) in [(1, "key", key), (2, "value", value)] {
                    let given = parts.iter().find_map(|it| it.as_message()?.get(name));
                    let shape = Shape::Plain(part.clone());
                    self.value(number, &shape, given.as_slice(), retention);
                }
                self.close(open);
            }
            Shape::Plain(plain) => {
                self.tag(number, wire_type(plain));
                self.scalar(plain, parts.last().copied());
            }
        }
    }

    /// A scalar or an enum value, without its tag.
    fn scalar(&mut self, own: &Type, value: Option<&Constant>) {
        let (mut integer, mut float, mut bytes) = (0, 0.0, &[][..]);
        match value {
            Some(Constant::Bool(flag)) => integer = i64::from(*flag),
            Some(Constant::Float(number)) => float = *number,
            Some(Constant::String(text)) => bytes = text.as_bytes(),
            Some(Constant::Bytes(given)) => bytes = given,
            Some(other) => integer = other.as_integer().unwrap_or_default() as i64,
            None => {}
        }
        match (own, wire_type(own)) {
            (Type::Scalar(Scalar::Float), _) => self.0.extend((float as f32).to_le_bytes()),
            (Type::Scalar(Scalar::Double), _) => self.0.extend(float.to_le_bytes()),
            (Type::Scalar(Scalar::Sint32 | Scalar::Sint64), _) => {
                self.varint((integer << 1 ^ integer >> 63) as u64);
            }
            (_, WireType::Fixed32) => self.0.extend((integer as u32).to_le_bytes()),
            (_, WireType::Fixed64) => self.0.extend(integer.to_le_bytes()),
            (_, WireType::Length) => {
                self.varint(bytes.len() as u64);
                self.0.extend_from_slice(bytes);
            }
            _ => self.varint(integer as u64),
        }
    }
}

fn wire_type(own: &Type) -> WireType {
    match own {
        Type::Scalar(Scalar::String | Scalar::Bytes) => WireType::Length,
        Type::Scalar(Scalar::Float | Scalar::Fixed32 | Scalar::Sfixed32) => WireType::Fixed32,
        Type::Scalar(Scalar::Double | Scalar::Fixed64 | Scalar::Sfixed64) => WireType::Fixed64,
        _ => WireType::Varint,
    }
}

fn is_zero(shape: &Shape, value: &Constant) -> bool {
    match value {
        Constant::Float(number) if matches!(shape, Shape::Plain(Type::Scalar(Scalar::Float))) => {
            (*number as f32).to_bits() == 0
        }
        Constant::Bool(flag) => !flag,
        Constant::Float(number) => number.to_bits() == 0,
        Constant::String(text) => text.is_empty(),
        Constant::Bytes(bytes) => bytes.is_empty(),
        other => other.as_integer() == Some(0),
    }
}

/// Whether it is an options message that holds only what has source retention. protoc drops such
/// a message wherever it stands, also inside another option.
fn is_emptied(shape: &Shape, parts: &[&Constant], retention: Retention) -> bool {
    let is_options = |name: &str| name.starts_with("google.protobuf.") && name.ends_with("Options");
    let is_empty = |retention| {
        let mut content = Wire::default();
        content.merged(parts, retention);
        content.0.is_empty()
    };
    matches!(shape, Shape::Plain(Type::Message(it)) if is_options(it.full_name()))
        && is_empty(retention)
        && !is_empty(Retention::All)
}

fn is_in_message_set(field: Field) -> bool {
    matches!(field.extendee(), Some(Type::Message(holder)) if is_message_set(holder))
}
