//! The number to give the next field or value.
//!
//! It is above every number that is in use or that git's history has used, if one is left there. A
//! gap may be what a deleted field left without a `reserved`.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Enum, Item, Message, Reserved};
use crate::git::{History, Limit};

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
        let extensions = self
            .syntax()
            .extension_ranges
            .iter()
            .flat_map(|it| &it.ranges);
        let kept = (extensions.map(|range| range.first..=range.last.unwrap_or(i32::MAX)))
            .chain(self.reserved().filter_map(numbers))
            .chain([KEPT_BY_PROTOBUF]);
        next_free(
            Item::Message(self),
            self.fields().map(|field| field.number()),
            kept,
            1..=MAX_FIELD_NUMBER,
        )
    }
}

impl<'a> Enum<'a> {
    pub(crate) fn next_free_number(self) -> FreeNumber<'a> {
        next_free(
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

fn next_free<'a>(
    owner: Item<'a>,
    used: impl Iterator<Item = i32>,
    kept: impl Iterator<Item = RangeInclusive<i32>>,
    valid: RangeInclusive<i32>,
) -> FreeNumber<'a> {
    let file = owner.file();
    let history = file.index.history.as_deref().filter(|_| file.is_listed());
    let past = history.and_then(|it| it.past(owner)).unwrap_or_default();
    let used = used.chain(past.used.iter().copied());
    let used: Vec<_> = used.filter(|number| valid.contains(number)).collect();
    let mut taken: Vec<_> = kept
        .chain(
            used.iter()
                .chain(&past.reserved)
                .map(|&number| number..=number),
        )
        .collect();
    taken.sort_unstable_by_key(|range| *range.start());
    let first_gap = |start: &i32| {
        let skip = |number, range: &RangeInclusive<i32>| {
            if range.contains(&number) {
                range.end().checked_add(1)
            } else {
                Some(number)
            }
        };
        taken
            .iter()
            .try_fold(*start, skip)
            .filter(|number| valid.contains(number))
    };
    let mut starts = used.iter().max().into_iter().chain([valid.start()]);
    FreeNumber {
        number: starts.find_map(first_gap),
        limit: past.limit,
        history,
    }
}
