//! What a conversion needs to know of each type.

mod project;

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use proto_index::{Index, Item, Message, Scalar};

/// A message type of the [`Codec`](crate::Codec) that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MessageType(usize);

pub(crate) struct Layout {
    pub(crate) name: String,
    pub(crate) form: Form,
    /// In order of number, extensions included.
    pub(crate) fields: Vec<Field>,
    /// The positions of the required fields.
    pub(crate) required: Vec<usize>,
    /// The position of each field by its name and by its JSON name.
    by_name: HashMap<String, usize>,
}

/// How a message is written in JSON.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Object,
    MapEntry,
    Any,
    Duration,
    Timestamp,
    FieldMask,
    Value,
    /// As its one field: a wrapper, `Struct` or `ListValue`.
    Transparent,
}

pub(crate) struct Field {
    /// That of an extension is its full name in brackets, and so is its JSON name.
    pub(crate) name: String,
    pub(crate) json_name: String,
    pub(crate) number: u32,
    pub(crate) kind: Kind,
    pub(crate) label: Label,
    pub(crate) oneof: Option<String>,
    pub(crate) verifies_utf8: bool,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Scalar(Scalar),
    Enum(Rc<EnumType>),
    /// For a map, this is the type of its entries.
    Message(MessageType),
    Group(MessageType),
    /// The name of a type that was not found.
    Missing(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Label {
    Implicit,
    Optional,
    Required,
    List { is_packed: bool },
    Map,
}

pub(crate) struct EnumType {
    pub(crate) name: String,
    pub(crate) is_closed: bool,
    pub(crate) numbers: HashMap<String, i32>,
    /// Of several names for a number, this has the first.
    pub(crate) names: HashMap<i32, String>,
}

/// No file declares a map's entry, so that has only a layout.
type Entry<'a> = (Option<Message<'a>>, Option<Rc<Layout>>);

/// Lays out each type when it is first asked for.
pub(crate) struct Types<'a> {
    index: &'a Index,
    entries: RefCell<Vec<Entry<'a>>>,
    /// By file and full name, since two files may declare one name.
    declared: RefCell<HashMap<(&'a str, &'a str), MessageType>>,
    enums: RefCell<HashMap<(&'a str, &'a str), Rc<EnumType>>>,
    by_name: RefCell<HashMap<String, Option<MessageType>>>,
}

impl<'a> Types<'a> {
    pub(crate) fn new(index: &'a Index) -> Types<'a> {
        Types {
            index,
            entries: RefCell::default(),
            declared: RefCell::default(),
            enums: RefCell::default(),
            by_name: RefCell::default(),
        }
    }

    fn add(&self, message: Option<Message<'a>>, layout: Option<Layout>) -> MessageType {
        let mut entries = self.entries.borrow_mut();
        entries.push((message, layout.map(Rc::new)));
        MessageType(entries.len() - 1)
    }

    pub(crate) fn declared(&self, message: Message<'a>) -> MessageType {
        let key = (Item::Message(message).file().path(), message.full_name());
        let mut declared = self.declared.borrow_mut();
        *(declared.entry(key)).or_insert_with(|| self.add(Some(message), None))
    }

    /// The type that an `Any` names: the project's, or else the built-in one.
    pub(crate) fn of_url(&self, url: &str) -> Option<MessageType> {
        let name = url.rsplit('/').next()?;
        if let Some(known) = self.by_name.borrow().get(name) {
            return *known;
        }
        let message = (self.index.message(name)).or_else(|| Index::built_in().message(name));
        let found = message.map(|it| self.declared(it));
        self.by_name.borrow_mut().insert(name.to_owned(), found);
        found
    }

    pub(crate) fn layout(&self, id: MessageType) -> Rc<Layout> {
        if let Some(layout) = &self.entries.borrow()[id.0].1 {
            return Rc::clone(layout);
        }
        let message = self.declaration(id).expect("a map's entry has its layout");
        let layout = Rc::new(self.lay_out(message));
        self.entries.borrow_mut()[id.0].1 = Some(Rc::clone(&layout));
        layout
    }

    pub(crate) fn declaration(&self, id: MessageType) -> Option<Message<'a>> {
        self.entries.borrow()[id.0].0
    }

