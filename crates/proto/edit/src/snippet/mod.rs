//! The `text` of an action, made into whole statements.
//!
//! It gets the last `;` that it lacks, and a placeholder for each number that it lacks. What is
//! wrong with it beyond that is left for the check of the edited file to say.

mod layout;

use std::collections::BTreeSet;

use proto_index::Item;
use proto_syntax::{File, Span};

use crate::MAX_TEXT_BYTES;
use crate::body::Kind;
use crate::error::{Result, refuse};
use crate::extent::Gap;

/// These are numbers that are never given out, spelt as nobody would.
pub(crate) const NO_FIELD_NUMBER: &str = "0x00000000000";
pub(crate) const NO_VALUE_NUMBER: &str = "-0x00000000001";

/// What the statements of a block declare.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    Fields,
    Values,
    Other,
}

pub(crate) struct Snippet {
    /// Parsed only for its tokens.
    text: File,
    /// That of its first statement.
    pub(crate) kind: Kind,
    /// What its outermost statements declare.
    pub(crate) names: Vec<String>,
    /// Its plain `import` statements, which belong at the top of the file, are taken out.
    pub(crate) imports: BTreeSet<String>,
}

impl Snippet {
    pub(crate) fn read(given: &str, place: Holds) -> Result<Snippet> {
        if given.len() > MAX_TEXT_BYTES {
            refuse!(
                "text is longer than the limit of {} KiB.",
                MAX_TEXT_BYTES >> 10
            );
        }
        let given = given.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let given = without_fence(given.trim());
        // A comment that is never closed would swallow this `;`, and then the file's own text.
        let file = proto_syntax::parse(format!("{given}\n;/**/"));
        let mut tokens: Vec<_> = file.spans_from(0).collect();
        if tokens
            .pop()
            .is_none_or(|last| last.start as usize <= given.len())
        {
            refuse!("text has a `/*` comment that is not closed.");
        }
        if tokens.is_empty() {
            refuse!("text has no statement. Give .proto source, such as `string title;`.");
        }
        let mut reader = Reader {
            file: &file,
            tokens,
            edits: Vec::new(),
            kind: None,
            names: Vec::new(),
            imports: BTreeSet::new(),
        };
        reader.read(place)?;
        let (mut text, mut done) = (String::new(), 0);
        for (span, new) in &reader.edits {
            text += &given[done..span.start as usize];
            text += new;
            done = span.end as usize;
        }
        text += &given[done..];
        Ok(Snippet {
            text: proto_syntax::parse(text.trim().to_owned()),
            kind: reader.kind.unwrap_or(Kind::Import),
            names: reader.names,
            imports: reader.imports,
        })
    }

    /// Whether it had nothing but imports.
    pub(crate) fn is_empty(&self) -> bool {
        self.text.spans_from(0).next().is_none()
    }

    /// Refuses the whole of `holder` where a part of it is wanted, which would nest it in itself.
    pub(crate) fn check_is_part_of(&self, holder: Item) -> Result<()> {
        let words = self.text.spans_from(0).take(3).map(|it| self.text.text(it));
        if matches!(holder, Item::Message(_)) && words.eq(["message", &holder.name(), "{"]) {
            refuse!(
                "text is a whole `{0}`, and would be nested in `{0}`. Give only what goes inside it, or use replace with the name {1}.",
                holder.name(),
                holder.full_name()
            );
        }
        Ok(())
    }

    /// Whether a comment comes before its first token or after its last.
    pub(crate) fn has_comments(&self) -> bool {
        let end = self.text.spans_from(0).last().map_or(0, |it| it.end);
        [0, end]
            .iter()
            .any(|it| !Gap::after(&self.text, *it).comments.is_empty())
    }

    /// Whether other statements can share its line.
    pub(crate) fn fits_in_a_line(&self) -> bool {
        !self.text.source().contains('\n') && !self.has_comments()
    }

    /// Each line but the first begins with `indent`, and with one `unit` for each level.
    pub(crate) fn laid_out(&self, indent: &str, unit: &str) -> String {
        layout::indented(&self.text, indent, unit)
    }
}

