//! The declarations of Kotlin, and the blocks in which a value's members need no receiver.

use crate::languages::braces::{
    element, expression_end, find, onward, path_end, receiver, type_end,
};
use crate::languages::jvm;
use crate::lexer::{Span, Tokens};
use crate::outline::{Function, Outline, Receiver, Type, Value, Variable};

/// The words whose braces are no lambda, with or without parentheses between.
#[rustfmt::skip]
const CONTROLS: &[&str] =
    &["catch", "do", "else", "finally", "for", "get", "if", "init", "set", "try", "when", "while"];

/// The functions that give what their block ends with.
const RUNNERS: &[&str] = &[
    "async",
    "coroutineScope",
    "remember",
    "runBlocking",
    "runCatching",
    "withContext",
    "withTimeout",
];

struct Reader<'a> {
    tokens: &'a Tokens,
    outline: Outline,
    /// The token of each type's name, by the bracket of its body or of its primary constructor.
    owners: foldhash::HashMap<usize, usize>,
    /// The braces of types and functions.
    bodies: foldhash::HashSet<usize>,
}

pub(super) fn outline(tokens: &Tokens) -> Outline {
    let mut reader = Reader {
        tokens,
        outline: Outline::default(),
        owners: foldhash::HashMap::default(),
        bodies: foldhash::HashSet::default(),
    };
    for at in 0..tokens.len() {
        match tokens.text(at) {
            _ if matches!(tokens.before(at, 1), "." | "?." | "::") => {}
            "package" | "import" if tokens.parent(at).is_none() => {
                jvm::import(tokens, at, &mut reader.outline);
            }
            "class" | "interface" | "object" => reader.class(at),
            "typealias" => reader.alias(at + 1),
            "fun" if tokens.text(at + 1) != "interface" => reader.function(at),
            "val" | "var" => reader.property(at),
            "for" | "catch" | "constructor" if tokens.text(at + 1) == "(" => {
                let scope = at..expression_end(tokens, tokens.after(at + 1));
                reader.parameters(tokens.inside(at + 1), &scope);
            }
            "{" if !reader.bodies.contains(&at) => reader.lambda(at),
            _ => {}
        }
    }
    reader.outline
}

/// The token after a type, with the `?` that makes it nullable.
fn nullable_end(tokens: &Tokens, start: usize) -> usize {
    let end = type_end(tokens, start);
    end + usize::from(tokens.text(end) == "?")
}

/// The value of the block at a token, or after the arguments there.
fn result_of_block(tokens: &Tokens, at: usize) -> Value {
    let open = if tokens.text(at) == "(" {
        tokens.after(at)
    } else {
        at
    };
    match tokens.partner(open) {
        Some(close) if tokens.text(open) == "{" => Value::Before(close - 1),
        _ => Value::Unknown,
    }
}

