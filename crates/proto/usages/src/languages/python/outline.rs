//! Python's declarations. A block is what is indented under its first line.

use memchr::memrchr;

use crate::lexer::{Span, Tokens};
use crate::outline::{Function, Import, Outline, Type, Value, Variable};

/// A logical line.
struct Statement {
    span: Span,
    /// The end of the lines that are indented under it.
    block_end: usize,
}

/// A class or a function that is being read.
struct Scope {
    span: Span,
    /// The class, or that of the method.
    class: Option<usize>,
    is_class: bool,
}

fn statements(tokens: &Tokens) -> Vec<Statement> {
    let starts = tokens
        .level(0..tokens.len())
        .filter(|at| tokens.starts_line(*at) && tokens.before(*at, 1) != "\\");
    let (mut statements, mut open): (Vec<Statement>, Vec<(usize, usize)>) = Default::default();
    for start in starts {
        let before = &tokens.source().as_bytes()[..tokens.offset(start)];
        let indent = before.len() - memrchr(b'\n', before).map_or(0, |it| it + 1);
        while let Some((place, _)) = open.pop_if(|it| it.1 >= indent) {
            statements[place].block_end = start;
        }
        if let Some(last) = statements.last_mut() {
            last.span.end = start;
        }
        open.push((statements.len(), indent));
        statements.push(Statement {
            span: start..tokens.len(),
            block_end: tokens.len(),
        });
    }
    statements
}

pub(super) fn outline(tokens: &Tokens) -> Outline {
    let mut reader = Reader {
        tokens,
        outline: Outline::default(),
    };
    let mut scopes = vec![Scope {
        span: 0..tokens.len(),
        class: None,
        is_class: false,
    }];
    for Statement { span, block_end } in statements(tokens) {
        while scopes.pop_if(|it| it.span.end <= span.start).is_some() {}
        let Some(scope) = scopes.last() else { break };
        let start = span.start + usize::from(tokens.text(span.start) == "async");
        let colon = tokens.first_of(start..span.end, &[":"]);
        let (name, body) = (start + 1, (colon + 1).min(block_end)..block_end);
        match tokens.text(start) {
            "import" | "from" => reader.import(span),
            "class" => {
                let open = tokens.first_of(name..colon, &["("]);
                let bases = if open < colon {
                    tokens.split(tokens.inside(open))
                } else {
                    Vec::new()
                };
                reader.outline.types.push(Type {
                    name,
                    bases,
                    body: body.clone(),
                });
                scopes.push(Scope {
                    span: body,
                    class: Some(name),
                    is_class: true,
                });
            }
            "def" => {
                let parameters = tokens.inside(tokens.first_of(name..colon, &["("]));
                let result = (tokens.first_of(name..colon, &["->"]) + 1).min(colon)..colon;
                reader.parameters(parameters.clone(), &body);
                let (owner, class) = (scope.class.filter(|_| scope.is_class), scope.class);
                reader.outline.functions.push(Function {
                    name,
                    owner,
                    parameters,
                    result,
                    body: body.clone(),
                });
                scopes.push(Scope {
                    span: body,
                    class,
                    is_class: false,
                });
            }
            _ => {
                reader.assignment(span.clone(), scope);
                span.for_each(|at| reader.binding(at, scope));
            }
        }
    }
    reader.outline
}

struct Reader<'a> {
    tokens: &'a Tokens,
    outline: Outline,
}

