//! The words that are searched for in one language.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::HashMap;
use proto_index::Item;

use crate::languages::{Form, Language};
use crate::lexer::is_letter;

/// Puts a file's symbols and RPCs in its place. To use an enum's value is to use the enum.
pub(crate) fn expand<'a>(items: &[Item<'a>]) -> Vec<Item<'a>> {
    let declared = |item: &Item<'a>| match item {
        Item::File(file) => file.symbols().collect(),
        _ => vec![*item],
    };
    let with_members = |item: Item<'a>, is_whole_file: bool| {
        let has_members =
            matches!(item, Item::Enum(_)) || is_whole_file && matches!(item, Item::Service(_));
        [item]
            .into_iter()
            .chain(item.members().filter(move |_| has_members))
    };
    (items.iter())
        .flat_map(|item| {
            let is_file = matches!(item, Item::File(_));
            declared(item)
                .into_iter()
                .flat_map(move |it| with_members(it, is_file))
        })
        .collect()
}

pub(crate) struct Wanted<'a> {
    language: &'static Language,
    items: &'a [Item<'a>],
    /// Made when the first file of the language is met.
    words: OnceLock<Words<'a>>,
}

struct Words<'a> {
    items: HashMap<String, Vec<Item<'a>>>,
    finder: AhoCorasick,
}

impl<'a> Wanted<'a> {
    pub(crate) fn new(language: &'static Language, items: &'a [Item<'a>]) -> Wanted<'a> {
        Wanted {
            language,
            items,
            words: OnceLock::new(),
        }
    }

    fn words(&self) -> &Words<'a> {
        self.words.get_or_init(|| {
            let mut items: HashMap<String, Vec<Item>> = HashMap::default();
            for &item in self.items {
                let names = (self.language.names)(item).into_iter();
                let names = names.filter(|it| it.form != Form::Oneof).map(|it| it.text);
                // A string has the name as the schema spells it.
                let own =
                    matches!(item, Item::Method(_) | Item::Service(_)).then(|| item.name().into());
                for name in names.chain(own).filter(|it| !it.is_empty()) {
                    items.entry(name).or_default().push(item);
                }
            }
            // `GetName` is found by `Name`, and the fewer the patterns, the faster the search.
            let is_implied = |word: &String| {
                items.len() <= 64 && items.keys().any(|it| it != word && word.contains(it))
            };
            let finder = AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostFirst)
                .build(items.keys().filter(|it| !is_implied(it)))
                .expect("a project's names are fewer than an automaton's states");
            Words { items, finder }
        })
    }

    /// The items that a word may be generated from.
    pub(crate) fn named(&self, word: &str) -> &[Item<'a>] {
        self.words().items.get(word).map_or(&[], Vec::as_slice)
    }

    /// Each whole word of `text` that is searched for, with its offset.
    pub(crate) fn find<'t>(&self, text: &'t [u8]) -> impl Iterator<Item = (usize, &'t str)> {
        let is_part = |byte: &&u8| is_letter(**byte) && byte.is_ascii() && **byte != b'$';
        let mut end = 0;
        self.words().finder.find_iter(text).filter_map(move |hit| {
            if hit.start() < end {
                return None;
            }
            let start = hit.start() - text[..hit.start()].iter().rev().take_while(is_part).count();
            end = hit.end() + text[hit.end()..].iter().take_while(is_part).count();
            let word = str::from_utf8(&text[start..end]).ok()?;
            (!self.named(word).is_empty()).then_some((start, word))
        })
    }
}
