//! What the keys within brackets belong to, as in `Memo{Name: …}` or `client.get({name: …})`.

use std::rc::Rc;

use proto_index::Item;

use super::expression::chain_start;
use super::shape::surroundings;
use super::{Meaning, Resolver};
use crate::file::File;
use crate::languages::Form;
use crate::schema::declaration;

/// Where TypeScript's object at `open` goes, through conditions and the functions given to `map`.
/// The result is the first token of the whole expression, and the one before it.
fn destination(file: &File, mut open: usize) -> (usize, usize) {
    let tokens = &file.tokens;
    let mapped = |arrow: usize| {
        let call = tokens
            .parent(arrow)
            .filter(|_| tokens.text(arrow) == "=>")?;
        matches!(tokens.before(call, 1), "map" | "flatMap").then(|| chain_start(tokens, call - 1))
    };
    for _ in 0..8 {
        let previous = open.wrapping_sub(1);
        let is_key = |colon: usize| {
            matches!(tokens.before(colon, 2), "{" | ",") && tokens.text(colon) == ":"
        };
        let start = match tokens.text(previous) {
            "=>" => mapped(previous),
            "return" => tokens
                .parent(open)
                .and_then(|it| mapped(it.wrapping_sub(1))),
            "?" | ":" | "??" | "||" | "&&" if !is_key(previous) => {
                let back = |at: &usize| {
                    let start = tokens.partner(*at).filter(|it| it < at).unwrap_or(*at);
                    start.checked_sub(1)
                };
                let starts = |at: &usize| match tokens.text(*at) {
                    "=" => !matches!(tokens.before(*at, 1), "==" | "!=" | ">"),
                    mark => {
                        matches!(mark, "(" | "[" | "{" | "," | ";" | "=>" | "return") || is_key(*at)
                    }
                };
                let before = std::iter::successors(Some(previous), back)
                    .take(100)
                    .find(starts);
                before.map(|it| it + 1)
            }
            _ => None,
        };
        match start {
            Some(start) => open = start,
            None => break,
        }
    }
    (open, open.wrapping_sub(1))
}

