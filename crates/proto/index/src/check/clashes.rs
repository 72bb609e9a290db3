//! Files of the project that have the same import name, so that importers see only one.

use std::borrow::Cow;

use proto_syntax::Severity;

use crate::schema::SchemaFile;
use crate::{Diagnostic, Index};

/// The buf workspace within which an import name must be unique, and the name.
type Name<'a> = (Option<&'a str>, Cow<'a, str>);

/// One finding for each name that two files share, or for that of `only`.
pub(super) fn check(index: &Index, only: Option<SchemaFile>) -> Vec<Diagnostic> {
    let is_checked = |file: SchemaFile| only.is_none_or(|only| only.id == file.id);
    let wanted = only.map(import_name);
    let mut named: Vec<_> = (index.files())
        .filter_map(|file| Some((import_name(file)?, file)))
        .filter(|(name, _)| (wanted.as_ref()).is_none_or(|wanted| wanted.as_ref() == Some(name)))
        .collect();
    named.sort_by(|a, b| a.0.cmp(&b.0));
    let clashes = named.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() > 1);
    let finding = |clash: &[(Name, SchemaFile)]| {
        let &((workspace, ref name), file) = clash.iter().rfind(|(_, file)| is_checked(*file))?;
        let (_, other) = clash.iter().find(|(_, other)| other.id != file.id)?;
        let (severity, effect) = match workspace {
            Some(_) => (Severity::Error, "which buf refuses"),
            None if is_imported(index, name) => (
                Severity::Warning,
                "so importers see only the one under the earlier root",
            ),
            None => return None,
        };
        let message = format!(
            "{} and {} are both imported as \"{name}\", {effect}; move or rename one",
            other.path(),
            file.path()
        );
        let start = file.syntax().spans_from(0).next().unwrap_or_default();
        Some(Diagnostic::new(
            severity,
            "IMPORT_NAME_CLASH",
            file,
            start,
            message,
        ))
    };
    clashes.filter_map(finding).collect()
}

/// `None` if each importer gets its nearest.
fn import_name(file: SchemaFile<'_>) -> Option<Name<'_>> {
    let Some(module) = file.buf_module() else {
        return (!file.index.linked.infers_roots).then(|| (None, file.name().into()));
    };
    Some((Some(&module.workspace), module.import_name(file.path())?))
}

fn is_imported(index: &Index, name: &str) -> bool {
    (index.files()).any(|file| file.source().imports.iter().any(|it| it == name))
}
