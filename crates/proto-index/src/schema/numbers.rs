//! The number to give the next field or value.
//!
//! It is above every number in use, if one is left there. A gap may be what a deleted field left
//! without a `reserved`.

use std::ops::RangeInclusive;

use super::{Enum, Message, Reserved};

pub(crate) const MAX_FIELD_NUMBER: i32 = (1 << 29) - 1;
const KEPT_BY_PROTOBUF: RangeInclusive<i32> = 19_000..=19_999;

impl Message<'_> {
    pub(crate) fn next_free_number(self) -> Option<i32> {
        let extensions = self
            .syntax()
            .extension_ranges
            .iter()
            .flat_map(|it| &it.ranges);
        let kept = (extensions.map(|range| range.first..=range.last.unwrap_or(i32::MAX)))
            .chain(self.reserved().filter_map(numbers))
            .chain([KEPT_BY_PROTOBUF]);
        next_free(
            self.fields().map(|field| field.number()),
            kept,
            1..=MAX_FIELD_NUMBER,
        )
    }
}

impl Enum<'_> {
    pub(crate) fn next_free_number(self) -> Option<i32> {
        next_free(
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

fn next_free(
    used: impl Iterator<Item = i32>,
    kept: impl Iterator<Item = RangeInclusive<i32>>,
    valid: RangeInclusive<i32>,
) -> Option<i32> {
    let used: Vec<_> = used.filter(|number| valid.contains(number)).collect();
    let mut taken: Vec<_> = kept
        .chain(used.iter().map(|&number| number..=number))
        .collect();
    taken.sort_unstable_by_key(|range| *range.start());
    let first_gap = |start: &i32| {
        let past = |number, range: &RangeInclusive<i32>| {
            if range.contains(&number) {
                range.end().checked_add(1)
            } else {
                Some(number)
            }
        };
        taken
            .iter()
            .try_fold(*start, past)
            .filter(|number| valid.contains(number))
    };
    used.iter()
        .max()
        .into_iter()
        .chain([valid.start()])
        .find_map(first_gap)
}