    /// The declarations that have been laid out.
    pub(crate) fn in_use(&self) -> Vec<Message<'a>> {
        let entries = self.entries.borrow();
        let used = entries.iter().filter(|(_, layout)| layout.is_some());
        used.filter_map(|(message, _)| *message).collect()
    }

    /// What a map field holds. A map whose values' type is missing cannot be read at all.
    fn map_of(&self, name: String, key: Kind, value: Kind, verifies_utf8: bool) -> Kind {
        if let Kind::Missing(_) = value {
            return value;
        }
        let fields = [("key", 1, key), ("value", 2, value)].map(|(name, number, kind)| Field {
            name: name.into(),
            json_name: name.into(),
            number,
            kind,
            label: Label::Optional,
            oneof: None,
            verifies_utf8,
        });
        let layout = Layout {
            form: Form::MapEntry,
            ..Layout::new(name, fields.into())
        };
        Kind::Message(self.add(None, Some(layout)))
    }
}

impl Layout {
    fn new(name: String, mut fields: Vec<Field>) -> Layout {
        fields.sort_by_key(|it| it.number);
        // Copies of a file declare the same extension.
        fields.dedup_by(|a, b| a.number == b.number && a.name == b.name);
        let positions = || fields.iter().enumerate().map(|(at, it)| (it, at));
        let required = positions().filter(|(it, _)| it.label == Label::Required);
        let names = positions().map(|(it, at)| (it.name.clone(), at));
        let json_names = positions().rev().map(|(it, at)| (it.json_name.clone(), at));
        Layout {
            form: Form::of(&name, &fields),
            required: required.map(|(_, at)| at).collect(),
            by_name: names.chain(json_names).collect(),
            name,
            fields,
        }
    }

    pub(crate) fn position(&self, number: u32) -> Option<usize> {
        let at = self.fields.partition_point(|it| it.number < number);
        (self.fields.get(at)?.number == number).then_some(at)
    }

    pub(crate) fn position_of(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }
}

impl Form {
    /// A message with a well-known name and other fields is an ordinary one.
    fn of(name: &str, fields: &[Field]) -> Form {
        let (form, count) = match name.strip_prefix("google.protobuf.") {
            Some("Any") => (Form::Any, 2),
            Some("Duration") => (Form::Duration, 2),
            Some("Timestamp") => (Form::Timestamp, 2),
            Some("FieldMask") => (Form::FieldMask, 1),
            Some("Value") => (Form::Value, 6),
            Some(name) if name == "Struct" || name.ends_with("Value") => (Form::Transparent, 1),
            _ => return Form::Object,
        };
        match fields.iter().map(|it| it.number).eq(1..=count) {
            true => form,
            false => Form::Object,
        }
    }
}

impl Field {
    pub(crate) fn is_extension(&self) -> bool {
        self.name.starts_with('[')
    }
}

impl Label {
    pub(crate) fn has_presence(self) -> bool {
        matches!(self, Label::Optional | Label::Required)
    }
}

impl EnumType {
    fn new<'n>(
        name: &str,
        is_closed: bool,
        values: impl Iterator<Item = (&'n str, i32)>,
    ) -> EnumType {
        let (mut numbers, mut names) = (HashMap::default(), HashMap::default());
        for (name, number) in values {
            numbers.insert(name.to_owned(), number);
            names.entry(number).or_insert_with(|| name.to_owned());
        }
        EnumType {
            name: name.to_owned(),
            is_closed,
            numbers,
            names,
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        self.name == "google.protobuf.NullValue"
    }
}
