//! Letter cases as buf judges and converts them.

use std::borrow::Cow;

#[derive(Clone, Copy)]
pub(super) enum Case {
    Pascal,
    LowerSnake,
    UpperSnake,
}

impl Case {
    pub(super) fn label(self) -> &'static str {
        match self {
            Case::Pascal => "PascalCase",
            Case::LowerSnake => "lower_snake_case",
            Case::UpperSnake => "UPPER_SNAKE_CASE",
        }
    }

    /// Whether [`Case::convert`] leaves the name as it is.
    pub(super) fn allows(self, name: &str) -> bool {
        let is_snake = |is_wrong: fn(char) -> bool| {
            let mut previous = '_';
            let is_sound = name.chars().all(|letter| {
                let is_repeat = std::mem::replace(&mut previous, letter) == '_';
                match letter {
                    '_' => !is_repeat,
                    _ => !is_wrong(letter) && !is_separator(letter),
                }
            });
            is_sound && !name.ends_with('_')
        };
        match self {
            Case::Pascal => !name.starts_with(char::is_lowercase) && !name.contains('_'),
            Case::LowerSnake => is_snake(char::is_uppercase),
            Case::UpperSnake => is_snake(char::is_lowercase),
        }
    }

    pub(super) fn convert(self, name: &str) -> Cow<'_, str> {
        match self {
            _ if self.allows(name) => name.into(),
            Case::Pascal => crate::schema::field::camel_case(name, true).into(),
            Case::LowerSnake => snake(name).flat_map(char::to_lowercase).collect(),
            Case::UpperSnake => snake(name).flat_map(char::to_uppercase).collect(),
        }
    }
}

fn is_separator(letter: char) -> bool {
    matches!(letter, '_' | '-' | '.' | ' ' | '\t' | '\n' | '\r')
}

/// The letters of `name`, with one `_` between its words. `HTTPServer2x` has two words.
pub(super) fn snake(name: &str) -> impl Iterator<Item = char> {
    let name = name.trim_matches(is_separator);
    name.char_indices().flat_map(move |(at, letter)| {
        let previous = name[..at].chars().next_back().unwrap_or('_');
        let next = name[at..].chars().nth(1).unwrap_or('_');
        let goes_on = !(next.is_uppercase() || next.is_ascii_digit() || is_separator(next));
        let starts_word = letter.is_uppercase() && (previous.is_lowercase() || goes_on);
        let gap = (starts_word || is_separator(letter)) && !is_separator(previous);
        let letter = Some(letter).filter(|it| !is_separator(*it));
        gap.then_some('_').into_iter().chain(letter)
    })
}
