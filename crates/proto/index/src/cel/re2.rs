//! Patterns in RE2's syntax, which validation rules are written in.

use std::cell::RefCell;

use foldhash::HashMap;
use regex_automata::meta::Regex;

const MOST_CACHED: usize = 256;

thread_local! {
    static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default();
}

/// Whether `pattern` is found in `text`, or `None` if it is no valid pattern.
pub(crate) fn is_match(pattern: &str, text: &str) -> Option<bool> {
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() > MOST_CACHED {
            compiled.clear();
        }
        let regex = (compiled.entry(pattern.to_owned()))
            .or_insert_with(|| Regex::new(&translate(pattern)).ok());
        Some(regex.as_ref()?.is_match(text))
    })
}

/// The pattern in Rust's syntax. RE2's `\d`, `\s`, `\w` and `\b` know only ASCII, and it takes as
/// literals several things that are operators or errors in Rust.
pub(crate) fn translate(pattern: &str) -> String {
    let (mut output, mut rest) = (String::new(), pattern);
    // Within a class, this is the length that the output had after the opening bracket.
    let mut class = None;
    while let Some(next) = rest.chars().next() {
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let mut length = next.len_utf8();
        match next {
            '\\' if rest.starts_with("\\Q") => {
                length = through("\\E");
                let quoted = &rest[2..length];
                output += &regex_syntax::escape(quoted.strip_suffix("\\E").unwrap_or(quoted));
            }
            '\\' => {
                let escaped = rest[1..].chars().next();
                length += escaped.map_or(0, char::len_utf8);
                if matches!(escaped, Some('p' | 'P' | 'x')) && rest[length..].starts_with('{') {
                    length = through("}");
                }
                output += escape(&rest[..length]);
                let is_set = escaped.is_some_and(|it| "dDsSwW".contains(it));
                if is_set && class.is_some() && rest[length..].starts_with('-') {
                    output.push('\\');
                }
            }
            '[' if class.is_none() => {
                length += usize::from(rest.starts_with("[^"));
                output += &rest[..length];
                class = Some(output.len());
            }
            '[' if rest.starts_with("[:") && rest.contains(":]") => {
                length = through(":]");
                output += &rest[..length];
            }
            ']' if class.is_some_and(|start| start < output.len()) => {
                class = None;
                output.push(next);
            }
            '[' | '&' | '~' if class.is_some() => output.extend(['\\', next]),
            '{' if !is_count(&rest[1..through("}")]) => output += "\\{",
            _ => output.push(next),
        }
        rest = &rest[length..];
    }
    output
}

fn is_count(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_digit())
        && (text.strip_suffix('}'))
            .is_some_and(|count| count.bytes().all(|it| it.is_ascii_digit() || it == b','))
}

fn escape(written: &str) -> &str {
    match written {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\b" => r"(?-u:\b)",
        r"\B" => r"(?-u:\B)",
        r"\<" => "<",
        r"\>" => ">",
        r"\0" => r"\x00",
        other => other,
    }
}
