//! Where a statement begins and ends, with its comments and without.

use proto_index::{Item, SchemaFile, statement};
use proto_syntax::{File, Span};

use crate::subject::{Subject, oneof};

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// From its first token to its `;` or `}`.
    pub(crate) code: Span,
    /// With the comments that lead and trail it. A comment that a blank line sets apart is not its own.
    pub(crate) commented: Span,
}

impl Extent {
    /// That of a file is its first statement.
    pub(crate) fn of(item: Item) -> Extent {
        let syntax = item.file().syntax();
        let gap = syntax.gap_before(item.comment_place().unwrap_or_default());
        Extent::after(syntax, gap.start)
    }

    /// `None` for a file or a package, which is no statement.
    pub(crate) fn of_subject(subject: &Subject) -> Option<Extent> {
        match *subject {
            Subject::Item(Item::File(_)) | Subject::Package(_) => None,
            Subject::Item(item) => Some(Extent::of(item)),
            Subject::Oneof(message, position) => {
                let syntax = subject.file()?.syntax();
                let gap = syntax.gap_before(oneof(message, position).comments);
                Some(Extent::after(syntax, gap.start))
            }
        }
    }

    /// The statement that follows the token which ends at `offset`.
    pub(crate) fn after(syntax: &File, offset: u32) -> Extent {
        let before = Gap::after(syntax, offset);
        let mut code = statement::starting_at(syntax, before.span.end);
        if syntax.source()[code.end as usize..].starts_with(';') {
            code.end += 1;
        }
        let mut start = code.start;
        for comment in before.comments[before.on_the_line()..].iter().rev() {
            if before.newlines(comment.end, start) > 1 {
                break;
            }
            start = comment.start;
        }
        let end = Gap::after(syntax, code.end).trailing_end();
        Extent {
            code,
            commented: Span { start, end },
        }
    }

    pub(crate) fn holds(self, offset: u32) -> bool {
        statement::holds(self.code, offset)
    }

    /// What to delete with it: its lines, and a blank one that would be left over.
    pub(crate) fn removal(self, file: SchemaFile) -> Span {
        let Span { start, end } = statement::removal(file.syntax(), self.commented).span;
        let source = file.syntax().source();
        let (before, after) = (&source[..start as usize], &source[end as usize..]);
        let is_last = after.trim_start_matches([' ', '\t']).starts_with('}') || after.is_empty();
        let is_first = before.trim_end().ends_with('{') && before.ends_with('\n');
        let blank_before = ["\n\n", "\n\r\n"]
            .iter()
            .find(|it| is_last && before.ends_with(*it));
        let blank_after = ["\n", "\r\n"]
            .iter()
            .find(|it| is_first && after.starts_with(*it));
        Span {
            start: start - blank_before.map_or(0, |it| it.len() as u32 - 1),
            end: end + blank_after.map_or(0, |it| it.len() as u32),
        }
    }
}

/// The blanks and comments between two tokens.
pub(crate) struct Gap<'a> {
    source: &'a str,
    pub(crate) span: Span,
    /// Without their line ends.
    pub(crate) comments: Vec<Span>,
}

impl<'a> Gap<'a> {
    pub(crate) fn after(syntax: &'a File, start: u32) -> Gap<'a> {
        let source = syntax.source();
        let end = (syntax.token_starts(start).next()).unwrap_or(source.len() as u32);
        let (mut comments, mut done) = (Vec::new(), start as usize);
        while let Some(slash) = source[done..end as usize].find('/') {
            let rest = &source[done + slash..end as usize];
            let length = match rest.strip_prefix("/*") {
                Some(inside) => inside.find("*/").map_or(rest.len(), |it| it + 4),
                None => rest.lines().next().map_or(1, str::len),
            };
            done += slash + length;
            comments.push(Span {
                start: (done - length) as u32,
                end: done as u32,
            });
        }
        Gap {
            source,
            span: Span { start, end },
            comments,
        }
    }

    fn newlines(&self, start: u32, end: u32) -> usize {
        self.source[start as usize..end as usize]
            .matches('\n')
            .count()
    }

    /// How many comments are on the line of the token before, or go on below one in its column.
    fn on_the_line(&self) -> usize {
        let column = |offset| line_before(self.source, offset).chars().count();
        let (mut end, mut last_column) = (self.span.start, None);
        let goes_on = |comment: &&Span| {
            let goes_on = match self.newlines(end, comment.start) {
                0 => self.span.start > 0,
                1 => last_column == Some(column(comment.start)),
                _ => false,
            };
            (end, last_column) = (comment.end, Some(column(comment.start)));
            goes_on
        };
        self.comments.iter().take_while(goes_on).count()
    }

    /// The end of the comments that trail the token before. As for protoc, those on the next lines
    /// do if nothing stands directly below them.
    pub(crate) fn trailing_end(&self) -> u32 {
        if let Some(last) = self.comments[..self.on_the_line()].last() {
            return last.end;
        }
        let mut end = self.span.start;
        for comment in &self.comments {
            if self.newlines(end, comment.start) > 1 {
                break;
            }
            end = comment.end;
        }
        let next = self.comments.iter().find(|it| it.start >= end);
        let next = next.map_or(self.span.end, |it| it.start);
        let stands_apart =
            self.newlines(end, next) > 1 || self.source[next as usize..].starts_with('}');
        match stands_apart && self.source[..self.span.start as usize].ends_with(';') {
            true => end,
            false => self.span.start,
        }
    }
}

/// The part of its line that is before `offset`.
pub(crate) fn line_before(source: &str, offset: u32) -> &str {
    source[..offset as usize]
        .rsplit('\n')
        .next()
        .unwrap_or_default()
}

/// The part of its line that is after `offset`, without the line end.
pub(crate) fn line_after(source: &str, offset: u32) -> &str {
    source[offset as usize..].lines().next().unwrap_or_default()
}

pub(crate) fn starts_line(source: &str, offset: u32) -> bool {
    line_before(source, offset).trim().is_empty()
}

/// The blanks that the line of `offset` begins with.
pub(crate) fn indent_at(source: &str, offset: u32) -> &str {
    let line = line_before(source, offset);
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// What the file indents one level by.
pub(crate) fn indent_unit(file: SchemaFile<'_>) -> &str {
    let source = file.syntax().source();
    let steps = file.symbols().filter_map(|item| {
        let [outer, inner] = [item, item.members().next()?].map(|it| it.name_span().start);
        indent_at(source, inner).strip_prefix(indent_at(source, outer))
    });
    let shortest = steps.filter(|it| !it.is_empty()).min_by_key(|it| it.len());
    shortest.unwrap_or("  ")
}
