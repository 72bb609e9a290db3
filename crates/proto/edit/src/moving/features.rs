//! A declaration inherits its edition and features, so the same text may mean another thing in
//! another file.

use std::collections::BTreeSet;

use proto_index::{Item, SchemaFile};
use proto_syntax::{Edition, OptionSetting};

use super::header::{option_name, statement_of};
use crate::error::{Result, examples, refuse};

/// `destination` is `None` for a new file, which takes the edition and features of the source.
pub(super) fn check_alike(item: Item, destination: Option<SchemaFile>) -> Result<()> {
    // No feature bears on what a service sends.
    if matches!(item, Item::Service(_)) {
        return Ok(());
    }
    let (source, name) = (item.file(), item.full_name());
    let destination = destination.unwrap_or(source);
    let [from, to] = [source, destination].map(|file| file.syntax().tree().edition);
    if from != to {
        refuse!(
            "{} is in {} and {} in {}, where `{name}` would be another on the wire or in generated code. Move it to a new file, or to one in {1}.",
            source.path(),
            label(from),
            destination.path(),
            label(to)
        );
    }
    let mut inherited = stated(source, &source.syntax().tree().options);
    for outer in std::iter::successors(item.parent(), |it| it.parent()) {
        if let Item::Message(message) = outer {
            inherited.extend(stated(source, &message.syntax().options));
        }
    }
    let offered = stated(destination, &destination.syntax().tree().options);
    if inherited != offered {
        refuse!(
            "`{name}` would inherit other features there: only one side has {}. Move it to a file that sets the same.",
            examples(inherited.symmetric_difference(&offered), ", ")
        );
    }
    Ok(())
}

/// Each setting of `features`, without blanks or comments.
fn stated(file: SchemaFile, settings: &[OptionSetting]) -> BTreeSet<String> {
    let features = settings
        .iter()
        .filter(|it| option_name(file, it) == Some("features"));
    let texts = features.map(|setting| {
        let (syntax, statement) = (file.syntax(), statement_of(file, setting));
        let tokens = syntax.spans_from(statement.start).skip(1);
        (tokens
            .take_while(|it| it.end < statement.end)
            .map(|it| syntax.text(it)))
        .collect()
    });
    texts.collect()
}

fn label(edition: Edition) -> &'static str {
    match edition {
        Edition::Proto2 => "proto2",
        Edition::Proto3 => "proto3",
        Edition::Edition2023 => "edition 2023",
        Edition::Edition2024 => "edition 2024",
        Edition::Later | Edition::Unstable => "a later edition",
    }
}
