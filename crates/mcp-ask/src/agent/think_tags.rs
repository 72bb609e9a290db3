//! Separates the `<think>…</think>` that opens a turn from its text, as both stream in.

use super::ports::Piece;

const TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

#[derive(Default)]
enum Place {
    #[default]
    Start,
    /// With the tag that ends it.
    Thinking(&'static str),
    Text,
}

#[derive(Default)]
pub(super) struct ThinkTags {
    place: Place,
    /// What may yet turn out to be part of a tag.
    held: String,
    pub(super) thinking: String,
    pub(super) text: String,
}

impl ThinkTags {
    /// Returns what is now certain.
    pub(super) fn push(&mut self, piece: Piece) -> Vec<Piece> {
        let pieces = match piece {
            Piece::Text(text) => self.split(&text),
            thinking => vec![thinking],
        };
        self.keep(pieces)
    }

    pub(super) fn finish(&mut self) -> Vec<Piece> {
        let held = std::mem::take(&mut self.held);
        let pieces = self.keep(vec![match self.place {
            Place::Thinking(_) => Piece::Thinking(held),
            _ => Piece::Text(held),
        }]);
        // Some templates put the opening tag in the prompt, so only the closing one arrives.
        if let Some((thinking, text)) = self.text.split_once("</think>")
            && !thinking.contains("<think>")
            && !thinking.ends_with('`')
        {
            let thinking = Piece::Thinking(thinking.to_owned());
            self.text = text.to_owned();
            return self.keep(vec![thinking]);
        }
        pieces
    }

    fn keep(&mut self, mut pieces: Vec<Piece>) -> Vec<Piece> {
        pieces.retain(|piece| {
            let (whole, part) = match piece {
                Piece::Thinking(part) => (&mut self.thinking, part),
                Piece::Text(part) => (&mut self.text, part),
            };
            whole.push_str(part);
            !part.is_empty()
        });
        pieces
    }

    fn split(&mut self, more: &str) -> Vec<Piece> {
        let text = std::mem::take(&mut self.held) + more;
        match self.place {
            Place::Text => vec![Piece::Text(text)],
            Place::Start => {
                let start = text.trim_start();
                for (open, close) in TAGS {
                    if let Some(rest) = start.strip_prefix(open) {
                        self.place = Place::Thinking(close);
                        return self.split(rest);
                    }
                }
                if TAGS.iter().any(|(open, _)| open.starts_with(start)) {
                    self.held = start.to_owned();
                    return Vec::new();
                }
                self.place = Place::Text;
                vec![Piece::Text(start.to_owned())]
            }
            Place::Thinking(close) => {
                if let Some((thinking, rest)) = text.split_once(close) {
                    self.place = Place::Start;
                    let mut pieces = vec![Piece::Thinking(thinking.to_owned())];
                    pieces.extend(self.split(rest));
                    return pieces;
                }
                let partial = text.rfind('<').filter(|&at| close.starts_with(&text[at..]));
                let (certain, held) = text.split_at(partial.unwrap_or(text.len()));
                self.held = held.to_owned();
                vec![Piece::Thinking(certain.to_owned())]
            }
        }
    }
}
