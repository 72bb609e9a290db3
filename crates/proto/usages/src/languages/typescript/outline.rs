//! The declarations of TypeScript and JavaScript.

use super::imports;
use crate::languages::braces::{expression_end, find, lambda_parameter, onward, type_end};
use crate::languages::jsdoc;
use crate::lexer::{Span, Tokens};
use crate::outline::{Function, Outline, Type, Value, Variable};

/// The words whose parentheses hold no parameters, though a block follows.
const CONTROLS: &[&str] = &["if", "for", "while", "switch", "with", "await"];

/// The words that make a constructor's parameter a field too.
const MODIFIERS: &[&str] = &["public", "private", "protected", "readonly", "override"];

struct Reader<'a> {
    tokens: &'a Tokens,
    outline: Outline,
    /// The token of each type's name, by the brace of its body.
    owners: foldhash::HashMap<usize, usize>,
    /// The names that `const` has declared. In broken code, one list may run into the next.
    declared: foldhash::HashSet<usize>,
}

pub(super) fn outline(tokens: &Tokens) -> Outline {
    let mut reader = Reader {
        tokens,
        outline: Outline::default(),
        owners: foldhash::HashMap::default(),
        declared: foldhash::HashSet::default(),
    };
    for at in 0..tokens.len() {
        let is_named = tokens.is_word(at + 1) && !tokens.starts_line(at + 1);
        match tokens.text(at) {
            "(" => reader.function(at),
            _ if !tokens.is_word(at) || matches!(tokens.before(at, 1), "." | "?.") => {}
            "import" if imports::require(tokens, at + 1, &mut reader.outline) => {}
            "import" | "export" => imports::statement(tokens, at, &mut reader.outline),
            "class" | "interface" | "enum" if is_named => reader.class(at),
            "type" if is_named => reader.alias(at + 1),
            "const" | "let" | "var" if tokens.text(at + 1) != "enum" => reader.variables(at),
            "this" if tokens.text(at + 1) == "." && tokens.text(at + 3) == "=" => {
                reader.assigned_field(at + 2);
            }
            _ if tokens.text(at + 1) == "=>" && tokens.before(at, 1) != ":" => {
                reader.signature(at, at..at + 1, at + 1..at + 1, at + 1);
            }
            _ => reader.field(at),
        }
    }
    reader.outline.imports.extend(jsdoc::imports(tokens));
    reader.outline
}

/// The type after a `:`, which ends before a value, a body or a lambda's arrow.
fn annotation(tokens: &Tokens, start: usize) -> Span {
    let end = expression_end(tokens, start);
    let (mut at, mut is_operand) = (start, true);
    while at < end {
        match tokens.text(at) {
            "=" => break,
            "{" | "=>" if !is_operand => break,
            mark => is_operand = matches!(mark, "|" | "&" | "?" | ":" | "is" | "keyof"),
        }
        at = tokens.after_angles(at).unwrap_or_else(|| tokens.after(at));
    }
    start..at.min(end)
}

/// What follows a name or a pattern: its type, or else its value.
fn value_after(tokens: &Tokens, name: usize) -> Value {
    let next = tokens.after(name);
    let mark = next + usize::from(matches!(tokens.text(next), "?" | "!"));
    match tokens.text(mark) {
        ":" => Value::Typed(annotation(tokens, mark + 1)),
        // React's `useMemo(() => value)`.
        "=" if tokens.text(mark + 1) == "useMemo" && tokens.text(mark + 5) == "=>" => {
            Value::Of(mark + 6)
        }
        "=" | "of" => Value::Of(mark + 1),
        _ => Value::Unknown,
    }
}

