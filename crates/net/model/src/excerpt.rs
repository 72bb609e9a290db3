//! Shortens a long list to its first few entries and a count.

/// How many cases of one kind of trouble are spelled out.
const EXAMPLES: usize = 3;

pub fn some_of<T>(mut cases: impl Iterator<Item = T>, rest: fn(usize) -> T) -> Vec<T> {
    let mut lines: Vec<_> = cases.by_ref().take(EXAMPLES).collect();
    let more = cases.count();
    lines.extend((more > 0).then(|| rest(more)));
    lines
}
