//! Splits source of any language into tokens, and drops its comments.

mod tokens;

use std::ops::Range;

use memchr::{memchr, memmem};

pub(crate) use tokens::Tokens;

/// Some consecutive tokens, by their indices.
pub(crate) type Span = Range<usize>;

/// Interpolations that are nested deeper than this are read as text.
const MOST_NESTED_HOLES: usize = 16;

/// Every other mark is a token of one character, so `>>` closes two lists of type arguments.
const OPERATORS: [&[u8]; 13] = [
    b"::", b":=", b"->", b"=>", b"==", b"!=", b"<=", b"?.", b"??", b"&&", b"||", b"...", b"..",
];

/// One way to write a string.
pub(crate) struct Quote {
    /// With any prefix, such as `f"`.
    pub(crate) open: &'static str,
    pub(crate) close: &'static str,
    pub(crate) has_escapes: bool,
    pub(crate) is_multiline: bool,
    /// What starts code within the string, such as `${`. It ends with `{`, or is empty for none.
    pub(crate) hole: &'static str,
}

impl Quote {
    /// A string of one line, with escapes.
    pub(crate) const fn plain(mark: &'static str) -> Quote {
        Quote {
            open: mark,
            close: mark,
            has_escapes: true,
            is_multiline: false,
            hole: "",
        }
    }
}

pub(crate) struct Syntax {
    /// `//`, which brings `/* */` with it, or `#`.
    pub(crate) comment: &'static str,
    pub(crate) comments_nest: bool,
    /// The first that fits is taken.
    pub(crate) quotes: &'static [Quote],
    /// The end of a literal that starts at the offset and that no quote describes, such as a
    /// regular expression. It is also given the text of the token before.
    pub(crate) literal: fn(&[u8], usize, &str) -> Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    /// A string, a piece of one between holes, or a number.
    Literal,
    Mark,
}

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Token {
    kind: Kind,
    starts_line: bool,
    start: u32,
    end: u32,
    partner: u32,
    parent: u32,
}

struct Lexer<'a> {
    text: &'a str,
    syntax: &'a Syntax,
    tokens: Vec<Token>,
    /// The brackets that are not yet closed.
    open: Vec<u32>,
    starts_line: bool,
}

pub(crate) fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl Lexer<'_> {
    fn push(&mut self, kind: Kind, start: usize, end: usize) -> usize {
        let end = (end..self.text.len()).find(|it| self.text.is_char_boundary(*it));
        let end = end.unwrap_or(self.text.len());
        self.tokens.push(Token {
            kind,
            starts_line: std::mem::take(&mut self.starts_line),
            start: start as u32,
            end: end as u32,
            partner: NONE,
            parent: self.open.last().copied().unwrap_or(NONE),
        });
        end
    }

    /// Reads to the end of the file or, within `holes` interpolations, to the end of the innermost.
    fn code(&mut self, mut at: usize, holes: usize) -> usize {
        let (bytes, depth) = (self.text.as_bytes(), self.open.len());
        while let Some(&byte) = bytes.get(at) {
            if byte.is_ascii_whitespace() {
                self.starts_line |= byte == b'\n';
                at += 1;
                continue;
            }
            at = self.token(at, holes);
            if holes > 0 && self.open.len() <= depth {
                break;
            }
        }
        at
    }

    fn token(&mut self, at: usize, holes: usize) -> usize {
        let (bytes, syntax) = (self.text.as_bytes(), self.syntax);
        let (rest, byte) = (&bytes[at..], bytes[at]);
        let starts_with = |it: &str| it.as_bytes()[0] == byte && rest.starts_with(it.as_bytes());
        // In a hole, `#` belongs to a format.
        if starts_with(syntax.comment) && (holes == 0 || byte != b'#') {
            return at + memchr(b'\n', rest).unwrap_or(rest.len());
        }
        if syntax.comment == "//" && starts_with("/*") {
            return self.block_comment(at);
        }
        let previous = self.tokens.last();
        let previous = previous.map_or("", |it| &self.text[it.start as usize..it.end as usize]);
        if let Some(end) = (syntax.literal)(bytes, at, previous) {
            return self.push(Kind::Literal, at, end.max(at + 1));
        }
        if let Some(quote) = syntax.quotes.iter().find(|it| starts_with(it.open)) {
            return self.string(at, quote, holes);
        }
        // Rust's `r#type` is the word `type`.
        if syntax.comments_nest && starts_with("r#") {
            return at + 2;
        }
        if is_letter(byte) {
            let length = rest.iter().take_while(|it| is_letter(**it)).count();
            let kind = if byte.is_ascii_digit() {
                Kind::Literal
            } else {
                Kind::Word
            };
            return self.push(kind, at, at + length);
        }
        if matches!(byte, b')' | b']' | b'}') {
            return self.close(at);
        }
        let operator = OPERATORS.iter().find(|it| rest.starts_with(it));
        let length = operator.map_or(1, |it| it.len());
        let end = self.push(Kind::Mark, at, at + length);
        if matches!(byte, b'(' | b'[' | b'{') {
            self.open.push(self.tokens.len() as u32 - 1);
        }
        end
    }

    /// A file that is being edited may lack a bracket, which must not unpair all that follow.
    fn close(&mut self, at: usize) -> usize {
        let bytes = self.text.as_bytes();
        let opener = if bytes[at] == b')' {
            b'('
        } else {
            bytes[at] - 2
        };
        let fits = |open: &u32| bytes[self.tokens[*open as usize].start as usize] == opener;
        let unclosed = self.open.iter().rev().take(3).position(fits);
        let open = unclosed.and_then(|count| self.open.drain(self.open.len() - count - 1..).next());
        let end = self.push(Kind::Mark, at, at + 1);
        if let Some(open) = open {
            let close = self.tokens.len() - 1;
            self.tokens[close].partner = open;
            self.tokens[open as usize].partner = close as u32;
        }
        end
    }

    fn block_comment(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let (mut at, mut depth) = (start + 2, 1);
        while depth > 0 {
            let Some(length) = memmem::find(&bytes[at..], b"*/") else {
                return bytes.len();
            };
            if self.syntax.comments_nest {
                depth += memmem::find_iter(&bytes[at..at + length], b"/*").count();
            }
            (at, depth) = (at + length + 2, depth - 1);
        }
        at
    }

    fn string(&mut self, mut start: usize, quote: &Quote, holes: usize) -> usize {
        let bytes = self.text.as_bytes();
        let has_holes = !quote.hole.is_empty() && holes < MOST_NESTED_HOLES;
        let mut at = start + quote.open.len();
        while let Some(&byte) = bytes.get(at) {
            let starts_with =
                |it: &str| it.as_bytes()[0] == byte && bytes[at..].starts_with(it.as_bytes());
            if starts_with(quote.close) {
                at += quote.close.len();
                break;
            } else if byte == b'\n' && !quote.is_multiline {
                break;
            } else if byte == b'\\' && quote.has_escapes {
                at += if starts_with("\\\r\n") { 3 } else { 2 };
            } else if quote.hole == "{" && starts_with("{{") {
                at += 2;
            } else if has_holes && starts_with(quote.hole) {
                let brace = at + quote.hole.len() - 1;
                self.push(Kind::Literal, start, brace);
                at = self.code(brace, holes + 1);
                start = at;
            } else {
                at += 1;
            }
        }
        self.push(Kind::Literal, start, at)
    }
}