/// What a place of an array's pattern holds: the state of `useState<T>()`, or an entry's value.
fn value_at(tokens: &Tokens, whole: &Value, place: usize) -> Value {
    let &Value::Of(start) = whole else {
        return Value::Unknown;
    };
    match place {
        0 if tokens.text(start) == "useState" => Value::Of(start),
        1 => match expression_end(tokens, start) {
            end if tokens.before(end, 3) == "entries" && tokens.before(end, 4) == "." => {
                Value::Before(end.wrapping_sub(5))
            }
            _ => Value::Unknown,
        },
        _ => Value::Unknown,
    }
}

impl Reader<'_> {
    fn owner(&self, at: usize) -> Option<usize> {
        self.owners.get(&self.tokens.parent(at)?).copied()
    }

    fn class(&mut self, keyword: usize) {
        let tokens = self.tokens;
        let Some(open) = find(tokens, keyword, &["{"]) else {
            return;
        };
        let name = keyword + usize::from(tokens.text(keyword + 1) != "extends");
        let header = tokens.after_angles(name + 1).unwrap_or(name + 1);
        let (mut bases, mut at) = (Vec::new(), header);
        while let Some(mark) = find(tokens, at, &["extends", "implements", ",", "{"])
            && mark < open
        {
            at = type_end(tokens, mark + 1);
            bases.push(mark + 1..at);
        }
        self.owners.insert(open, name);
        let body = tokens.inside(open);
        self.outline.types.push(Type { name, bases, body });
    }

    fn alias(&mut self, name: usize) {
        let tokens = self.tokens;
        let start = type_end(tokens, name) + 1;
        if tokens.before(start, 1) != "=" {
            return;
        }
        let (mut bases, mut body) = (Vec::new(), start..start);
        let end = expression_end(tokens, start);
        let parts = onward(tokens, start).take_while(|at| *at < end);
        for at in parts.filter(|at| matches!(tokens.before(*at, 1), "=" | "&" | "|")) {
            if tokens.text(at) == "{" {
                self.owners.insert(at, name);
                body = tokens.inside(at);
            } else if tokens.is_word(at) {
                let operators =
                    (at..end).take_while(|it| matches!(tokens.text(*it), "keyof" | "typeof"));
                bases.push(at..type_end(tokens, at + operators.count()));
            }
        }
        self.outline.types.push(Type { name, bases, body });
    }

    fn variables(&mut self, keyword: usize) {
        let tokens = self.tokens;
        let mut scope = tokens.block(keyword);
        if tokens.text(scope.end) == ")" {
            scope.end = expression_end(tokens, scope.end + 1);
        }
        let mut name = keyword + 1;
        while self.declared.insert(name) {
            if !imports::require(tokens, name, &mut self.outline) {
                self.bind(name, None, &scope, value_after(tokens, name));
            }
            name = expression_end(tokens, name) + 1;
            if tokens.before(name, 1) != "," {
                break;
            }
        }
    }

    /// Declares a name, or those of a pattern such as `{ title, author: writer }`.
    fn bind(&mut self, name: usize, owner: Option<usize>, scope: &Span, value: Value) {
        let tokens = self.tokens;
        let mut declare = |name, value| {
            self.outline.variables.push(Variable {
                name,
                owner,
                scope: scope.clone(),
                value,
            });
        };
        if tokens.is_word(name) {
            // A type in a comment is read when the variable is used.
            let written =
                jsdoc::variable_type(tokens, name).filter(|_| matches!(value, Value::Of(_)));
            let is_documented = written.is_some_and(|it| !matches!(it, "any" | "*" | "const"));
            return declare(name, if is_documented { Value::Unknown } else { value });
        }
        for (place, part) in tokens.split(tokens.inside(name)).into_iter().enumerate() {
            let is_renamed = tokens.text(part.start + 1) == ":";
            let local = part.start + if is_renamed { 2 } else { 0 };
            match tokens.text(name) {
                _ if !tokens.is_word(local) => {}
                "{" => declare(local, Value::Key(part.start)),
                _ => declare(local, value_at(tokens, &value, place)),
            }
        }
        if tokens.text(name) == "{" {
            self.outline.patterns.push((name, value));
        }
    }

    /// Declares a field of a class or an interface, if one stands here.
    fn field(&mut self, name: usize) {
        let tokens = self.tokens;
        let is_first = tokens.starts_line(name)
            || matches!(
                tokens.before(name, 1),
                "{" | ";" | "," | ")" | "static" | "declare"
            )
            || MODIFIERS.contains(&tokens.before(name, 1));
        if is_first && let Some(owner) = self.owner(name) {
            match value_after(tokens, name) {
                Value::Unknown => {}
                value => self.bind(name, Some(owner), &(name..name), value),
            }
        }
    }

    /// JavaScript declares a field by `this.name = …`.
    fn assigned_field(&mut self, name: usize) {
        let tokens = self.tokens;
        let mut around = std::iter::successors(Some(name), |at| tokens.parent(*at)).take(16);
        if let Some(owner) = around.find_map(|at| self.owner(at)) {
            self.bind(name, Some(owner), &(name..name), Value::Of(name + 2));
        }
    }

    /// Reads the function whose parameters open here, if they are one's.
    fn function(&mut self, open: usize) {
        let tokens = self.tokens;
        let angle = (tokens.before(open, 1) == ">").then(|| tokens.opening_angle(open - 1));
        let start = angle.flatten().unwrap_or(open);
        let after = tokens.after(open);
        let is_method = self.owner(open).is_some()
            && tokens.is_word(start.wrapping_sub(1))
            && !matches!(tokens.before(start, 2), "." | "=" | "new" | "@");
        let result = match tokens.text(after) {
            ":" => annotation(tokens, after + 1),
            _ => after..after,
        };
        let has_body = match tokens.text(result.end) {
            "{" => {
                !CONTROLS.contains(&tokens.before(start, 1)) && tokens.before(start, 2) != "case"
            }
            mark => mark == "=>",
        };
        if has_body || is_method {
            let mark = result.end;
            self.signature(start, tokens.inside(open), result, mark);
        }
    }

    /// Declares a function that starts, less its name, at `start`, and whose body follows `mark`.
    fn signature(&mut self, start: usize, parameters: Span, result: Span, mark: usize) {
        let tokens = self.tokens;
        let body = match (tokens.text(mark), tokens.text(mark + 1)) {
            ("{", _) => tokens.inside(mark),
            ("=>", "{") => tokens.inside(mark + 1),
            ("=>", _) => mark + 1..expression_end(tokens, mark + 1),
            _ => mark..mark,
        };
        let mut first = start;
        while matches!(tokens.before(first, 1), "async" | "function" | "*") {
            first -= 1;
        }
        let name = match tokens.before(first, 1) {
            "=" | ":" => first.wrapping_sub(2),
            "return" | "catch" | "default" => usize::MAX,
            _ => first.wrapping_sub(1),
        };
        for (position, part) in tokens.split(parameters.clone()).into_iter().enumerate() {
            let is_name = |at: &usize| {
                let text = tokens.text(*at);
                matches!(text, "{" | "[")
                    || (tokens.is_word(*at) && !MODIFIERS.contains(&text))
                        && tokens.before(*at, 1) != "@"
            };
            let Some(at) = tokens.level(part).find(is_name) else {
                continue;
            };
            let value = match value_after(tokens, at) {
                Value::Unknown if position == 0 => lambda_parameter(tokens, first),
                value => value,
            };
            let is_field = MODIFIERS.contains(&tokens.before(at, 1));
            let owner = self.owner(start).filter(|_| is_field);
            self.bind(at, owner, &(start..body.end), value);
        }
        if !tokens.is_word(name) {
            return;
        }
        let owner = self.owner(name);
        if tokens.before(name, 1) == "get" && !result.is_empty() {
            self.bind(name, owner, &(name..name), Value::Typed(result.clone()));
        }
        self.outline.functions.push(Function {
            name,
            owner,
            parameters,
            result,
            body,
        });
    }
}
