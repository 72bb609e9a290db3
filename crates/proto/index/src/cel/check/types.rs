//! CEL's static types, and those that it gives to fields.

use std::fmt;

use proto_syntax::Scalar;

use crate::schema::{self, Field, Message, Shape};

#[derive(Clone)]
pub(crate) enum Type<'a> {
    /// It is known only at run time, or cannot be known here. It fits everything.
    Dyn,
    /// What had an error. It fits everything too, so that one mistake is one error.
    Failed,
    /// The element of an empty list or map, which becomes whatever it meets.
    Free,
    /// `google.protobuf.Any`, which also fits everything.
    Any,
    Null,
    /// A type that has no parts, by CEL's name for it.
    Simple(&'static str),
    /// A simple type that may also be null.
    Wrapper(&'static str),
    List(Box<Type<'a>>),
    Map(Box<[Type<'a>; 2]>),
    Message(Message<'a>),
}

pub(crate) const BOOL: Type = Type::Simple("bool");
pub(crate) const STRING: Type = Type::Simple("string");
pub(crate) const INT: Type = Type::Simple("int");

impl<'a> Type<'a> {
    pub(crate) fn list(element: Type<'a>) -> Type<'a> {
        Type::List(Box::new(element))
    }

    pub(crate) fn map(key: Type<'a>, value: Type<'a>) -> Type<'a> {
        Type::Map(Box::new([key, value]))
    }

    pub(crate) fn of_field(field: Field<'a>) -> Type<'a> {
        let element = match field.shape() {
            Shape::Map { key, value } => return Type::map(Type::of(&key), Type::of(&value)),
            Shape::Plain(plain) => Type::of(&plain),
            Shape::Group(message) => Type::of(&schema::Type::Message(message)),
        };
        match field.is_repeated() {
            true => Type::list(element),
            false => element,
        }
    }

    pub(crate) fn of(declared: &schema::Type<'a>) -> Type<'a> {
        match declared {
            schema::Type::Scalar(scalar) => Type::Simple(match scalar {
                Scalar::String | Scalar::Bytes | Scalar::Bool => scalar.keyword(),
                Scalar::Double | Scalar::Float => "double",
                Scalar::Uint32 | Scalar::Uint64 | Scalar::Fixed32 | Scalar::Fixed64 => "uint",
                _ => "int",
            }),
            schema::Type::Enum(_) => INT,
            schema::Type::Unresolved(_) => Type::Dyn,
            schema::Type::Message(message) => {
                Type::well_known(message.full_name()).unwrap_or(Type::Message(*message))
            }
        }
    }

    /// The messages that CEL turns into values of its own.
    pub(crate) fn well_known(full_name: &str) -> Option<Type<'a>> {
        Some(match full_name.strip_prefix("google.protobuf.")? {
            "Any" => Type::Any,
            "Value" => Type::Dyn,
            "Struct" => Type::map(STRING, Type::Dyn),
            "ListValue" => Type::list(Type::Dyn),
            "Duration" => Type::Simple("duration"),
            "Timestamp" => Type::Simple("timestamp"),
            "BoolValue" => Type::Wrapper("bool"),
            "BytesValue" => Type::Wrapper("bytes"),
            "StringValue" => Type::Wrapper("string"),
            "DoubleValue" | "FloatValue" => Type::Wrapper("double"),
            "Int32Value" | "Int64Value" => Type::Wrapper("int"),
            "UInt32Value" | "UInt64Value" => Type::Wrapper("uint"),
            _ => return None,
        })
    }

    pub(crate) fn is_dynamic(&self) -> bool {
        matches!(self, Type::Dyn | Type::Failed | Type::Free | Type::Any)
    }

    /// The name of a simple type, wrapped or not.
    pub(crate) fn simple_name(&self) -> Option<&'static str> {
        match self {
            Type::Simple(name) | Type::Wrapper(name) => Some(name),
            _ => None,
        }
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Type::List(element) => element.depth() + 1,
            Type::Map(parts) => parts[0].depth().max(parts[1].depth()) + 1,
            _ => 0,
        }
    }

    fn is_nullable(&self) -> bool {
        matches!(
            self,
            Type::Null
                | Type::Wrapper(_)
                | Type::Message(_)
                | Type::Simple("duration" | "timestamp")
        )
    }

    pub(crate) fn fits(&self, other: &Type<'a>) -> bool {
        self.join(other).is_some()
    }

    /// The type that holds the values of both, if one fits the other.
    pub(super) fn join(&self, other: &Type<'a>) -> Option<Type<'a>> {
        let is_same = match (self, other) {
            (Type::Free, known) | (known, Type::Free) => return Some(known.clone()),
            (Type::Dyn | Type::Any, _) => true,
            (_, Type::Dyn | Type::Any) => return Some(other.clone()),
            (Type::Failed, _) | (_, Type::Failed) => true,
            (Type::Null, it) | (it, Type::Null) => it.is_nullable(),
            (Type::List(a), Type::List(b)) => return a.join(b).map(Type::list),
            (Type::Map(a), Type::Map(b)) => {
                return Some(Type::map(a[0].join(&b[0])?, a[1].join(&b[1])?));
            }
            (Type::Message(a), Type::Message(b)) => a.full_name() == b.full_name(),
            _ => self.simple_name().is_some() && self.simple_name() == other.simple_name(),
        };
        is_same.then(|| self.clone())
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Failed => formatter.write_str("?"),
            Type::Dyn | Type::Free => formatter.write_str("dyn"),
            Type::Any => formatter.write_str("google.protobuf.Any"),
            Type::Null => formatter.write_str("null"),
            Type::Simple(name) => formatter.write_str(name),
            Type::Wrapper(name) => write!(formatter, "wrapper({name})"),
            Type::List(element) => write!(formatter, "list({element})"),
            Type::Map(parts) => write!(formatter, "map({}, {})", parts[0], parts[1]),
            Type::Message(message) => formatter.write_str(message.full_name()),
        }
    }
}
