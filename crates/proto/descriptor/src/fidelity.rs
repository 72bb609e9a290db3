//! Refuses the files whose descriptors would not be protoc's.

use proto_index::{Diagnostic, Entry, Item, SchemaFile, Severity, Shape};
use proto_syntax::Edition;

use crate::{BuildError, Flags};

/// The check only warns of these, since the real dependency may have what is missing.
const NOT_BUILT_IN: [&str; 2] = ["IMPORT_NOT_BUILT_IN", "OPTION_NOT_BUILT_IN"];

pub(crate) fn refuse_errors(mut diagnostics: Vec<Diagnostic>) -> Result<(), BuildError> {
    for it in &mut diagnostics {
        if NOT_BUILT_IN.contains(&it.rule) {
            it.severity = Severity::Error;
            it.message += ". A set cannot be built without the real dependency";
        }
    }
    diagnostics.retain(|it| it.severity == Severity::Error);
    match diagnostics.is_empty() {
        true => Ok(()),
        false => Err(BuildError::Invalid(diagnostics)),
    }
}

/// For a file that passes the check.
pub(crate) fn refuse_unfaithful(file: SchemaFile, flags: Flags) -> Result<(), BuildError> {
    let (syntax, path) = (file.syntax(), || file.path().to_owned());
    match syntax.tree().edition {
        Edition::Later => return Err(BuildError::LaterEdition(path())),
        // The check takes an unknown option of this edition for one that is yet to come.
        Edition::Unstable if !declares_all_options(file) => {
            return Err(BuildError::UnknownOption(path()));
        }
        _ if !file.is_garbled() => return Ok(()),
        _ => {}
    }
    let is_lost = |span| syntax.text(span).contains(char::REPLACEMENT_CHARACTER);
    let part = match syntax.spans_from(0).any(is_lost) {
        true => "string",
        false if flags.include_source_info => "comment",
        false => return Ok(()),
    };
    Err(BuildError::Garbled { path: path(), part })
}

fn declares_all_options(file: SchemaFile) -> bool {
    let mut sites = file.items().chain([Item::File(file)]).flat_map(Item::sites);
    sites.all(|site| site.options().all(|it| is_declared(&site.read(it))))
}

/// The parts of a map's entry and the type of an `Any` have no declarations, and need none.
fn is_declared(entry: &Entry) -> bool {
    let Some(field) = entry.field else {
        return entry.is_extension;
    };
    let messages = entry
        .value
        .elements()
        .iter()
        .filter_map(|it| it.as_message());
    matches!(field.shape(), Shape::Map { .. }) || messages.flat_map(|it| it.iter()).all(is_declared)
}
