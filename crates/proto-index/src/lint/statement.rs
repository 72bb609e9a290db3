//! The ranges of whole statements. The tree holds only names, so these are found for each finding.

use proto_syntax::{Comments, File, Span};

pub(super) fn holds(span: Span, offset: u32) -> bool {
    (span.start..span.end).contains(&offset)
}

/// The statement whose first token is at `start`, up to its `;` or the `}` of its body.
pub(super) fn starting_at(file: &File, start: u32) -> Span {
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
pub(super) fn around(file: &File, from: u32, offset: u32) -> Span {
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
pub(super) fn declaration(file: &File, comments: Comments) -> Span {
    starting_at(file, file.gap_before(comments).end)
}

/// The `package` statement.
pub(super) fn package(file: &File) -> Option<Span> {
    Some(around(file, 0, file.tree().package?.0.start))
}
