//! The declarations of Java and C#, where a type stands before the name that has it.

use super::braces::{expression_end, find, lambda_parameter, type_end};
use crate::lexer::{Span, Tokens};
use crate::outline::{Function, Outline, Type, Value, Variable};

/// The words that stand before a name without being its type.
#[rustfmt::skip]
const NO_TYPES: &[&str] = &[
    "and", "as", "assert", "await", "case", "do", "else", "extends", "goto", "implements", "in",
    "instanceof", "is", "new", "not", "or", "out", "ref", "return", "select", "super", "throw",
    "throws", "when", "where", "yield",
];

/// Where the two languages differ.
pub(super) struct Dialect {
    /// The mark of a lambda.
    pub(super) arrow: &'static str,
    /// Reads the import that starts at a token, if one does.
    pub(super) import: fn(&Tokens, usize, &mut Outline),
}

struct Reader<'a> {
    tokens: &'a Tokens,
    dialect: &'a Dialect,
    outline: Outline,
    /// The token of each type's name, by the bracket of its body or of its primary constructor.
    owners: foldhash::HashMap<usize, usize>,
}

pub(super) fn outline(tokens: &Tokens, dialect: &Dialect) -> Outline {
    let mut reader = Reader {
        tokens,
        dialect,
        outline: Outline::default(),
        owners: foldhash::HashMap::default(),
    };
    let mut at = 0;
    while at < tokens.len() {
        (dialect.import)(tokens, at, &mut reader.outline);
        match reader.outline.skipped.last() {
            Some(import) if import.end > at => at = import.end,
            _ => at = reader.read(at),
        }
    }
    reader.outline
}

