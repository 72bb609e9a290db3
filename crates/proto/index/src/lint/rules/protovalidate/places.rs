//! Where buf reports a fault in a part of an option.
//!
//! Its compiler gives a place to each `name = value`, and within braces to each scalar and each
//! repeated field. A list in brackets counts as one element, so the elements after its first are
//! reported elsewhere.

use std::collections::BTreeMap;

use foldhash::HashMap;
use proto_syntax::{File, Span};

use crate::lint::statement;
use crate::schema::Item;
use crate::schema::options::Entry;

pub(super) struct Places<'a> {
    file: &'a File,
    /// The first place of each path.
    spans: BTreeMap<String, Span>,
    /// How many times each repeated field has been set.
    counts: HashMap<String, usize>,
}

impl<'a> Places<'a> {
    pub(super) fn of(item: Item<'a>, option: &str) -> Places<'a> {
        let file = item.file().syntax();
        let mut places = Places {
            file,
            spans: BTreeMap::new(),
            counts: HashMap::default(),
        };
        for setting in item.settings() {
            let read = item.read_options(std::slice::from_ref(setting));
            let Some(mut last) = read.entry(option) else {
                continue;
            };
            let whole = match item {
                Item::Field(_) => places.assignment(places.last_before("(", last.span)),
                _ => statement::starting_at(file, places.last_before("option", last.span)),
            };
            let mut path = String::new();
            for _ in 1..setting.name.len() {
                let inner = last.value.as_message().and_then(|it| it.iter().next());
                last = inner.unwrap_or(last);
                path = format!("{path}.{}", last.name);
            }
            places.add(path, last, Some(whole));
        }
        places
    }

    /// `whole` is the `name = value` whose name ends with `entry`.
    fn add(&mut self, mut path: String, entry: &Entry, whole: Option<Span>) {
        let is_repeated = entry.field.is_some_and(|field| field.is_repeated());
        let inner = entry.value.as_message().filter(|_| !is_repeated);
        if entry.value.elements().is_empty() {
            return;
        }
        if is_repeated {
            let count = self.counts.entry(path.clone()).or_default();
            path = format!("{path}.{count}");
            *count += 1;
        }
        let start = match entry.is_extension && whole.is_none() {
            true => self.last_before("[", entry.span),
            false => entry.span.start,
        };
        if let Some(span) = whole.or_else(|| inner.is_none().then(|| self.assignment(start))) {
            self.spans.entry(path.clone()).or_insert(span);
        }
        for part in inner.iter().flat_map(|it| it.iter()) {
            self.add(format!("{path}.{}", part.name), part, None);
        }
    }

    fn last_before(&self, text: &str, name: Span) -> u32 {
        let before = &self.file.source()[..name.start as usize];
        before.rfind(text).map_or(name.start, |at| at as u32)
    }

    /// From the name that begins at `start` to the end of its value.
    fn assignment(&self, start: u32) -> Span {
        let (mut depth, mut end, mut is_value) = (0, start, false);
        let mut tokens = self.file.spans_from(start).peekable();
        let is_string = |span: &Span| self.file.text(*span).starts_with(['"', '\'']);
        while let Some(token) = tokens.next() {
            end = token.end;
            match self.file.text(token) {
                "=" | ":" | "-" | "+" => is_value = true,
                "{" | "<" | "[" => {
                    is_value |= token.start > start;
                    depth += 1;
                }
                text => {
                    depth -= i32::from(matches!(text, "}" | ">" | "]"));
                    let goes_on = is_string(&token) && tokens.peek().is_some_and(is_string);
                    if is_value && depth <= 0 && !goes_on {
                        break;
                    }
                }
            }
        }
        Span { start, end }
    }

    /// The place of the path, else of the first thing within it, else of the nearest around it.
    pub(super) fn find(&self, path: &str) -> Span {
        let within = || {
            // A slash sorts just after a dot.
            let inner = self.spans.range(format!("{path}.")..format!("{path}/"));
            inner.map(|it| it.1).min_by_key(|span| span.start)
        };
        let around =
            || (path.rmatch_indices('.')).find_map(|(dot, _)| self.spans.get(&path[..dot]));
        let found = self.spans.get(path).or_else(within).or_else(around);
        found.copied().unwrap_or_default()
    }
}
