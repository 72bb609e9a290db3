//! The variables that Rust's patterns bind.

use crate::lexer::{Span, Tokens};
use crate::outline::{Value, Variable};

/// No longer pattern is read.
const MOST_TOKENS: usize = 64;

/// Reads the `let`, `for`, arm or closure at a token, if there is one.
pub(super) fn read(tokens: &Tokens, at: usize, variables: &mut Vec<Variable>) {
    let word = tokens.text(at);
    if !matches!(word, "let" | "for" | "=>" | "|") {
        return;
    }
    let block = tokens.block(at);
    let near = at + 1..block.end.min(at + MOST_TOKENS);
    let through_body = |from: usize| tokens.after(tokens.first_of(from..block.end, &["{"]));
    match word {
        "let" => {
            let equals = tokens.first_of(near, &["=", ";"]);
            let is_condition = matches!(tokens.before(at, 1), "if" | "while" | "&&");
            let scope = at..if is_condition {
                through_body(equals)
            } else {
                block.end
            };
            bind(
                tokens,
                at + 1..equals,
                &scope,
                Some(Value::Of(equals + 1)),
                variables,
            );
        }
        "for" => {
            let keyword = tokens.first_of(near, &["in", "{"]);
            if tokens.text(keyword) == "in" {
                bind(
                    tokens,
                    at + 1..keyword,
                    &(at..through_body(keyword)),
                    Some(Value::Of(keyword + 1)),
                    variables,
                );
            }
        }
        "=>" => {
            let mut start = at;
            while start > block.start && at - start < MOST_TOKENS && tokens.before(start, 1) != ","
            {
                if tokens.before(start, 1) == "}" && tokens.starts_line(start) {
                    break;
                }
                start = tokens.partner(start - 1).unwrap_or(start).min(start - 1);
            }
            let end = if tokens.text(at + 1) == "{" {
                tokens.after(at + 1)
            } else {
                tokens.first_of(at..block.end, &[","])
            };
            let subject = (block.start.saturating_sub(MOST_TOKENS)..block.start)
                .rev()
                .find(|it| tokens.text(*it) == "match");
            let pattern = start..tokens.first_of(start..at, &["if"]);
            bind(
                tokens,
                pattern,
                &(start..end),
                subject.map(|it| Value::Of(it + 1)),
                variables,
            );
        }
        _ if matches!(tokens.before(at, 1), "(" | "," | "=" | "move") => {
            let close = tokens.first_of(near, &["|"]);
            let scope = close..tokens.first_of(close..block.end, &[";", ","]);
            // In `a.iter().map(|it| …)` the parameter is what the receiver holds. After other
            // arguments it may be of any of them.
            let receiver = block
                .start
                .checked_sub(4)
                .filter(|it| tokens.text(it + 1) == "." && tokens.text(*it) != "self")
                .filter(|it| at <= block.start + 1 || tokens.text(it + 2).starts_with("map_or"));
            for part in tokens.split(at + 1..close) {
                bind(tokens, part, &scope, receiver.map(Value::Before), variables);
            }
        }
        _ => {}
    }
}

/// Binds the names of `pattern`, which may end with a type. `Some` and `Ok` are seen through.
pub(super) fn bind(
    tokens: &Tokens,
    pattern: Span,
    scope: &Span,
    value: Option<Value>,
    variables: &mut Vec<Variable>,
) {
    let colon = tokens.first_of(pattern.clone(), &[":"]);
    let value = if colon < pattern.end {
        Some(Value::Typed(colon + 1..pattern.end))
    } else {
        value
    };
    let is_name = |at: &usize| {
        let word = tokens.text(*at);
        tokens.is_word(*at)
            && !word.starts_with(char::is_uppercase)
            && !matches!(word, "mut" | "ref" | "self" | "_")
            && (*at + 1 == colon || !matches!(tokens.text(at + 1), "::" | ":" | "(" | "{"))
    };
    for name in (pattern.start..colon).filter(is_name) {
        let mut opens = std::iter::successors(tokens.parent(name), |it| tokens.parent(*it))
            .take_while(|it| *it >= pattern.start);
        let value = match opens.find(|it| !matches!(tokens.before(*it, 1), "Some" | "Ok")) {
            None => value.clone(),
            // A variant has the meaning of what it holds.
            Some(open) if tokens.text(open) == "(" && tokens.before(open, 2) == "::" => {
                Some(Value::Before(open - 1))
            }
            Some(_) => None,
        };
        variables.push(Variable {
            name,
            owner: None,
            scope: scope.clone(),
            value: value.unwrap_or(Value::Unknown),
        });
    }
}
