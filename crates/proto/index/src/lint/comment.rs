//! The comment that leads a statement, as buf's compiler finds it. protoc differs: it also takes
//! a comment that stands on the statement's own line.

use proto_syntax::{File, Span};

/// A run of `//` lines or one `/* */`, with its markers.
#[derive(Clone, Copy)]
pub(super) struct Comment<'a> {
    pub(super) start: u32,
    text: &'a str,
}

impl<'a> Comment<'a> {
    /// The comment that ends on the line above the end of `gap`, which lies between two tokens.
    pub(super) fn leading(file: &'a File, gap: Span) -> Option<Comment<'a>> {
        let text = file.text(gap);
        let mut last: Option<(usize, usize)> = None;
        let breaks = |from: usize, to: usize| text[from..to].matches('\n').count();
        let mut at = 0;
        // The run that a `//` line joins, if it stands right below.
        let mut run = None;
        while let Some(start) = text[at..].find('/').map(|slash| at + slash) {
            let breaks_before = breaks(at, start);
            let rest = &text[start..];
            if rest.starts_with("//") {
                at = start + rest.find('\n').unwrap_or(rest.len());
                let first = run.filter(|_| breaks_before == 1).unwrap_or(start);
                let is_beside_token = gap.start > 0 && !text[..start].contains('\n');
                run = (!is_beside_token).then_some(first);
                last = (!is_beside_token || last.is_some()).then_some((first, at));
            } else {
                at = start + rest.get(2..)?.find("*/")? + 4;
                (run, last) = (None, Some((start, at)));
            }
        }
        let (start, end) = last.filter(|&(_, end)| breaks(end, text.len()) == 1)?;
        Some(Comment {
            start: gap.start + start as u32,
            text: &text[start..end],
        })
    }

    /// The lines without their markers, margins and blanks.
    pub(super) fn lines(self) -> impl Iterator<Item = &'a str> {
        let (body, margin) = match self.text.strip_prefix("/*") {
            Some(body) => (&body[..body.len() - 2], "*"),
            None => (&self.text[2..], "//"),
        };
        body.lines().enumerate().map(move |(number, line)| {
            let inside = line.trim_start().strip_prefix(margin);
            inside.filter(|_| number > 0).unwrap_or(line).trim()
        })
    }
}
