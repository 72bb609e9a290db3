//! A method, field or enum value in one form for both sides, so that equal text means no difference.

use proto_index::{Field, Item, Shape, Type, camel_case};

pub(super) struct Member {
    pub(super) name: String,
    /// A method has none.
    pub(super) number: Option<i32>,
    /// Much as a .proto file declares it.
    pub(super) text: String,
    /// What mostly follows from a file's syntax, and so is said only where the sides differ in it.
    encoding: Option<&'static str>,
}

pub(super) struct FieldForm<'a> {
    /// `repeated`, `required`, `optional` or nothing.
    pub(super) label: &'a str,
    pub(super) is_group: bool,
    /// `None` unless it holds a scalar or an enum.
    pub(super) is_packed: Option<bool>,
    pub(super) verifies_utf8: bool,
    pub(super) type_name: String,
    /// That of an extension is its full name in brackets.
    pub(super) name: &'a str,
    pub(super) number: i32,
    pub(super) json_name: Option<&'a str>,
    pub(super) default: Option<&'a [u8]>,
    pub(super) oneof: Option<&'a str>,
}

impl Member {
    /// Each side is a type with whether it streams.
    pub(super) fn method(name: &str, sides: [(&str, bool); 2]) -> Member {
        let [input, output] = sides.map(|(name, is_stream)| match is_stream {
            true => format!("stream {name}"),
            false => name.to_owned(),
        });
        Member {
            name: name.to_owned(),
            number: None,
            text: format!("rpc {name}({input}) returns ({output})"),
            encoding: None,
        }
    }

    pub(super) fn value(name: &str, number: i32) -> Member {
        Member {
            name: name.to_owned(),
            number: Some(number),
            text: format!("{name} = {number}"),
            encoding: None,
        }
    }

    pub(super) fn field(form: FieldForm) -> Member {
        let FieldForm { name, number, .. } = form;
        let mut text = String::new();
        if !form.label.is_empty() {
            text += &format!("{} ", form.label);
        }
        if form.is_group {
            text += "group ";
        }
        text += &format!("{} {name} = {number}", form.type_name);
        if let Some(json_name) = form.json_name.filter(|it| *it != camel_case(name, false)) {
            text += &format!(" [json_name = {json_name:?}]");
        }
        if let Some(default) = form.default {
            text += &format!(" [default = {}]", default_text(&form.type_name, default));
        }
        if let Some(oneof) = form.oneof {
            text += &format!(" in oneof {oneof}");
        }
        Member {
            name: name.to_owned(),
            number: Some(number),
            text,
            encoding: form.encoding(),
        }
    }

    /// Its text, to be set beside that of `other`.
    pub(super) fn beside(&self, other: &Member) -> String {
        match (self.encoding, other.encoding) {
            (Some(own), Some(others)) if own != others => format!("{} ({own})", self.text),
            _ => self.text.clone(),
        }
    }

    /// `resolve` is given the name of each type that the files do not declare.
    pub(super) fn of_files(item: Item, resolve: &dyn Fn(&str) -> String) -> Option<Member> {
        let name_of = |it: &Type| match it {
            Type::Unresolved(written) => resolve(written),
            _ => it.name().to_owned(),
        };
        Some(match item {
            Item::Value(value) => Member::value(value.name(), value.number()),
            Item::Method(method) => {
                let (input, output) = (method.input(), method.output());
                let sides = [
                    (&*name_of(&input.message), input.streaming),
                    (&*name_of(&output.message), output.streaming),
                ];
                Member::method(method.name(), sides)
            }
            Item::Field(field) => {
                let (is_extension, json_name) = (field.is_extension(), field.json_name());
                let name = match is_extension {
                    true => format!("[{}]", item.full_name()).into(),
                    false => field.name(),
                };
                let default = field.default_bytes();
                let is_plain =
                    matches!(field.shape(), Shape::Plain(Type::Scalar(_) | Type::Enum(_)));
                let form = FieldForm {
                    label: label(field),
                    is_group: matches!(field.shape(), Shape::Group(_)),
                    is_packed: is_plain.then(|| field.is_packed()),
                    verifies_utf8: field.verifies_utf8(),
                    type_name: match field.shape() {
                        Shape::Plain(it) => name_of(&it),
                        Shape::Group(message) => message.full_name().to_owned(),
                        Shape::Map { key, value } => map_type(key.name(), &name_of(&value)),
                    },
                    name: &name,
                    number: field.number(),
                    json_name: (!is_extension).then_some(&json_name),
                    default: default.as_deref(),
                    oneof: field.oneof(),
                };
                Member::field(form)
            }
            _ => return None,
        })
    }
}

impl FieldForm<'_> {
    fn encoding(&self) -> Option<&'static str> {
        let has_string = (self.type_name.split(['<', ',', ' ', '>'])).any(|it| it == "string");
        Some(match self.is_packed {
            _ if has_string && self.verifies_utf8 => "UTF-8 is verified",
            _ if has_string => "UTF-8 is not verified",
            _ if self.label != "repeated" || self.type_name == "bytes" => return None,
            Some(true) => "packed",
            Some(false) => "not packed",
            None => return None,
        })
    }
}

/// Each library spells a fraction in its own way.
fn default_text(type_name: &str, default: &[u8]) -> String {
    let text = String::from_utf8_lossy(default);
    match (type_name, text.parse::<f64>()) {
        ("float", Ok(number)) => format!("{:?}", number as f32),
        ("double", Ok(number)) => format!("{number:?}"),
        ("string" | "bytes", _) => format!("{text:?}"),
        _ => text.into_owned(),
    }
}

pub(super) fn map_type(key: &str, value: &str) -> String {
    format!("map<{key}, {value}>")
}

/// `optional` is said only where it changes something: on a scalar or an enum outside a oneof.
fn label(field: Field) -> &'static str {
    match field.shape() {
        Shape::Map { .. } => "",
        _ if field.is_repeated() => "repeated",
        _ if field.is_required() => "required",
        Shape::Plain(Type::Scalar(_) | Type::Enum(_))
            if field.has_presence() && field.oneof().is_none() =>
        {
            "optional"
        }
        _ => "",
    }
}
