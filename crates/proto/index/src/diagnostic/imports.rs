//! The edits that add imports to a file and drop others.

use proto_syntax::{ImportKind, Span};

use super::statement;
use crate::Edit;
use crate::schema::{Import, SchemaFile};

impl SchemaFile<'_> {
    /// Each new import goes beside the one that is most like it, so a sorted block stays sorted,
    /// also where blank lines divide it. `added` must be in order.
    pub fn import_edits(self, added: &[&str], dropped: &[&str]) -> Vec<Edit> {
        let syntax = self.syntax();
        let is_crlf = (syntax.source().split_once('\n')).is_some_and(|(it, _)| it.ends_with('\r'));
        let newline = if is_crlf { "\r\n" } else { "\n" };
        let (gone, kept): (Vec<_>, Vec<_>) =
            self.imports().partition(|it| dropped.contains(&it.name));
        let mut runs = self.runs(&gone).into_iter();
        let lines = added.iter().map(|name| format!("import \"{name}\";"));
        let mut edits = Vec::new();
        if !kept.is_empty() {
            let places = added.iter().zip(lines);
            edits.extend(places.map(|(name, line)| self.beside(&kept, name, line, newline)));
        } else if !added.is_empty() {
            let block = lines.collect::<Vec<_>>().join(newline);
            edits.push(match runs.next() {
                Some(run) => Edit::replace(run, block),
                None => self.first_imports(block, &newline.repeat(2)),
            });
        }
        edits.extend(runs.map(|run| statement::removal(syntax, run)));
        edits
    }

    fn statement_of(self, import: &Import) -> Span {
        statement::around(self.syntax(), 0, import.offset)
    }

    /// The statements, with those joined that only blanks divide.
    fn runs(self, imports: &[Import]) -> Vec<Span> {
        let mut runs: Vec<_> = imports.iter().map(|it| self.statement_of(it)).collect();
        runs.dedup_by(|later, earlier| {
            let between = &self.syntax().source()[earlier.end as usize..later.start as usize];
            let is_joined = between.trim().is_empty();
            if is_joined {
                earlier.end = later.end;
            }
            is_joined
        });
        runs
    }

    fn beside(self, imports: &[Import], name: &str, line: String, newline: &str) -> Edit {
        // Those for options must stay last.
        let plain = || imports.iter().filter(|it| it.kind != ImportKind::Option);
        let earlier = plain().filter(|it| it.name < name).max_by_key(|it| it.name);
        let later = plain().filter(|it| it.name > name).min_by_key(|it| it.name);
        let likeness = |import: &Import| {
            let parts = import.name.split('/').zip(name.split('/'));
            parts.take_while(|(a, b)| a == b).count()
        };
        match earlier.filter(|it| later.is_none_or(|later| likeness(it) >= likeness(later))) {
            Some(earlier) => self.after(self.statement_of(earlier), format!("{newline}{line}")),
            None => {
                let start = self.statement_of(later.unwrap_or(&imports[0])).start;
                Edit::insert(self.above_comments(start), line + newline)
            }
        }
    }

    fn first_imports(self, block: String, gap: &str) -> Edit {
        let syntax = self.syntax();
        let first = syntax.spans_from(0).next();
        let edition = first.filter(|it| matches!(syntax.text(*it), "syntax" | "edition"));
        let edition = || edition.map(|it| statement::starting_at(syntax, it.start));
        match statement::package(syntax).or_else(edition) {
            Some(anchor) => self.after(anchor, format!("{gap}{block}")),
            None => Edit::insert(0, block + gap),
        }
    }

    /// A comment at the end of the line stays with its statement.
    fn after(self, statement: Span, text: String) -> Edit {
        let rest = &self.syntax().source()[statement.end as usize..];
        let rest = rest.lines().next().unwrap_or("");
        let is_last = rest.trim().is_empty() || rest.trim_start().starts_with("//");
        let skipped = if is_last { rest.len() as u32 } else { 0 };
        Edit::insert(statement.end + skipped, text)
    }

    /// The start of the `//` lines right above `offset`, which are about the statement there.
    fn above_comments(self, offset: u32) -> u32 {
        let lines = self.syntax().source()[..offset as usize].split_inclusive('\n');
        let comments = lines.rev().take_while(|line| line.starts_with("//"));
        offset - comments.map(|line| line.len() as u32).sum::<u32>()
    }
}
