//! A method, field or enum value in one form for both sides, so that equal text means no difference.

use proto_index::{Field, Item, Shape, Type, camel_case};

pub(super) struct Member {
    pub(super) name: String,
    /// A method has none.
    pub(super) number: Option<i32>,
    /// Much as a .proto file declares it.
    pub(super) text: String,
}

pub(super) struct FieldForm<'a> {
    /// `repeated`, `required`, `optional` or nothing.
    pub(super) label: &'a str,
    pub(super) is_group: bool,
    pub(super) type_name: String,
    pub(super) name: &'a str,
    pub(super) number: i32,
    pub(super) json_name: Option<&'a str>,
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
        }
    }

    pub(super) fn value(name: &str, number: i32) -> Member {
        Member {
            name: name.to_owned(),
            number: Some(number),
            text: format!("{name} = {number}"),
        }
    }

    /// With `has_features`, the server's file is of an edition. Presence and encoding are then
    /// options, which are not compared.
    pub(super) fn field(form: FieldForm, has_features: bool) -> Member {
        let FieldForm { name, number, .. } = form;
        let mut text = String::new();
        if form.label == "repeated" || !form.label.is_empty() && !has_features {
            text += &format!("{} ", form.label);
        }
        if form.is_group && !has_features {
            text += "group ";
        }
        text += &format!("{} {name} = {number}", form.type_name);
        if let Some(json_name) = form.json_name.filter(|it| *it != camel_case(name, false)) {
            text += &format!(" [json_name = {json_name:?}]");
        }
        if let Some(oneof) = form.oneof {
            text += &format!(" in oneof {oneof}");
        }
        Member {
            name: name.to_owned(),
            number: Some(number),
            text,
        }
    }

    /// `resolve` is given the name of each type that the files do not declare.
    pub(super) fn of_files(
        item: Item,
        has_features: bool,
        resolve: &dyn Fn(&str) -> String,
    ) -> Option<Member> {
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
                let form = FieldForm {
                    label: label(field),
                    is_group: matches!(field.shape(), Shape::Group(_)),
                    type_name: match field.shape() {
                        Shape::Plain(it) => name_of(&it),
                        Shape::Group(message) => message.full_name().to_owned(),
                        Shape::Map { key, value } => map_type(key.name(), &name_of(&value)),
                    },
                    name: &field.name(),
                    number: field.number(),
                    json_name: Some(&field.json_name()),
                    oneof: field.oneof(),
                };
                Member::field(form, has_features)
            }
            _ => return None,
        })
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
