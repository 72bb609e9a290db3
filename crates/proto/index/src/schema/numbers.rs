//! The number to give the next field or value.
//!
//! It is above every number that is in use or that git's history has used, if one is left there. A
//! gap may be what a deleted field left without a `reserved`.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Enum, Item, Message, Reserved};
use crate::git::{History, Limit, Past};
use crate::source::hash_name;

pub(crate) const MAX_FIELD_NUMBER: i32 = (1 << 29) - 1;
const KEPT_BY_PROTOBUF: RangeInclusive<i32> = 19_000..=19_999;

pub(crate) struct FreeNumber<'a> {
    /// `None` if all are taken.
    number: Option<i32>,
    /// Why it may have been used long ago.
    limit: Option<Limit>,
    history: Option<&'a History>,
}

impl FreeNumber<'_> {
    /// For the end of a diagnostic, which is then made again when the history changes.
    pub(crate) fn advice(&self) -> String {
        self.history.inspect(|history| history.note_quote());
        match self.number {
            Some(_) => format!("the next free number is {self}"),
            None => "no number is free".to_owned(),
        }
    }
}

impl fmt::Display for FreeNumber<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.number, self.limit) {
            (None, _) => out.write_str("none"),
            (Some(number), None) => number.fmt(out),
            (Some(number), Some(limit)) => write!(out, "{number} (unless used earlier: {limit})"),
        }
    }
}

impl<'a> Message<'a> {
    pub(crate) fn next_free_number(self) -> FreeNumber<'a> {
        self.numbers().advice()
    }

    pub fn numbers(self) -> Numbers<'a> {
        let extensions = self
            .syntax()
            .extension_ranges
            .iter()
            .flat_map(|it| &it.ranges);
        let kept = (extensions.map(|range| range.first..=range.last.unwrap_or(i32::MAX)))
            .chain(self.reserved().filter_map(numbers))
            .chain([KEPT_BY_PROTOBUF]);
        Numbers::new(
            Item::Message(self),
            self.fields().map(|field| field.number()),
            kept,
            1..=MAX_FIELD_NUMBER,
        )
    }
}

impl<'a> Enum<'a> {
    pub(crate) fn next_free_number(self) -> FreeNumber<'a> {
        self.numbers().advice()
    }

    pub fn numbers(self) -> Numbers<'a> {
        Numbers::new(
            Item::Enum(self),
            self.values().map(|value| value.number()),
            self.reserved().filter_map(numbers),
            0..=i32::MAX,
        )
    }
}

fn numbers(reserved: Reserved) -> Option<RangeInclusive<i32>> {
    match reserved {
        Reserved::Numbers { first, last } => Some(first..=last.unwrap_or(i32::MAX)),
        Reserved::Name(_) => None,
    }
}

/// What git's history has had under a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PastUse {
    SameName,
    /// Another name, or `reserved`.
    Other,
}

/// The numbers of a message or an enum, now and in git's history.
pub struct Numbers<'a> {
    /// In order of their starts.
    taken: Vec<RangeInclusive<i32>>,
    highest: Option<i32>,
    valid: RangeInclusive<i32>,
    past: Arc<Past>,
    history: Option<&'a History>,
}

impl<'a> Numbers<'a> {
    fn new(
        owner: Item<'a>,
        used: impl Iterator<Item = i32>,
        kept: impl Iterator<Item = RangeInclusive<i32>>,
        valid: RangeInclusive<i32>,
    ) -> Numbers<'a> {
        let file = owner.file();
        let history = file.index.history.as_deref().filter(|_| file.is_listed());
        let past = history.and_then(|it| it.past(owner)).unwrap_or_default();
        let used = used.chain(past.used.iter().map(|(number, _)| *number));
        let used: Vec<_> = used.filter(|number| valid.contains(number)).collect();
        let single = used.iter().chain(&past.reserved).map(|&it| it..=it);
        let mut taken: Vec<_> = kept.chain(single).collect();
        taken.sort_unstable_by_key(|range| *range.start());
        Numbers {
            taken,
            highest: used.into_iter().max(),
            valid,
            past,
            history,
        }
    }

    fn advice(self) -> FreeNumber<'a> {
        FreeNumber {
            number: self.next_free(),
            limit: self.past.limit,
            history: self.history,
        }
    }

    /// `None` if all are taken.
    pub fn next_free(&self) -> Option<i32> {
        let skip = |number, range: &RangeInclusive<i32>| match range.contains(&number) {
            true => range.end().checked_add(1),
            false => Some(number),
        };
        let mut starts = self.highest.into_iter().chain([*self.valid.start()]);
        starts.find_map(|start| {
            (self.taken.iter().try_fold(start, skip)).filter(|number| self.valid.contains(number))
        })
    }

    pub fn mark_used(&mut self, number: i32) {
        if self.valid.contains(&number) {
            let position = self.taken.partition_point(|it| *it.start() < number);
            self.taken.insert(position, number..=number);
            self.highest = self.highest.max(Some(number));
        }
    }

    pub fn past_use(&self, number: i32, name: &str) -> Option<PastUse> {
        let mut uses = self.past.used.range((number, 0)..=(number, u64::MAX));
        if self.past.used.contains(&(number, hash_name(name))) {
            return Some(PastUse::SameName);
        }
        (uses.next().is_some() || self.past.reserved.contains(&number)).then_some(PastUse::Other)
    }

    /// Why the history may have used numbers that were not found.
    pub fn doubt(&self) -> Option<String> {
        self.past.limit.map(|limit| limit.to_string())
    }
}
