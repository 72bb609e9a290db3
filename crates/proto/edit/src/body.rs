//! The statements of a block or a file, and the place for another among them.

use proto_index::{Edit, SchemaFile};
use proto_syntax::Span;

use crate::extent::{Extent, Gap, indent_at, indent_unit, line_after, starts_line};
use crate::snippet::Snippet;

/// The kinds of statement, in the order that they usually have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Syntax,
    Package,
    Import,
    Option,
    /// A field, a oneof, a value or an RPC.
    Member,
    /// `reserved` or `extensions`.
    Range,
    Definition,
}

impl Kind {
    /// By the first two tokens of a statement.
    pub(crate) fn of(first: &str, second: &str) -> Kind {
        match (first, second) {
            ("syntax" | "edition", "=") => Kind::Syntax,
            (_, "=" | "." | ";" | "") => Kind::Member,
            ("package", _) => Kind::Package,
            ("import", _) => Kind::Import,
            ("option", _) => Kind::Option,
            ("reserved" | "extensions", _) => Kind::Range,
            ("message" | "enum" | "service" | "extend", _)
            | ("export" | "local", "message" | "enum") => Kind::Definition,
            _ => Kind::Member,
        }
    }
}

pub(crate) struct Body<'a> {
    file: SchemaFile<'a>,
    /// The end of the `{`, or 0 for a file.
    start: u32,
    pub(crate) statements: Vec<Extent>,
}

impl<'a> Body<'a> {
    /// That of the statement `block`, or with none that of the file.
    pub(crate) fn of(file: SchemaFile<'a>, block: Option<Extent>) -> Body<'a> {
        let syntax = file.syntax();
        let start = block.and_then(|block| {
            // The options of a group come before its body.
            let mut depth = 0;
            syntax.spans_from(block.code.start).find(|it| {
                depth += i32::from(syntax.text(*it) == "[") - i32::from(syntax.text(*it) == "]");
                depth == 0 && syntax.text(*it) == "{"
            })
        });
        let start = start.map_or(0, |brace| brace.end);
        let (mut statements, mut end) = (Vec::new(), start);
        while let Some(token) = syntax.spans_from(end).next()
            && syntax.text(token) != "}"
        {
            statements.push(Extent::after(syntax, end));
            end = statements[statements.len() - 1].code.end;
        }
        Body {
            file,
            start,
            statements,
        }
    }

    pub(crate) fn statement_at(&self, offset: u32) -> Option<Extent> {
        self.statements.iter().copied().find(|it| it.holds(offset))
    }

    pub(crate) fn kind(&self, statement: Extent) -> Kind {
        let syntax = self.file.syntax();
        let mut words = (syntax.spans_from(statement.code.start)).map(|it| syntax.text(it));
        Kind::of(
            words.next().unwrap_or_default(),
            words.next().unwrap_or_default(),
        )
    }

    /// Puts `snippet` after the last statement of its kind, set out as that one is.
    pub(crate) fn insertion(&self, snippet: &Snippet) -> Edit {
        let (syntax, source) = (self.file.syntax(), self.file.syntax().source());
        let last = |is_wanted: &dyn Fn(Kind) -> bool| {
            (self.statements.iter()).rposition(|it| is_wanted(self.kind(*it)))
        };
        let position = match snippet.kind {
            Kind::Definition => self.statements.len().checked_sub(1),
            own => last(&|it| it == own).or_else(|| last(&|it| it < own)),
        };
        let anchor = position.map(|it| self.statements[it]);
        let opening = Gap::after(syntax, self.start);
        let offset = match (anchor, opening.comments.last()) {
            (Some(anchor), _) => anchor.commented.end,
            (None, Some(comment)) if self.statements.is_empty() => comment.end,
            (None, _) => opening.trailing_end(),
        };
        let unit = indent_unit(self.file);
        let outer = indent_at(source, self.start);
        let neighbour =
            (anchor.iter().chain(&self.statements)).find(|it| starts_line(source, it.code.start));
        let indent = match neighbour {
            Some(it) => indent_at(source, it.code.start).to_owned(),
            None if self.start == 0 => String::new(),
            None => format!("{outer}{unit}"),
        };
        let text = snippet.laid_out(&indent, unit);
        if offset == 0 {
            return Edit::insert(0, text + if source.is_empty() { "\n" } else { "\n\n" });
        }

        let rest = line_after(source, offset);
        let blanks = Span {
            start: offset,
            end: offset + (rest.len() - rest.trim_start().len()) as u32,
        };
        let is_spaced = position.is_some_and(|position| {
            let anchor = self.statements[position];
            let earlier = position.checked_sub(1).map(|it| self.statements[it]);
            let lines = |start, end| syntax.line(end) - syntax.line(start);
            snippet.kind == Kind::Definition
                || self.kind(anchor) != snippet.kind
                || lines(anchor.code.end, anchor.commented.end) > 0
                || earlier.is_some_and(|it| lines(it.commented.end, anchor.commented.start) > 1)
        });
        let above = match is_spaced || anchor.is_none() && starts_line_comment(&opening, source) {
            true => "\n\n",
            false => "\n",
        };
        match rest.trim_start() {
            "" => Edit::insert(blanks.end, format!("{above}{indent}{text}")),
            _ if anchor.is_some() && snippet.fits_in_a_line() => {
                Edit::insert(offset, format!(" {text}"))
            }
            next => {
                let below = if next.starts_with('}') {
                    outer
                } else {
                    &indent
                };
                Edit::replace(blanks, format!("\n{indent}{text}\n{below}"))
            }
        }
    }
}

/// Whether a comment on a line of its own comes last, which would lead what is put below it.
fn starts_line_comment(gap: &Gap, source: &str) -> bool {
    let is_empty_body = !source[gap.span.end as usize..].starts_with(|it| it != '}');
    is_empty_body && (gap.comments.last()).is_some_and(|it| starts_line(source, it.start))
}
