//! Source in a language that is not analysed, which makes an answer incomplete if it has the name.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use heck::ToSnakeCase;
use proto_index::{Item, fold};

/// protoc's runtimes and generated modules have these in their names.
const SIGNS: [&str; 4] = ["protobuf", "grpc", ".pb", "_pb"];

pub(crate) struct Unsupported<'a> {
    items: &'a [Item<'a>],
    /// The items' names, and what shows that a name is the schema's. Made at the first such file.
    finders: OnceLock<[AhoCorasick; 2]>,
}

/// Finds `words`, and the items' names in any case, with or without their `_`.
fn finder<'a>(items: impl Iterator<Item = Item<'a>>, words: &[&str]) -> AhoCorasick {
    let spellings = items.flat_map(|it| [fold(&it.name()), it.name().to_snake_case()]);
    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .build(
            spellings
                .filter(|it| !it.is_empty())
                .chain(words.iter().map(|it| it.to_string())),
        )
        .expect("a project's names are fewer than an automaton's states")
}

impl<'a> Unsupported<'a> {
    pub(crate) fn new(items: &'a [Item<'a>]) -> Unsupported<'a> {
        Unsupported {
            items,
            finders: OnceLock::new(),
        }
    }

    /// The language of a file that is not named as a generated one.
    pub(crate) fn language(name: &str, extension: &str) -> Option<&'static str> {
        let language = match extension {
            "c" | "cc" | "cpp" | "cxx" | "h" | "hh" | "hpp" => "C or C++",
            "cshtml" | "razor" => "Razor",
            "dart" => "Dart",
            "ex" | "exs" => "Elixir",
            "fs" => "F#",
            "groovy" => "Groovy",
            "ipynb" => "a notebook",
            "m" | "mm" => "Objective-C",
            "php" => "PHP",
            "rb" => "Ruby",
            "scala" => "Scala",
            "swift" => "Swift",
            "vb" => "Visual Basic",
            _ => return None,
        };
        (!name.contains(".pb") && !name.contains("_pb.")).then_some(language)
    }

    pub(crate) fn may_use(&self, text: &[u8]) -> bool {
        let [names, signs] = self.finders.get_or_init(|| {
            let owners = self.items.iter().map(|it| match it {
                Item::Field(_) | Item::Method(_) | Item::Value(_) => it.parent().unwrap_or(*it),
                _ => *it,
            });
            [
                finder(self.items.iter().copied(), &[]),
                finder(owners, &SIGNS),
            ]
        });
        // `Window` is in `WindowClient`, but not in `Windows` or `WINDOWS`.
        let ends_word = |end: usize| match text.get(end) {
            Some(b'A'..=b'Z') => text[end - 1].is_ascii_lowercase(),
            next => !next.is_some_and(u8::is_ascii_lowercase),
        };
        let mut hits = names.find_overlapping_iter(text);
        hits.any(|it| ends_word(it.end())) && signs.is_match(text)
    }
}