fn without_fence(text: &str) -> &str {
    let inside = text
        .strip_prefix("```")
        .and_then(|it| it.strip_suffix("```"));
    inside
        .and_then(|it| it.split_once('\n'))
        .map_or(text, |(_, code)| code.trim())
}

struct Reader<'a> {
    file: &'a File,
    tokens: Vec<Span>,
    edits: Vec<(Span, String)>,
    kind: Option<Kind>,
    names: Vec<String>,
    imports: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    /// Empty past the end.
    fn word(&self, position: usize) -> &'a str {
        (self.tokens.get(position)).map_or("", |it| self.file.text(*it))
    }

    fn append_to(&mut self, position: usize, text: String) {
        let end = self.tokens[position].end;
        self.edits.push((Span { start: end, end }, text));
    }

    fn read(&mut self, place: Holds) -> Result<()> {
        let (mut blocks, mut position) = (vec![place], 0);
        while let Some(&holds) = blocks.last()
            && position < self.tokens.len()
        {
            if let word @ (";" | "}") = self.word(position) {
                blocks.truncate(blocks.len() - usize::from(word == "}"));
                position += 1;
                continue;
            }
            let end = self.end_of_head(position)?;
            self.read_head(position, end, holds, blocks.len() == 1);
            if self.word(end) == "{" {
                blocks.push(
                    match (self.word(position), self.word(end.saturating_sub(2))) {
                        ("service" | "rpc", _) => Holds::Other,
                        (_, "enum") => Holds::Values,
                        _ => Holds::Fields,
                    },
                );
            }
            position = end + usize::from(self.word(end) != "}");
        }
        if blocks.len() != 1 {
            refuse!("The braces of text do not match. Give whole statements.");
        }
        Ok(())
    }

    /// The position of the `;`, the `{` of the body, or whatever cuts the statement short.
    fn end_of_head(&self, start: usize) -> Result<usize> {
        let mut depth = 0;
        for position in start..self.tokens.len() {
            let is_value = position > start && self.word(position - 1) == "=";
            match self.word(position) {
                ";" | "}" | "{" if depth == 0 && !is_value => return Ok(position),
                "[" | "{" => depth += 1,
                "]" | "}" => depth -= 1,
                _ => {}
            }
        }
        if depth != 0 {
            refuse!("The brackets of text do not match. Give whole statements.");
        }
        Ok(self.tokens.len())
    }

    fn read_head(&mut self, start: usize, end: usize, holds: Holds, is_outermost: bool) {
        let (first, second) = (self.word(start), self.word(start + 1));
        let kind = Kind::of(first, second);
        if is_outermost
            && kind == Kind::Import
            && second.len() > 1
            && second.starts_with(['"', '\''])
        {
            self.imports
                .insert(second[1..].trim_end_matches(['"', '\'']).to_owned());
            let last = self.tokens.get(end).unwrap_or(&self.tokens[end - 1]);
            let span = Span {
                end: last.end,
                ..self.tokens[start]
            };
            return self.edits.push((span, String::new()));
        }
        let after_name = (start..end).find(|it| matches!(self.word(*it), "=" | "[" | "("));
        let after_name = after_name.unwrap_or(end);
        if after_name == start {
            return;
        }
        if is_outermost {
            self.kind.get_or_insert(kind);
            if matches!(kind, Kind::Member | Kind::Definition) {
                self.names.push(self.word(after_name - 1).to_owned());
            }
        }
        let has_number = !matches!(first, "oneof" | "rpc") && kind == Kind::Member;
        match holds {
            _ if !has_number || self.word(after_name) == "=" => {}
            Holds::Fields => self.append_to(after_name - 1, format!(" = {NO_FIELD_NUMBER}")),
            Holds::Values => self.append_to(after_name - 1, format!(" = {NO_VALUE_NUMBER}")),
            Holds::Other => {}
        }
        if matches!(self.word(end), "" | "}") {
            self.append_to(end - 1, ";".to_owned());
        }
    }
}
