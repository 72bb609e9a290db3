//! A file's tokens, with their lines and columns as protoc counts them.

use proto_index::SchemaFile;
use proto_syntax::Span;

const TAB_WIDTH: u32 = 8;

/// Lines and columns start at 0. A column counts bytes, and a tab goes to the next stop.
#[derive(Clone, Copy, Default)]
pub(crate) struct Token {
    pub(super) span: Span,
    pub(super) line: u32,
    pub(super) column: u32,
    pub(super) end_column: u32,
    pub(super) first_byte: u8,
    /// The position of the `}` of a `{`. Any other token has its own position here.
    pub(super) closer: u32,
}

/// The last token is an empty one, at the end of the file.
pub(crate) fn tokens(file: SchemaFile) -> Vec<Token> {
    // protoc counts the bytes of a byte order mark as columns.
    let first_column: u32 = if file.has_utf8_mark() { 3 } else { 0 };
    let file = file.syntax();
    let source = file.source().as_bytes();
    let mut breaks = memchr::memchr2_iter(b'\n', b'\t', source).peekable();
    // The column of an offset is that offset less this, which a tab can take below zero.
    let (mut line, mut origin) = (0, first_column.wrapping_neg());
    let mut place = |offset: u32| {
        while let Some(at) = breaks.next_if(|at| *at < offset as usize) {
            let mut column = 0;
            match source[at] {
                b'\n' => line += 1,
                _ => column = ((at as u32).wrapping_sub(origin) + 1).next_multiple_of(TAB_WIDTH),
            }
            origin = (at as u32 + 1).wrapping_sub(column);
        }
        (line, offset.wrapping_sub(origin))
    };
    let (start, end) = (source.len() as u32, source.len() as u32);
    let (mut tokens, mut open) = (Vec::<Token>::with_capacity(source.len() / 8), Vec::new());
    for (position, span) in (0..).zip(file.spans_from(0).chain([Span { start, end }])) {
        let first_byte = source.get(span.start as usize).copied().unwrap_or_default();
        if first_byte == b'{' {
            open.push(position);
        } else if let Some(opener) = open.pop_if(|_| first_byte == b'}') {
            tokens[opener as usize].closer = position;
        }
        let (line, column) = place(span.start);
        tokens.push(Token {
            span,
            line,
            column,
            end_column: place(span.end).1,
            first_byte,
            closer: position,
        });
    }
    tokens
}