impl Reader<'_> {
    fn import(&mut self, span: Span) {
        let tokens = self.tokens;
        let keyword = tokens.first_of(span.clone(), &["import"]);
        let from = tokens.joined(span.start + 1..keyword).replace('\\', "");
        let list = if tokens.text(keyword + 1) == "(" {
            tokens.inside(keyword + 1)
        } else {
            keyword + 1..span.end
        };
        for part in tokens.split(list) {
            let alias = tokens.first_of(part.clone(), &["as"]);
            let path = tokens.joined(part.start..alias).replace('\\', "");
            let local = if alias < part.end {
                tokens.text(alias + 1)
            } else {
                path.split('.').next().unwrap_or_default()
            };
            let (local, module, member) = match &*path {
                "*" => ("", &*from, ""),
                _ if keyword > span.start => (local, &*from, &*path),
                _ if alias < part.end => (local, &*path, ""),
                _ => (local, local, ""),
            };
            self.outline.imports.push(Import {
                local: local.into(),
                module: module.into(),
                member: member.into(),
            });
        }
        self.outline.skipped.push(span);
    }

    fn declare(&mut self, name: usize, scope: &Span, value: Value) {
        self.outline.variables.push(Variable {
            name,
            owner: None,
            scope: scope.clone(),
            value,
        });
    }

    fn parameters(&mut self, list: Span, scope: &Span) {
        let tokens = self.tokens;
        for part in self.tokens.split(list) {
            let Some(name) = part.clone().find(|at| self.tokens.is_word(*at)) else {
                continue;
            };
            let is_typed = self.tokens.text(name + 1) == ":";
            let value = if is_typed {
                Value::Typed(name + 2..tokens.first_of(part, &["="]))
            } else {
                Value::Unknown
            };
            self.declare(name, scope, value);
        }
    }

    fn assignment(&mut self, span: Span, scope: &Scope) {
        let tokens = self.tokens;
        let is_attribute =
            matches!(tokens.text(span.start), "self" | "cls") && tokens.text(span.start + 1) == ".";
        let name = span.start + if is_attribute { 2 } else { 0 };
        let equals = tokens.first_of(span.clone(), &["="]);
        let value = match tokens.text(name + 1) {
            _ if !tokens.is_word(name)
                || matches!(tokens.text(name), "else" | "try" | "finally" | "except") =>
            {
                return;
            }
            ":" => Value::Typed(name + 2..equals),
            "=" => Value::Of(name + 2),
            "," if equals < span.end && !is_attribute => {
                return self.targets(name..equals, &scope.span, None);
            }
            _ => return,
        };
        match is_attribute || scope.is_class {
            true => self.outline.variables.push(Variable {
                name,
                owner: scope.class,
                scope: 0..0,
                value,
            }),
            false => self.declare(name, &scope.span, value),
        }
    }

    /// The last of the names has the value, as in `for key, value in a.items()`.
    fn targets(&mut self, names: Span, scope: &Span, value: Option<usize>) {
        let tokens = self.tokens;
        for name in names.clone().filter(|at| {
            tokens.is_word(*at) && tokens.before(*at, 1) != "." && tokens.text(at + 1) != "."
        }) {
            self.declare(
                name,
                scope,
                value
                    .filter(|_| name + 1 == names.end)
                    .map_or(Value::Unknown, Value::Of),
            );
        }
    }

    /// The names that `for`, `as`, `:=` and `lambda` bind.
    fn binding(&mut self, at: usize, scope: &Scope) {
        let tokens = self.tokens;
        let near = || at..tokens.block(at).end.min(at + 32);
        let local = || {
            if tokens.parent(at).is_some() {
                tokens.block(at)
            } else {
                scope.span.clone()
            }
        };
        match tokens.text(at) {
            "for" => {
                let keyword = tokens.first_of(near(), &["in"]);
                let is_pairs = tokens.text(keyword + 1) == "enumerate";
                self.targets(
                    at + 1..keyword,
                    &local(),
                    Some(keyword + if is_pairs { 3 } else { 1 }),
                );
            }
            "lambda" => self.targets(
                at + 1..tokens.first_of(near(), &[":"]),
                &(at..local().end.min(at + 48)),
                None,
            ),
            "as" => self.declare(at + 1, &scope.span, Value::Before(at.saturating_sub(1))),
            ":=" => self.declare(at.saturating_sub(1), &scope.span, Value::Of(at + 1)),
            _ => {}
        }
    }
}
