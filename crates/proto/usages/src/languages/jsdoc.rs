//! The types that JavaScript writes in comments, such as `/** @param {Memo} memo */`.

use memchr::memmem;

use crate::lexer::Tokens;
use crate::outline::Import;

/// A longer comment is not read.
const MOST_BYTES: usize = 8192;

/// What may stand between a declaration's comment and its name.
#[rustfmt::skip]
const LEADS: &[&str] = &[
    "*", ".", "async", "const", "default", "export", "function", "get", "let", "static", "this", "var",
];

/// The documentation comment directly before a token.
fn before(tokens: &Tokens, at: usize) -> &str {
    let (source, end) = (tokens.source(), tokens.offset(at));
    let gap = (at.checked_sub(1)).map_or(0, |it| tokens.offset(it) + tokens.text(it).len());
    let start = gap.max(end.saturating_sub(MOST_BYTES)).min(end);
    memmem::rfind(&source.as_bytes()[start..end], b"/**").map_or("", |it| &source[start + it..end])
}

/// The comment of the declaration whose name is at a token.
pub(crate) fn comment(tokens: &Tokens, name: usize) -> &str {
    let leads = (1..6).take_while(|it| LEADS.contains(&tokens.before(name, *it)));
    before(tokens, name - leads.count())
}

/// The type and the name after each `tag`. The type of an object literal is left out.
pub(crate) fn tagged<'t>(text: &'t str, tag: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    text.split(tag).skip(1).filter_map(|rest| {
        let rest = rest.trim_start_matches(['s', ' ']).strip_prefix('{')?;
        let (written, rest) = rest.split_once('}').filter(|it| !it.0.contains('{'))?;
        Some((written, paths(rest.lines().next()?).next().unwrap_or("")))
    })
}

/// A variable's `@type`, which stands before its declaration or casts its value.
pub(crate) fn variable_type(tokens: &Tokens, name: usize) -> Option<&str> {
    let cast = (tokens.text(name + 1) == "=").then(|| before(tokens, name + 2));
    let mut comments = [comment(tokens, name)].into_iter().chain(cast);
    comments.find_map(|it| Some(tagged(it, "@type").next()?.0))
}

/// The dotted names in a type.
pub(crate) fn paths(written: &str) -> impl Iterator<Item = &str> {
    let is_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$' | '.');
    let paths = written.split(move |it| !is_part(it));
    paths
        .map(|it| it.trim_matches('.'))
        .filter(|it| !it.is_empty())
}

/// The module and the dotted name of a type such as `import("./memo").Memo`.
pub(crate) fn imported(written: &str) -> Option<(&str, &str)> {
    let (module, rest) = written.split_once("import(")?.1.split_once(')')?;
    Some((module.trim_matches(['"', '\'']), paths(rest).next()?))
}

/// Each `@typedef` that names an imported type.
pub(super) fn imports(tokens: &Tokens) -> impl Iterator<Item = Import> {
    tagged(tokens.source(), "@typedef").filter_map(|(written, local)| {
        let (module, path) = imported(written).filter(|_| !local.is_empty())?;
        let (module, member) = match path.rsplit_once('.') {
            Some((outer, member)) => (format!("{module}.{outer}"), member),
            None if path == "default" => (module.to_owned(), local),
            None => (module.to_owned(), path),
        };
        Some(Import {
            local: local.to_owned(),
            module,
            member: member.to_owned(),
        })
    })
}
