//! Options as JSON, typed by their declarations where those can be found and as written elsewhere.

use std::borrow::Cow;
use std::cell::Cell;

use proto_syntax::{NamePart, OptionSetting, Value};
use serde_json::{Map, Value as Json};

use super::{Field, Item, Message, SchemaFile, Shape, Type, literal};
use crate::scope::Wanted;

/// One `name = value`. A repeated option has one for each time that it is set.
#[derive(Clone, Debug, PartialEq)]
pub struct OptionValue {
    /// Such as `deprecated` or `(buf.validate.field).string.min_len`, with extensions in full.
    pub name: String,
    pub value: Json,
    /// False if its extension is not declared in any file that can be seen.
    pub resolved: bool,
}

pub(crate) fn interpret<'a>(owner: Item<'a>, setting: &'a OptionSetting) -> OptionValue {
    Interpreter {
        file: owner.file(),
        note: &|_| {},
    }
    .setting(owner, setting)
}

/// Whether the setting names `target`, which is an extension, a field or an enum value.
pub(crate) fn names<'a>(owner: Item<'a>, setting: &'a OptionSetting, target: Item<'a>) -> bool {
    let is_named = Cell::new(false);
    let note = &|item: Item| is_named.set(is_named.get() || item.id() == target.id());
    Interpreter {
        file: owner.file(),
        note,
    }
    .setting(owner, setting);
    is_named.get()
}

/// What a name in an option stands for.
struct Member<'a> {
    name: Cow<'a, str>,
    shape: Option<Shape<'a>>,
    repeated: bool,
}

impl<'a> Member<'a> {
    fn single(name: Cow<'a, str>, member_type: Option<Type<'a>>) -> Member<'a> {
        Member {
            name,
            shape: member_type.map(Shape::Plain),
            repeated: false,
        }
    }
}

/// Reads options that are written in `file`.
#[derive(Clone, Copy)]
struct Interpreter<'a, 'n> {
    file: SchemaFile<'a>,
    /// Is told what each name stands for.
    note: &'n dyn Fn(Item<'a>),
}

fn message_of<'a>(shape: Option<&Shape<'a>>) -> Option<Message<'a>> {
    match shape? {
        Shape::Plain(Type::Message(message)) | Shape::Group(message) => Some(*message),
        _ => None,
    }
}

impl<'a> Interpreter<'a, '_> {
    fn setting(self, owner: Item<'a>, setting: &'a OptionSetting) -> OptionValue {
        let standard_options = || {
            let descriptor = SchemaFile {
                id: self.file.index.linked.descriptor?,
                ..self.file
            };
            Some(Shape::Plain(Type::named(
                descriptor,
                "google.protobuf",
                owner.options_type().into(),
            )))
        };
        let mut names = Vec::new();
        let mut resolved = true;
        let mut holder = matches!(setting.name[0], NamePart::Field(_))
            .then(standard_options)
            .flatten();
        for part in &setting.name {
            let member = self.member(holder.as_ref(), owner.option_scope(), *part);
            let is_extension = matches!(part, NamePart::Extension(_));
            resolved &= !is_extension || member.shape.is_some();
            names.push(if is_extension {
                format!("({})", member.name)
            } else {
                member.name.into_owned()
            });
            holder = member.shape;
        }
        OptionValue {
            name: names.join("."),
            value: self.value(&setting.value, holder.as_ref()),
            resolved,
        }
    }

    fn declared(self, field: Field<'a>, name: Cow<'a, str>) -> Member<'a> {
        (self.note)(Item::Field(field));
        Member {
            name,
            shape: Some(field.shape()),
            repeated: field.is_repeated(),
        }
    }
    fn member(self, holder: Option<&Shape<'a>>, scope: &str, part: NamePart) -> Member<'a> {
        match part {
            NamePart::Field(name) => self.field(holder, self.file.syntax().text(name)),
            NamePart::Extension(name) => self.extension(scope, self.file.syntax().name(name)),
        }
    }

    fn field(self, holder: Option<&Shape<'a>>, name: &'a str) -> Member<'a> {
        if let Some(Shape::Map { key, value }) = holder {
            return Member::single(
                name.into(),
                Some(if name == "key" { key } else { value }.clone()),
            );
        }
        let declared = message_of(holder).and_then(|message| {
            // The text format calls a group by the name of its message.
            let is_group = |field: &Field| {
                field.name().eq_ignore_ascii_case(name) && matches!(field.shape(), Shape::Group(_))
            };
            message
                .fields()
                .find(|field| field.name() == name)
                .or_else(|| message.fields().find(is_group))
        });
        declared.map_or_else(
            || Member::single(name.into(), None),
            |field| self.declared(field, field.name()),
        )
    }

    fn extension(self, scope: &str, name: Cow<'a, str>) -> Member<'a> {
        if let Some((_, packed_type)) = name.rsplit_once('/') {
            let packed_type = Type::named(self.file, "", Cow::Owned(packed_type.to_owned()));
            return Member::single(name, Some(packed_type));
        }
        let Some((file, symbol)) = self.file.resolve(scope, &name, Wanted::Option) else {
            return Member::single(name, None);
        };
        let Item::Field(field) = file.item(symbol) else {
            return Member::single(name, None);
        };
        self.declared(field, file.source().full_name(symbol).into())
    }

    fn value(self, value: &Value, shape: Option<&Shape<'a>>) -> Json {
        let syntax = self.file.syntax();
        match (value, shape) {
            (Value::Message(entries), _) => self.message(entries, shape),
            (Value::List(items), _) => items.iter().map(|item| self.value(item, shape)).collect(),
            (_, Some(Shape::Plain(Type::Scalar(scalar)))) => {
                literal::json(syntax, value, Some(*scalar))
            }
            (
                Value::Word {
                    negative: false,
                    word,
                },
                Some(Shape::Plain(Type::Enum(enumeration))),
            ) => {
                let word = syntax.text(*word);
                let known = enumeration.values().find(|known| known.name() == word);
                known.into_iter().map(Item::Value).for_each(self.note);
                word.into()
            }
            (_, Some(Shape::Plain(Type::Enum(enumeration)))) => {
                let number = literal::json(syntax, value, None);
                enumeration
                    .values()
                    .find(|known| number == known.number())
                    .map_or(number, |known| known.name().into())
            }
            _ => literal::json(syntax, value, None),
        }
    }

    fn message(self, entries: &[(NamePart, Value)], shape: Option<&Shape<'a>>) -> Json {
        let scope = message_of(shape).map_or("", Message::full_name);
        let mut object = Map::new();
        for (part, value) in entries {
            let member = self.member(shape, scope, *part);
            let key = match part {
                NamePart::Field(_) => member.name.into_owned(),
                NamePart::Extension(_) => format!("[{}]", member.name),
            };
            let value = self.value(value, member.shape.as_ref());
            // Where the type is unknown, a name that comes twice shows that it is repeated.
            if member.repeated || object.contains_key(&key) {
                let slot = object.entry(key).or_insert(Json::Array(Vec::new()));
                let mut items = into_items(slot.take());
                items.extend(into_items(value));
                *slot = Json::Array(items);
            } else {
                object.insert(key, value);
            }
        }
        Json::Object(object)
    }
}

fn into_items(value: Json) -> Vec<Json> {
    match value {
        Json::Array(items) => items,
        single => vec![single],
    }
}
