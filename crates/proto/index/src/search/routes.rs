//! Which RPC serves a URL, by the path templates of `google.api.http`.

use std::fmt;

use proto_syntax::{File, NamePart, Value};

use crate::schema::{Item, Method};

const VERBS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    verb: String,
    template: String,
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.verb, self.template)
    }
}

/// `GET /v1/users/42`, a path alone, or a whole URL, also amid other words.
pub(super) struct Request {
    verb: Option<String>,
    pub(super) path: String,
}

/// The greater is the more specific.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    pub(super) has_verb: bool,
    /// Such as `:cancel`, which `*` also matches, as a part of an id.
    pub(super) has_custom_verb: bool,
    literals: usize,
    is_closed: bool,
}

impl Request {
    pub(super) fn parse(query: &str) -> Option<Request> {
        let words = query
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'', '`', ',', '?']));
        let mut verb = None;
        for word in words {
            let target = word.split(['?', '#']).next()?;
            let path = match target.split_once("://") {
                Some((_, rest)) => rest.find('/').map(|at| &rest[at..]),
                None => Some(target).filter(|it| {
                    it.starts_with('/') && it.len() > 1 || verb.is_some() && it.contains('/')
                }),
            };
            if let Some(path) = path {
                return Some(Request {
                    verb,
                    path: pattern(path),
                });
            }
            verb = Some(word.to_ascii_uppercase()).filter(|word| VERBS.contains(&&**word));
        }
        None
    }

    pub(super) fn fit(&self, route: &Route) -> Option<Fit> {
        let template = pattern(&route.template);
        let custom_verb = template
            .rfind(':')
            .filter(|at| !template[*at..].contains('/'));
        let (template, custom_verb) = template.split_at(custom_verb.unwrap_or(template.len()));
        let given: Vec<_> = self.path.strip_suffix(custom_verb)?.split('/').collect();
        let wanted: Vec<_> = template.split('/').collect();
        // Google's own templates have segments after `**`, though the grammar has none.
        let open = wanted.iter().position(|segment| *segment == "**");
        let (head, tail) = open.map_or((&wanted[..], &[][..]), |at| {
            (&wanted[..at], &wanted[at + 1..])
        });
        let spare = given
            .len()
            .checked_sub(head.len() + tail.len())
            .filter(|spare| *spare == 0 || open.is_some())?;
        let mut pairs = head
            .iter()
            .zip(&given)
            .chain(tail.iter().zip(&given[head.len() + spare..]));
        pairs
            .all(|(wanted, given)| wanted == given || *wanted == "*")
            .then(|| Fit {
                has_verb: route.verb == "*"
                    || self.verb.as_ref().is_none_or(|verb| *verb == route.verb),
                has_custom_verb: !custom_verb.is_empty(),
                literals: wanted
                    .iter()
                    .filter(|segment| !segment.starts_with('*'))
                    .count(),
                is_closed: open.is_none(),
            })
    }

    /// Whether the route may fit, by a test that costs far less than [`fit`](Self::fit).
    pub(super) fn may_fit(&self, template: &str) -> bool {
        let start = template.trim_start_matches('/');
        let literal = &start[..start.find(['{', '*', ':']).unwrap_or(start.len())];
        self.path.starts_with(literal.trim_end_matches('/'))
    }
}

/// `/v1/{name=books/*}/{id}` gives `v1/books/*/*`.
fn pattern(template: &str) -> String {
    let mut parts = template.trim_matches('/').split('{');
    let mut pattern = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (variable, rest) = part.split_once('}').unwrap_or((part, ""));
        pattern += variable
            .split_once('=')
            .map_or("*", |(_, segments)| segments);
        pattern += rest;
    }
    pattern
}

impl Route {
    pub(super) fn template(&self) -> &str {
        &self.template
    }

    /// Read as written, since many projects do not hold the file that declares the option.
    pub(super) fn all_of(method: Method<'_>) -> Vec<Route> {
        let (item, mut routes) = (Item::Method(method), Vec::new());
        let file = item.file().syntax();
        for setting in item.settings() {
            match &*setting.name {
                [NamePart::Extension(name), rest @ ..]
                    if file.text(name.0).ends_with("api.http") =>
                {
                    match rest.last() {
                        Some(key) => read(file, *key, &setting.value, &mut routes),
                        None => read_rule(file, &setting.value, &mut routes),
                    }
                }
                _ => {}
            }
        }
        routes
    }
}

fn read_rule(file: &File, rule: &Value, routes: &mut Vec<Route>) {
    match rule {
        Value::Message(entries) => entries
            .iter()
            .for_each(|(key, value)| read(file, *key, value, routes)),
        Value::List(rules) => rules.iter().for_each(|rule| read_rule(file, rule, routes)),
        _ => {}
    }
}

fn read(file: &File, key: NamePart, value: &Value, routes: &mut Vec<Route>) {
    let text = |key| match key {
        NamePart::Field(span) => file.text(span),
        NamePart::Extension(_) => "",
    };
    match (text(key), value) {
        (verb @ ("get" | "put" | "post" | "delete" | "patch"), Value::String(template)) => routes
            .push(Route {
                verb: verb.to_ascii_uppercase(),
                template: file.string(*template),
            }),
        ("custom", Value::Message(entries)) => {
            let string = |wanted| {
                entries.iter().find_map(|(key, value)| match value {
                    Value::String(string) if text(*key) == wanted => Some(file.string(*string)),
                    _ => None,
                })
            };
            let route = |(verb, template): (String, _)| Route {
                verb: verb.to_ascii_uppercase(),
                template,
            };
            routes.extend(string("kind").zip(string("path")).map(route));
        }
        ("additional_bindings", _) => read_rule(file, value, routes),
        _ => {}
    }
}