impl<'a> Resolver<'_, 'a> {
    /// The message that the brackets at `open` construct, or the service that they implement.
    pub(crate) fn constructed(&self, file: &Rc<File>, open: usize) -> Meaning<'a> {
        let meaning = self.expected(file, open);
        let is_untyped = file.language.is_typescript() && matches!(meaning, Meaning::Unknown);
        (is_untyped.then(|| self.shaped_object(file, open)).flatten()).unwrap_or(meaning)
    }

    /// The message that is expected where a variable without a type is handed on.
    fn handed_on(&self, file: &Rc<File>, name: usize) -> Option<Meaning<'a>> {
        let (tokens, word) = (&file.tokens, file.tokens.text(name));
        let is_whole = |at: &usize| {
            tokens.text(*at) == word
                && matches!(tokens.before(*at, 1), "(" | "{" | "," | ":" | "return")
                && (matches!(tokens.text(at + 1), ")" | "}" | "," | ";")
                    || tokens.starts_line(at + 1))
        };
        // A use may lead back to the variable, as in `merge(memo, memo)`.
        if self.followed.borrow().contains(&(file.id, name)) {
            return None;
        }
        self.followed.borrow_mut().push((file.id, name));
        let uses = (name + 1..surroundings(file, name).end).filter(is_whole);
        let mut meanings = uses.take(4).map(|at| match tokens.parent(at) {
            Some(open) if tokens.text(open) == "{" && matches!(tokens.before(at, 1), "{" | ",") => {
                self.value(self.member(file, self.constructed(file, open), word))
            }
            _ => self.expected(file, at),
        });
        let found = meanings.find(|it| {
            matches!(
                it,
                Meaning::Generated(Item::Message(_), _) | Meaning::Own(..)
            )
        });
        self.followed.borrow_mut().pop();
        found
    }

    /// The type that the place of the value at `open` calls for.
    fn expected(&self, file: &Rc<File>, open: usize) -> Meaning<'a> {
        let end = file.tokens.after(open);
        if file.language.is_typescript()
            && matches!(file.tokens.text(end), "as" | "satisfies")
            && let cast = self.cast(file, end + 1..file.tokens.len())
            && cast.is_declared()
        {
            return cast;
        }
        let (tokens, patterns) = (&file.tokens, &file.outline.patterns);
        if let Ok(place) = patterns.binary_search_by_key(&open, |it| it.0) {
            return self
                .evaluate(file, &patterns[place].1)
                .unwrap_or(Meaning::Unknown);
        }
        let (open, previous) = match file.language.is_typescript() {
            true => destination(file, open),
            // C#'s `new() { … }` has the type of where it goes.
            false if [3, 2, 1].map(|it| tokens.before(open, it)) == ["new", "(", ")"] => {
                (open - 3, open.wrapping_sub(4))
            }
            false => (open, open.wrapping_sub(1)),
        };
        let outer = || Some(self.constructed(file, tokens.parent(open)?));
        let meaning = self.step(|| match tokens.text(previous) {
            "return" | "=>" => {
                let function = file.function_around(open)?;
                if !function.result.is_empty() {
                    return Some(self.type_in(file, function.result.clone()));
                }
                if let Some(result) = self.documented_result(file, function) {
                    return Some(result);
                }
                let output = self.handled_by(file, function)?.output();
                Some(Meaning::Generated(declaration(&output.message)?, Form::Plain))
            }
            ":" | "=" => {
                let key = previous.wrapping_sub(1);
                if let Some(variable) = (open.saturating_sub(24)..open).rev().find_map(|it| {
                    file.variable_at(it).filter(|it| matches!(&it.value, crate::outline::Value::Typed(span) if span.end == previous || span.end == key))
                }) {
                    return Some(self.value_of(file, variable));
                }
                if tokens.text(previous) == "=" && let Some(documented) = self.documented_variable(file, key) {
                    return Some(documented);
                }
                if tokens.before(key, 1) == "." && file.language.is_typescript() {
                    return Some(self.value(self.ending_at(file, key)));
                }
                if tokens.text(previous) == "=" && file.language.is_typescript() {
                    return match file.variable_at(key) {
                        Some(_) => self.handed_on(file, key),
                        None => Some(self.name(file, key, false)),
                    };
                }
                let owner = outer()?;
                // A key of Go's map is no field.
                Some(match self.member(file, owner.clone(), tokens.unquoted(key)) {
                    field @ Meaning::Generated(Item::Field(_), _) => self.value(field),
                    oneof @ Meaning::Generated(_, Form::Oneof) => oneof,
                    _ if file.language.is_structural => owner,
                    own if file.language.is_typescript() && !matches!(owner, Meaning::Generated(..)) => own,
                    _ => Meaning::Unknown,
                })
            }
            "(" | "," | "[" | "{" => {
                let parent = tokens.parent(open)?;
                let first = (tokens.text(parent) == "(" && previous != parent && self.is_type_name(file, parent + 1)).then(|| self.expression(file, parent + 1..open));
                match first {
                    Some(described @ Meaning::Generated(Item::Message(_) | Item::Service(_), Form::Plain)) => Some(described),
                    _ => self.sent(file, parent).or_else(|| self.parameter_type(file, parent, open)).or_else(outer),
                }
            }
            _ => Some(match self.ending_at(file, previous) {
                Meaning::Generated(Item::Method(method), _) => {
                    Meaning::Generated(declaration(&method.input().message)?, Form::Plain)
                }
                // A function's named arguments are its own.
                Meaning::Function(..) => Meaning::Foreign,
                other => self.value(other),
            }),
        });
        meaning.unwrap_or(Meaning::Unknown)
    }

    /// The type that a function of the application declares for the argument at a token.
    fn parameter_type(&self, file: &Rc<File>, call: usize, at: usize) -> Option<Meaning<'a>> {
        let tokens = &file.tokens;
        let is_call = file.language.is_typescript()
            && tokens.is_word(call.wrapping_sub(1))
            && tokens.text(call) == "(";
        let Meaning::Function(home, place) = is_call.then(|| self.ending_at(file, call - 1))?
        else {
            return None;
        };
        let position = tokens
            .level(call + 1..at)
            .filter(|it| tokens.text(*it) == ",")
            .count();
        let parameters = home
            .tokens
            .split(home.outline.functions[place].parameters.clone());
        let variable = parameters
            .get(position)?
            .clone()
            .find_map(|it| home.variable_at(it))?;
        Some(self.value_of(&home, variable))
    }

    /// Whether the word names a schema or a descriptor, and not a variable that holds a message.
    fn is_type_name(&self, file: &File, at: usize) -> bool {
        file.tokens.text(at + 1) == "."
            || file.tokens.text(at).starts_with(char::is_uppercase)
            || file.variables_at(file.tokens.text(at), at).next().is_none()
    }
}
