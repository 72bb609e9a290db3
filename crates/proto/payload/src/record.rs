//! A message in memory, between its two forms.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashSet;
use proto_index::Scalar;

use crate::schema::{Field, Kind, Label, Layout, Types};

pub(crate) struct Record {
    pub(crate) layout: Rc<Layout>,
    /// The fields that were given, by their position in the layout and in its order.
    slots: Vec<(usize, Datum)>,
    /// What an `Any` holds, if that could be read.
    pub(crate) packed: Option<Box<Record>>,
}

/// An enum is its number, and a map is a list of its entries.
pub(crate) enum Datum {
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
    String(String),
    Bytes(Vec<u8>),
    Message(Record),
    List(Vec<Datum>),
}

impl Record {
    pub(crate) fn new(layout: Rc<Layout>) -> Record {
        Record {
            layout,
            slots: Vec::new(),
            packed: None,
        }
    }

    /// The fields that are set, in order of number. Without presence, a zero is not set.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&Field, &Datum)> {
        let all = (self.slots.iter()).map(|(at, datum)| (&self.layout.fields[*at], datum));
        all.filter(|(field, datum)| field.label.has_presence() || !datum.is_zero())
    }

    pub(crate) fn get(&self, number: u32) -> Option<&Datum> {
        let found = self.find(self.layout.position(number)?).ok()?;
        Some(&self.slots[found].1)
    }

    pub(crate) fn integer(&self, number: u32) -> i64 {
        match self.get(number) {
            Some(Datum::Int(value)) => *value,
            _ => 0,
        }
    }

    pub(crate) fn text(&self, number: u32) -> &str {
        match self.get(number) {
            Some(Datum::String(text)) => text,
            _ => "",
        }
    }

    pub(crate) fn bytes(&self, number: u32) -> &[u8] {
        match self.get(number) {
            Some(Datum::Bytes(bytes)) => bytes,
            _ => &[],
        }
    }

    fn find(&self, position: usize) -> Result<usize, usize> {
        self.slots.binary_search_by_key(&position, |(at, _)| *at)
    }

    /// Returns what the field held before.
    pub(crate) fn set(&mut self, position: usize, datum: Datum) -> Option<Datum> {
        match self.find(position) {
            Ok(found) => return Some(std::mem::replace(&mut self.slots[found].1, datum)),
            Err(gap) => self.slots.insert(gap, (position, datum)),
        }
        None
    }

    pub(crate) fn take(&mut self, position: usize) -> Option<Datum> {
        Some(self.slots.remove(self.find(position).ok()?).1)
    }

    /// The items of a repeated field.
    pub(crate) fn list(&mut self, position: usize) -> &mut Vec<Datum> {
        let found = self.find(position).unwrap_or_else(|gap| {
            self.slots.insert(gap, (position, Datum::List(Vec::new())));
            gap
        });
        match &mut self.slots[found].1 {
            Datum::List(items) => items,
            _ => unreachable!("a repeated field holds a list"),
        }
    }

    /// The position of another member of `field`'s oneof that is set.
    pub(crate) fn rival(&self, field: &Field) -> Option<usize> {
        let oneof = field.oneof.as_ref()?;
        self.slots.iter().map(|(at, _)| *at).find(|at| {
            let other = &self.layout.fields[*at];
            other.oneof.as_ref() == Some(oneof) && other.number != field.number
        })
    }

    /// Gives a zero to each field that is not set, as a map's entry and a wrapper need.
    pub(crate) fn fill(&mut self, types: &Types) {
        let layout = Rc::clone(&self.layout);
        for (position, field) in layout.fields.iter().enumerate() {
            if self.find(position).is_err() {
                self.set(position, Datum::zero(field, types));
            }
        }
    }

    pub(crate) fn missing(&self) -> impl Iterator<Item = &Field> {
        let fields = self
            .layout
            .required
            .iter()
            .filter(|at| self.find(**at).is_err());
        fields.map(|at| &self.layout.fields[*at])
    }
}

impl Datum {
    pub(crate) fn zero(field: &Field, types: &Types) -> Datum {
        use Scalar::*;
        match &field.kind {
            _ if matches!(field.label, Label::List { .. } | Label::Map) => Datum::List(Vec::new()),
            Kind::Scalar(Bool) => Datum::Bool(false),
            Kind::Scalar(String) => Datum::String("".into()),
            Kind::Scalar(Bytes) | Kind::Missing(_) => Datum::Bytes(Vec::new()),
            Kind::Scalar(Float | Double) => Datum::Float(0.0),
            Kind::Scalar(Uint32 | Uint64 | Fixed32 | Fixed64) => Datum::Uint(0),
            Kind::Scalar(_) | Kind::Enum(_) => Datum::Int(0),
            Kind::Message(id) | Kind::Group(id) => Datum::Message(Record::new(types.layout(*id))),
        }
    }

    /// A negative zero is not, since it is written on the wire.
    fn is_zero(&self) -> bool {
        match self {
            Datum::Bool(flag) => !flag,
            Datum::Int(number) => *number == 0,
            Datum::Uint(number) => *number == 0,
            Datum::Float(number) => number.to_bits() == 0,
            Datum::String(text) => text.is_empty(),
            Datum::Bytes(bytes) => bytes.is_empty(),
            Datum::List(items) => items.is_empty(),
            Datum::Message(_) => false,
        }
    }

    /// The items of a list, or else the datum alone.
    pub(crate) fn items(&self) -> &[Datum] {
        match self {
            Datum::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    /// A map's keys, with the field and the datum of each value. The last entry of a key wins.
    pub(crate) fn pairs(&self) -> Vec<(&Datum, &Field, &Datum)> {
        let mut seen = HashSet::default();
        let pairs = self.items().iter().rev().filter_map(|entry| {
            let Datum::Message(entry) = entry else {
                return None;
            };
            Some((entry.get(1)?, entry.layout.fields.last()?, entry.get(2)?))
        });
        let mut pairs: Vec<_> = pairs.filter(|it| seen.insert(it.0.key_text())).collect();
        pairs.reverse();
        pairs
    }

    /// A map's key as JSON spells it.
    pub(crate) fn key_text(&self) -> Cow<'_, str> {
        match self {
            Datum::Bool(flag) => flag.to_string().into(),
            Datum::Int(number) => number.to_string().into(),
            Datum::Uint(number) => number.to_string().into(),
            Datum::String(text) => text.into(),
            _ => "".into(),
        }
    }
}
