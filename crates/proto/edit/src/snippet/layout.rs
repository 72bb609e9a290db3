//! Indents text by its brackets, however it was indented before.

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
    for line in source.split('\n') {
        let end = start + line.len() as u32;
        while comments.next_if(|it| it.end <= start).is_some() {}
        let content = match comments.peek().filter(|it| it.start < start) {
            Some(comment) => (line.strip_prefix(indent_at(source, comment.start))).unwrap_or(line),
            None => {
                let content = line.trim_start();
                let goes_on =
                    previous == "=" || previous.ends_with('"') && content.starts_with('"');
                level = match open.last() {
                    Some(outer) if content.starts_with(['}', ']', ')']) => *outer,
                    outer => outer.map_or(0, |it| it + 1) + usize::from(goes_on),
                };
                content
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
