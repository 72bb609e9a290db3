//! The words of a query, and of the names and comments that it is compared with.

use std::borrow::Cow;

use memchr::memmem::Finder;
use unicode_normalization::UnicodeNormalization;

/// Each costs a pass over the project.
pub(super) const MOST_TERMS: usize = 32;
const STOP_WORDS: [&str; 32] = [
    "a", "about", "an", "and", "are", "at", "by", "can", "do", "does", "for", "from", "how", "i",
    "in", "is", "it", "of", "on", "or", "that", "the", "there", "thing", "this", "to", "what",
    "when", "where", "which", "who", "with",
];
/// The longest first.
const ENDINGS: [&str; 12] = [
    "ations", "ation", "ions", "ing", "ion", "ies", "ied", "es", "ed", "e", "s", "y",
];
const SHORTEST_STEM: usize = 3;

pub(super) struct Term {
    /// In lower case, and without its ending.
    pub(super) stem: String,
    pub(super) finder: Finder<'static>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Ascii,
    Kanji,
    Katakana,
    Hiragana,
    Other,
}

fn script(letter: char) -> Option<Script> {
    Some(match letter {
        _ if letter.is_ascii_alphanumeric() => Script::Ascii,
        'ぁ'..='ゖ' => Script::Hiragana,
        'ァ'..='ヺ' | 'ー' => Script::Katakana,
        '々' | '\u{3400}'..='\u{9fff}' | '\u{20000}'.. => Script::Kanji,
        _ if letter.is_alphanumeric() => Script::Other,
        _ => return None,
    })
}

/// Full-width Latin and half-width katakana become the usual forms.
pub(super) fn normalized(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        text.nfkc().collect()
    }
}

/// So that 貸出 finds 貸し出し. `None` if it has no hiragana.
pub(super) fn without_hiragana(text: &str) -> Option<String> {
    let is_hiragana = |letter| script(letter) == Some(Script::Hiragana);
    (!text.is_ascii() && text.contains(is_hiragana)).then(|| text.replace(is_hiragana, ""))
}

/// `getHTTPUrl` and `get_http_url` both give `GetHttpUrl`: a capital starts each word.
pub(super) fn push_capitalized(name: &str, into: &mut String) {
    let bytes = name.as_bytes();
    for (at, byte) in bytes
        .iter()
        .enumerate()
        .filter(|(_, byte)| byte.is_ascii_alphanumeric())
    {
        let before = at.checked_sub(1).map_or(b'_', |before| bytes[before]);
        let is_before_lowercase = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        let starts_word = !before.is_ascii_alphanumeric()
            || byte.is_ascii_uppercase() && (!before.is_ascii_uppercase() || is_before_lowercase);
        into.push(char::from(if starts_word {
            byte.to_ascii_uppercase()
        } else {
            byte.to_ascii_lowercase()
        }));
    }
}

pub(super) fn terms(query: &str) -> Vec<Term> {
    let letters: Vec<char> = normalized(query).chars().collect();
    let (mut telling, mut filler) = (Vec::new(), Vec::new());
    for run in letters.chunk_by(|a, b| script(*a) == script(*b)) {
        let text = String::from_iter(run);
        match script(run[0]) {
            None => {}
            Some(Script::Ascii) => {
                let mut capitalized = String::new();
                push_capitalized(&text, &mut capitalized);
                let words: Vec<_> = capitalized
                    .as_bytes()
                    .chunk_by(|_, next| !next.is_ascii_uppercase())
                    .collect();
                for word in &words {
                    let word = String::from_utf8_lossy(word).to_ascii_lowercase();
                    let is_filler = words.len() == 1 && STOP_WORDS.contains(&&*word);
                    if is_filler { &mut filler } else { &mut telling }.push(stem(&word).to_owned());
                }
            }
            // Compounds are written without blanks, and most of their words have two characters.
            Some(Script::Kanji) => {
                telling.extend(run.windows(run.len().min(2)).map(String::from_iter))
            }
            // Both サーバー and サーバ are usual.
            Some(Script::Katakana) => telling.push(text.trim_end_matches('ー').to_owned()),
            Some(Script::Hiragana) => filler.push(text),
            Some(Script::Other) => telling.push(text.to_lowercase()),
        }
    }
    telling.retain(|stem| !stem.is_empty());
    let mut seen = foldhash::HashSet::default();
    let stems = if telling.is_empty() { filler } else { telling };
    let term = |stem: String| Term {
        finder: Finder::new(&stem).into_owned(),
        stem,
    };
    stems
        .into_iter()
        .filter(|stem| seen.insert(stem.clone()))
        .take(MOST_TERMS + 1)
        .map(term)
        .collect()
}

/// A start that the word's other forms share: `retr` for "retry", "retries" and "retrying".
fn stem(word: &str) -> &str {
    let cut = |ending: &&str| {
        let stem = word.strip_suffix(ending)?;
        // "status" and "address" are no plurals, and "user" is no form of "use".
        let is_plural = *ending == "s" && !stem.ends_with(['s', 'u']);
        let is_ending = *ending != "s" && stem.len() > SHORTEST_STEM;
        (stem.len() >= SHORTEST_STEM && is_plural || is_ending).then_some(match stem.as_bytes() {
            // "running", "cancelled"
            [.., a, b] if a == b && *b != b's' && matches!(*ending, "ing" | "ed" | "ation") => {
                &stem[..stem.len() - 1]
            }
            _ => stem,
        })
    };
    ENDINGS.iter().find_map(cut).unwrap_or(word)
}

/// Whether `stem` and `rest` make a form of one word, and not a longer word.
pub(super) fn is_ending(stem: &str, rest: &str) -> bool {
    let undoubled = stem.chars().last().and_then(|last| rest.strip_prefix(last));
    rest.is_empty()
        || [Some(rest), undoubled]
            .into_iter()
            .flatten()
            .any(|rest| ENDINGS.contains(&rest))
}