impl Reader<'_> {
    /// Reads what is declared at a token, and gives the next one to read.
    fn read(&mut self, at: usize) -> usize {
        let tokens = self.tokens;
        match tokens.text(at) {
            "class" | "interface" | "enum" | "struct" | "record"
                if tokens.is_word(at + 1)
                    && !matches!(tokens.text(at + 1), "class" | "struct" | "where" | "in")
                    && tokens.before(at, 1) != "." =>
            {
                self.class(at + 1);
                return at + 2;
            }
            "new" if self.dialect.arrow == "->" => self.anonymous_class(at),
            arrow if arrow == self.dialect.arrow => self.lambda(at),
            _ if tokens.is_word(at) => self.declaration(at),
            _ => {}
        }
        at + 1
    }

    fn class(&mut self, name: usize) {
        let tokens = self.tokens;
        let Some(open) = find(tokens, name, &["{", ";"]) else {
            return;
        };
        let mut bases = Vec::new();
        let mut at = type_end(tokens, name);
        if tokens.text(at) == "(" {
            self.owners.insert(at, name);
        }
        while at < open && !matches!(tokens.text(at), "where" | "permits") {
            at = if matches!(tokens.text(at), "extends" | "implements" | ":" | ",") {
                bases.push(at + 1..type_end(tokens, at + 1));
                type_end(tokens, at + 1)
            } else {
                tokens.after(at)
            };
        }
        self.owners.insert(open, name);
        let body = tokens.inside(open);
        self.outline.types.push(Type { name, bases, body });
    }

    fn anonymous_class(&mut self, new: usize) {
        let tokens = self.tokens;
        let arguments = type_end(tokens, new + 1);
        let open = tokens.after(arguments);
        if tokens.text(arguments) == "(" && tokens.text(open) == "{" {
            self.owners.insert(open, new);
            self.outline.types.push(Type {
                name: new,
                bases: std::iter::once(new + 1..arguments).collect(),
                body: tokens.inside(open),
            });
        }
    }

    /// Declares the parameters that have no type. The others are read as any declaration is.
    fn lambda(&mut self, arrow: usize) {
        let (tokens, last) = (self.tokens, arrow.wrapping_sub(1));
        let list = tokens.partner(last).filter(|_| tokens.text(last) == ")");
        let start = list.unwrap_or(last);
        if !matches!(
            tokens.before(start, 1),
            "(" | "," | "=" | "async" | "return"
        ) || (tokens.before(start, 1) == "," && tokens.text(tokens.block(start).end) != ")")
        {
            return;
        }
        let names = tokens.split(list.map_or(last..arrow, |open| tokens.inside(open)));
        for (position, name) in names.iter().enumerate().filter(|(_, it)| it.len() == 1) {
            self.outline.variables.push(Variable {
                name: name.start,
                owner: None,
                scope: start..expression_end(tokens, arrow + 1),
                value: match position {
                    0 => lambda_parameter(tokens, start),
                    _ => Value::Unknown,
                },
            });
        }
    }

    /// The type that is written before a name.
    fn type_before(&self, name: usize) -> Option<Span> {
        let tokens = self.tokens;
        let mut last = name.checked_sub(1)?;
        loop {
            // The `?` of a condition has a space before it.
            let is_joined =
                || tokens.offset(last) == tokens.offset(last - 1) + tokens.before(last, 1).len();
            last = match tokens.text(last) {
                "]" if tokens.before(last, 1) == "[" => last.checked_sub(2)?,
                "..." => last.checked_sub(1)?,
                "?" if last > 0 && is_joined() => last - 1,
                _ => break,
            };
        }
        let mut start = match tokens.text(last) {
            ">" => tokens.opening_angle(last)?.checked_sub(1)?,
            _ => last,
        };
        if !tokens.is_word(start) || NO_TYPES.contains(&tokens.text(start)) {
            return None;
        }
        while matches!(tokens.before(start, 1), "." | "::") && tokens.is_word(start.wrapping_sub(2))
        {
            start -= 2;
        }
        Some(start..last + 1)
    }

    fn declaration(&mut self, name: usize) {
        let tokens = self.tokens;
        let next = tokens.text(name + 1);
        #[rustfmt::skip]
        let may_follow = matches!(
            next, "=" | ";" | "," | ")" | ":" | "in" | "{" | "=>" | "(" | "<" | "&&" | "when"
        );
        let Some(written) = may_follow.then(|| self.type_before(name)).flatten() else {
            return;
        };
        let parent = tokens.parent(name);
        let owner = parent.and_then(|it| self.owners.get(&it).copied());
        if matches!(next, "(" | "<") {
            return self.function(name, owner, written);
        }
        let scope = match parent.filter(|it| tokens.text(*it) == "(") {
            Some(open) if matches!(tokens.before(name, 2), "out" | "is" | "instanceof") => {
                name..tokens.block(open).end
            }
            Some(open) => {
                let end = find(tokens, open, &["{", ";"]);
                open..end.map_or(tokens.block(open).end, |it| tokens.after(it))
            }
            None if owner.is_some() => tokens.block(name),
            None => name..tokens.block(name).end,
        };
        let value = match (tokens.text(written.start), next) {
            ("var", "=" | ":" | "in") => Value::Of(name + 2),
            ("var", _) => Value::Unknown,
            _ => Value::Typed(written),
        };
        self.outline.variables.push(Variable {
            name,
            owner,
            scope,
            value,
        });
    }

    fn function(&mut self, name: usize, owner: Option<usize>, result: Span) {
        let tokens = self.tokens;
        let open = tokens.after_angles(name + 1).unwrap_or(name + 1);
        let end = find(tokens, open, &["{", "=>", ";"]);
        let Some(end) = end.filter(|_| tokens.text(open) == "(") else {
            return;
        };
        self.outline.functions.push(Function {
            name,
            owner,
            parameters: tokens.inside(open),
            result,
            body: match tokens.text(end) {
                "{" => tokens.inside(end),
                "=>" => end + 1..expression_end(tokens, end + 1),
                _ => end..end,
            },
        });
    }
}
