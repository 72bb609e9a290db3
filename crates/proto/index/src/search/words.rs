//! How well a declaration answers to the words of a query.

use super::SearchError;
use super::terms::{self, MOST_TERMS, Term};
use super::text::{Hit, SearchText};
use crate::schema::{Item, ItemKind, SchemaFile};

pub(super) struct Words {
    terms: Vec<Term>,
    /// The whole query, as [`SearchText::name`] spells names.
    as_name: String,
    /// It is written as one name, so every word of it must be there.
    is_name: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Scored<'a> {
    pub(super) item: Item<'a>,
    pub(super) score: u32,
    terms_found: usize,
}

const IN_SCOPE: u32 = 12;
const WHOLE_NAME: u32 = 200;
/// For a name that has no words but those of the query; less by the share that it has.
const NOTHING_ELSE: usize = 40;

fn worth(hit: Hit) -> u32 {
    match hit {
        Hit::DeepInComment => 8,
        Hit::EarlyInComment => 16,
        Hit::InsideWordOfName => 20,
        Hit::StartOfWordOfName => 32,
        Hit::WordOfName => 50,
    }
}

/// One looks for a type or an RPC more often than for one of the many fields named after it.
fn kind_worth(kind: ItemKind) -> u32 {
    match kind {
        ItemKind::Service | ItemKind::Method => 36,
        ItemKind::Message | ItemKind::Enum => 32,
        ItemKind::Extension => 20,
        ItemKind::Field | ItemKind::EnumValue | ItemKind::File => 0,
    }
}

impl Words {
    pub(super) fn new(query: &str) -> Result<Words, SearchError> {
        let terms = terms::terms(query);
        match terms.len() {
            0 => return Err(SearchError::NoWords),
            count if count > MOST_TERMS => return Err(SearchError::TooManyWords(MOST_TERMS)),
            _ => {}
        }
        let query = terms::normalized(query);
        let is_name = query.is_ascii() && !query.contains(' ');
        let last_part = query.rsplit(['.', '/']).next().filter(|_| is_name);
        let mut as_name = String::new();
        if query.is_ascii() {
            terms::push_capitalized(last_part.unwrap_or(&query), &mut as_name);
        }
        Ok(Words {
            terms,
            as_name,
            is_name,
        })
    }

    pub(super) fn in_file<'a>(&self, file: SchemaFile<'a>) -> Vec<Scored<'a>> {
        let (text, source) = (SearchText::of(file), file.source());
        let mut hits = Vec::new();
        for (position, term) in self.terms.iter().enumerate() {
            text.find(term, |entry, hit| hits.push((entry, position, hit)));
        }
        hits.sort_unstable();
        let score = |hits: &[(usize, usize, Hit)]| {
            let (entry, name) = (&text.entries[hits[0].0], text.name(hits[0].0));
            let scope = source.lowercase_name(&source.symbols[entry.symbol as usize]);
            let (mut score, mut terms_found, mut terms_in_name) = (0, 0, 0);
            for (position, term) in self.terms.iter().enumerate() {
                let best = hits.iter().rfind(|hit| hit.1 == position).map(|hit| hit.2);
                let is_in_name = best > Some(Hit::EarlyInComment);
                let is_in_scope = !is_in_name && term.finder.find(scope.as_bytes()).is_some();
                score += best.map_or(0, worth) + u32::from(is_in_scope) * IN_SCOPE;
                terms_found += usize::from(best.is_some() || is_in_scope);
                terms_in_name += usize::from(is_in_name);
            }
            if terms_found < self.least_found(0) {
                return None;
            }
            let item = entry.item(file);
            let words = name.bytes().filter(u8::is_ascii_uppercase).count();
            score += kind_worth(item.kind())
                + (NOTHING_ELSE * terms_in_name / words.max(terms_in_name).max(1)) as u32;
            // Not for a field, or `id` and `user` would hide every type behind their hundreds.
            if terms_in_name > 0
                && kind_worth(item.kind()) > 0
                && name.eq_ignore_ascii_case(&self.as_name)
            {
                score += WHOLE_NAME;
            }
            Some(Scored {
                item,
                score,
                terms_found,
            })
        };
        hits.chunk_by(|a, b| a.0 == b.0).filter_map(score).collect()
    }

    /// A sentence has words that no schema has, so the best match sets the standard.
    fn least_found(&self, best: usize) -> usize {
        match best {
            _ if self.is_name => self.terms.len(),
            ..=2 => best,
            _ => best - 1,
        }
    }

    /// Drops those that have too few of the words. Also says whether any has them all.
    pub(super) fn keep_best(&self, found: &mut Vec<Scored<'_>>) -> bool {
        let best = found.iter().map(|it| it.terms_found).max().unwrap_or(0);
        found.retain(|it| it.terms_found >= self.least_found(best));
        best == self.terms.len()
    }
}
