//! Reads one `name = value`, following its names through their declarations.

use std::borrow::Cow;

use proto_syntax::{NamePart, OptionSetting, Value};

use super::{Constant, Entries, Entry};
use crate::schema::{Enum, Field, Item, Message, SchemaFile, Shape, Type, literal};
use crate::scope::Wanted;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    owner: Item<'a>,
    file: SchemaFile<'a>,
    setting: &'a OptionSetting,
}

/// What a name in an option stands for.
struct Member<'a> {
    name: Cow<'a, str>,
    field: Option<Field<'a>>,
    shape: Option<Shape<'a>>,
}

impl<'a> Member<'a> {
    fn declared(field: Field<'a>, name: Cow<'a, str>) -> Member<'a> {
        Member {
            name,
            field: Some(field),
            shape: Some(field.shape()),
        }
    }

    fn undeclared(name: Cow<'a, str>, member_type: Option<Type<'a>>) -> Member<'a> {
        Member {
            name,
            field: None,
            shape: member_type.map(Shape::Plain),
        }
    }
}

fn message_of<'a>(shape: Option<&Shape<'a>>) -> Option<Message<'a>> {
    match shape? {
        Shape::Plain(Type::Message(message)) | Shape::Group(message) => Some(*message),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(owner: Item<'a>, setting: &'a OptionSetting) -> Reader<'a> {
        Reader {
            owner,
            file: owner.file(),
            setting,
        }
    }

    /// Each part of the name but the last becomes a message that holds the next.
    pub(super) fn entry(self) -> Entry<'a> {
        let is_standard = matches!(self.setting.name[0], NamePart::Field(_));
        let holder = is_standard.then(|| self.standard_options()).flatten();
        self.path(holder.as_ref(), &self.setting.name)
    }

    fn standard_options(self) -> Option<Shape<'a>> {
        let descriptor = SchemaFile {
            id: self.file.index.linked.descriptor?,
            ..self.file
        };
        let name = self.owner.options_type().into();
        Some(Shape::Plain(Type::named(
            descriptor,
            "google.protobuf",
            name,
        )))
    }

    fn path(self, holder: Option<&Shape<'a>>, parts: &[NamePart]) -> Entry<'a> {
        let scope = self.owner.option_scope();
        self.named(holder, scope, parts[0], |shape| match &parts[1..] {
            [] => self.value(&self.setting.value, shape),
            rest => Constant::Message(Entries(vec![self.path(shape, rest)])),
        })
    }

    fn named(
        self,
        holder: Option<&Shape<'a>>,
        scope: &str,
        part: NamePart,
        value: impl FnOnce(Option<&Shape<'a>>) -> Constant<'a>,
    ) -> Entry<'a> {
        let member = match part {
            NamePart::Field(name) => field(holder, self.file.syntax().text(name)),
            NamePart::Extension(name) => self.extension(scope, self.file.syntax().name(name)),
        };
        Entry {
            value: value(member.shape.as_ref()),
            name: member.name,
            is_extension: matches!(part, NamePart::Extension(_)),
            field: member.field,
            span: part.span(),
            setting: self.setting,
        }
    }

    fn extension(self, scope: &str, name: Cow<'a, str>) -> Member<'a> {
        if let Some((_, packed_type)) = name.rsplit_once('/') {
            let packed_type = Type::named(self.file, "", Cow::Owned(packed_type.to_owned()));
            return Member::undeclared(name, Some(packed_type));
        }
        let Some((file, symbol)) = self.file.resolve(scope, &name, Wanted::Option) else {
            return Member::undeclared(name, None);
        };
        let Item::Field(field) = file.item(symbol) else {
            return Member::undeclared(name, None);
        };
        Member::declared(field, file.source().full_name(symbol).into())
    }

    fn value(self, value: &Value, shape: Option<&Shape<'a>>) -> Constant<'a> {
        match (value, shape) {
            (Value::Message(entries), _) => {
                let scope = message_of(shape).map_or("", Message::full_name);
                let entries = entries.iter().map(|(part, value)| {
                    self.named(shape, scope, *part, |shape| self.value(value, shape))
                });
                Constant::Message(Entries(entries.collect()))
            }
            (Value::List(items), _) => {
                Constant::List(items.iter().map(|item| self.value(item, shape)).collect())
            }
            (_, Some(Shape::Plain(Type::Scalar(scalar)))) => {
                literal::constant(self.file.syntax(), value, Some(*scalar))
            }
            (_, Some(Shape::Plain(Type::Enum(enumeration)))) => {
                self.enum_value(*enumeration, value)
            }
            _ => literal::constant(self.file.syntax(), value, None),
        }
    }

    fn enum_value(self, enumeration: Enum<'a>, value: &Value) -> Constant<'a> {
        let written = match *value {
            Value::Word {
                negative: false,
                word,
            } => Constant::Word(self.file.syntax().text(word).to_owned()),
            _ => literal::constant(self.file.syntax(), value, None),
        };
        let known = enumeration.values().find(|known| match &written {
            Constant::Word(word) => known.name() == word,
            other => other.as_integer() == Some(known.number().into()),
        });
        known.map_or(written, Constant::Enum)
    }
}

fn field<'a>(holder: Option<&Shape<'a>>, name: &'a str) -> Member<'a> {
    if let Some(Shape::Map { key, value }) = holder {
        let part = if name == "key" { key } else { value };
        return Member::undeclared(name.into(), Some(part.clone()));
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
        || Member::undeclared(name.into(), None),
        |field| Member::declared(field, field.name()),
    )
}