impl Reader<'_> {
    fn owner(&self, at: usize) -> Option<usize> {
        self.owners.get(&self.tokens.parent(at)?).copied()
    }

    fn class(&mut self, keyword: usize) {
        let tokens = self.tokens;
        let is_named = tokens.is_word(keyword + 1);
        let name = keyword + usize::from(is_named);
        let mut at = tokens.after_angles(name + 1).unwrap_or(name + 1);
        let mut header = onward(tokens, at).take_while(|it| !tokens.starts_line(*it));
        if let Some(word) = header.find(|it| tokens.text(*it) == "constructor") {
            at = word + 1;
        }
        let constructor = (tokens.text(at) == "(").then_some(at);
        at = constructor.map_or(at, |open| tokens.after(open));
        let mut bases = Vec::new();
        while tokens.text(at) == if bases.is_empty() { ":" } else { "," } {
            bases.push(at + 1..type_end(tokens, at + 1));
            at = type_end(tokens, at + 1);
            match tokens.text(at) {
                "(" => at = tokens.after(at),
                "by" => at = path_end(tokens, at + 1),
                _ => {}
            }
        }
        let mut body = at..at;
        if tokens.text(at) == "{" {
            body = tokens.inside(at);
            self.bodies.insert(at);
            self.owners.insert(at, name);
        }
        if let Some(open) = constructor {
            self.owners.insert(open, name);
            self.parameters(tokens.inside(open), &(open..body.end));
        }
        self.outline.types.push(Type { name, bases, body });
    }

    fn alias(&mut self, name: usize) {
        let start = type_end(self.tokens, name) + 1;
        self.outline.types.push(Type {
            name,
            bases: std::iter::once(start..type_end(self.tokens, start)).collect(),
            body: start..start,
        });
    }

    /// The name after `fun` or `val`, and the type that it extends.
    fn extended_name(&self, keyword: usize) -> (usize, Option<Span>) {
        let tokens = self.tokens;
        let start = tokens.after_angles(keyword + 1).unwrap_or(keyword + 1);
        let end = type_end(tokens, start);
        let name = match tokens.text(end) {
            "." | "?." => end + 1,
            _ => end - 1,
        };
        (name, (name > start).then(|| start..name - 1))
    }

    fn function(&mut self, keyword: usize) {
        let tokens = self.tokens;
        let (name, extended) = self.extended_name(keyword);
        if tokens.text(name + 1) != "(" {
            return;
        }
        let mut at = tokens.after(name + 1);
        let mut result = at..at;
        if tokens.text(at) == ":" {
            result = at + 1..type_end(tokens, at + 1);
            at = nullable_end(tokens, at + 1);
        }
        let body = match tokens.text(at) {
            "{" => tokens.inside(at),
            "=" => at + 1..expression_end(tokens, at + 1),
            _ => at..at,
        };
        self.bodies.insert(at);
        self.parameters(tokens.inside(name + 1), &(name..body.end));
        self.with_receiver(body.clone(), extended.map(Value::Typed));
        self.outline.functions.push(Function {
            name,
            owner: self.owner(keyword),
            parameters: tokens.inside(name + 1),
            result,
            body,
        });
    }

    fn with_receiver(&mut self, scope: Span, value: Option<Value>) {
        let receiver = value.map(|value| Receiver { scope, value });
        self.outline.receivers.extend(receiver);
    }

    /// Declares `name: Type` and `name in values`, and hides what `(a, b) in values` names.
    fn parameters(&mut self, list: Span, scope: &Span) {
        let tokens = self.tokens;
        for part in tokens.split(list) {
            let mark = find(tokens, part.start, &[":", "in", ","]).filter(|it| *it < part.end);
            let Some(mark) = mark else { continue };
            if tokens.text(part.start) == "(" {
                self.hide(part.start, scope);
                continue;
            }
            let is_property = matches!(tokens.before(mark, 2), "val" | "var");
            self.outline.variables.push(Variable {
                name: mark - 1,
                owner: self.owner(mark).filter(|_| is_property),
                scope: scope.clone(),
                value: match tokens.text(mark) {
                    ":" => Value::Typed(mark + 1..type_end(tokens, mark + 1)),
                    _ => Value::Of(mark + 1),
                },
            });
        }
    }

    fn hide(&mut self, open: usize, scope: &Span) {
        for part in self.tokens.split(self.tokens.inside(open)) {
            self.declare(part.start, scope.clone(), Value::Unknown);
        }
    }

    fn declare(&mut self, name: usize, scope: Span, value: Value) {
        self.outline.variables.push(Variable {
            name,
            owner: None,
            scope,
            value,
        });
    }

    fn property(&mut self, keyword: usize) {
        let tokens = self.tokens;
        let (block, owner) = (tokens.block(keyword), self.owner(keyword));
        let is_in_parentheses = tokens.text(block.end) == ")";
        if is_in_parentheses && owner.is_some() {
            return;
        }
        if tokens.text(keyword + 1) == "(" {
            return self.hide(keyword + 1, &(keyword..block.end));
        }
        let (name, extended) = self.extended_name(keyword);
        let value = match tokens.text(name + 1) {
            ":" => Value::Typed(name + 2..type_end(tokens, name + 2)),
            "=" if RUNNERS.contains(&tokens.text(name + 2)) => result_of_block(tokens, name + 3),
            "=" => Value::Of(name + 2),
            "by" if tokens.text(name + 2) == "lazy" => Value::Of(name + 4),
            _ => Value::Unknown,
        };
        if extended.is_some() {
            let getter = onward(tokens, name)
                .take(20)
                .find(|it| tokens.text(*it) == "get");
            let body = getter.map_or(name..name, |it| it..expression_end(tokens, it));
            return self.with_receiver(body, extended.map(Value::Typed));
        }
        let scope = if is_in_parentheses {
            name..tokens.after(block.end + 1)
        } else if owner.is_some() || tokens.parent(keyword).is_none() {
            block
        } else {
            name..block.end
        };
        self.outline.variables.push(Variable {
            name,
            owner,
            scope,
            value,
        });
    }

    fn lambda(&mut self, open: usize) {
        let (tokens, last) = (self.tokens, open.wrapping_sub(1));
        let arguments = tokens.partner(last).filter(|_| tokens.text(last) == ")");
        let callee = arguments.map_or(last, |it| it.wrapping_sub(1));
        if !tokens.is_word(callee) || CONTROLS.contains(&tokens.text(callee)) {
            return;
        }
        let body = tokens.inside(open);
        let called_on = receiver(tokens, callee);
        let this = match (tokens.text(callee), arguments) {
            ("with", Some(arguments)) => Some(Value::Of(arguments + 1)),
            ("apply" | "run" | "copy", None) => called_on.map(Value::Before),
            // It may be the builder of a message, as in `MemoKt.tag { … }` or `memo { … }`.
            (_, None) if tokens.before(callee, 2).ends_with("Kt") => Some(Value::Before(callee)),
            (_, None) if called_on.is_none() => Some(Value::Typed(callee..open)),
            _ => None,
        };
        self.with_receiver(body.clone(), this);
        let is_parameter = |at: &usize| {
            tokens.is_word(*at) || matches!(tokens.text(*at), "," | ":" | "." | "(" | "?")
        };
        let arrow = onward(tokens, body.start).find(|it| !is_parameter(it));
        if let Some(arrow) = arrow.filter(|it| tokens.text(*it) == "->") {
            for (position, part) in tokens.split(body.start..arrow).into_iter().enumerate() {
                let value = match (tokens.text(part.start), part.len(), position) {
                    ("(", ..) => {
                        self.hide(part.start, &body);
                        continue;
                    }
                    (_, 1, 0) => element(tokens, callee),
                    (_, 1, _) => Value::Unknown,
                    _ => Value::Typed(part.start + 2..part.end),
                };
                self.declare(part.start, body.clone(), value);
            }
        } else if let value @ Value::Before(_) = element(tokens, callee)
            && let Some(name) = body.clone().take(2000).find(|it| tokens.text(*it) == "it")
        {
            self.declare(name, body, value);
        }
    }
}
