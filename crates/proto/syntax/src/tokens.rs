//! Finds the parts of a declaration whose place the tree does not keep.

use crate::lexer::Lexer;
use crate::{Comments, File};

impl Comments {
    /// The end of the declaration's `;` or `{`.
    pub fn head_end(self) -> u32 {
        self.after
    }
}

impl File {
    /// Where each token begins, from `offset` on.
    pub fn token_starts(&self, offset: u32) -> impl Iterator<Item = u32> {
        Lexer::new(&self.source()[offset as usize..]).map(move |token| offset + token.span.start)
    }

    /// Where the first token of the declaration with these comments begins.
    pub fn declaration_start(&self, comments: Comments) -> u32 {
        let first = self.token_starts(comments.before).next();
        first.unwrap_or(comments.before)
    }
}
