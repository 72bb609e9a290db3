//! JavaScript often writes no type at all, so a value is known by the names that are used on it.

use std::rc::Rc;

use proto_index::Item;

use super::expression::{chain_start, is_access};
use super::{Meaning, Resolver};
use crate::file::File;
use crate::languages::Form;
use crate::lexer::{Kind, Span, Tokens};
use crate::outline::Value;
use crate::schema::{declaration, held, is_same};

/// How many tokens on each side of a value are read for its other uses.
const REACH: usize = 600;

/// A name that more declarations have tells nothing.
const MOST_NAMESAKES: usize = 128;

/// The tokens around `at` in which a variable is likely to hold one value.
pub(super) fn surroundings(file: &File, at: usize) -> Span {
    let variables = file.variables_at(file.tokens.text(at), at);
    let scope = variables.map(|it| it.scope.clone()).min_by_key(Span::len);
    let function = || Some(file.function_around(at)?.body.clone());
    let scope = scope.or_else(function).unwrap_or(0..file.tokens.len());
    scope.start.max(at.saturating_sub(REACH))..scope.end.min(at + REACH)
}

/// Each word counts. An underscore counts again, since JavaScript's own names have none.
fn weight(name: &str) -> usize {
    let starts_word = |it: &&[u8]| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase();
    1 + name.as_bytes().windows(2).filter(starts_word).count() + 2 * name.matches('_').count()
}

/// Plain words such as `code`, `message` and `details` also meet by chance.
fn are_telling(names: &[&str]) -> bool {
    let sum: usize = names.iter().map(|it| weight(it)).sum();
    sum >= 4 || sum == 3 && names.len() < 3
}

/// A library's options often repeat the fields of the request that it makes of them.
fn is_options(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["options", "opts", "props", "settings"]
        .iter()
        .any(|it| name.ends_with(it))
}

/// The keys of an object or a pattern. A block, a type and an object with methods have none.
fn keys(tokens: &Tokens, open: usize) -> Option<Vec<&str>> {
    let parts = (tokens.text(open) == "{" && tokens.inside(open).len() < 4 * REACH)
        .then(|| tokens.split(tokens.inside(open)))?;
    let named = (parts.into_iter()).filter(|it| tokens.kind(it.start) != Kind::Mark);
    let key = |part: Span| {
        let is_type = matches!(tokens.text(part.start + 2), "string" | "number" | "boolean")
            || tokens.level(part.clone()).any(|it| tokens.text(it) == ";");
        let is_key = part.len() == 1 || matches!(tokens.text(part.start + 1), ":" | "=");
        (is_key && !is_type).then(|| tokens.unquoted(part.start))
    };
    named.map(key).collect()
}

/// The properties that are used nearby on the receiver of the one at `name`.
fn properties(file: &File, name: usize) -> Vec<&str> {
    let tokens = &file.tokens;
    let start = chain_start(tokens, name);
    let receiver = start..name - 1;
    let property = |at: usize| {
        let next = at + receiver.len() + 1;
        let is_same = (receiver.clone().zip(at..)).all(|(a, b)| tokens.text(a) == tokens.text(b));
        let is_read = is_same
            && !is_access(tokens.before(at, 1))
            && is_access(tokens.before(next, 1))
            && tokens.is_word(next)
            && !matches!(
                (tokens.text(next), tokens.text(next + 1)),
                ("length", _) | (_, "(")
            );
        is_read.then(|| tokens.text(next))
    };
    let mut names = vec![tokens.text(name)];
    if receiver.len() <= 16 {
        names.extend(surroundings(file, start).filter_map(property));
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// The one item that all of them are.
fn only<'a>(mut items: impl Iterator<Item = Option<Item<'a>>>) -> Option<Item<'a>> {
    let first = items.next()??;
    (items.all(|it| it.is_some_and(|it| is_same(it, first)))).then_some(first)
}

