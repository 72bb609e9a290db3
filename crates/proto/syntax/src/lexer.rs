//! Splits source into tokens. Comments are skipped here, and found again by `comments`.

use std::fmt::Arguments;
use std::ops::Range;

use memchr::{memchr, memmem};

use crate::diagnostic::Diagnostics;
use crate::{Severity, Span, literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    /// Anything that starts like a number; `literal` decides whether it is one.
    Number,
    String,
    Symbol(u8),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
    pub(crate) starts_line: bool,
    /// Of the line that the token is on. Only error recovery looks at layout.
    pub(crate) indent: u32,
}

pub(crate) struct Lexer<'a> {
    source: &'a str,
    at: usize,
    indent: u32,
    /// No `*/` stands after this, which spares a search for each unterminated comment.
    no_comment_end_after: usize,
    pub(crate) diagnostics: Diagnostics,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(source: &'a str) -> Lexer<'a> {
        Lexer {
            source,
            at: 0,
            indent: 0,
            no_comment_end_after: usize::MAX,
            diagnostics: Diagnostics::default(),
        }
    }

    /// Makes the token after `token` the next one.
    pub(crate) fn resume_after(&mut self, token: Token) {
        self.at = token.span.end as usize;
        self.indent = token.indent;
    }

    pub(crate) fn token(&mut self) -> Token {
        let line_start = self.skip_trivia();
        let start = self.at;
        if let Some(line_start) = line_start {
            self.indent = (start - line_start) as u32;
        }
        let kind = match self.byte(start) {
            None => Kind::End,
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => {
                self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                Kind::Word
            }
            Some(b'0'..=b'9') => self.number(),
            Some(b'.')
                if self
                    .byte(start + 1)
                    .is_some_and(|byte| byte.is_ascii_digit()) =>
            {
                self.number()
            }
            Some(quote @ (b'"' | b'\'')) => self.string(quote),
            Some(symbol) => {
                self.at += 1;
                Kind::Symbol(symbol)
            }
        };
        Token {
            kind,
            span: span(start..self.at),
            starts_line: line_start.is_some(),
            indent: self.indent,
        }
    }

    fn byte(&self, at: usize) -> Option<u8> {
        self.source.as_bytes().get(at).copied()
    }

    fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.at..]
    }

    fn skip_while(&mut self, skip: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| skip(byte)).count();
    }

    fn error(&mut self, rule: &'static str, range: Range<usize>, message: Arguments) {
        self.diagnostics
            .push(Severity::Error, rule, span(range), message);
    }

    /// Returns where the next token's line starts, if no token stands before it on that line.
    fn skip_trivia(&mut self) -> Option<usize> {
        let mut line_start = (self.at == 0).then_some(0);
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => self.at += 1,
                [b'\n', ..] => {
                    self.at += 1;
                    line_start = Some(self.at);
                }
                [b'/', b'/', ..] => self.skip_to_line_end(),
                [b'/', b'*', ..] => self.skip_block_comment(),
                [0..0x20 | 0x7f.., ..] => self.skip_stray_characters(),
                _ => return line_start,
            }
        }
    }

    fn skip_to_line_end(&mut self) {
        let rest = self.rest();
        self.at += memchr(b'\n', rest).unwrap_or(rest.len());
    }

    fn skip_block_comment(&mut self) {
        let start = self.at;
        self.at += 2;
        let length = (start < self.no_comment_end_after)
            .then(|| memmem::find(self.rest(), b"*/"))
            .flatten();
        if let Some(length) = length {
            // The `*` of a nested `/*` may be that of the closing `*/`.
            if let Some(nested) = memmem::find(&self.rest()[..=length], b"/*") {
                self.error(
                    "COMMENT_INVALID",
                    self.at + nested..self.at + nested + 2,
                    format_args!("`/*` is not allowed inside a block comment; use `//` comments"),
                );
            }
            self.at += length + 2;
        } else {
            // Taking the rest of the file as the comment would hide every later declaration.
            self.no_comment_end_after = self.no_comment_end_after.min(start);
            self.error(
                "COMMENT_INVALID",
                start..start + 2,
                format_args!("this comment has no closing `*/`"),
            );
            self.skip_to_line_end();
        }
    }

    /// Most often a full-width or no-break space, so what stands around it still parses.
    fn skip_stray_characters(&mut self) {
        let start = self.at;
        self.at += 1;
        self.skip_while(|byte| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace());
        let stray = &self.source[start..self.at];
        let code = stray.chars().next().map_or(0, u32::from);
        self.error(
            "CHARACTER_INVALID",
            start..self.at,
            format_args!("the character U+{code:04X} is allowed only in comments and strings"),
        );
        if let Some(ascii) = stray.chars().map(ascii_form).collect::<Option<String>>() {
            self.diagnostics.offer_fix(span(start..self.at), &ascii);
        }
    }

    fn number(&mut self) -> Kind {
        let hexadecimal = matches!(self.rest(), [b'0', b'x' | b'X', ..]);
        loop {
            self.skip_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'));
            let in_exponent = !hexadecimal && matches!(self.byte(self.at - 1), Some(b'e' | b'E'));
            if !in_exponent || !matches!(self.byte(self.at), Some(b'+' | b'-')) {
                return Kind::Number;
            }
            self.at += 1;
        }
    }

    fn string(&mut self, quote: u8) -> Kind {
        let start = self.at;
        self.at += 1;
        loop {
            let rest = self.rest();
            self.at += memchr::memchr3(quote, b'\\', b'\n', rest).unwrap_or(rest.len());
            match self.rest() {
                [b'\\', escape @ ..] => match literal::escape(escape) {
                    Some((_, length)) => self.at += 1 + length,
                    None => {
                        let escaped = self.source[self.at + 1..].chars().next();
                        let length = escaped
                            .filter(|it| !it.is_control())
                            .map_or(0, char::len_utf8);
                        self.error(
                            "STRING_INVALID",
                            self.at..self.at + 1 + length,
                            format_args!("invalid escape sequence in a string"),
                        );
                        self.at += 1;
                    }
                },
                [] | [b'\n', ..] => {
                    let length = self.source[start..self.at].trim_end().len();
                    self.error(
                        "STRING_INVALID",
                        start..start + length,
                        format_args!("this string has no closing quote on its line"),
                    );
                    return Kind::String;
                }
                _ => {
                    self.at += 1;
                    return Kind::String;
                }
            }
        }
    }
}

fn span(range: Range<usize>) -> Span {
    Span {
        start: range.start as u32,
        end: range.end as u32,
    }
}

/// What was meant by a character that an input method or a web page put in its place.
fn ascii_form(character: char) -> Option<char> {
    const FULL_WIDTH_SHIFT: u32 = '！' as u32 - '!' as u32;
    match character {
        '！'..='～' => char::from_u32(u32::from(character) - FULL_WIDTH_SHIFT),
        _ => character.is_whitespace().then_some(' '),
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        Some(self.token()).filter(|token| token.kind != Kind::End)
    }
}
