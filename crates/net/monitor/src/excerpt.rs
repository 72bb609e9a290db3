//! Shortens a long list to its first few entries and a count.

use net_text::Text;

/// How many cases of one kind of trouble are spelled out.
const EXAMPLES: usize = 3;

pub(crate) fn some_of(mut cases: impl Iterator<Item = Text>, rest: fn(usize) -> Text) -> Vec<Text> {
    let mut lines: Vec<_> = cases.by_ref().take(EXAMPLES).collect();
    let more = cases.count();
    lines.extend((more > 0).then(|| rest(more)));
    lines
}
