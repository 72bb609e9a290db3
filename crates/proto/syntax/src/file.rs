//! A parsed file: the source, its tree, and the text behind the tree's spans.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::lexer::Lexer;
use crate::{
    Comments, Diagnostic, DottedName, Gap, Method, Span, StringLiteral, Tree, comments, literal,
};

#[derive(Debug)]
pub struct File {
    source: String,
    tree: Tree,
    diagnostics: Vec<Diagnostic>,
    newlines: OnceLock<Vec<u32>>,
}

/// Both start at 1. The column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl File {
    pub(crate) fn new(source: String, tree: Tree, diagnostics: Vec<Diagnostic>) -> File {
        File {
            source,
            tree,
            diagnostics,
            newlines: OnceLock::new(),
        }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// In source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn text(&self, span: Span) -> &str {
        span.text(&self.source)
    }

    /// The name without any blanks or comments between its parts.
    pub fn name(&self, name: DottedName) -> Cow<'_, str> {
        let text = self.text(name.0);
        if text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
        {
            return Cow::Borrowed(text);
        }
        Lexer::new(text)
            .map(|token| token.span.text(text))
            .collect()
    }

    /// The bytes that a string literal stands for.
    pub fn bytes(&self, string: StringLiteral) -> Vec<u8> {
        literal::string_bytes(self.text(string.0))
    }

    pub fn string(&self, string: StringLiteral) -> String {
        String::from_utf8_lossy(&self.bytes(string)).into_owned()
    }

    /// The leading comment as protoc gives it, else the trailing one; trimmed, with `\n` line ends.
    pub fn description(&self, comments: Comments) -> String {
        let leading = comments::leading(&self.source, comments.before);
        if leading.is_empty() {
            comments::trailing(&self.source, comments.after)
        } else {
            leading
        }
    }

    /// As [`File::description`], but also finds the comment in `rpc … {} // this`, which protoc drops.
    pub fn method_description(&self, method: &Method) -> String {
        let description = self.description(method.comments);
        match method.after_body {
            Some(offset) if description.is_empty() => comments::trailing(&self.source, offset),
            _ => description,
        }
    }

    pub fn trailing_comment(&self, comments: Comments) -> String {
        comments::trailing(&self.source, comments.after)
    }

    /// The comments after the token that ends at `offset`, or at the start of the file for 0.
    pub fn comments_after(&self, offset: u32) -> Gap {
        Gap::read(&self.source, offset)
    }

    /// The tokens from `offset` on, which must not be inside one. This finds the places that only
    /// a diagnostic needs, so that the tree does not have to hold them.
    pub fn spans_from(&self, offset: u32) -> impl Iterator<Item = Span> {
        Lexer::new(&self.source[offset as usize..]).map(move |token| Span {
            start: offset + token.span.start,
            end: offset + token.span.end,
        })
    }

    /// The tokens from the first of the declaration that has these comments.
    pub fn spans_of_declaration(&self, comments: Comments) -> impl Iterator<Item = Span> {
        self.spans_from(comments.before)
    }

    /// The blanks and comments before the declaration that has these comments.
    pub fn gap_before(&self, comments: Comments) -> Span {
        let first = self.spans_of_declaration(comments).next();
        Span {
            start: comments.before,
            end: first.map_or(comments.before, |first| first.start),
        }
    }

    pub fn line(&self, offset: u32) -> u32 {
        let newlines = self.newlines.get_or_init(|| {
            memchr::memchr_iter(b'\n', self.source.as_bytes())
                .map(|at| at as u32)
                .collect()
        });
        newlines.partition_point(|&newline| newline < offset) as u32 + 1
    }

    pub fn position(&self, offset: u32) -> Position {
        let before = &self.source[..offset as usize];
        let line_start = memchr::memrchr(b'\n', before.as_bytes()).map_or(0, |newline| newline + 1);
        let column = before[line_start..].chars().count();
        Position {
            line: self.line(offset),
            column: column as u32 + 1,
        }
    }
}
