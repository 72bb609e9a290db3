//! Finds objects by name, OID, module or words.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io;

use crate::mibs::Mibs;
use crate::object::Object;
use crate::table::layout::flag;
use crate::words::{Kind, Status};

const MAX_TERMS: usize = 12;
/// Descriptions are read from the disk for this many objects at a time, and not kept.
const OBJECTS_PER_READ: usize = 2048;
const FILLER: [&str; 22] = [
    "a", "an", "and", "are", "by", "does", "for", "how", "is", "it", "its", "many", "mib", "much",
    "my", "of", "oid", "on", "the", "to", "what", "which",
];

impl Mibs {
    /// Best first. An OID gives its object and that one's children, and a module's name all that
    /// it defines. Anything else is words, looked for in names, summaries and descriptions.
    pub fn search(&self, query: &str) -> io::Result<Vec<Object<'_>>> {
        let query = query.trim();
        let mut found: Vec<Object> = self.named(query).collect();
        if query.contains(['.', ':']) || query.bytes().all(|byte| byte.is_ascii_digit()) {
            found = self.at_oid(query);
        } else if query.contains('-') {
            found.extend((self.objects()).filter(|it| it.module().eq_ignore_ascii_case(query)));
            found.sort_by_cached_key(|object| object.oid());
        }
        let is_numeric = query.bytes().all(|it| it == b'.' || it.is_ascii_digit());
        let is_plain_name = query.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if !is_numeric && (found.is_empty() || is_plain_name) {
            found.extend(self.with_words(query)?);
        }
        if found.is_empty() {
            found.extend(
                self.nearest_name(query)
                    .and_then(|it| self.named(it).next()),
            );
        }
        // Several modules define the same objects.
        let mut seen = HashSet::new();
        found.retain(|object| seen.insert((object.name(), object.branch().id)));
        Ok(found)
    }

    fn at_oid(&self, query: &str) -> Vec<Object<'_>> {
        let Ok(oid) = self.resolve(query) else {
            return Vec::new();
        };
        let object = (self.find(query).ok()).or_else(|| Some(self.locate(&oid)?.0));
        let children = (self.branch(&oid).into_iter()).flat_map(|branch| branch.children());
        (object.into_iter())
            .chain(children.filter_map(|child| child.object()))
            .collect()
    }

    /// The objects that match the most words.
    fn with_words(&self, query: &str) -> io::Result<Vec<Object<'_>>> {
        let terms = terms(query);
        let objects: Vec<Object> = self.objects().collect();
        let (mut best, mut most_terms) = (Vec::new(), 1);
        for batch in objects.chunks(OBJECTS_PER_READ) {
            let start = batch[0].description_run().start;
            let end = batch[batch.len() - 1].description_run().end;
            let descriptions = self.table.descriptions(start..end)?;
            for &object in batch {
                let run = object.description_run();
                let text = &descriptions[(run.start - start) as usize..(run.end - start) as usize];
                let (matched, score) =
                    score(object, str::from_utf8(text).unwrap_or_default(), &terms);
                if matched > most_terms {
                    best.clear();
                    most_terms = matched;
                }
                if matched == most_terms {
                    best.push((score, object));
                }
            }
        }
        best.sort_by_cached_key(|&(score, object)| (Reverse(score), object.name().len()));
        Ok(best.into_iter().map(|(_, object)| object).collect())
    }
}

/// Lower case and singular.
fn terms(query: &str) -> Vec<String> {
    let words = query.split(|it: char| !it.is_alphanumeric());
    (words.map(str::to_ascii_lowercase))
        .filter(|word| !word.is_empty() && !FILLER.contains(&word.as_str()))
        .map(|word| match word.strip_suffix('s') {
            Some(stem) if stem.len() > 2 && !stem.ends_with(['s', 'u', 'y']) => stem.to_owned(),
            _ => word,
        })
        .take(MAX_TERMS)
        .collect()
}

/// How many of the terms the object matches, and how well.
fn score(object: Object, description: &str, terms: &[String]) -> (usize, i32) {
    // Each text, with what a whole word and the start of a word are worth in it.
    let fields = [
        (object.name(), 12, 7),
        (object.own_summary(), 10, 5),
        (object.module(), 3, 1),
        (description, 2, 1),
    ]
    .map(|(text, whole, start)| (text, text.to_ascii_lowercase(), whole, start));
    let (mut matched, mut score) = (0, 0);
    for term in terms {
        let worths = fields.iter().filter_map(|(text, lower, whole, start)| {
            let is_whole = find_word(text, lower, term)?;
            Some(if is_whole { *whole } else { *start })
        });
        if let Some(worth) = worths.max() {
            matched += 1;
            score += worth;
        }
    }
    if matched == 0 {
        return (0, 0);
    }
    let (_, summary, ..) = &fields[1];
    let is_phrase = terms.len() > 1 && summary.contains(&terms.join(" "));
    (matched, score + merit(object) + 6 * i32::from(is_phrase))
}

/// None unless a word of `text` starts with `term`; then, whether one also ends with it.
/// A capital starts a word, as in `ifInOctets`.
fn find_word(text: &str, lower: &str, term: &str) -> Option<bool> {
    if !lower.contains(term) {
        return None;
    }
    let bytes = text.as_bytes();
    let is_boundary = |at: usize| match (at.checked_sub(1).map(|it| bytes[it]), bytes.get(at)) {
        (Some(before), Some(byte)) => !before.is_ascii_alphabetic() || !byte.is_ascii_lowercase(),
        _ => true,
    };
    (lower.match_indices(term))
        .filter(|&(at, _)| is_boundary(at))
        .map(|(at, _)| at + term.len())
        .map(|end| is_boundary(end) || (bytes[end] == b's' && is_boundary(end + 1)))
        .max()
}

/// Whoever searches most likely wants a standard value that can be read today.
fn merit(object: Object) -> i32 {
    let kind = match object.kind() {
        Kind::Scalar | Kind::Column => 3,
        Kind::Table => 2,
        Kind::Notification | Kind::Node => 0,
        Kind::Row => -2,
        Kind::Conformance => -8,
    };
    kind + 8 * i32::from(!object.own_summary().is_empty())
        + 2 * i32::from(object.has(flag::BUILT_IN))
        - 2 * i32::from(object.status() >= Status::Deprecated)
}
