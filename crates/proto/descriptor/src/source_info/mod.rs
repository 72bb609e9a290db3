//! Source info: where each part of a descriptor is written, and its comments.
//!
//! The syntax tree keeps only the places that queries need, so this goes over the tokens again.
//! The file is valid, and a statement's parts are found by its punctuation. This module writes
//! locations; `statements` and `members` say which, in the order of protoc's parser.

mod members;
mod statements;
mod tokens;

use std::ops::RangeInclusive;

use proto_syntax::{File, Gap};

pub(crate) use self::tokens::{Token, tokens};
use crate::numbers::{location, source_code_info};
use crate::options::OptionPaths;
use crate::wire::{Open, Wire};

/// Tokens, by their positions.
type Extent = RangeInclusive<usize>;

/// Writes the content of a `SourceCodeInfo`.
pub(crate) fn write(file: &File, tokens: Vec<Token>, option_paths: &OptionPaths, wire: &mut Wire) {
    let mut recorder = Recorder {
        file,
        tokens,
        option_paths,
        wire,
        path: Wire::default(),
        upcoming: file.comments_after(0),
    };
    recorder.file();
}

struct Recorder<'a> {
    file: &'a File,
    tokens: Vec<Token>,
    option_paths: &'a OptionPaths,
    wire: &'a mut Wire,
    /// That of the declaration being read, packed.
    path: Wire,
    /// The comments before the next statement.
    upcoming: Gap,
}

/// A statement or a block, by the positions of its tokens.
#[derive(Clone, Copy)]
struct Statement {
    first: usize,
    /// Its `;`, or the `{` of its body.
    terminator: usize,
    last: usize,
}

impl Statement {
    fn extent(self) -> Extent {
        self.first..=self.last
    }
}

impl<'a> Recorder<'a> {
    fn text(&self, at: usize) -> &'a str {
        self.file.text(self.tokens[at].span)
    }

    fn is(&self, at: usize, symbol: u8) -> bool {
        self.tokens[at].first_byte == symbol
    }

    /// The first of `symbols` from `at` on, outside of any option's value.
    fn find(&self, mut at: usize, symbols: &[u8]) -> usize {
        loop {
            let token = self.tokens[at];
            let is_value = token.first_byte == b'{' && self.is(at - 1, b'=');
            if !is_value && symbols.contains(&token.first_byte) {
                return at;
            }
            at = token.closer as usize + 1;
        }
    }

    fn statement(&self, first: usize) -> Statement {
        let terminator = self.find(first, b";{");
        Statement {
            first,
            terminator,
            last: self.tokens[terminator].closer as usize,
        }
    }

    /// Reads each statement of `block`, whose own location has been recorded.
    fn body(&mut self, block: Statement, read: impl FnMut(&mut Self, Statement)) {
        if block.last > block.terminator {
            self.statements(block.terminator + 1, block.last, read);
            self.upcoming = self.comments_after(block.last);
        }
    }

    fn statements(
        &mut self,
        mut at: usize,
        end: usize,
        mut read: impl FnMut(&mut Self, Statement),
    ) {
        while at < end {
            let statement = self.statement(at);
            if self.is(at, b';') {
                // An empty statement passes on the detached comments before it, and drops the rest.
                let after = self.comments_after(at);
                self.upcoming.leading = after.leading;
                self.upcoming.detached.extend(after.detached);
            } else {
                read(self, statement);
            }
            at = statement.last + 1;
        }
    }

    /// The items between the commas of `list`.
    fn items(&mut self, list: Extent, mut read: impl FnMut(&mut Self, Extent)) {
        let mut first = *list.start();
        while first <= *list.end() {
            let end = self.find(first, b",;[]");
            read(self, first..=end - 1);
            first = end + 1;
        }
    }

    fn comments_after(&self, at: usize) -> Gap {
        let (start, end) = (self.tokens[at].span.end, self.tokens[at + 1].span.start);
        let gap = &self.file.source().as_bytes()[start as usize..end as usize];
        match gap.trim_ascii_start().is_empty() {
            true => Gap::default(),
            false => self.file.comments_after(start),
        }
    }

    /// Runs `read` with a longer path.
    fn within(&mut self, steps: &[u32], read: impl FnOnce(&mut Self)) {
        let length = self.path.0.len();
        steps.iter().for_each(|it| self.path.varint((*it).into()));
        read(self);
        self.path.0.truncate(length);
    }

    /// Records a location without comments, at `steps` from the current path.
    fn part(&mut self, steps: &[u32], extent: Extent) {
        let open = self.open_location(steps, extent);
        self.wire.close(open);
    }

    fn token(&mut self, number: u32, at: usize) {
        self.part(&[number], at..=at);
    }

    /// Records a location with the comments of `statement`.
    fn commented(&mut self, steps: &[u32], statement: Statement) {
        let open = self.open_location(steps, statement.extent());
        let mut after = self.comments_after(statement.terminator);
        let trailing = after.trailing.take();
        let before = std::mem::replace(&mut self.upcoming, after);
        for (number, comment) in [
            (location::LEADING_COMMENTS, before.leading),
            (location::TRAILING_COMMENTS, trailing),
        ] {
            if let Some(comment) = comment.filter(|it| !it.is_empty()) {
                self.wire.bytes(number, comment);
            }
        }
        for comment in before.detached {
            (self.wire).bytes(location::LEADING_DETACHED_COMMENTS, comment);
        }
        self.wire.close(open);
    }

    fn open_location(&mut self, steps: &[u32], extent: Extent) -> Open {
        let (first, last) = (self.tokens[*extent.start()], self.tokens[*extent.end()]);
        self.open_span(steps, first, last)
    }

    fn open_span(&mut self, steps: &[u32], first: Token, last: Token) -> Open {
        let wire = &mut *self.wire;
        let open = wire.open(source_code_info::LOCATION);
        let path = wire.open(location::PATH);
        wire.0.extend_from_slice(&self.path.0);
        steps.iter().for_each(|it| wire.varint((*it).into()));
        wire.close_unless_empty(path);
        let span = wire.open(location::SPAN);
        wire.varint(first.line.into());
        wire.varint(first.column.into());
        if last.line != first.line {
            wire.varint(last.line.into());
        }
        wire.varint(last.end_column.into());
        wire.close(span);
        open
    }
}
