//! Chains such as `(await a.b()).c[0]?.d`, and written types.

use std::rc::Rc;

use proto_index::Item;

use super::{Meaning, Resolver};
use crate::file::File;
use crate::languages::Form;
use crate::lexer::{Kind, Span, Tokens};

/// A longer chain is not followed to its start.
const MOST_LINKS: usize = 200;

/// What may stand before an expression, and leaves its meaning as it is.
const PREFIXES: [&str; 11] = [
    "&", "*", "<", "-", "..", "...", "await", "mut", "new", "range", "typeof",
];

/// Words after which a bracket starts an expression, and is no call.
#[rustfmt::skip]
const KEYWORDS: [&str; 16] = [
    "and", "assert", "await", "case", "else", "if", "in", "match", "not", "of", "or", "range", "return",
    "switch", "while", "yield",
];

/// Words of a written type that are no type.
const MODIFIERS: [&str; 13] = [
    "chan", "const", "dyn", "extends", "final", "impl", "in", "keyof", "mut", "out", "readonly",
    "ref", "typeof",
];

pub(crate) fn is_access(mark: &str) -> bool {
    matches!(mark, "." | "?." | "::")
}

/// The token before a call's parentheses. A compiler writes `module.name(` as `(0, module.name)(`.
pub(crate) fn callee_name(tokens: &Tokens, open: usize) -> &str {
    let is_compiled = tokens.before(open, 1) == ")" && tokens.before(open, 6) == "0";
    tokens.before(open, 1 + usize::from(is_compiled))
}

/// Whether TypeScript's object or empty array stands as in `this.request = {…}`.
fn is_given_to_property(file: &File, open: usize) -> bool {
    let tokens = &file.tokens;
    file.language.is_typescript()
        && (tokens.before(open, 3), tokens.before(open, 1)) == (".", "=")
        && (tokens.text(open) == "{" || tokens.text(open + 1) == "]")
}

/// The first token of the chain whose last is `at`.
pub(super) fn chain_start(tokens: &Tokens, mut at: usize) -> usize {
    if at >= tokens.len() {
        return tokens.len();
    }
    for _ in 0..MOST_LINKS {
        let ends_operand = |it: usize| match tokens.kind(it) {
            Kind::Word => !KEYWORDS.contains(&tokens.text(it)) || is_access(tokens.before(it, 1)),
            _ => {
                matches!(tokens.text(it), ")" | "]" | "." | "?." | "::" | "!")
                    || tokens.text(it) == ">" && tokens.opening_angle(it).is_some()
            }
        };
        let previous = match tokens.text(at) {
            ")" | "]" | "}" | ">" => {
                let Some(open) = tokens.partner(at).or_else(|| tokens.opening_angle(at)) else {
                    return at;
                };
                if tokens.starts_line(open) || !ends_operand(open.wrapping_sub(1)) {
                    return open;
                }
                open.checked_sub(1)
            }
            "!" if !tokens.is_word(at.wrapping_sub(1))
                && !matches!(tokens.before(at, 1), ")" | "]" | "!") =>
            {
                return at + 1;
            }
            "!" if KEYWORDS.contains(&tokens.before(at, 1)) => return at + 1,
            "?" | "!" | "." | "?." | "::" => at.checked_sub(1),
            _ if tokens.kind(at) == Kind::Mark => return at + 1,
            _ => at.checked_sub(1).filter(|it| is_access(tokens.text(*it))),
        };
        match previous {
            Some(previous) => at = previous,
            None => break,
        }
    }
    at
}

