//! Reads one `name = value`, following its names through their declarations.

use std::borrow::Cow;

use proto_syntax::{NamePart, OptionSetting, Scalar, Value};

use super::settings::{integer, is_message_set};
use super::{Constant, Entries, Entry, Site};
use crate::resolver::Scope;
use crate::schema::{Enum, Field, Item, Message, SchemaFile, Shape, Type, literal};
use crate::scope::Wanted;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    site: Site<'a>,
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

    fn extension(found: Option<Item<'a>>, written: Cow<'a, str>) -> Member<'a> {
        match found {
            Some(item @ Item::Field(field)) => Member::declared(field, item.full_name()),
            _ => Member::undeclared(written, None),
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
    pub(super) fn new(site: Site<'a>, setting: &'a OptionSetting) -> Reader<'a> {
        Reader {
            site,
            file: site.file,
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
        let name = self.site.target.options_type.into();
        Some(Shape::Plain(Type::named(descriptor, Scope::Package, name)))
    }

    fn path(self, holder: Option<&Shape<'a>>, parts: &[NamePart]) -> Entry<'a> {
        let member = match parts[0] {
            NamePart::Field(name) => field(holder, self.file.syntax().text(name)),
            NamePart::Extension(name) => {
                let name = self.file.syntax().name(name);
                let found = self.file.resolve(self.site.scope, &name, Wanted::Option);
                Member::extension(found, name)
            }
        };
        let written = (parts.len() == 1).then_some(&self.setting.value);
        self.named(member, parts[0], written, |shape| match &parts[1..] {
            [] => self.whole_value(shape),
            rest => Constant::Message(Entries(vec![self.path(shape, rest)])),
        })
    }

    fn named(
        self,
        member: Member<'a>,
        part: NamePart,
        written: Option<&'a Value>,
        value: impl FnOnce(Option<&Shape<'a>>) -> Constant<'a>,
    ) -> Entry<'a> {
        Entry {
            value: value(member.shape.as_ref()),
            name: member.name,
            is_extension: matches!(part, NamePart::Extension(_)),
            field: member.field,
            span: part.span(),
            setting: self.setting,
            written,
        }
    }

    /// What a name inside `{ … }` stands for.
    fn key(self, holder: Option<&Shape<'a>>, part: NamePart) -> Member<'a> {
        let name = match part {
            NamePart::Field(name) => return field(holder, self.file.syntax().text(name)),
            NamePart::Extension(name) => self.file.syntax().name(name),
        };
        if let Some((_, packed)) = name.rsplit_once('/') {
            let packed = Type::named(self.file, Scope::Package, format!(".{packed}").into());
            return Member::undeclared(name, Some(packed));
        }
        let scope = message_of(holder).map_or("", |it| Item::Message(it).scope());
        let found = self
            .file
            .resolve_in(scope, &name, Wanted::Option)
            .or_else(|| {
                let set = message_of(holder).filter(|it| is_message_set(*it))?;
                match self.file.resolve_in(scope, &name, Wanted::Type)? {
                    Item::Message(inner) => inner.extension_of(set).map(Item::Field),
                    _ => None,
                }
            });
        Member::extension(found, name)
    }

    /// Outside of `{ … }`, protoc drops the sign of `-0` and `-nan`, and rounds an integer only once.
    fn whole_value(self, shape: Option<&Shape<'a>>) -> Constant<'a> {
        let written = &self.setting.value;
        let is_single = matches!(shape, Some(Shape::Plain(Type::Scalar(Scalar::Float))));
        match (self.value(written, shape), integer(written)) {
            (Constant::Float(number), _) if number.is_nan() => Constant::Float(f64::NAN),
            (Constant::Float(_), Some(whole)) if is_single => {
                Constant::Float((whole as f32).into())
            }
            (Constant::Float(_), Some(whole)) => Constant::Float(whole as f64),
            (other, _) => other,
        }
    }

    fn value(self, value: &'a Value, shape: Option<&Shape<'a>>) -> Constant<'a> {
        match (value, shape) {
            (Value::Message(entries), _) => {
                let entries = entries.iter().map(|(part, value)| {
                    self.named(self.key(shape, *part), *part, Some(value), |shape| {
                        self.value(value, shape)
                    })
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
        let known = match &written {
            Constant::Word(word) => enumeration.value_named(word),
            other => {
                (enumeration.values()).find(|it| other.as_integer() == Some(it.number().into()))
            }
        };
        known.map_or(written, Constant::Enum)
    }
}

impl<'a> Message<'a> {
    /// The extension of `set` that it declares. In a message set, a type's name stands for that.
    pub(crate) fn extension_of(self, set: Message) -> Option<Field<'a>> {
        self.file.symbols().find_map(|item| match item {
            Item::Field(field) if field.parent == Some(self.id) => {
                (field.extendee()?.name() == set.full_name()).then_some(field)
            }
            _ => None,
        })
    }

    /// The field of that name in the text format, where a group also goes by its message's name.
    pub(crate) fn text_field(self, name: &str) -> Option<Field<'a>> {
        self.field_named(name).or_else(|| {
            let field = self.field_named(&name.to_ascii_lowercase())?;
            let is_named = |inner: Item| inner.name() == name && inner.scope() == field.scope();
            matches!(field.shape(), Shape::Group(inner) if is_named(Item::Message(inner)))
                .then_some(field)
        })
    }
}

fn field<'a>(holder: Option<&Shape<'a>>, name: &'a str) -> Member<'a> {
    if let Some(Shape::Map { key, value }) = holder {
        let part = if name == "key" { key } else { value };
        return Member::undeclared(name.into(), Some(part.clone()));
    }
    let declared = message_of(holder).and_then(|message| message.text_field(name));
    declared.map_or_else(
        || Member::undeclared(name.into(), None),
        |field| Member::declared(field, field.name()),
    )
}
