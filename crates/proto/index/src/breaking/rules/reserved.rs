//! Reserved numbers and names, and the deletions that they excuse.

use std::collections::BTreeSet;

use crate::breaking::Level;
use crate::breaking::report::{Report, Rule, Site};
use crate::schema::Reserved;

/// Ranges of numbers, with both ends included.
pub(super) struct Numbers {
    written: Vec<(i32, i32)>,
    /// In order, and with gaps between them.
    merged: Vec<(i32, i32)>,
    max: i32,
}

impl Numbers {
    /// A range without an end goes to `max`.
    pub(super) fn new(ranges: impl Iterator<Item = (i32, Option<i32>)>, max: i32) -> Numbers {
        let written: Vec<_> = ranges
            .map(|(first, last)| (first, last.unwrap_or(max)))
            .collect();
        let mut merged = written.clone();
        merged.sort_unstable();
        merged.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Numbers {
            written,
            merged,
            max,
        }
    }

    fn covers(&self, (first, last): (i32, i32)) -> bool {
        let range = self
            .merged
            .get(self.merged.partition_point(|range| range.1 < first));
        range.is_some_and(|range| range.0 <= first && last <= range.1)
    }

    /// The ranges that `current` does not wholly cover, as they are written.
    pub(super) fn lost_in(&self, current: &Numbers) -> impl Iterator<Item = String> {
        let lost = self.written.iter().filter(|range| !current.covers(**range));
        lost.map(|&(first, last)| match last {
            _ if first == last => first.to_string(),
            _ if last == self.max => format!("{first} to max"),
            _ => format!("{first} to {last}"),
        })
    }
}

pub(super) struct Reservations {
    numbers: Numbers,
    names: BTreeSet<String>,
}

/// The rules for deleting a field or an enum value.
pub(super) struct Deletion {
    pub(super) noun: &'static str,
    pub(super) any: &'static str,
    pub(super) unless_number_reserved: &'static str,
    pub(super) unless_name_reserved: &'static str,
}

impl Reservations {
    pub(super) fn new(entries: impl Iterator<Item = Reserved>, max: i32) -> Reservations {
        let (mut ranges, mut names) = (Vec::new(), BTreeSet::new());
        for entry in entries {
            match entry {
                Reserved::Numbers { first, last } => ranges.push((first, last)),
                Reserved::Name(name) => names.extend([name]),
            }
        }
        Reservations {
            numbers: Numbers::new(ranges.into_iter(), max),
            names,
        }
    }

    pub(super) fn compare<'a>(
        &self,
        report: &mut Report<'a>,
        id: &'static str,
        site: Site<'a>,
        current: &Reservations,
    ) {
        let names = self
            .names
            .difference(&current.names)
            .map(|name| format!("{name:.200}"));
        for lost in self.numbers.lost_in(&current.numbers).chain(names) {
            report.add(
                Rule::wire(id),
                site,
                format!("`reserved {lost}` was removed or narrowed."),
            );
        }
    }

    /// Reports that what had this number and these names is gone.
    pub(super) fn judge<'a>(
        &self,
        report: &mut Report<'a>,
        rules: &Deletion,
        site: Site<'a>,
        number: i32,
        names: &[&str],
    ) {
        let deleted = format!("{} {number} was deleted or renumbered", rules.noun);
        let mut level = Level::Source;
        if let Some(name) = names.iter().find(|name| !self.names.contains(**name)) {
            level = Level::Json;
            let rule = Rule::json(rules.unless_name_reserved).except_at(Level::Source);
            report.add(
                rule,
                site,
                format!("{deleted}, and the name {name} is not reserved."),
            );
        }
        if !self.numbers.covers((number, number)) {
            level = Level::Wire;
            let rule = Rule::wire(rules.unless_number_reserved).except_at(Level::Source);
            report.add(
                rule,
                site,
                format!("{deleted}, and its number is not reserved."),
            );
        }
        let rule = Rule::graded(level, [rules.any; 3])
            .except_at(Level::Wire)
            .except_at(Level::Json);
        report.add(rule, site, format!("{deleted}."));
    }
}