impl<'a> Resolver<'_, 'a> {
    /// What the chain whose last token is `at` denotes.
    pub(crate) fn ending_at(&self, file: &Rc<File>, at: usize) -> Meaning<'a> {
        let start = chain_start(&file.tokens, at);
        // In `client client.Client`, the type's first word is not the variable.
        let named = (start.saturating_sub(4)..start).filter_map(|it| file.variable_at(it));
        let is_type = named.into_iter().any(
            |it| matches!(&it.value, crate::outline::Value::Typed(span) if span.contains(&start)),
        );
        self.chain(file, start..at.wrapping_add(1), is_type)
    }

    /// The value of the expression that `span` starts with.
    pub(crate) fn expression(&self, file: &Rc<File>, span: Span) -> Meaning<'a> {
        let (tokens, mut at) = (&file.tokens, span.start);
        while at < span.end {
            // Go's `[]T{…}` and `map[K]T{…}` have the meaning of `T`.
            let names_element = |open: usize| {
                let next = tokens.after(open);
                tokens.text(open) == "["
                    && file.language.is_structural
                    && !tokens.starts_line(next)
                    && (tokens.is_word(next) || matches!(tokens.text(next), "*" | "["))
            };
            let is_prefix = PREFIXES.contains(&tokens.text(at))
                && (tokens.text(at), tokens.text(at + 1)) != ("new", "(");
            let is_container =
                matches!(tokens.text(at), "map" | "chan") && file.language.is_structural;
            if !(is_prefix || is_container || names_element(at)) {
                break;
            }
            at = tokens.after(at);
        }
        self.value(self.chain(file, at..span.end, false))
    }

    fn chain(&self, file: &Rc<File>, span: Span, is_type: bool) -> Meaning<'a> {
        let (tokens, mut at) = (&file.tokens, span.start);
        let meaning = self.step(|| {
            let mut meaning = match (tokens.kind(at), tokens.text(at)) {
                _ if span.is_empty() => return None,
                (Kind::Word, _) => self.name(file, at, is_type),
                (Kind::Literal, _) => Meaning::Foreign,
                // A property has the type of what it is given, so it cannot be asked.
                (_, "{" | "[") if is_given_to_property(file, at) => self.shaped_object(file, at)?,
                (_, "{") if file.language.is_typescript() => self.constructed(file, at),
                (_, "[") if file.language.is_typescript() && tokens.text(at + 1) == "]" => {
                    self.constructed(file, at)
                }
                (_, "(" | "[") => self.expression(file, tokens.inside(at)),
                _ => return None,
            };
            at = tokens.after(at);
            while at < span.end {
                let next = tokens.text(at + 1);
                let mut end = tokens.after(at);
                match tokens.text(at) {
                    "." if next == "(" => meaning = self.type_in(file, tokens.inside(at + 1)),
                    mark if is_access(mark) && tokens.kind(at + 1) != Kind::Mark => {
                        let outer = tokens.before(at, 1);
                        let is_untyped =
                            file.language.is_typescript() && matches!(meaning, Meaning::Unknown);
                        meaning = match outer == "Types" || outer.ends_with("Kt") {
                            true => self.nested(file, meaning, next),
                            false => self.member(file, meaning, next),
                        };
                        if is_untyped && let Some(shaped) = self.shaped_member(file, at + 1) {
                            meaning = shaped;
                        }
                        end += 1;
                    }
                    "?." | "::" => {}
                    "?" | "!" if is_access(next) || matches!(next, "!" | "[" | "(") => {}
                    "(" if !tokens.starts_line(at) => meaning = self.call(file, meaning, at),
                    "[" if tokens.before(at, 1) == "!" => {
                        meaning = self.expression(file, tokens.inside(at))
                    }
                    "[" if !tokens.starts_line(at) => {}
                    "{" if is_access(tokens.text(end)) && end < span.end => {}
                    // What proto-loader gives is cast to a type that says less.
                    "as" if matches!(meaning, Meaning::Module(_)) => break,
                    "as" if !tokens.starts_line(at) && !file.language.is_python() => {
                        return Some(self.cast(file, at + 1..span.end));
                    }
                    "<" => match tokens.after_angles(at) {
                        Some(after) => {
                            if !meaning.is_declared()
                                && let typed @ Meaning::Generated(..) =
                                    self.type_in(file, at..after)
                            {
                                meaning = typed;
                            }
                            end = after;
                        }
                        None => break,
                    },
                    _ => break,
                }
                at = end;
            }
            Some(meaning)
        });
        meaning.unwrap_or(Meaning::Unknown)
    }

    /// A function that is declared nowhere in sight may wrap its argument, or make a client of it.
    fn call(&self, file: &Rc<File>, callee: Meaning<'a>, open: usize) -> Meaning<'a> {
        let tokens = &file.tokens;
        let name = callee_name(tokens, open);
        if name == "loadPackageDefinition" {
            return Meaning::Module(name.to_owned());
        }
        if file.language.is_python()
            && let Some(reply) = self.relayed_reply(file, open)
        {
            return reply;
        }
        if tokens.before(open, 2) == "."
            && tokens.is_word(open.wrapping_sub(1))
            && matches!(callee, Meaning::Foreign | Meaning::Unknown)
        {
            return self.reply(file, open).unwrap_or(callee);
        }
        // A class of another module makes none of the schema's values.
        let is_class = file.language.is_typescript() && name.starts_with(char::is_uppercase);
        if is_class && matches!(callee, Meaning::Module(_)) {
            return Meaning::Foreign;
        }
        let result = self.value(callee);
        if result.is_declared() || name == ")" {
            return result;
        }
        let wraps = file.language.transparent.contains(&name);
        // Only a service's descriptor matters otherwise, and that is a name with a capital.
        let inside = tokens.inside(open);
        let path = inside
            .clone()
            .take_while(|it| tokens.is_word(*it) || tokens.text(*it) == ".");
        if !wraps
            && !path
                .last()
                .is_some_and(|it| tokens.text(it).starts_with(char::is_uppercase))
        {
            return if matches!(result, Meaning::Foreign) {
                result
            } else {
                Meaning::Unknown
            };
        }
        match self.expression(file, inside) {
            Meaning::Generated(service @ Item::Service(_), Form::Plain) => {
                Meaning::Generated(service, Form::Client)
            }
            argument if wraps => argument,
            _ => Meaning::Unknown,
        }
    }

    /// What an unexplained method returns, if it has an RPC's name and is given that RPC's request.
    fn reply(&self, file: &Rc<File>, open: usize) -> Option<Meaning<'a>> {
        let (tokens, name) = (&file.tokens, file.tokens.before(open, 1));
        let place = usize::from(file.language.is_structural);
        let argument = tokens.split(tokens.inside(open)).into_iter().nth(place)?;
        self.reply_to(file, name, argument)
    }

    /// What a helper returns that is given an RPC and its request, as in `retry(stub.Get, request)`.
    fn relayed_reply(&self, file: &Rc<File>, open: usize) -> Option<Meaning<'a>> {
        let tokens = &file.tokens;
        let [rpc, request, ..] = &tokens.split(tokens.inside(open))[..] else {
            return None;
        };
        let name = tokens.before(rpc.end, 1);
        let is_rpc = tokens.before(rpc.end, 2) == "." && name.starts_with(char::is_uppercase);
        is_rpc.then(|| self.reply_to(file, name, request.clone()))?
    }

    fn reply_to(&self, file: &Rc<File>, name: &str, argument: Span) -> Option<Meaning<'a>> {
        let Meaning::Generated(request @ Item::Message(_), _) = self.expression(file, argument)
        else {
            return None;
        };
        let mut services = self.schema(file).services_beside(request);
        services.find_map(|service| {
            let (rpc @ Item::Method(method), Form::Member) =
                self.schema(file).member(service, name)?
            else {
                return None;
            };
            let is_its_request = method.input().message.name() == request.full_name();
            is_its_request.then(|| self.value(Meaning::Generated(rpc, Form::Member)))
        })
    }

    /// The end of the dotted name that starts at `at`.
    fn path_end(tokens: &Tokens, mut at: usize) -> usize {
        while is_access(tokens.text(at + 1)) && tokens.is_word(at + 2) {
            at += 2;
        }
        at + 1
    }

    /// The first name of a written type, without its arguments.
    pub(super) fn head_of(&self, file: &Rc<File>, span: Span) -> Meaning<'a> {
        let first = span.take(8).find(|it| file.tokens.is_word(*it));
        first.map_or(Meaning::Unknown, |at| {
            self.chain(file, at..Self::path_end(&file.tokens, at), true)
        })
    }

    /// The type after `as`. TypeScript's may be wrapped, as in `Required<Memo>`.
    pub(super) fn cast(&self, file: &Rc<File>, span: Span) -> Meaning<'a> {
        let arguments = Self::path_end(&file.tokens, span.start);
        match file.tokens.after_angles(arguments) {
            Some(end) if file.language.is_typescript() => self.type_in(file, span.start..end),
            _ => self.head_of(file, span),
        }
    }

    /// The most telling name of a written type: `Memo` in `Option<Arc<Memo>>`.
    pub(crate) fn type_in(&self, file: &Rc<File>, span: Span) -> Meaning<'a> {
        let (tokens, mut at) = (&file.tokens, span.start);
        let (mut own, mut alias, mut last) = (None, None, Meaning::Unknown);
        while at < span.end.min(span.start + MOST_LINKS) {
            let word = tokens.text(at);
            if matches!((word, tokens.text(at + 1)), ("map", "[") | ("func", "(")) {
                at = tokens.after(at + 1);
                continue;
            }
            let is_quoted = word.starts_with(['"', '\'']) && file.language.is_python();
            let end = Self::path_end(tokens, at).min(span.end);
            if is_quoted || tokens.is_word(at) && !MODIFIERS.contains(&word) && word != "None" {
                let meaning = match is_quoted {
                    true => self.quoted_type(file, at),
                    false => self.chain(file, at..end, true),
                };
                match meaning {
                    Meaning::Generated(..) => return meaning,
                    Meaning::Own(..) if word == "struct" => return meaning,
                    Meaning::Own(ref home, name)
                        if home
                            .types(home.tokens.text(name))
                            .all(|it| it.body.is_empty()) =>
                    {
                        alias.get_or_insert(meaning);
                    }
                    Meaning::Own(..) => {
                        own.get_or_insert(meaning);
                    }
                    // A type parameter may be anything.
                    Meaning::Undeclared(name) if name.len() <= 2 => last = Meaning::Unknown,
                    Meaning::Unknown => last = Meaning::Unknown,
                    _ if tokens.before(end, 1) == "Any" => last = Meaning::Unknown,
                    _ => last = Meaning::Foreign,
                }
            }
            at = end;
        }
        own.or(alias).unwrap_or(last)
    }

    /// A Python annotation in quotes.
    fn quoted_type(&self, file: &Rc<File>, at: usize) -> Meaning<'a> {
        let innermost = file
            .tokens
            .unquoted(at)
            .rsplit('[')
            .next()
            .unwrap_or_default();
        let mut names = innermost
            .split([']', ' ', ','])
            .next()
            .unwrap_or_default()
            .split('.');
        let first = names.next().and_then(|it| self.in_scope(file, it, at));
        names.fold(first.unwrap_or(Meaning::Unknown), |of, name| {
            self.member(file, of, name)
        })
    }
}
