//! The names in options: extensions, the fields of their messages, enum values and `Any` types.

use proto_syntax::{DottedName, File, OptionSetting, Span, Value};

use super::strings::is_in_name;
use super::{Collector, Form};
use crate::resolver::{Scope, Use};
use crate::schema::options::settings::sets;
use crate::schema::options::{Constant, Entry};
use crate::schema::{Field, Item, Message, Shape, Type};
use crate::scope::Wanted;
use crate::source::hash_name;

/// Where an entry stands within its option.
#[derive(Clone, Copy)]
struct Place<'a, 'p> {
    /// The declaration from whose scope the extensions in the option's name are searched for.
    beside: Item<'a>,
    /// The message that the entry is a field of, or for a map's entry the one that it holds.
    holder: Option<Message<'a>>,
    /// The fields that lead to it, outermost first.
    path: &'p [Field<'a>],
}

impl<'a> Collector<'a> {
    pub(super) fn read_options(&mut self, is_wanted: impl Fn(&OptionSetting) -> bool) {
        let user = self.user;
        for site in user.sites() {
            // A oneof's options are searched for from inside its message, as a field's are.
            let is_inside = site.scope != Scope::around(user);
            let beside = user.members().next().filter(|_| is_inside).unwrap_or(user);
            for setting in site.settings.iter().filter(|it| is_wanted(it)) {
                match user {
                    Item::Field(field) if sets(self.file.syntax(), setting, "default") => {
                        self.read_default(field, &setting.value);
                    }
                    _ => {
                        let place = Place {
                            beside,
                            holder: None,
                            path: &[],
                        };
                        self.read_entry(&site.read(setting), place);
                    }
                }
            }
        }
    }

    fn read_default(&mut self, field: Field<'a>, default: &Value) {
        if let (Shape::Plain(Type::Enum(held)), Value::Word { word, .. }) = (field.shape(), default)
            && let Some(value) = held.value_named(self.file.syntax().text(*word))
        {
            self.add_member(Item::Value(value), *word);
        }
    }

    fn add_member(&mut self, target: Item<'a>, span: Span) {
        let written = self.file.syntax().text(span);
        self.add(target, span, written.into(), Form::Member);
    }

    fn read_entry(&mut self, entry: &Entry<'a>, place: Place<'a, '_>) {
        let holder = self.read_key(entry, place);
        let path = [place.path, entry.field.as_slice()].concat();
        let inner = Place {
            holder,
            path: &path,
            ..place
        };
        let written = |position| match entry.written? {
            Value::List(elements) => elements.get(position),
            single => Some(single),
        };
        for (position, value) in entry.value.elements().iter().enumerate() {
            match (value, written(position)) {
                (Constant::Message(entries), _) => {
                    entries.iter().for_each(|it| self.read_entry(it, inner));
                }
                (Constant::Enum(value), Some(Value::Word { word, .. })) => {
                    self.add_member(Item::Value(*value), *word);
                }
                // A number stands for the value. The tree has no place for it, and it has no name.
                (Constant::Enum(value), _) => {
                    self.add(Item::Value(*value), entry.span, "".into(), Form::Member);
                }
                (_, Some(Value::String(literal))) => {
                    self.read_string(*literal, entry.field.map_or(&[], |_| &path));
                }
                _ => {}
            }
        }
    }

    /// Returns the message that the entry holds.
    fn read_key(&mut self, entry: &Entry<'a>, place: Place<'a, '_>) -> Option<Message<'a>> {
        let target = entry.field.map(Item::Field);
        if !entry.is_extension {
            let Some(field) = entry.field else {
                return place.holder.filter(|_| entry.name == "value");
            };
            self.add_member(Item::Field(field), entry.span);
        } else if let Some((_, packed)) = entry.name.rsplit_once('/') {
            return self.read_type_url(entry.span, packed);
        } else {
            let is_in_name = (entry.setting.name.iter()).any(|part| part.span() == entry.span);
            let form = Form::Scoped {
                beside: (place.holder.filter(|_| !is_in_name)).map_or(place.beside, Item::Message),
                usage: Use::Option,
            };
            self.add_scoped(target, DottedName(entry.span), form);
        }
        entry.field?.held_message()
    }

    fn read_type_url(&mut self, url: Span, packed: &str) -> Option<Message<'a>> {
        let text = self.file.syntax().text(url);
        let span = Span {
            start: url.end - text.rsplit('/').next()?.trim_start().len() as u32,
            ..url
        };
        let target = self.file.visible_symbol(packed, Wanted::Option);
        self.add_scoped(target, DottedName(span), Form::Full { needs_import: true });
        match target? {
            Item::Message(message) => Some(message),
            _ => None,
        }
    }
}

impl<'a> Field<'a> {
    /// The message that it holds: alone, in a list, or as the values of a map.
    pub fn held_message(self) -> Option<Message<'a>> {
        match self.shape() {
            Shape::Plain(Type::Message(message))
            | Shape::Group(message)
            | Shape::Map {
                value: Type::Message(message),
                ..
            } => Some(message),
            _ => None,
        }
    }
}

/// Visits the hash of each word in the setting: in its name, its keys, its values and its strings.
pub(super) fn hash_words(file: &File, setting: &OptionSetting, visit: &mut impl FnMut(u32)) {
    let mut read = |span| {
        let words = file.text(span).split(|letter| !is_in_name(letter));
        (words.filter(|word| !word.is_empty())).for_each(|word| visit(hash_name(word) as u32));
    };
    setting.name.iter().for_each(|part| read(part.span()));
    visit_spans(&setting.value, &mut read);
}

fn visit_spans(value: &Value, visit: &mut impl FnMut(Span)) {
    match value {
        Value::Word { word, .. } => visit(*word),
        Value::String(literal) => visit(literal.0),
        Value::List(items) => items.iter().for_each(|item| visit_spans(item, visit)),
        Value::Message(entries) => {
            for (key, value) in entries {
                visit(key.span());
                visit_spans(value, visit);
            }
        }
        Value::Integer { .. } | Value::Float(_) => {}
    }
}
