//! Options as values, typed by their declarations where those can be found and as written elsewhere.
//!
//! `(a).b.c = 1` and `(a) = { b { c: 1 } }` read the same. Whether a value is allowed is left to
//! `check`.

mod json;
mod read;
pub(crate) mod settings;
pub(crate) mod site;

use std::borrow::Cow;

use proto_syntax::{OptionSetting, Span, Value};

pub use self::json::OptionValue;
pub(crate) use self::json::interpret;
use self::read::Reader;
pub use self::site::Site;
use super::{EnumValue, Field, Item};

/// The fields that are set in a message value, or the options of one declaration, in source order.
#[derive(Clone, Default)]
pub struct Entries<'a>(Vec<Entry<'a>>);

#[derive(Clone)]
pub struct Entry<'a> {
    /// A field's name, or an extension's full name. One that does not resolve is as written.
    pub name: Cow<'a, str>,
    pub is_extension: bool,
    /// The declaration of the field, if it was found. The parts of a map's entry have none.
    pub field: Option<Field<'a>>,
    /// Where the name is written.
    pub(crate) span: Span,
    /// The `name = value` that the entry is part of. A merged message has that of its first part.
    pub setting: &'a OptionSetting,
    /// The value's syntax. A part of a name that goes on, as `(a)` in `(a).b`, has none.
    pub(crate) written: Option<&'a Value>,
    pub value: Constant<'a>,
}

#[derive(Clone)]
pub enum Constant<'a> {
    Bool(bool),
    Integer(i128),
    Float(f64),
    String(String),
    Bytes(Vec<u8>),
    Enum(EnumValue<'a>),
    /// A word that names no known enum value.
    Word(String),
    Message(Entries<'a>),
    List(Vec<Constant<'a>>),
}

impl<'a> Item<'a> {
    /// The item's options, with the parts of each message merged.
    pub(crate) fn typed_options(self) -> Entries<'a> {
        self.read_options(self.settings())
    }

    /// As [`Item::typed_options`], for `settings` on the item or on one of its oneofs.
    pub(crate) fn read_options(self, settings: &'a [OptionSetting]) -> Entries<'a> {
        let mut options = Entries::default();
        for setting in settings {
            options.merge(self.site_of(setting).read(setting));
        }
        options
    }
}

impl<'a> Entries<'a> {
    pub fn iter(&self) -> std::slice::Iter<'_, Entry<'a>> {
        self.0.iter()
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&Entry<'a>> {
        self.iter().find(|entry| entry.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Constant<'a>> {
        self.entry(name).map(|entry| &entry.value)
    }

    pub(crate) fn message(&self, name: &str) -> Option<&Entries<'a>> {
        self.get(name)?.as_message()
    }

    /// Every element of a repeated field, whether it is written as a list or by repeating the name.
    pub(crate) fn all(&self, name: &str) -> impl Iterator<Item = &Constant<'a>> {
        let named = self.iter().filter(move |entry| entry.name == name);
        named.flat_map(|entry| entry.value.elements())
    }

    fn merge(&mut self, entry: Entry<'a>) {
        let is_singular = entry.field.is_some_and(|field| !field.is_repeated());
        let is_path = |it: &Entry| it.setting.name.iter().any(|part| part.span() == it.span);
        // Without a declaration, only a name that goes on, as in `(a).b`, is known to be singular.
        let goes_on = is_path(&entry)
            && (entry.setting.name.last()).is_some_and(|last| last.span() != entry.span);
        let earlier = (self.0.iter_mut().rev())
            .find(|it| it.name == entry.name)
            .filter(|_| is_singular || goes_on);
        match (earlier.map(|it| &mut it.value), entry.value) {
            (Some(Constant::Message(earlier)), Constant::Message(later)) => {
                later.0.into_iter().for_each(|inner| earlier.merge(inner));
            }
            (_, value) => self.0.push(Entry { value, ..entry }),
        }
    }
}

impl<'a> Site<'a> {
    /// One of its settings, in which each part of the name but the last is a message that holds the next.
    pub fn read(self, setting: &'a OptionSetting) -> Entry<'a> {
        Reader::new(self, setting).entry()
    }
}

impl Entry<'_> {
    /// One entry for each part of the name of a setting that was read alone.
    pub fn path(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |it| it.value.as_message()?.iter().next())
            .take(self.setting.name.len())
    }
}

impl<'a> Constant<'a> {
    /// The elements of a list, or else the value alone.
    pub fn elements(&self) -> &[Constant<'a>] {
        match self {
            Constant::List(elements) => elements,
            single => std::slice::from_ref(single),
        }
    }

    pub fn as_message(&self) -> Option<&Entries<'a>> {
        match self {
            Constant::Message(entries) => Some(entries),
            _ => None,
        }
    }

    /// A string's content, or the name of an enum value.
    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Constant::String(text) | Constant::Word(text) => Some(text),
            Constant::Enum(value) => Some(value.name()),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i128> {
        match self {
            Constant::Integer(number) => Some(*number),
            Constant::Enum(value) => Some(value.number().into()),
            _ => None,
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        matches!(self, Constant::Bool(true))
    }
}
