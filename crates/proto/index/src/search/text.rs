//! A file's names and comments, laid out so that one scan finds a word in all of them.

use super::terms::{self, Term};
use crate::schema::{Item, SchemaFile};
use crate::summary;

/// It depends on its file alone, so it is kept until that changes.
#[derive(Default)]
pub(crate) struct SearchText {
    /// One to a line, with a capital at the start of each word.
    capitalized_names: String,
    names: String,
    /// In lower case, each followed by a line end.
    comments: String,
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub(super) symbol: u32,
    member: Option<u32>,
    name_end: u32,
    comment_end: u32,
}

/// Where a term was found, the least telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hit {
    DeepInComment,
    EarlyInComment,
    InsideWordOfName,
    StartOfWordOfName,
    WordOfName,
}

/// About one sentence.
const EARLY_BYTES: usize = 80;
/// A shorter term is part of too many other words.
const SHORTEST_PART: usize = 4;

impl SearchText {
    pub(super) fn of(file: SchemaFile<'_>) -> &SearchText {
        file.source().search_text.get_or_init(|| {
            let mut text = SearchText::default();
            for (symbol, holder) in (0..).zip(file.symbols()) {
                let members = (0..).map(Some).zip(holder.members());
                for (member, item) in [(None, holder)].into_iter().chain(members) {
                    text.push(item, symbol, member);
                }
            }
            text.names = text.capitalized_names.to_ascii_lowercase();
            text.capitalized_names.shrink_to_fit();
            text.comments.shrink_to_fit();
            text.entries.shrink_to_fit();
            text
        })
    }

    fn push(&mut self, item: Item<'_>, symbol: u32, member: Option<u32>) {
        terms::push_capitalized(&item.name(), &mut self.capitalized_names);
        self.capitalized_names.push('\n');
        for line in item
            .comments()
            .iter()
            .flat_map(|comment| summary::prose(comment))
        {
            let (start, line) = (self.comments.len(), line.trim());
            if line.is_ascii() {
                self.comments += line;
                self.comments[start..].make_ascii_lowercase();
            } else {
                let line = terms::normalized(line).to_lowercase();
                self.comments += &line;
                self.comments
                    .extend(terms::without_hiragana(&line).map(|short| format!(" {short}")));
            }
            self.comments.push('\n');
        }
        // A oneof is found through its fields.
        if let Item::Field(field) = item
            && let Some(oneof) = field.oneof()
        {
            self.comments.extend([&oneof.to_ascii_lowercase(), "\n"]);
        }
        self.entries.push(Entry {
            symbol,
            member,
            name_end: self.capitalized_names.len() as u32,
            comment_end: self.comments.len() as u32,
        });
    }

    /// Tells of each entry that has the term, once or more.
    pub(super) fn find(&self, term: &Term, mut found: impl FnMut(usize, Hit)) {
        let (stem, is_long) = (&term.stem, term.stem.len() >= SHORTEST_PART);
        let mut entry = 0;
        for at in term.finder.find_iter(self.names.as_bytes()) {
            entry += self.entries[entry..].partition_point(|entry| entry.name_end as usize <= at);
            let (before, rest) = self.capitalized_names.split_at(at + stem.len());
            let rest = &rest[..rest.bytes().take_while(u8::is_ascii_lowercase).count()];
            match !before.as_bytes()[at].is_ascii_lowercase() {
                true if terms::is_ending(stem, rest) => found(entry, Hit::WordOfName),
                true => found(entry, Hit::StartOfWordOfName),
                false if is_long => found(entry, Hit::InsideWordOfName),
                false => {}
            }
        }
        let (mut entry, comments) = (0, self.comments.as_bytes());
        let mut from = 0;
        while let Some(at) = term.finder.find(&comments[from..]).map(|at| from + at) {
            from = at + stem.len();
            let is_inside_word = at > 0 && comments[at - 1].is_ascii_alphanumeric();
            let rest = &self.comments[from..];
            let rest = || &rest[..rest.bytes().take_while(u8::is_ascii_lowercase).count()];
            if stem.is_ascii() && (is_inside_word || !is_long && !terms::is_ending(stem, rest())) {
                continue;
            }
            entry +=
                self.entries[entry..].partition_point(|entry| entry.comment_end as usize <= at);
            let start = entry
                .checked_sub(1)
                .map_or(0, |before| self.entries[before].comment_end as usize);
            found(
                entry,
                if at - start < EARLY_BYTES {
                    Hit::EarlyInComment
                } else {
                    Hit::DeepInComment
                },
            );
            from = self.entries[entry].comment_end as usize;
        }
    }

    /// With a capital at the start of each word.
    pub(super) fn name(&self, entry: usize) -> &str {
        let start = entry
            .checked_sub(1)
            .map_or(0, |before| self.entries[before].name_end);
        self.capitalized_names[start as usize..self.entries[entry].name_end as usize - 1].as_ref()
    }
}

impl Entry {
    pub(super) fn item<'a>(&self, file: SchemaFile<'a>) -> Item<'a> {
        file.item_at(self.symbol, self.member)
    }
}
