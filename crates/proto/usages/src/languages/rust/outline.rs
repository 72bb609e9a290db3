//! Rust's items.

use super::bindings;
use crate::lexer::{Span, Tokens};
use crate::outline::{Function, Import, Outline, Type, Value, Variable};

/// Groups of a `use` that are nested deeper are not read.
const MOST_NESTED_GROUPS: usize = 16;

pub(super) fn outline(tokens: &Tokens) -> Outline {
    let mut reader = Reader {
        tokens,
        outline: Outline::default(),
    };
    for at in 0..tokens.len() {
        let is_item = tokens.starts_line(at)
            || matches!(
                tokens.before(at, 1),
                "pub" | ")" | "]" | "{" | "}" | ";" | "unsafe"
            );
        match tokens.text(at) {
            "use" if is_item => reader.import(at),
            "struct" | "enum" | "trait" | "type" if is_item && tokens.is_word(at + 1) => {
                reader.named_type(at)
            }
            "impl" if is_item && tokens.parent(at).is_none_or(|it| tokens.text(it) == "{") => {
                reader.implementation(at)
            }
            "fn" if tokens.is_word(at + 1) => reader.function(at),
            "include_proto" | "include" if tokens.text(at + 1) == "!" => {
                reader.outline.imports.push(Import {
                    local: String::new(),
                    module: "self".into(),
                    member: String::new(),
                });
            }
            "derive" if tokens.before(at, 2) == "#" => {
                reader.outline.skipped.push(tokens.inside(at + 1))
            }
            "#" if matches!(
                &*tokens.joined(at + 2..tokens.after(at + 1).min(at + 8)),
                "cfg(test)]" | "test]" | "tokio::test]"
            ) =>
            {
                reader
                    .outline
                    .tests
                    .push(at..tokens.after(reader.head_end(at)));
            }
            _ => bindings::read(tokens, at, &mut reader.outline.variables),
        }
    }
    reader.outline
}

struct Reader<'a> {
    tokens: &'a Tokens,
    outline: Outline,
}

impl Reader<'_> {
    /// The `{` or `;` that ends an item's head.
    fn head_end(&self, start: usize) -> usize {
        self.tokens
            .first_of(start..self.tokens.block(start).end, &["{", ";"])
    }

    fn body(&self, head_end: usize) -> Span {
        if self.tokens.text(head_end) == "{" {
            self.tokens.inside(head_end)
        } else {
            0..0
        }
    }

    fn import(&mut self, keyword: usize) {
        let tokens = self.tokens;
        let span = keyword + 1..tokens.first_of(keyword..tokens.block(keyword).end, &[";"]);
        // In `mod tests { use super::*; }` the parent is this file.
        let mut blocks = std::iter::successors(tokens.parent(keyword), |it| tokens.parent(*it));
        match tokens.text(span.start) == "super" && blocks.any(|it| tokens.before(it, 2) == "mod") {
            true if tokens.text(span.start + 2) == "*" => {}
            true => self.use_tree(vec!["self"], span.start + 1..span.end),
            false => self.use_tree(Vec::new(), span.clone()),
        }
        self.outline.skipped.push(span);
    }

    fn use_tree(&mut self, outer: Vec<&str>, span: Span) {
        let tokens = self.tokens;
        let end = tokens.first_of(span.clone(), &["{", "as", "*"]);
        let mut path = outer;
        let has_outer = !path.is_empty();
        path.extend(
            (span.start..end)
                .filter(|at| tokens.is_word(*at))
                .map(|at| tokens.text(at))
                .filter(|it| *it != "self" || !has_outer),
        );
        let mark = if end < span.end { tokens.text(end) } else { "" };
        if mark == "{" {
            let parts = tokens
                .split(tokens.inside(end))
                .into_iter()
                .filter(|_| path.len() < MOST_NESTED_GROUPS);
            return parts
                .filter(|it| tokens.text(it.start) != "{")
                .for_each(|part| self.use_tree(path.clone(), part));
        }
        let last = path.last().copied().unwrap_or_default();
        let local = match mark {
            "*" => "",
            "as" => tokens.text(end + 1),
            _ => last,
        };
        let member = if mark == "*" || path.len() < 2 {
            ""
        } else {
            path.pop().unwrap_or_default()
        };
        self.outline.imports.push(Import {
            local: local.into(),
            module: path.join("::"),
            member: member.into(),
        });
    }

    fn named_type(&mut self, keyword: usize) {
        let (tokens, name, end) = (self.tokens, keyword + 1, self.head_end(keyword));
        let next = tokens.after_angles(name + 1).unwrap_or(name + 1);
        let bases = match tokens.text(next) {
            "(" => tokens.split(tokens.inside(next)),
            "=" => std::iter::once(next + 1..end).collect(),
            _ => Vec::new(),
        };
        let body = self.body(end);
        if tokens.text(keyword) != "trait" {
            // An enum's variant is taken for a field that holds its content.
            for part in tokens.split(body.clone()) {
                let is_name = |at: &usize| tokens.is_word(*at) && tokens.text(*at) != "pub";
                let Some(field) = tokens.level(part.clone()).find(is_name) else {
                    continue;
                };
                let value = Value::Typed(field + 1..part.end);
                self.outline.variables.push(Variable {
                    name: field,
                    owner: Some(name),
                    scope: 0..0,
                    value,
                });
            }
        }
        self.outline.types.push(Type { name, bases, body });
    }

    fn implementation(&mut self, keyword: usize) {
        let (tokens, end) = (self.tokens, self.head_end(keyword));
        let start = tokens.after_angles(keyword + 1).unwrap_or(keyword + 1);
        let head = start..tokens.first_of(start..end, &["where"]);
        let path = |span: Span| {
            let first = span
                .clone()
                .find(|at| tokens.is_word(*at) && !matches!(tokens.text(*at), "mut" | "dyn"))
                .unwrap_or(span.end);
            first..tokens.first_of(first..span.end, &["<"])
        };
        let mark = tokens.first_of(head.clone(), &["for"]);
        let target = path(if mark < head.end {
            mark + 1..head.end
        } else {
            head.clone()
        });
        let mut bases: Vec<_> = (mark < head.end)
            .then(|| path(start..mark))
            .into_iter()
            .collect();
        bases.extend((target.len() > 1).then(|| target.clone()));
        self.outline.types.push(Type {
            name: target.end.saturating_sub(1),
            bases,
            body: self.body(end),
        });
    }

    fn function(&mut self, keyword: usize) {
        let (tokens, name, end) = (self.tokens, keyword + 1, self.head_end(keyword));
        let parameters = tokens.inside(tokens.after_angles(name + 1).unwrap_or(name + 1));
        let result = match tokens.text(parameters.end + 1) {
            "->" => parameters.end + 2..tokens.first_of(parameters.end + 1..end, &["where"]),
            _ => 0..0,
        };
        let (body, block) = (self.body(end), tokens.block(keyword));
        for part in tokens.split(parameters.clone()) {
            bindings::bind(tokens, part, &body, None, &mut self.outline.variables);
        }
        let owner = self
            .outline
            .types
            .iter()
            .rev()
            .take(64)
            .find(|it| it.body == block)
            .map(|it| it.name);
        self.outline.functions.push(Function {
            name,
            owner,
            parameters,
            result,
            body,
        });
    }
}
