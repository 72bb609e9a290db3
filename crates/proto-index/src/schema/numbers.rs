//! The number to give the next field or value.
//!
//! It is above every number in use. A gap may be what a deleted field left without a `reserved`.

use std::ops::RangeInclusive;

use super::{Enum, Message, Reserved};

const MAX_FIELD_NUMBER: i32 = (1 << 29) - 1;
const KEPT_BY_PROTOBUF: RangeInclusive<i32> = 19_000..=19_999;

impl Message<'_> {
    /// `None` if there is none above the highest.
    pub(crate) fn next_free_number(self) -> Option<i32> {
        let extensions = self
            .syntax()
            .extension_ranges
            .iter()
            .flat_map(|it| &it.ranges);
        let taken = (extensions.map(|range| range.first..=range.last.unwrap_or(i32::MAX)))
            .chain(self.reserved().filter_map(numbers))
            .chain([KEPT_BY_PROTOBUF]);
        let highest = self.fields().map(|field| field.number()).max();
        first_above(highest.unwrap_or(0).max(0), taken).filter(|number| *number <= MAX_FIELD_NUMBER)
    }
}

impl Enum<'_> {
    pub(crate) fn next_free_number(self) -> Option<i32> {
        let highest = self.values().map(|value| value.number()).max();
        first_above(highest.unwrap_or(-1), self.reserved().filter_map(numbers))
    }
}

fn numbers(reserved: Reserved) -> Option<RangeInclusive<i32>> {
    match reserved {
        Reserved::Numbers { first, last } => Some(first..=last.unwrap_or(i32::MAX)),
        Reserved::Name(_) => None,
    }
}

fn first_above(highest: i32, taken: impl Iterator<Item = RangeInclusive<i32>>) -> Option<i32> {
    let mut taken: Vec<_> = taken.collect();
    taken.sort_unstable_by_key(|range| *range.start());
    taken
        .iter()
        .try_fold(highest.checked_add(1)?, |number, range| {
            match range.contains(&number) {
                true => range.end().checked_add(1),
                false => Some(number),
            }
        })
}
