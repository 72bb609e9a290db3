//! Blocks of statements, and how to go on after one that is broken.

use super::{Parsed, Parser};
use crate::braces::Opening;
use crate::lexer::{Kind, Token};
use crate::{Comments, MAX_NESTING, Span};

/// Where a declaration begins.
#[derive(Clone, Copy)]
pub(super) struct Head {
    first: Token,
    previous_end: u32,
}

/// A `{` that has been read, and what tells where its block ends if the `}` is missing.
pub(super) struct OpenBlock {
    brace: Span,
    head: Token,
    lacks_brace: bool,
    body_is_indented: bool,
}

impl Parser<'_> {
    pub(super) fn head(&self) -> Head {
        Head {
            first: self.token,
            previous_end: self.previous_end,
        }
    }

    /// The comments of the declaration whose `;` or `{` was just read.
    pub(super) fn comments(&self, head: Head) -> Comments {
        Comments {
            before: head.previous_end,
            after: self.previous_end,
        }
    }

    /// Reads what stands between a block's keyword and its `{`.
    pub(super) fn block_name<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let name = read(self)?;
        if self.ran_on() && !self.at(b'{') {
            return Err(self.expected("`{`"));
        }
        Ok(name)
    }

    /// Reads `{ statements }`, and returns the comments of the declaration that it belongs to.
    pub(super) fn block(
        &mut self,
        head: Head,
        mut statement: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Comments {
        let mut block = self.open_block(head);
        let opened = self.expect(b'{').is_ok();
        let comments = self.comments(head);
        // Without a `{`, a body is there only if the next line is indented like one.
        let has_body = opened || self.token.starts_line && self.token.indent > block.head.indent;
        if !has_body {
            return comments;
        }
        if !opened {
            self.unopened.push(Opening {
                offset: block.brace.start,
                indent: block.head.indent,
            });
        }
        let read = self.nested(|parser| {
            while !parser.close_block(&mut block) {
                parser.statement(&mut statement);
            }
            Ok(())
        });
        if read.is_err() {
            self.skip_block();
        }
        comments
    }

    /// Runs `read` one level deeper, within the limit.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            self.too_deep = true;
            return Err(self.error(
                "LIMIT_EXCEEDED",
                self.token.span,
                format_args!("nesting is deeper than the limit of {MAX_NESTING}"),
            ));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Describes the block that the current token opens.
    pub(super) fn open_block(&self, head: Head) -> OpenBlock {
        OpenBlock {
            brace: self.token.span,
            head: head.first,
            lacks_brace: self.at_unclosed_brace(),
            body_is_indented: false,
        }
    }

    fn at_unclosed_brace(&self) -> bool {
        self.unclosed.binary_search(&self.token.span.start).is_ok()
    }

    /// Whether the block ends here, by its `}` or where that should have been.
    pub(super) fn close_block(&mut self, block: &mut OpenBlock) -> bool {
        if !block.lacks_brace && self.eat(b'}') {
            return true;
        }
        let ends = self.token.kind == Kind::End || block.lacks_brace && self.is_outside(block);
        if ends && !self.too_deep {
            self.error(
                "BRACE_UNCLOSED",
                block.brace,
                format_args!("this `{{` has no closing `}}`"),
            );
            self.lexer.diagnostics.noticed_at(self.source.len() as u32);
        }
        ends
    }

    fn is_outside(&mut self, block: &mut OpenBlock) -> bool {
        if self.at(b'}') {
            return true;
        }
        if !self.token.starts_line || self.token.indent > block.head.indent {
            block.body_is_indented = true;
            return false;
        }
        block.body_is_indented
            || self.token.indent < block.head.indent
            || self.text() == block.head.span.text(self.source)
            || matches!(
                self.text(),
                "message" | "enum" | "service" | "extend" | "export" | "local"
            )
    }

    /// Reads one statement or, if it is broken, moves to the start of the next.
    pub(super) fn statement(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) {
        let head = self.head();
        self.statement_first = head.first;
        if !self.eat(b';') && read(self).is_err() {
            self.skip_broken(head);
        }
    }

    /// Moves to the end of the broken statement that `head` is in: its `;`, the `}` of the block
    /// around it, or the next line that starts with a word and is not indented within brackets.
    pub(super) fn skip_broken(&mut self, Head { first, .. }: Head) {
        // A half-written line takes the start of the next one for its own, so go back for that.
        let distance = (self.token.span.start - first.span.start) as usize;
        if let Some(budget) = self.rewind_budget.checked_sub(distance) {
            self.rewind_budget = budget;
            self.token = first;
            self.line_first = first;
            self.lexer.resume_after(first);
        }
        let mut brackets = 0_usize;
        while self.token.kind != Kind::End {
            let token = self.token;
            let continues = brackets > 0 && token.indent > first.indent;
            let next_statement = token.kind == Kind::Word && token.starts_line && !continues;
            if token.span != first.span && (next_statement || self.at(b';') || self.at(b'}')) {
                return;
            }
            brackets =
                (brackets + usize::from(self.at(b'['))).saturating_sub(usize::from(self.at(b']')));
            let opens_block = self.at(b'{') && !self.at_unclosed_brace();
            self.advance();
            if opens_block {
                self.skip_block();
            }
        }
    }

    /// Moves past the `}` of the block that the current token is in.
    pub(super) fn skip_block(&mut self) {
        let mut depth = 1_usize;
        while depth > 0 && self.token.kind != Kind::End {
            if self.at(b'{') && !self.at_unclosed_brace() {
                depth += 1;
            } else if self.at(b'}') {
                depth -= 1;
            }
            self.advance();
        }
    }
}
