//! Reserved and extension ranges, which messages and enums check in the same way.

use std::fmt;
use std::ops::RangeInclusive;

use foldhash::HashMap;
use proto_syntax::{NumberRange, Reserved};

use super::checker::Checker;
use crate::Edit;

/// Both ends are included.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub(super) first: i64,
    pub(super) last: i64,
    pub(super) offset: u32,
}

impl Range {
    pub(super) fn new(range: NumberRange, max: i64) -> Range {
        Range {
            first: range.first.into(),
            last: range.last.map_or(max, i64::from),
            offset: range.offset,
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first == self.last {
            true => write!(formatter, "{}", self.first),
            false => write!(formatter, "{} to {}", self.first, self.last),
        }
    }
}

/// Ranges in order of their first numbers, each with the farthest-reaching one up to it.
pub(super) struct Ranges(Vec<(Range, Range)>);

impl FromIterator<Range> for Ranges {
    fn from_iter<I: IntoIterator<Item = Range>>(ranges: I) -> Ranges {
        let proper = ranges.into_iter().filter(|range| range.first <= range.last);
        let mut ranges: Vec<_> = proper.map(|range| (range, range)).collect();
        ranges.sort_by_key(|(range, _)| range.first);
        for position in 1..ranges.len() {
            if ranges[position - 1].1.last >= ranges[position].0.last {
                ranges[position].1 = ranges[position - 1].1;
            }
        }
        Ranges(ranges)
    }
}

impl Ranges {
    pub(super) fn iter(&self) -> impl Iterator<Item = Range> {
        self.0.iter().map(|(range, _)| *range)
    }

    pub(super) fn overlapping(&self, first: i64, last: i64) -> Option<Range> {
        let begun = self.0.partition_point(|(range, _)| range.first <= last);
        Some(self.0[..begun].last()?.1).filter(|range| range.last >= first)
    }

    pub(super) fn containing(&self, number: i64) -> Option<Range> {
        self.overlapping(number, number)
    }
}

pub(super) struct Reservations {
    pub(super) numbers: Ranges,
    /// With where each is written.
    pub(super) names: HashMap<String, u32>,
}

impl Checker<'_, '_> {
    /// `owner` is where the message or enum is named, and `max` is what that word stands for in it.
    pub(super) fn check_reserved(
        &mut self,
        entries: &[Reserved],
        owner: u32,
        bounds: RangeInclusive<i64>,
        max: i64,
    ) -> Reservations {
        let mut ranges = Vec::new();
        let mut names = HashMap::default();
        for entry in entries {
            let (name, offset) = match *entry {
                Reserved::Numbers(range) => {
                    ranges.push(Range::new(range, max));
                    continue;
                }
                Reserved::QuotedName(name) => (self.syntax.string(name), name.0.start),
                Reserved::Name(name) => (self.syntax.text(name).to_owned(), name.start),
            };
            match (entry, self.has_editions()) {
                (Reserved::QuotedName(_), true) => self.error(
                    "RESERVED_NAME_INVALID",
                    offset,
                    format_args!(
                        "editions reserve a name without quotes; write `reserved {name};`"
                    ),
                ),
                (Reserved::Name(_), false) => self.error(
                    "RESERVED_NAME_INVALID",
                    offset,
                    format_args!("a reserved name needs quotes; write `reserved \"{name}\";`"),
                ),
                _ if !is_identifier(&name) => self.warning(
                    "RESERVED_NAME_INVALID",
                    offset,
                    format_args!(
                        "the reserved name \"{name}\" is not an identifier, so it reserves nothing"
                    ),
                ),
                _ => {}
            }
            if matches!(entry, Reserved::QuotedName(_)) == self.has_editions() {
                self.offer_fix(self.requoting(entries).unwrap_or_default());
            }
            if names.insert(name.clone(), offset).is_some() {
                self.error(
                    "RESERVED_NAME_INVALID",
                    owner,
                    format_args!(
                        "the name `{name}` is reserved twice; remove the one on line {}",
                        self.line(offset)
                    ),
                );
            }
        }
        Reservations {
            numbers: self.check_ranges("reserved", ranges, bounds),
            names,
        }
    }

    /// Mends all the names at once, since one statement cannot hold both kinds.
    fn requoting(&self, entries: &[Reserved]) -> Option<Vec<Edit>> {
        const MOST_ENTRIES: usize = 20;
        let edits = entries
            .iter()
            .filter_map(|entry| match (*entry, self.has_editions()) {
                (Reserved::QuotedName(quoted), true) => {
                    let name = self.syntax.string(quoted);
                    Some(is_identifier(&name).then(|| Edit::replace(quoted.0, name)))
                }
                (Reserved::Name(name), false) => Some(Some(Edit::replace(
                    name,
                    format!("\"{}\"", self.syntax.text(name)),
                ))),
                _ => None,
            });
        (entries.len() <= MOST_ENTRIES).then(|| edits.collect())?
    }

    pub(super) fn check_ranges(
        &mut self,
        kind: &str,
        ranges: Vec<Range>,
        bounds: RangeInclusive<i64>,
    ) -> Ranges {
        let (lowest, highest) = bounds.into_inner();
        for range in &ranges {
            if range.first < lowest || range.first.max(range.last) > highest {
                self.error(
                    "NUMBER_OUT_OF_RANGE",
                    range.offset,
                    format_args!("{kind} range {range} is not within {lowest} to {highest}"),
                );
            } else if range.first > range.last {
                self.error(
                    "NUMBER_OUT_OF_RANGE",
                    range.offset,
                    format_args!("{kind} range {range} ends before it starts; swap its ends"),
                );
            }
        }
        let ranges: Ranges = ranges.into_iter().collect();
        for pair in ranges.0.windows(2) {
            let mut both = [pair[0].1, pair[1].0];
            if both[0].last >= both[1].first {
                both.sort_by_key(|range| range.offset);
                let [earlier, later] = both;
                self.error(
                    "RANGE_OVERLAP",
                    earlier.offset,
                    format_args!(
                        "{kind} range {earlier} overlaps {later} on line {}; merge them",
                        self.line(later.offset)
                    ),
                );
            }
        }
        ranges
    }
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