impl<'a> Resolver<'_, 'a> {
    fn has_field(&self, file: &File, message: Item<'a>, name: &str) -> bool {
        let member = self.schema(file).member(message, name);
        matches!(member, Some((Item::Field(_), _) | (_, Form::Oneof)))
    }

    /// The messages that have these fields.
    fn messages_with(&self, file: &File, names: &[&str]) -> Vec<Item<'a>> {
        let spelled = names.iter().map(|it| self.schema(file).spelled(it));
        let rarest = spelled
            .filter(|it| !it.is_empty())
            .min_by_key(|it| it.len());
        let fields = rarest.filter(|it| it.len() <= MOST_NAMESAKES);
        (fields.into_iter().flatten())
            .filter_map(|it| it.parent())
            .filter(|it| {
                // Among many names, one may be left from an older schema.
                let strangers = names.iter().filter(|name| !self.has_field(file, *it, name));
                strangers.count() <= names.len() / 8
            })
            .collect()
    }

    /// The one message that has all the keys of an object which goes nowhere in sight.
    pub(super) fn shaped_object(&self, file: &Rc<File>, open: usize) -> Option<Meaning<'a>> {
        let tokens = &file.tokens;
        // A copy with changes has the type of its original.
        if (tokens.text(open), tokens.text(open + 1)) == ("{", "...")
            && let original @ Meaning::Generated(Item::Message(_), _) =
                self.expression(file, tokens.inside(open))
        {
            return Some(original);
        }
        // What it is given to, or what a pattern takes apart.
        let mut source = (tokens.after(open)..)
            .take(6)
            .take_while(|it| tokens.is_word(*it) || matches!(tokens.text(*it), "=" | "."));
        if is_options(tokens.before(open, 2)) || source.any(|it| is_options(tokens.text(it))) {
            return None;
        }
        let keys = keys(tokens, open).filter(|it| are_telling(it))?;
        let message = only(self.messages_with(file, &keys).into_iter().map(Some))?;
        Some(Meaning::Generated(message, Form::Plain))
    }

    /// What the member at `name` is, though its receiver is unknown.
    pub(super) fn shaped_member(&self, file: &Rc<File>, name: usize) -> Option<Meaning<'a>> {
        let (tokens, schema) = (&file.tokens, self.schema(file));
        let word = tokens.text(name);
        if schema.spelled(word).is_empty() {
            return None;
        } else if tokens.text(name + 1) == "(" {
            return self.shaped_call(file, name);
        }
        if (chain_start(tokens, name)..name).any(|it| is_options(tokens.text(it))) {
            return None;
        }
        let mut names = properties(file, name);
        let messages = self.messages_with(file, &names).into_iter();
        let mut fields: Vec<_> = messages.filter_map(|it| schema.member(it, word)).collect();
        // In `x.author.displayName`, the second name tells which `author` it is.
        let dot = name + 1 + usize::from(tokens.text(name + 1) == "!");
        let next = tokens.text(dot + 1);
        let leads_on =
            |it: &(Item<'a>, Form)| held(it.0).is_some_and(|it| self.has_field(file, it, next));
        if is_access(tokens.text(dot)) && fields.iter().any(leads_on) {
            fields.retain(leads_on);
            names.push(next);
        }
        if !are_telling(&names) {
            return None;
        }
        Some(match only(fields.iter().map(|it| Some(it.0))) {
            Some(field) => Meaning::Generated(field, fields[0].1),
            None => Meaning::Generated(only(fields.iter().map(|it| held(it.0)))?, Form::Plain),
        })
    }

    /// The one RPC of a method's name whose request has all the keys of the first argument.
    fn shaped_call(&self, file: &File, name: usize) -> Option<Meaning<'a>> {
        let (schema, word) = (self.schema(file), file.tokens.text(name));
        let argument = name + 2;
        let variables = file.variables_at(file.tokens.text(argument), argument);
        let object = match variables
            .min_by_key(|it| it.scope.len())
            .map(|it| &it.value)
        {
            Some(Value::Of(start)) if matches!(file.tokens.text(argument + 1), "," | ")") => *start,
            _ => argument,
        };
        let keys = keys(&file.tokens, object)?;
        let fits = |rpc: &Item<'a>| {
            let Item::Method(method) = rpc else {
                return false;
            };
            let request = declaration(&method.input().message);
            request.is_some_and(|it| keys.iter().all(|key| self.has_field(file, it, key)))
        };
        let rpcs = schema.spelled(word).iter().copied().take(MOST_NAMESAKES);
        let is_telling = weight(word) > 1 || are_telling(&keys);
        let rpc = is_telling.then(|| only(rpcs.filter(fits).map(Some)))??;
        Some(Meaning::Generated(rpc, Form::Member))
    }
}
