//! Moves among a file's tokens and their brackets.

use super::{Kind, Lexer, NONE, Span, Syntax, Token};

/// A file's tokens. An index past either end gives an empty token, so `at.wrapping_sub(1)` is safe.
pub(crate) struct Tokens {
    text: String,
    tokens: Vec<Token>,
}

impl Tokens {
    pub(crate) fn new(text: String, syntax: &Syntax) -> Tokens {
        let mut lexer = Lexer {
            text: &text,
            syntax,
            tokens: Vec::with_capacity(text.len() / 6),
            open: Vec::new(),
            starts_line: true,
        };
        lexer.code(0, 0);
        let tokens = lexer.tokens;
        Tokens { text, tokens }
    }

    pub(crate) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(crate) fn text(&self, at: usize) -> &str {
        let token = self.tokens.get(at);
        token.map_or("", |it| &self.text[it.start as usize..it.end as usize])
    }

    /// The text of the token that is `distance` before `at`.
    pub(crate) fn before(&self, at: usize, distance: usize) -> &str {
        self.text(at.wrapping_sub(distance))
    }

    pub(crate) fn kind(&self, at: usize) -> Kind {
        self.tokens.get(at).map_or(Kind::Mark, |it| it.kind)
    }

    pub(crate) fn is_word(&self, at: usize) -> bool {
        self.kind(at) == Kind::Word
    }

    /// A string's text, without its quotes.
    pub(crate) fn unquoted(&self, at: usize) -> &str {
        self.text(at).trim_matches(['"', '\'', '`'])
    }

    /// Whether it is the first of its line. The end of the file counts as such.
    pub(crate) fn starts_line(&self, at: usize) -> bool {
        self.tokens.get(at).is_none_or(|it| it.starts_line)
    }

    /// The other half of a `()`, `[]` or `{}`.
    pub(crate) fn partner(&self, at: usize) -> Option<usize> {
        let partner = self.tokens.get(at)?.partner;
        (partner != NONE).then_some(partner as usize)
    }

    /// The innermost open bracket around it.
    pub(crate) fn parent(&self, at: usize) -> Option<usize> {
        let parent = self.tokens.get(at)?.parent;
        (parent != NONE).then_some(parent as usize)
    }

    /// The next token, or the one after the brackets that open here.
    pub(crate) fn after(&self, at: usize) -> usize {
        self.partner(at).map_or(at, |partner| partner.max(at)) + 1
    }

    /// What the brackets that open here hold.
    pub(crate) fn inside(&self, open: usize) -> Span {
        open + 1..(self.after(open) - 1).max(open + 1)
    }

    /// What the innermost brackets around it hold, or else the file.
    pub(crate) fn block(&self, at: usize) -> Span {
        self.parent(at)
            .map_or(0..self.len(), |open| self.inside(open))
    }

    /// The tokens of `span` that are in no brackets of its own. An open bracket stands for them.
    pub(crate) fn level(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |at| Some(self.after(*at)))
            .take_while(move |at| *at < span.end)
    }

    /// The parts of a list between its commas. Those within type arguments do not count.
    pub(crate) fn split(&self, span: Span) -> Vec<Span> {
        let (mut parts, mut start, mut at) = (Vec::new(), span.start, span.start);
        while at < span.end {
            if self.text(at) == "," {
                parts.push(start..at);
                start = at + 1;
            }
            at = self.after_angles(at).unwrap_or_else(|| self.after(at));
        }
        parts.extend((start < span.end).then_some(start..span.end));
        parts
    }

    /// The token after the type arguments that open here. A comparison has none.
    pub(crate) fn after_angles(&self, open: usize) -> Option<usize> {
        if self.text(open) != "<" {
            return None;
        }
        let mut depth = 0;
        for at in self.level(open..self.len()).take(200) {
            match self.text(at) {
                // Types are not nested so deep, and a run of comparisons must not be read to its end.
                "<" if depth == 8 => break,
                "<" => depth += 1,
                ">" if depth == 1 => return Some(at + 1),
                ">" => depth -= 1,
                ";" | "&&" | "||" | "==" | "!=" | ")" | "]" | "}" => break,
                _ => {}
            }
        }
        None
    }

    /// The first token of `span`'s own level that is one of `texts`, or else the span's end.
    pub(crate) fn first_of(&self, span: Span, texts: &[&str]) -> usize {
        let found = self
            .level(span.clone())
            .find(|at| texts.contains(&self.text(*at)));
        found.unwrap_or(span.end)
    }

    /// The token at an offset. A comment has none.
    pub(crate) fn covering(&self, offset: usize) -> Option<usize> {
        let at = self.tokens.partition_point(|it| it.end as usize <= offset);
        (self.offset(at) <= offset).then_some(at)
    }

    /// The `<` of the type arguments that close here.
    pub(crate) fn opening_angle(&self, close: usize) -> Option<usize> {
        (close.saturating_sub(60)..close).rfind(|it| self.after_angles(*it) == Some(close + 1))
    }

    /// Its offset in the text.
    pub(crate) fn offset(&self, at: usize) -> usize {
        self.tokens
            .get(at)
            .map_or(self.text.len(), |it| it.start as usize)
    }

    /// The text from the first token of `span` to its last, without spaces or comments.
    pub(crate) fn joined(&self, span: Span) -> String {
        span.map(|at| self.text(at)).collect()
    }

    pub(crate) fn source(&self) -> &str {
        &self.text
    }
}
