//! The shapes of code that TypeScript, Java, Kotlin and C# have in common.

use crate::lexer::{Kind, Span, Tokens};
use crate::outline::{Import, Value};

/// No header of a declaration, and no expression outside its brackets, has more tokens.
const MOST_TOKENS: usize = 300;

/// The methods that pass their receiver, or each of its elements, to a function.
#[rustfmt::skip]
const ITERATORS: &[&str] = &[
    "all", "allmatch", "also", "any", "anymatch", "associate", "associateby", "associatewith",
    "count", "every", "filter", "filternot", "find", "findindex", "findlast", "first",
    "firstordefault", "firstornull", "flatmap", "foreach", "foreachasync", "groupby", "ifpresent",
    "jointostring", "last", "lastornull", "let", "map", "mapnotnull", "mapto", "maptoint",
    "maptolong", "max", "min", "none", "nonematch", "oneach", "orderby", "orderbydescending",
    "peek", "select", "selectmany", "single", "singleordefault", "some", "sortedby", "success",
    "sum", "sumof", "takeif", "takeunless", "then", "thenaccept", "thenapply", "todictionary",
    "collect", "collectlatest", "foreachremaining", "onmessage", "subscribe", "tap", "use", "where",
];

/// The tokens from `start` to the end of its block, with an open bracket for all that it holds.
pub(super) fn onward(tokens: &Tokens, start: usize) -> impl Iterator<Item = usize> {
    (tokens.level(start..tokens.block(start).end)).take(MOST_TOKENS)
}

/// As [`onward`], with a `<` for all the type arguments that it opens.
fn outside_angles(tokens: &Tokens, start: usize) -> impl Iterator<Item = usize> {
    let end = tokens.block(start).end;
    let next = |at: &usize| {
        Some(
            tokens
                .after_angles(*at)
                .unwrap_or_else(|| tokens.after(*at)),
        )
    };
    (std::iter::successors(Some(start), next).take_while(move |at| *at < end)).take(MOST_TOKENS)
}

/// The first of `marks` from `start` on, outside brackets and type arguments.
pub(super) fn find(tokens: &Tokens, start: usize, marks: &[&str]) -> Option<usize> {
    outside_angles(tokens, start).find(|at| marks.contains(&tokens.text(*at)))
}

/// The token after the expression that starts here. A line that nothing continues ends it.
pub(super) fn expression_end(tokens: &Tokens, start: usize) -> usize {
    let is_open = |at: usize| {
        let is_closed = matches!(tokens.before(at, 1), ")" | "]" | "}" | ">" | "!" | "?");
        (tokens.kind(at.wrapping_sub(1)) == Kind::Mark && !is_closed)
            || (tokens.kind(at) == Kind::Mark && !matches!(tokens.text(at), "@" | "[" | "#"))
    };
    let is_past = |at: usize| {
        at > start && tokens.starts_line(at) && !is_open(at) || matches!(tokens.text(at), "," | ";")
    };
    let last = outside_angles(tokens, start)
        .take_while(|at| !is_past(*at))
        .last();
    last.map_or(start, |at| {
        tokens.after_angles(at).unwrap_or_else(|| tokens.after(at))
    })
}

/// The token after a name such as `a.b.C`.
pub(super) fn path_end(tokens: &Tokens, start: usize) -> usize {
    let mut end = start + usize::from(tokens.is_word(start));
    while matches!(tokens.text(end), "." | "::") && tokens.is_word(end + 1) {
        end += 2;
    }
    end
}

/// The token after a type such as `a.b.C<D>`.
pub(super) fn type_end(tokens: &Tokens, start: usize) -> usize {
    let end = path_end(tokens, start);
    tokens.after_angles(end).unwrap_or(end)
}

/// The last token of what the method of this name is called on.
pub(super) fn receiver(tokens: &Tokens, method: usize) -> Option<usize> {
    matches!(tokens.before(method, 1), "." | "?.").then(|| method.wrapping_sub(2))
}

/// The first parameter of a function that is passed to `method`, as in `memos.map(memo => …)`.
pub(super) fn element(tokens: &Tokens, method: usize) -> Value {
    let name = tokens.text(method);
    let iterates = ITERATORS.iter().any(|it| it.eq_ignore_ascii_case(name))
        || name == "on" && tokens.unquoted(method + 2) == "data";
    // RxJS gives the values of a stream to the first operator of its `pipe`.
    let is_piped = tokens.before(method, 2) == "pipe" && tokens.before(method, 1) == "(";
    let method = if is_piped { method - 2 } else { method };
    (receiver(tokens, method).filter(|_| iterates)).map_or(Value::Unknown, Value::Before)
}

/// As [`element`], for the function that starts at this token within the method's parentheses.
pub(super) fn lambda_parameter(tokens: &Tokens, lambda: usize) -> Value {
    let call = tokens.parent(lambda).filter(|it| tokens.text(*it) == "(");
    call.map_or(Value::Unknown, |open| element(tokens, open.wrapping_sub(1)))
}

/// Brings all of a module's names into scope.
pub(super) fn wildcard(module: String) -> Import {
    Import {
        local: String::new(),
        module,
        member: String::new(),
    }
}

/// Imports the last part of `path`, as `local` or else under its own name.
pub(super) fn import_last(tokens: &Tokens, path: Span, local: Option<usize>) -> Import {
    let last = path.end.saturating_sub(1);
    Import {
        local: tokens.text(local.unwrap_or(last)).to_owned(),
        module: tokens.joined(path.start..last.saturating_sub(1)),
        member: tokens.text(last).to_owned(),
    }
}
