//! The text that is shown for a usage.

use std::ops::Range;

use memchr::{memchr, memrchr};
use proto_index::fold;

use crate::lexer::{Kind, Tokens};

/// The most of a line that is shown, in characters.
const MOST_TEXT: usize = 160;

/// How the names of credentials end.
const SECRET_NAMES: [&str; 8] = [
    "apikey",
    "authorization",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "token",
];

/// Whether the token is a string that is given to a credential's name, or has a credential's form.
fn is_secret(tokens: &Tokens, at: usize) -> bool {
    let text = tokens.unquoted(at);
    if tokens.kind(at) != Kind::Literal || text.is_empty() || text == tokens.text(at) {
        return false;
    }
    let key = at.wrapping_sub(2);
    let is_given = match tokens.before(at, 1) {
        "=" | ":" | ":=" | "(" => true,
        "," => tokens.kind(key) == Kind::Literal,
        _ => false,
    };
    let name = fold(&tokens.unquoted(key).replace('-', ""));
    let is_named = SECRET_NAMES.iter().any(|it| name.ends_with(it)) && !name.ends_with("pagetoken");
    let authority = text.split_once("://").and_then(|it| it.1.split('/').next());
    is_given && is_named
        || text.strip_prefix("Bearer ").is_some_and(|it| it.len() >= 8)
        || authority
            .and_then(|it| it.split_once('@'))
            .is_some_and(|it| it.0.contains(':'))
}

/// A part of the line of the token `at`, without the secrets beside that token.
fn masked(tokens: &Tokens, at: usize, part: Range<usize>) -> String {
    let (mut text, mut copied) = (String::new(), part.start);
    let near = at.saturating_sub(MOST_TEXT)..tokens.len().min(at + MOST_TEXT);
    for it in near.filter(|it| *it != at && part.contains(&tokens.offset(*it))) {
        if is_secret(tokens, it) {
            text += &tokens.source()[copied..tokens.offset(it)];
            text += "\"<secret>\"";
            copied = part.end.min(tokens.offset(it) + tokens.text(it).len());
        }
    }
    text + &tokens.source()[copied..part.end]
}

/// The line around an offset in the token `at`, or as much of it as is shown.
pub(super) fn excerpt(tokens: &Tokens, at: usize, offset: usize) -> String {
    let (before, after) = tokens.source().as_bytes().split_at(offset);
    let start = memrchr(b'\n', before).map_or(0, |it| it + 1);
    let end = offset + memchr(b'\n', after).unwrap_or(after.len());
    let (before, after) = (
        masked(tokens, at, start..offset),
        masked(tokens, at, offset..end),
    );
    let (before, after) = (before.trim_start(), after.trim_end());
    let start = before
        .char_indices()
        .rev()
        .nth(MOST_TEXT * 2 / 3)
        .map_or(0, |it| it.0);
    let mut rest = before[start..].chars().chain(after.chars());
    let text: String = rest.by_ref().take(MOST_TEXT).collect();
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{text}{}", mark(start > 0), mark(rest.next().is_some()))
}
