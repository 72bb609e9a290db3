//! Removes what a terminal would obey instead of show.

/// Where a text is, in the terms of ECMA-48. Streamed text can end inside a sequence, and
/// anstream's stripper does not carry that over to the next piece.
#[derive(Clone, Copy, Default)]
pub(super) enum Cleaner {
    #[default]
    Text,
    Escape,
    Sequence,
    ControlString,
}

impl Cleaner {
    pub(super) fn next(&mut self, piece: &str) -> String {
        piece.chars().filter(|&c| self.keeps(c)).collect()
    }

    fn keeps(&mut self, c: char) -> bool {
        let is_kept;
        (*self, is_kept) = match (*self, c) {
            // A sequence that is never closed must not swallow the lines after it.
            (_, '\n') => (Self::Text, true),
            (_, '\x1b') => (Self::Escape, false),
            (_, '\u{9b}') | (Self::Escape, '[') => (Self::Sequence, false),
            (_, '\u{9d}') | (Self::Escape, ']' | 'P' | 'X' | '^' | '_') => {
                (Self::ControlString, false)
            }
            (Self::Escape, ' '..='/') | (Self::Sequence, ' '..='?') => (*self, false),
            (Self::Escape | Self::Sequence, '0'..='~') => (Self::Text, false),
            (Self::ControlString, '\x07' | '\u{9c}') => (Self::Text, false),
            (Self::ControlString, _) => (*self, false),
            _ => (Self::Text, is_shown(c)),
        };
        is_kept
    }
}

pub(super) fn clean(text: &str) -> String {
    Cleaner::default().next(text)
}

fn is_shown(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    c == '\t' || !(c.is_control() || reorders_text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_go_whole_wherever_the_stream_is_cut() {
        let text = "赤\x1b[31m字\x1b]0;title\x07\r\u{9b}2J\x1b]8;;link\x1b\\\u{202e}\x08\ta\x1b]8;never closed\nb";
        for (cut, _) in text.char_indices() {
            let mut cleaner = Cleaner::default();
            assert_eq!(
                cleaner.next(&text[..cut]) + &cleaner.next(&text[cut..]),
                "赤字\ta\nb"
            );
        }
    }
}
