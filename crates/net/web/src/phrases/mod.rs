//! The engine's reasons and events in Japanese.
//!
//! They are stored in English, for the tools, so they are translated by their form as they are shown.

use net_model::State;

use crate::components::Condition;
use crate::language::Language;

const PHRASES: &str = include_str!("japanese.txt");
/// A device may choose a part of the text.
const MOST_NESTING: usize = 16;

/// `None` if no part of it is known.
pub(crate) fn japanese(english: &str) -> Option<String> {
    translate(english, MOST_NESTING)
}

fn phrases() -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_phrase = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let mut lines = PHRASES.lines().filter(is_phrase);
    std::iter::from_fn(move || lines.next().zip(lines.next()))
}

fn translate(text: &str, nesting: usize) -> Option<String> {
    let nesting = nesting.checked_sub(1)?;
    let (form, japanese, holes) =
        phrases().find_map(|(form, japanese)| Some((form, japanese, fit(form, text)?)))?;
    // A form that only joins parts fits texts of any kind, so it proves nothing by itself.
    let mut is_known = !(form.starts_with('{') && form.ends_with("{*}"));
    let mut parts = Vec::new();
    for (kind, part) in holes {
        let translated = match kind {
            "*" => translate(part, nesting),
            "s" => state_name(part).map(str::to_owned),
            _ => None,
        };
        is_known |= translated.is_some();
        parts.push(translated.unwrap_or_else(|| part.to_owned()));
    }
    let (start, rest) = pieces(japanese);
    let mut whole = start.to_owned();
    for (number, after) in rest {
        whole += parts.get(number.parse::<usize>().ok()?.checked_sub(1)?)?;
        whole += after;
    }
    is_known.then_some(whole)
}

/// The words before the first hole, and each hole with the words after it.
fn pieces(form: &str) -> (&str, impl Iterator<Item = (&str, &str)>) {
    let mut pieces = form.split('{');
    let start = pieces.next().unwrap_or_default();
    (start, pieces.filter_map(|piece| piece.split_once('}')))
}

/// Each hole's kind and content. A hole ends where the words after it first occur.
fn fit<'a>(form: &'a str, text: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let (start, holes) = pieces(form);
    let mut holes = holes.peekable();
    let mut rest = text.strip_prefix(start)?;
    let mut parts = Vec::new();
    while let Some((kind, after)) = holes.next() {
        let part;
        (part, rest) = match holes.peek() {
            Some(_) => rest.split_once(after)?,
            None => (rest.strip_suffix(after)?, ""),
        };
        let fits = match kind {
            "w" => !part.contains(' '),
            "n" => part.parse::<f64>().is_ok(),
            "s" => state_name(part).is_some(),
            _ => true,
        };
        parts.push(fits.then_some((kind, part))?);
    }
    rest.is_empty().then_some(parts)
}

fn state_name(word: &str) -> Option<&'static str> {
    let state = word.parse::<State>().ok()?;
    Some(Condition::from(state).name(Language::Japanese))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_inside_an_event_is_translated_and_names_are_kept() {
        assert_eq!(
            japanese("the node {2} (tcp) changed from normal to high: [::1]:22 refused the connection; new advice").unwrap(),
            "the node {2} (tcp) が正常から重度に変化: [::1]:22 が接続を拒否しました。new advice"
        );
    }

    #[test]
    fn an_unknown_text_is_left_whole() {
        for text in [
            "",
            "note: fan replaced; rack 3, by Sato",
            &"; ".repeat(9999),
        ] {
            assert_eq!(japanese(text), None);
        }
    }

    #[test]
    fn each_form_is_reached_and_its_translation_has_each_hole_once() {
        for (form, japanese) in phrases() {
            let (start, holes) = pieces(form);
            let (mut example, mut expected) = (start.to_owned(), Vec::new());
            for (index, (kind, after)) in holes.enumerate() {
                example += if kind == "s" { "low" } else { "7" };
                example += after;
                expected.push((index + 1).to_string());
            }
            let first = phrases().find(|(form, _)| fit(form, &example).is_some());
            assert_eq!(first, Some((form, japanese)));
            let mut numbers = Vec::from_iter(pieces(japanese).1.map(|it| it.0));
            numbers.sort_unstable();
            assert_eq!(numbers, expected, "{form}");
        }
    }
}
