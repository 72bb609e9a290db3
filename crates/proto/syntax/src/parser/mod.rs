//! A recursive-descent parser. This module moves over the tokens; its children hold the grammar.

mod block;
mod enumeration;
mod field;
mod file;
mod message;
mod option;
mod service;

use std::fmt::Arguments;

use crate::braces::Opening;
use crate::lexer::{Kind, Lexer, Token};
use crate::literal::{self, Number};
use crate::{Diagnostic, DottedName, Severity, Span, StringLiteral, Tree};

/// The statement cannot be read. Its diagnostic is already recorded.
struct Failed;

type Parsed<T> = Result<T, Failed>;

pub(crate) struct Reading {
    pub(crate) tree: Tree,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The blocks that have a body and no `{`, in order.
    pub(crate) unopened: Vec<Opening>,
}

/// `unclosed` holds, in order, the offset of each `{` that is known to have no `}`.
pub(crate) fn parse(source: &str, unclosed: &[u32]) -> Reading {
    let mut lexer = Lexer::new(source);
    let token = lexer.token();
    let mut parser = Parser {
        source,
        token,
        line_first: token,
        statement_first: token,
        unopened: Vec::new(),
        lexer,
        previous_end: 0,
        farthest_failure: 0,
        depth: 0,
        too_deep: false,
        unclosed,
        rewind_budget: source.len(),
        tree: Tree::default(),
    };
    parser.file();
    let mut tree = parser.tree;
    tree.messages.shrink_to_fit();
    tree.enums.shrink_to_fit();
    tree.options.shrink_to_fit();
    tree.services.shrink_to_fit();
    Reading {
        tree,
        diagnostics: parser.lexer.diagnostics.finish(),
        unopened: parser.unopened,
    }
}

struct Parser<'a> {
    source: &'a str,
    lexer: Lexer<'a>,
    token: Token,
    /// The latest token read that started a line.
    line_first: Token,
    statement_first: Token,
    unopened: Vec<Opening>,
    previous_end: u32,
    /// Where the latest unexpected token is.
    farthest_failure: u32,
    depth: usize,
    /// The limit was passed, which says more than each brace that is then left open.
    too_deep: bool,
    unclosed: &'a [u32],
    /// Bytes that recovery may still read a second time, which keeps parsing linear.
    rewind_budget: usize,
    tree: Tree,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Span {
        let span = self.token.span;
        if self.token.starts_line {
            self.line_first = self.token;
        }
        self.previous_end = span.end;
        self.token = self.lexer.token();
        span
    }

    /// The `N` tokens after the current one.
    fn peek<const N: usize>(&mut self) -> [Token; N] {
        let tokens = std::array::from_fn(|_| self.lexer.token());
        self.lexer.resume_after(self.token);
        tokens
    }

    /// The text of the current token. A keyword is a word like any other, and only its place makes it one.
    fn text(&self) -> &'a str {
        self.token.span.text(self.source)
    }

    fn span_from(&self, start: u32) -> Span {
        Span {
            start,
            end: self.previous_end,
        }
    }

    fn at(&self, symbol: u8) -> bool {
        self.token.kind == Kind::Symbol(symbol)
    }

    fn eat(&mut self, symbol: u8) -> bool {
        let found = self.at(symbol);
        if found {
            self.advance();
        }
        found
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.text() == keyword;
        if found {
            self.advance();
        }
        found
    }

    fn error(&mut self, rule: &'static str, span: Span, message: Arguments) -> Failed {
        (self.lexer.diagnostics).push(Severity::Error, rule, span, message);
        Failed
    }

    fn expected(&mut self, what: impl std::fmt::Display) -> Failed {
        self.unexpected_token("SYNTAX_INVALID", what)
    }

    fn unexpected_token(&mut self, rule: &'static str, what: impl std::fmt::Display) -> Failed {
        let (span, found) = (self.token.span, self.text());
        // Recovery goes back over text, and what it stumbles on there is the same mistake.
        if span.start < self.farthest_failure {
            return Failed;
        }
        self.farthest_failure = span.start;
        if self.token.kind == Kind::End {
            self.error(
                rule,
                span,
                format_args!("expected {what}, found the end of the file"),
            )
        } else {
            self.error(
                rule,
                span,
                format_args!("expected {what}, found `{found:.40}`"),
            )
        }
    }

    fn expect(&mut self, symbol: u8) -> Parsed<()> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.expected(format_args!("`{}`", char::from(symbol))))
        }
    }

    /// A statement that lacks only its `;` is kept.
    fn end_statement(&mut self) -> Parsed<()> {
        if self.eat(b';') {
            return Ok(());
        }
        if self.ran_on() {
            return Err(self.expected("`;`"));
        }
        let is_sound = self.token.span.start >= self.farthest_failure
            && !(self.lexer.diagnostics).reach(self.statement_first.span.start);
        match is_sound.then(|| self.place_of_semicolon()).flatten() {
            Some(place) => {
                self.unexpected_token("SEMICOLON_MISSING", "`;`");
                self.lexer.diagnostics.offer_fix(place, ";");
            }
            None => _ = self.expected("`;`"),
        }
        Ok(())
    }

    /// What a `;` should replace, if another statement or the end of the block plainly follows.
    fn place_of_semicolon(&mut self) -> Option<Span> {
        let [second, third, fourth] = self.peek();
        let (place, tokens) = if self.at(b',') {
            (self.token.span, [second, third, fourth])
        } else {
            (
                self.span_from(self.previous_end),
                [self.token, second, third],
            )
        };
        let first = self.statement_first;
        let is_boundary = match tokens.map(|token| token.kind) {
            [Kind::End | Kind::Symbol(b'}'), ..] => true,
            [Kind::Word, ..] if tokens[0].starts_line => tokens[0].indent <= first.indent,
            [Kind::Word, Kind::Word, Kind::Symbol(b'=' | b'{')] => true,
            _ => false,
        };
        is_boundary.then_some(place)
    }

    /// Whether the statement has taken a word from a line that looks like the start of another.
    fn ran_on(&self) -> bool {
        let (line, first) = (self.line_first, self.statement_first);
        line.span.start > first.span.start && line.kind == Kind::Word && line.indent <= first.indent
    }

    fn word(&mut self, what: &str) -> Parsed<Span> {
        if self.token.kind == Kind::Word {
            Ok(self.advance())
        } else {
            Err(self.expected(what))
        }
    }

    fn dotted_name(&mut self, what: &str) -> Parsed<DottedName> {
        let start = self.token.span.start;
        self.eat(b'.');
        self.word(what)?;
        while self.eat(b'.') {
            self.word("a name after `.`")?;
        }
        Ok(DottedName(self.span_from(start)))
    }

    fn string(&mut self, what: &str) -> Parsed<StringLiteral> {
        let start = self.token.span.start;
        if self.token.kind != Kind::String {
            return Err(self.expected(what));
        }
        while self.token.kind == Kind::String {
            self.advance();
        }
        Ok(StringLiteral(self.span_from(start)))
    }

    fn integer(&mut self, what: &str) -> Parsed<i32> {
        let start = self.token.span.start;
        let sign = if self.eat(b'-') { -1 } else { 1 };
        let (Kind::Number, Some(Number::Integer(magnitude))) =
            (self.token.kind, literal::number(self.text()))
        else {
            return Err(self.expected(what));
        };
        self.advance();
        i32::try_from(sign * i128::from(magnitude)).map_err(|_| {
            self.error(
                "NUMBER_OUT_OF_RANGE",
                self.span_from(start),
                format_args!("{what} must fit in 32 bits"),
            )
        })
    }

    fn comma_separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(b',') {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
