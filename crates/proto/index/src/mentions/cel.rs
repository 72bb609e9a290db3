//! The fields and types that a rule's expression names.
//!
//! The parsed form of an expression has no places, and its macros are expanded, so this follows
//! the tokens. A selection from a value whose type it loses is reported as unresolved.

use super::strings::{Text, is_in_name};
use super::{Collector, Form};
use crate::schema::{Field, Item, Message, Shape};

/// What is known of a value.
#[derive(Clone, Copy)]
enum Held<'a> {
    Message(Message<'a>),
    List(Option<Message<'a>>),
    Map(Option<Message<'a>>),
    Unknown,
}

impl<'a> Held<'a> {
    fn of(field: Field<'a>) -> Held<'a> {
        match field.held_message() {
            held if matches!(field.shape(), Shape::Map { .. }) => Held::Map(held),
            held if field.is_repeated() => Held::List(held),
            held => held.map_or(Held::Unknown, Held::Message),
        }
    }

    fn element(self) -> Held<'a> {
        match self {
            Held::List(Some(message)) | Held::Map(Some(message)) => Held::Message(message),
            _ => Held::Unknown,
        }
    }
}

/// The value of a bracket once it is closed.
enum Closed<'a> {
    Known(Held<'a>),
    /// That of its last operand, as in `(a ? b : c)`.
    Last,
    /// A list of those, as `map` makes.
    ListOfLast,
}

/// An open bracket.
struct Bracket<'a> {
    result: Closed<'a>,
    /// How many variables are bound outside it.
    variables: usize,
}

impl<'a> Collector<'a> {
    /// `path` has the fields of the option that lead to the expression.
    pub(super) fn read_expression(&mut self, text: &Text, path: &[Field<'a>]) {
        let tokens = tokens(&text.content);
        let token = |at: usize| tokens.get(at).copied().unwrap_or("");
        let mut variables = vec![("this", self.this(path))];
        let (mut brackets, mut value, mut at) = (Vec::new(), Held::Unknown, 0);
        while at < tokens.len() {
            let outer = variables.len();
            let mut open = |result| {
                brackets.push(Bracket {
                    result,
                    variables: outer,
                });
                Held::Unknown
            };
            let (current, next) = (token(at), token(at + 1));
            at += 1;
            value = match current {
                "." if is_name(next) && token(at + 1) == "(" => {
                    at += 2;
                    variables.extend(bound_by(next, value, &tokens[at..]));
                    open(match (next, value) {
                        ("filter", Held::List(_)) => Closed::Known(value),
                        ("map", _) => Closed::ListOfLast,
                        _ => Closed::Known(Held::Unknown),
                    })
                }
                "." if is_name(next) => {
                    at += 1;
                    self.read_selection(text, value, next)
                }
                "[" => open(Closed::Known(value.element())),
                "(" if at < 2 || !is_name(token(at - 2)) => open(Closed::Last),
                "(" | "{" => open(Closed::Known(Held::Unknown)),
                ")" | "]" | "}" => brackets.pop().map_or(Held::Unknown, |bracket| {
                    variables.truncate(bracket.variables);
                    match (bracket.result, value) {
                        (Closed::Known(held), _) | (Closed::Last, held) => held,
                        (Closed::ListOfLast, Held::Message(it)) => Held::List(Some(it)),
                        (Closed::ListOfLast, _) => Held::Unknown,
                    }
                }),
                name if is_name(name) => match variables.iter().rfind(|it| it.0 == name) {
                    Some((_, held)) => *held,
                    None => {
                        at += self.read_qualified_name(text, &tokens[at - 1..]);
                        Held::Unknown
                    }
                },
                _ => Held::Unknown,
            };
        }
    }

    fn this(&self, path: &[Field<'a>]) -> Held<'a> {
        let is_under = |name| path.iter().any(|field| field.written_name() == name);
        match self.user {
            Item::Message(message) => Held::Message(message),
            // A predefined rule is declared on an extension, and is about the fields that set it.
            Item::Field(_) if is_under("predefined") || is_under("keys") => Held::Unknown,
            Item::Field(field) if is_under("items") || is_under("values") => {
                Held::of(field).element()
            }
            Item::Field(field) => Held::of(field),
            _ => Held::Unknown,
        }
    }

    fn read_selection(&mut self, text: &Text, from: Held<'a>, name: &str) -> Held<'a> {
        let field = match from {
            Held::Map(_) => return from.element(),
            Held::Message(message) if JSON_TYPES.contains(&message.full_name()) => return from,
            Held::Message(message) => message.field_named(name),
            _ => None,
        };
        match (field, from) {
            (Some(field), _) => self.add_quoted(Item::Field(field), text, name, Form::Selection),
            // An `Any` stands for the message that it holds.
            (None, Held::Message(message)) if message.full_name() != "google.protobuf.Any" => {
                self.add_absent(text, name, message.full_name());
            }
            (None, _) => self.add_unknown(text, name),
        }
        field.map_or(Held::Unknown, Held::of)
    }

    /// Reads a type's full name, and an enum's value after it. Returns how many more tokens than
    /// the first that took.
    fn read_qualified_name(&mut self, text: &Text, tokens: &[&str]) -> usize {
        let further = tokens[1..].chunks(2);
        let parts = further.take_while(|pair| matches!(pair, [".", name] if is_name(name)));
        let start = tokens[0].as_ptr().addr() - text.content.as_ptr().addr();
        let found = (0..=parts.take(MOST_PARTS).count()).rev().find_map(|more| {
            let name = tokens[..=2 * more].concat();
            let written = text.content[start..].get(..name.len())?;
            let target = self.declared(&name).filter(|_| written == name)?;
            Some((2 * more, written, target.declaration()?.item()))
        });
        let Some((taken, written, target)) = found else {
            return 0;
        };
        self.add_quoted(target, text, written, Form::Full { needs_import: true });
        if let (Item::Enum(enumeration), [".", name, ..]) = (target, &tokens[taken + 1..])
            && let Some(value) = enumeration.value_named(name)
        {
            self.add_quoted(Item::Value(value), text, name, Form::Member);
            return taken + 2;
        }
        taken
    }
}

/// What is selected from one of these is a key, and no field.
const JSON_TYPES: [&str; 2] = ["google.protobuf.Struct", "google.protobuf.Value"];

/// Each shorter name is tried in turn, so a longer chain is not taken for a type.
const MOST_PARTS: usize = 32;

/// The variables of a macro such as `list.all(x, …)`. `arguments` has the tokens after the `(`.
fn bound_by<'a, 't>(
    function: &str,
    receiver: Held<'a>,
    arguments: &[&'t str],
) -> Vec<(&'t str, Held<'a>)> {
    match (function, arguments) {
        ("all" | "exists" | "exists_one" | "existsOne", [key, ",", value, ",", ..]) => {
            vec![(*key, Held::Unknown), (*value, receiver.element())]
        }
        ("all" | "exists" | "exists_one" | "existsOne" | "map" | "filter", [name, ",", ..]) => {
            // A map's macro goes over its keys.
            let is_list = matches!(receiver, Held::List(_));
            vec![(
                *name,
                if is_list {
                    receiver.element()
                } else {
                    Held::Unknown
                },
            )]
        }
        _ => Vec::new(),
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|letter: char| is_in_name(letter) && !letter.is_ascii_digit())
}

/// Words, quoted strings, and single other characters.
fn tokens(expression: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::<&str>::new(), expression.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '\'' => {
                let prefix = tokens.last().copied().unwrap_or("").to_ascii_lowercase();
                string_length(rest, matches!(&*prefix, "r" | "br" | "rb"))
            }
            _ if is_in_name(first) => rest.find(|it| !is_in_name(it)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

/// That of the string that `text` begins with, quotes included.
fn string_length(text: &str, is_raw: bool) -> usize {
    let bytes = text.as_bytes();
    let is_triple = bytes.starts_with(&[bytes[0]; 3]);
    let quote = &bytes[..if is_triple { 3 } else { 1 }];
    let mut at = quote.len();
    while at < bytes.len() && !bytes[at..].starts_with(quote) {
        at += if bytes[at] == b'\\' && !is_raw { 2 } else { 1 };
    }
    (at + quote.len()).min(bytes.len())
}
