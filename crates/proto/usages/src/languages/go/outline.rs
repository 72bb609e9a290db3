//! Go's declarations.

use crate::lexer::{Kind, Span, Tokens};
use crate::naming::is_version;
use crate::outline::{Function, Import, Outline, Type, Value, Variable};

pub(super) fn outline(tokens: &Tokens) -> Outline {
    let mut reader = Reader {
        tokens,
        outline: Outline::default(),
    };
    for at in 0..tokens.len() {
        match tokens.text(at) {
            "import" => reader.imports(at),
            "type" if tokens.before(at, 1) != "(" => reader
                .specs(at)
                .into_iter()
                .for_each(|it| reader.named_type(it)),
            "var" | "const" => reader
                .specs(at)
                .into_iter()
                .for_each(|it| reader.declaration(at, it)),
            "struct" | "interface" if tokens.text(at + 1) == "{" => reader.composite(at),
            "func" => reader.function(at),
            ":=" => reader.short_declaration(at),
            _ => {}
        }
    }
    reader.outline
}

struct Reader<'a> {
    tokens: &'a Tokens,
    outline: Outline,
}

impl Reader<'_> {
    /// Where the statement that starts at `start` ends, by Go's rule for semicolons.
    fn statement_end(&self, start: usize) -> usize {
        let (tokens, end) = (self.tokens, self.tokens.block(start).end);
        let may_end =
            |at: usize| tokens.kind(at) != Kind::Mark || matches!(tokens.text(at), ")" | "]" | "}");
        let ends = |at: &usize| {
            tokens.text(*at) == ";" || *at > start && tokens.starts_line(*at) && may_end(at - 1)
        };
        tokens.level(start..end).find(ends).unwrap_or(end)
    }

    fn lines(&self, span: Span) -> Vec<Span> {
        let (mut lines, mut at) = (Vec::new(), span.start);
        while at < span.end {
            let end = self.statement_end(at).max(at + 1);
            lines.push(at..end);
            at = end + usize::from(self.tokens.text(end) == ";");
        }
        lines
    }

    /// What follows a keyword: one declaration, or a group of them.
    fn specs(&self, keyword: usize) -> Vec<Span> {
        match self.tokens.text(keyword + 1) {
            "(" => self.lines(self.tokens.inside(keyword + 1)),
            _ => std::iter::once(keyword + 1..self.statement_end(keyword)).collect(),
        }
    }

    fn imports(&mut self, keyword: usize) {
        let mut guesses = Vec::new();
        for spec in self.specs(keyword) {
            let module = self.tokens.unquoted(spec.end.wrapping_sub(1));
            let import = |local: &str| Import {
                local: local.to_owned(),
                module: module.to_owned(),
                member: String::new(),
            };
            let mut folders = module.rsplit('/');
            let last = folders.next().unwrap_or_default();
            if spec.len() > 1 {
                self.outline
                    .imports
                    .push(import(self.tokens.text(spec.start).trim_start_matches('.')));
            } else {
                // A package in a folder such as `memo/v1` is `v1`, `memo` or `memov1`.
                guesses.push(import(last));
                let outer = folders.next().filter(|_| is_version(last));
                guesses.extend(
                    outer
                        .into_iter()
                        .flat_map(|it| [import(it), import(&format!("{it}{last}"))]),
                );
            }
            self.outline.skipped.push(spec);
        }
        self.outline.imports.extend(guesses);
    }

    fn named_type(&mut self, spec: Span) {
        let tokens = self.tokens;
        let has_parameters =
            tokens.text(spec.start + 1) == "[" && tokens.inside(spec.start + 1).len() > 1;
        let start = if has_parameters {
            tokens.after(spec.start + 1)
        } else {
            spec.start + 1
        };
        let start = start + usize::from(tokens.text(start) == "=");
        let is_composite = matches!(tokens.text(start), "struct" | "interface");
        let (bases, body) = match is_composite {
            true => (Vec::new(), tokens.inside(start + 1)),
            false => (std::iter::once(start..spec.end).collect(), 0..0),
        };
        self.outline.types.push(Type {
            name: spec.start,
            bases,
            body,
        });
    }

    /// The members of a struct or an interface, which may have no name.
    fn composite(&mut self, keyword: usize) {
        let (tokens, body) = (self.tokens, self.tokens.inside(keyword + 1));
        let named = self
            .outline
            .types
            .iter()
            .rev()
            .take(256)
            .position(|it| it.body == body);
        if named.is_none() && body.is_empty() {
            return;
        } else if named.is_none() {
            self.outline.types.push(Type {
                name: keyword + 1,
                bases: Vec::new(),
                body: body.clone(),
            });
        }
        let place = self.outline.types.len() - 1 - named.unwrap_or(0);
        let owner = Some(self.outline.types[place].name);
        for mut line in self.lines(body) {
            line.end -= usize::from(tokens.kind(line.end - 1) == Kind::Literal);
            let second = tokens.text(line.start + 1);
            if line.len() <= 1 || second == "." || tokens.text(line.start) == "*" {
                self.outline.types[place].bases.push(line);
            } else if second == "(" && tokens.text(keyword) == "interface" {
                let parameters = tokens.inside(line.start + 1);
                self.parameters(parameters.clone(), &(0..0));
                let result = self.first_result(parameters.end + 1..line.end);
                self.outline.functions.push(Function {
                    name: line.start,
                    owner,
                    parameters,
                    result,
                    body: 0..0,
                });
            } else {
                let names = self.names(line.start);
                let typed = names.last().map_or(line.end, |it| it + 1)..line.end;
                let field = |name| Variable {
                    name,
                    owner,
                    scope: 0..0,
                    value: Value::Typed(typed.clone()),
                };
                self.outline.variables.extend(names.into_iter().map(field));
            }
        }
    }

    /// The names of `a, b, c`.
    fn names(&self, first: usize) -> Vec<usize> {
        let next = |at: &usize| (self.tokens.text(at + 1) == ",").then_some(at + 2);
        std::iter::successors(Some(first), next)
            .take_while(|it| self.tokens.is_word(*it))
            .collect()
    }

    fn declaration(&mut self, keyword: usize, spec: Span) {
        let (tokens, names) = (self.tokens, self.names(spec.start));
        let rest = names.last().map_or(spec.end, |it| it + 1)..spec.end;
        let equals = tokens
            .level(rest.clone())
            .find(|it| tokens.text(*it) == "=")
            .unwrap_or(rest.end);
        let scope = if tokens.parent(keyword).is_some() {
            spec.start..tokens.block(keyword).end
        } else {
            0..tokens.len()
        };
        if equals == rest.start {
            return self.assign(&names, equals + 1..spec.end, &scope);
        }
        let variable = |name| Variable {
            name,
            owner: None,
            scope: scope.clone(),
            value: Value::Typed(rest.start..equals),
        };
        self.outline
            .variables
            .extend(names.into_iter().map(variable));
    }

    /// Of a call's results, only the first is followed.
    fn assign(&mut self, names: &[usize], values: Span, scope: &Span) {
        let tokens = self.tokens;
        let mut starts: Vec<_> = tokens
            .split(values.clone())
            .into_iter()
            .map(|it| Some(it.start))
            .collect();
        if tokens.text(values.start) == "range" && names.len() == 2 {
            starts = vec![None, Some(values.start)];
        }
        for (place, &name) in names
            .iter()
            .enumerate()
            .filter(|it| !matches!(tokens.text(*it.1), "_" | "err"))
        {
            let value = starts
                .get(place)
                .copied()
                .flatten()
                .map_or(Value::Unknown, Value::Of);
            self.outline.variables.push(Variable {
                name,
                owner: None,
                scope: scope.clone(),
                value,
            });
        }
    }

    fn short_declaration(&mut self, mark: usize) {
        let (tokens, mut first) = (self.tokens, mark.saturating_sub(1));
        while first >= 2 && tokens.before(first, 1) == "," && tokens.is_word(first - 2) {
            first -= 2;
        }
        let mut scope = first..tokens.block(mark).end;
        if matches!(tokens.before(first, 1), "if" | "for" | "switch") {
            let is_body =
                |at: &usize| tokens.text(*at) == "{" && tokens.starts_line(tokens.after(*at));
            if let Some(body) = tokens.level(mark..scope.end).find(is_body) {
                scope.end = tokens.after(body);
                if tokens.before(body, 2) == "type" {
                    return self.type_switch(first, tokens.inside(body));
                }
            }
        }
        self.assign(
            &self.names(first),
            mark + 1..self.statement_end(mark),
            &scope,
        );
    }

    /// The variable has another type in each clause.
    fn type_switch(&mut self, name: usize, body: Span) {
        let tokens = self.tokens;
        let clauses: Vec<_> = tokens
            .level(body.clone())
            .filter(|it| matches!(tokens.text(*it), "case" | "default"))
            .collect();
        for (place, &start) in clauses.iter().enumerate() {
            let end = clauses.get(place + 1).copied().unwrap_or(body.end);
            let mark = tokens
                .level(start..end)
                .find(|it| matches!(tokens.text(*it), ":" | ","))
                .unwrap_or(end);
            let value = if tokens.text(mark) == ":" {
                Value::Typed(start + 1..mark)
            } else {
                Value::Unknown
            };
            self.outline.variables.push(Variable {
                name,
                owner: None,
                scope: mark..end,
                value,
            });
        }
    }

    /// Each parameter's name, if they have names, and its type.
    fn typed_parts(&self, list: Span) -> Vec<(Option<usize>, Span)> {
        let (tokens, parts) = (self.tokens, self.tokens.split(list));
        let has_name = |it: &Span| {
            it.len() > 1
                && tokens.is_word(it.start)
                && tokens.text(it.start + 1) != "."
                && !matches!(
                    tokens.text(it.start),
                    "chan" | "func" | "interface" | "map" | "struct"
                )
        };
        let (are_named, mut shared) = (parts.iter().any(has_name), 0..0);
        let mut typed: Vec<_> = parts
            .into_iter()
            .rev()
            .map(|part| {
                if !are_named {
                    return (None, part);
                } else if part.len() > 1 {
                    shared = part.start + 1..part.end;
                }
                (Some(part.start), shared.clone())
            })
            .collect();
        typed.reverse();
        typed
    }

    fn parameters(&mut self, list: Span, scope: &Span) {
        for (name, typed) in self.typed_parts(list) {
            let variable = |name| Variable {
                name,
                owner: None,
                scope: scope.clone(),
                value: Value::Typed(typed),
            };
            self.outline.variables.extend(name.map(variable));
        }
    }

    fn first_result(&self, results: Span) -> Span {
        if results.is_empty() || self.tokens.text(results.start) != "(" {
            return results;
        }
        self.typed_parts(self.tokens.inside(results.start))
            .into_iter()
            .next()
            .map_or(0..0, |it| it.1)
    }

    fn function(&mut self, keyword: usize) {
        let tokens = self.tokens;
        let is_declared = tokens.parent(keyword).is_none() && tokens.starts_line(keyword);
        let receiver =
            (is_declared && tokens.text(keyword + 1) == "(").then(|| tokens.inside(keyword + 1));
        let name = receiver.as_ref().map_or(keyword + 1, |it| it.end + 1);
        let mut open = if is_declared { name + 1 } else { name };
        if tokens.text(open) == "[" {
            open = tokens.after(open);
        }
        let (parameters, after) = (tokens.inside(open), tokens.after(open));
        let ends = |at: &usize| {
            tokens.starts_line(*at)
                || matches!(tokens.text(*at), "," | ")" | "}" | "=" | ";")
                || tokens.text(*at) == "{"
                    && !matches!(tokens.before(*at, 1), "interface" | "struct")
        };
        let end = tokens
            .level(after..tokens.len())
            .take(64)
            .find(ends)
            .unwrap_or(after);
        if tokens.text(open) != "(" || tokens.text(end) != "{" || tokens.starts_line(end) {
            return;
        }
        let body = tokens.inside(end);
        let results = (tokens.text(after) == "(").then(|| tokens.inside(after));
        for list in [receiver.clone(), Some(parameters.clone()), results]
            .into_iter()
            .flatten()
        {
            self.parameters(list, &body);
        }
        if is_declared {
            let owner =
                receiver.and_then(|it| tokens.level(it).filter(|it| tokens.is_word(*it)).last());
            let result = self.first_result(after..end);
            self.outline.functions.push(Function {
                name,
                owner,
                parameters,
                result,
                body,
            });
        }
    }
}
