//! Indents text by its brackets. Only the lines that go on with a statement keep their own offset.

use proto_syntax::File;

use crate::extent::{Gap, indent_at};

/// The first line gets no `indent`, since it goes where one already is.
pub(super) fn indented(text: &File, indent: &str, unit: &str) -> String {
    let source = text.source();
    let ends = [0].into_iter().chain(text.spans_from(0).map(|it| it.end));
    let mut comments = ends
        .flat_map(|end| Gap::after(text, end).comments)
        .peekable();
    let mut tokens = text.spans_from(0).peekable();
    // Each open bracket has the level of the line that it is on.
    let mut open: Vec<usize> = Vec::new();
    let (mut lines, mut start, mut previous, mut level) = (Vec::new(), 0, "", 0);
    // How the last line that was set out by its brackets was indented.
    let mut margin = "";
    for line in source.split('\n') {
        let end = start + line.len() as u32;
        while comments.next_if(|it| it.end <= start).is_some() {}
        let content = match comments.peek().filter(|it| it.start < start) {
            Some(comment) => (line.strip_prefix(indent_at(source, comment.start))).unwrap_or(line),
            None => {
                let content = line.trim_start();
                let hanging = (line.strip_prefix(margin))
                    .filter(|it| it.starts_with([' ', '\t']) && hangs_below(previous, content));
                let goes_on =
                    previous == "=" || previous.ends_with('"') && content.starts_with('"');
                if hanging.is_none() && !content.is_empty() {
                    margin = &line[..line.len() - content.len()];
                    level = match open.last() {
                        Some(outer) if content.starts_with(['}', ']', ')']) => *outer,
                        outer => outer.map_or(0, |it| it + 1) + usize::from(goes_on),
                    };
                }
                hanging.unwrap_or(content)
            }
        };
        // The body of an RPC is set out from its first line.
        let hang = usize::from(previous == ")" && content.starts_with("returns"));
        lines.push(match content.trim_end() {
            content if content.is_empty() || start == 0 => content.to_owned(),
            content => format!(
                "{indent}{}{content}",
                unit.repeat(hang + level.min(proto_syntax::MAX_NESTING))
            ),
        });
        while let Some(token) = tokens.next_if(|it| it.start < end) {
            previous = text.text(token);
            match previous {
                "{" | "[" | "(" => open.push(level),
                "}" | "]" | ")" => level = level.min(open.pop().unwrap_or_default()),
                _ => {}
            }
        }
        start = end + 1;
    }
    lines.join("\n")
}

/// Whether `line` can go on with the statement, or the trailing comment, of the token `previous`.
fn hangs_below(previous: &str, line: &str) -> bool {
    match previous {
        "" | "{" | "[" | "}" => false,
        ";" => line.starts_with("//"),
        _ => !line.is_empty() && !line.starts_with(['}', ']', ')']),
    }
}
