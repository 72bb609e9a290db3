//! Refuses to go by a parse that has lost something.

use proto_index::{Index, Item, SchemaFile, Severity, whole_words};
use proto_syntax::Span;

use crate::error::{Result, examples, refuse};
use crate::subject::Subject;
use crate::verdict::with_importers;

const REMEDY: &str = "Mend it first: by action fix, by replacing the whole message, or by hand";

/// The parser skips what it cannot read, which may be a use of the subject.
pub(crate) fn check_uses_are_known(index: &Index, subject: &Subject) -> Result<()> {
    let word = subject.word();
    let has_word = |file: &SchemaFile| whole_words(file.syntax().source(), word).next().is_some();
    let mut damaged: Vec<_> = (index.files().filter(|it| it.has_syntax_error()))
        .filter(has_word)
        .collect();
    if let Some(home) = subject.file().filter(|_| !damaged.is_empty()) {
        // The import itself may be what was lost.
        let near = with_importers([home]);
        let names = near.values().map(|it| it.name());
        let names: Vec<_> = names.filter_map(|it| it.rsplit('/').next()).collect();
        damaged.retain(|file| {
            near.contains_key(file.path())
                || names.iter().any(|it| file.syntax().source().contains(it))
        });
    }
    if damaged.is_empty() {
        return Ok(());
    }
    let places = damaged.iter().filter_map(|it| first_error(*it, None));
    refuse!(
        "A syntax error may hide a use of `{word}`: {}. {REMEDY}.",
        examples(places, "; ")
    )
}

/// Refuses if there is a syntax error in `span`, or with none anywhere in the file.
pub(crate) fn check_intact(file: SchemaFile, span: Option<Span>) -> Result<()> {
    match first_error(file, span) {
        Some(error) => refuse!("A syntax error is in the way: {error}. {REMEDY}."),
        None => Ok(()),
    }
}

/// A block with a syntax error can be replaced, if its braces still show where it ends.
pub(crate) fn check_bounded(item: Item, code: Span) -> Result<()> {
    let file = item.file();
    let inside = format!("{}.", item.full_name());
    let is_stray = |other: Item| {
        (item.name_span().end..code.end).contains(&other.name_span().start)
            && !other.full_name().starts_with(&inside)
    };
    let count = |brace| {
        let tokens = file.syntax().spans_from(code.start);
        let tokens = tokens.take_while(|it| it.end <= code.end);
        tokens.filter(|it| file.syntax().text(*it) == brace).count()
    };
    let opens = (file.syntax().spans_from(item.name_span().end).next())
        .is_some_and(|it| file.syntax().text(it) == "{");
    match opens && count("{") == count("}") && !file.items().any(is_stray) {
        true => Ok(()),
        false => check_intact(file, Some(code)),
    }
}

fn first_error(file: SchemaFile, span: Option<Span>) -> Option<String> {
    let syntax = file.syntax();
    let error = syntax.diagnostics().iter().find(|it| {
        it.severity == Severity::Error
            && span.is_none_or(|span| (span.start..=span.end).contains(&it.offset))
    })?;
    let line = syntax.line(error.offset);
    Some(format!("{}:{line}: {}", file.path(), error.message))
}
