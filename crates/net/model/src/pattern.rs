//! Regular expressions in RE2's dialect, which TWSNMP FK's filters are written in.
//!
//! The regex crate refuses a few things that RE2 reads as plain characters. Its `\b` and `\w` also
//! cover all letters, so `\bGi0/1\b` would not be found in `ポートGi0/1が`.

use net_text::{Text, catalogue};
use regex::{Regex, RegexBuilder};

/// This is far more than a filter needs, and little enough to compile at once.
const MAX_COMPILED_BYTES: usize = 1 << 20;

/// An error says what is wrong and what to do, and does not quote the pattern.
pub fn pattern(text: &str) -> Result<Regex, Text> {
    let compiled = RegexBuilder::new(&translated(text))
        .size_limit(MAX_COMPILED_BYTES)
        .build();
    compiled.map_err(|error| {
        // The lines before the last one draw the pattern.
        let error = error.to_string();
        let cause = error
            .lines()
            .last()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        catalogue::give_pattern(cause)
    })
}

fn translated(mut rest: &str) -> String {
    let (mut result, mut is_in_class) = (String::new(), false);
    while let Some(letter) = rest.chars().next() {
        let same = |length: usize| (rest[..length].to_owned(), length);
        let (piece, length) = match letter {
            '\\' => escape(rest, is_in_class),
            '[' if !is_in_class => {
                is_in_class = true;
                // A `]` at the start is a member.
                same(
                    ["[^]", "[]"]
                        .iter()
                        .find(|start| rest.starts_with(**start))
                        .map_or(1, |start| start.len()),
                )
            }
            '[' if let Some(name) = named_class(rest) => same(name.len()),
            '[' | '&' | '~' if is_in_class => (format!("\\{letter}"), 1),
            ']' => {
                is_in_class = false;
                same(1)
            }
            '{' if !is_repetition(rest) => (r"\{".to_owned(), 1),
            _ => same(letter.len_utf8()),
        };
        result += &piece;
        rest = &rest[length..];
    }
    result
}

/// What the escape at the start becomes, and its length.
fn escape(text: &str, is_in_class: bool) -> (String, usize) {
    let Some(letter) = text[1..].chars().next() else {
        return (text.to_owned(), 1);
    };
    let rest = &text[1 + letter.len_utf8()..];
    let class = match letter.to_ascii_lowercase() {
        'd' => "digit",
        's' => "space",
        'w' => "word",
        _ => "",
    };
    match letter {
        _ if !class.is_empty() => {
            let class = format!(
                "[:{}{class}:]",
                if letter.is_ascii_uppercase() { "^" } else { "" }
            );
            match is_in_class {
                // No range can start at a class.
                true if rest.starts_with('-') => (class + r"\-", 3),
                true => (class, 2),
                false => (format!("[{class}]"), 2),
            }
        }
        'b' | 'B' if !is_in_class => (format!("(?-u:\\{letter})"), 2),
        '<' | '>' => (letter.to_string(), 2),
        'Q' => {
            let (literal, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
            (regex::escape(literal), text.len() - after.len())
        }
        _ => {
            let has_braces = matches!(letter, 'p' | 'P' | 'x') && rest.starts_with('{');
            let after = if has_braces {
                rest.split_once('}').map_or("", |(_, after)| after)
            } else {
                rest
            };
            let length = text.len() - after.len();
            (text[..length].to_owned(), length)
        }
    }
}

/// Returns the named class, such as `[:alpha:]`, that the text starts with.
fn named_class(text: &str) -> Option<&str> {
    let name = text
        .strip_prefix("[:")?
        .trim_start_matches(|letter: char| letter == '^' || letter.is_ascii_lowercase());
    Some(&text[..text.len() - name.strip_prefix(":]")?.len()])
}

/// Whether the text starts with a repetition such as `{2}`, `{2,}` or `{2,5}`.
fn is_repetition(text: &str) -> bool {
    let counts = &text[1..];
    counts.starts_with(|letter: char| letter.is_ascii_digit())
        && counts
            .trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ',')
            .starts_with('}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_means_what_it_does_in_re2() {
        for (given, matching, other) in [
            (r"\bGi0/1\b", "ポートGi0/1がダウン", "Gi0/10"),
            (r"^[\w-.]+$", "a-1.b_", "名前"),
            (r"^\d{2,}\S\W$", "12あい", "１２あい"),
            (r#"{"a":[^[]"#, r#"{"a":1"#, r#"{"a":["#),
            (r"^\Q(a.b)\E+$", "(a.b))", "(axb)"),
            (r"\[\w{50}", &format!("[{}", "a".repeat(50)), "[a"),
            (
                r"^[]a&&[:digit:]]+\<\p{Katakana}\x{41}$",
                "]&1<アA",
                "]<あA",
            ),
        ] {
            let pattern = pattern(given).unwrap();
            assert!(
                pattern.is_match(matching) && !pattern.is_match(other),
                "{given}"
            );
        }
        for invalid in ["(", "[a", r"a\", r"\p{", "*"] {
            assert!(pattern(invalid).is_err(), "{invalid}");
        }
    }
}
