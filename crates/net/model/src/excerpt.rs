//! Shortens a long list to its first few entries and a count.

use std::sync::Arc;

use net_text::{Text, catalogue};

use crate::Device;

/// How many cases of one kind of trouble are spelled out.
const EXAMPLES: usize = 3;

pub fn some_of<T>(cases: impl Iterator<Item = T>, rest: fn(usize) -> T) -> Vec<T> {
    first_of(EXAMPLES, cases, rest)
}

/// The first few names, unless there is no device.
pub fn names_of<'a>(devices: impl Iterator<Item = &'a Arc<Device>>) -> Option<Text> {
    let names = some_of(devices.map(|it| Text::verbatim(&it.name)), catalogue::more);
    (!names.is_empty()).then(|| Text::list(names))
}

pub fn first_of<T>(
    most: usize,
    mut cases: impl Iterator<Item = T>,
    rest: fn(usize) -> T,
) -> Vec<T> {
    let mut lines: Vec<_> = cases.by_ref().take(most).collect();
    let more = cases.count();
    lines.extend((more > 0).then(|| rest(more)));
    lines
}
