//! The ranges of whole statements. The tree holds only names, so these are found for each finding.

use proto_syntax::{Comments, File, Span};

use crate::Edit;

pub fn holds(span: Span, offset: u32) -> bool {
    (span.start..span.end).contains(&offset)
}

/// The statement whose first token is at `start`, up to its `;` or the `}` of its body.
pub fn starting_at(file: &File, start: u32) -> Span {
    let (mut depth, mut end, mut previous) = (0, start, "");
    // The braces of an option's value are followed by the statement's own `;`.
    let mut has_body = true;
    for span in file.spans_from(start) {
        let token = file.text(span);
        end = span.end;
        match token {
            "{" | "[" => {
                has_body &= depth > 0 || previous != "=";
                depth += 1;
            }
            "}" | "]" => depth -= 1,
            _ => {}
        }
        if depth <= 0 && (token == ";" || token == "}" && has_body) {
            break;
        }
        previous = token;
    }
    Span { start, end }
}

/// The statement that `offset` is in the head of. The search begins at the token `from`.
pub fn around(file: &File, from: u32, offset: u32) -> Span {
    let (mut start, mut is_first) = (from, true);
    for span in file.spans_from(from).take_while(|it| it.start <= offset) {
        if is_first {
            start = span.start;
        }
        is_first = matches!(file.text(span), ";" | "{" | "}");
    }
    starting_at(file, start)
}

/// The declaration that has these comments.
pub fn declaration(file: &File, comments: Comments) -> Span {
    starting_at(file, file.gap_before(comments).end)
}

/// The `package` statement.
pub fn package(file: &File) -> Option<Span> {
    Some(around(file, 0, file.tree().package?.0.start))
}

/// Removes a statement, and its line if nothing else stands there. Comments stay.
pub fn removal(file: &File, statement: Span) -> Edit {
    let source = file.source();
    let before = source[..statement.start as usize].trim_end_matches([' ', '\t']);
    let after = source[statement.end as usize..].trim_start_matches([' ', '\t']);
    let next_line = after.strip_prefix('\n').or(after.strip_prefix("\r\n"));
    let (start, after) = match next_line {
        Some(next_line) if before.is_empty() || before.ends_with('\n') => {
            // An import that stood between two blank lines leaves one.
            let follows_blank = before.ends_with("\n\n") || before.ends_with("\n\r\n");
            let blank = next_line
                .strip_prefix('\n')
                .or(next_line.strip_prefix("\r\n"));
            (
                before.len(),
                blank.filter(|_| follows_blank).unwrap_or(next_line),
            )
        }
        _ => (statement.start as usize, after),
    };
    Edit {
        span: Span {
            start: start as u32,
            end: (source.len() - after.len()) as u32,
        },
        text: String::new(),
    }
}
