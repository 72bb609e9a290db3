//! Finds which `{` lost its `}`.
//!
//! Counting alone blames the outermost block, and makes every later declaration a child of the
//! broken one. Indentation tells which block its author left open.

use crate::lexer::{Kind, Lexer};

/// Where a block starts, and how far its declaration is indented.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub(crate) offset: u32,
    pub(crate) indent: u32,
}

/// The offsets of the blocks that have no `}`, in order. `unopened` are those that have no `{`.
pub(crate) fn unclosed(source: &str, unopened: &[Opening]) -> Vec<u32> {
    let balance: isize = Lexer::new(source)
        .map(|token| match token.kind {
            Kind::Symbol(b'{') => 1,
            Kind::Symbol(b'}') => -1,
            _ => 0,
        })
        .sum();
    let Ok(missing @ 1..) = usize::try_from(balance + unopened.len() as isize) else {
        return Vec::new();
    };

    let mut unclosed = Vec::new();
    let mut open: Vec<(u32, u32)> = Vec::new();
    let mut unopened = unopened.iter().peekable();
    let mut statement_indent = None;
    for token in Lexer::new(source) {
        if let Some(block) = unopened.next_if(|block| block.offset <= token.span.start) {
            open.push((block.offset, block.indent));
            statement_indent = None;
        }
        // A declaration may wrap onto deeper lines, and a line of a value may end with no `;`.
        let indent = token
            .indent
            .min(*statement_indent.get_or_insert(token.indent));
        match token.kind {
            Kind::Symbol(b'{') => open.push((token.span.start, indent)),
            Kind::Symbol(b'}') => {
                // A `}` that lines up with an outer block is that block's.
                while let [.., (_, outer_indent), (offset, inner_indent)] = open[..]
                    && token.starts_line
                    && unclosed.len() < missing
                    && inner_indent > token.indent
                    && outer_indent >= token.indent
                {
                    unclosed.push(offset);
                    open.pop();
                }
                open.pop();
            }
            Kind::Symbol(b';') => {}
            _ => continue,
        }
        statement_indent = None;
    }
    unclosed.extend(open.iter().map(|(offset, _)| offset));
    unclosed.sort_unstable();
    unclosed
}
