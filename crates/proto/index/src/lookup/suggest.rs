//! Names to offer for one that is mistyped or unfinished.

use rayon::prelude::*;

use super::{Fit, dotted};
use crate::Index;
use crate::schema::{Item, ItemKind};

const MOST_SUGGESTIONS: usize = 5;
const LEAST_SIMILARITY: f64 = 0.8;
/// No real name is longer, and comparing a huge one with every other would take long.
const COMPARED_BYTES: usize = 200;

impl Index {
    pub(super) fn nearest(&self, given: &str, name: &str) -> Vec<String> {
        let is_file = given.ends_with(".proto");
        let split = |name: &str| {
            let (scope, last) = match is_file {
                true => name
                    .trim_end_matches(".proto")
                    .rsplit_once('/')
                    .unwrap_or(("", name.trim_end_matches(".proto"))),
                false => name.rsplit_once('.').unwrap_or(("", name)),
            };
            let comparable =
                |text: &str| text[..text.floor_char_boundary(COMPARED_BYTES)].to_lowercase();
            (comparable(scope), comparable(last))
        };
        let (scope, last) = &split(if is_file { given } else { name });
        let mut near = self.in_every_file(|file| {
            let items = file.items().filter(move |item| {
                // Fields are too many, and too much alike, to offer unless their message is named.
                let is_member = matches!(item.kind(), ItemKind::Field | ItemKind::EnumValue);
                let is_beside =
                    !scope.is_empty() && Fit::of(item.scope(), scope, '.', file).is_some();
                !is_file
                    && (is_beside || !is_member && item.name_length().abs_diff(last.len()) <= 4)
            });
            items
                .chain(is_file.then_some(Item::File(file)))
                .filter_map(move |item| {
                    let similarity = strsim::jaro_winkler(last, &split(&item.name()).1);
                    (similarity >= LEAST_SIMILARITY).then(|| {
                        let own_scope = split(&item.full_name()).0;
                        let bonus = if own_scope.ends_with(scope) {
                            0.1
                        } else {
                            strsim::jaro(scope, &own_scope) / 20.0
                        };
                        (similarity + bonus, item)
                    })
                })
        });
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best = near.first().map_or(0.0, |(score, _)| *score);
        let close = near
            .iter()
            .take(MOST_SUGGESTIONS)
            .filter(|(score, _)| *score > best - 0.05);
        let mut names: Vec<String> = close.map(|(_, item)| item.full_name().into()).collect();
        names.dedup();
        names
    }

    /// Full names that have a part starting with `typed`, the shortest first, and how many there are.
    pub fn complete(&self, typed: &str, most: usize) -> (Vec<String>, usize) {
        let typed = &dotted(typed).to_ascii_lowercase();
        let inside = &format!(".{typed}");
        let mut names = self.in_every_file(|file| {
            let is_offered = move |item: &Item| {
                file.is_listed() && !matches!(item.kind(), ItemKind::Field | ItemKind::EnumValue)
            };
            file.items().filter(is_offered).filter_map(|item| {
                let name = item.full_name();
                let lowercase = name.to_ascii_lowercase();
                (lowercase.starts_with(typed) || lowercase.contains(inside))
                    .then(|| (name.len(), name))
            })
        });
        names.par_sort_unstable();
        names.dedup();
        (
            names
                .iter()
                .take(most)
                .map(|(_, name)| name.to_string())
                .collect(),
            names.len(),
        )
    }
}
