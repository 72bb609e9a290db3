//! What buf refuses because it builds whole modules, and nothing but them.

use std::collections::BTreeSet;

use foldhash::HashMap;
use proto_syntax::Severity;

use crate::buf::{Module, Version};
use crate::link::StrayImport;
use crate::schema::{Item, SchemaFile, Type};
use crate::{Diagnostic, Index, well_known};

impl Index {
    /// An error for each module that has no file, since buf then builds none of its workspace.
    pub fn empty_modules(&self) -> BTreeSet<String> {
        // A config may leave a module's files out.
        if self.has_config() {
            return BTreeSet::new();
        }
        let (filled, empty): (Vec<&Module>, Vec<_>) = (self.linked.buf_modules.iter())
            .partition(|module| self.files().any(|file| module.holds(file.path())));
        let is_error = |module: &&Module| {
            let mut others = filled.iter().filter(|it| it.workspace == module.workspace);
            match module.version {
                // The files of a module beyond the root are not read.
                _ if module.directory.split('/').next() == Some("..") => false,
                // Its roots are one module.
                Version::V1beta1 if others.clone().any(|it| it.config == module.config) => false,
                // A lone buf file further down often came with vendored code.
                _ => module.workspace.is_empty() || others.next().is_some(),
            }
        };
        let error = |module: &Module| {
            format!(
                "buf refuses the module at ./{}, which has no .proto file; correct its path or remove it",
                module.directory
            )
        };
        empty.into_iter().filter(is_error).map(error).collect()
    }
}

pub(super) fn check(index: &Index, only: Option<SchemaFile>) -> Vec<Diagnostic> {
    let strays = index.linked.stray_imports.iter();
    strays
        .filter(|it| only.is_none_or(|only| only.id == it.importer))
        .filter_map(|it| stray_import(index, *it))
        .chain(shared_extension_numbers(index, only))
        .collect()
}

/// protoc only warns of a number that the extensions of two files share.
fn shared_extension_numbers(index: &Index, only: Option<SchemaFile>) -> Vec<Diagnostic> {
    let extends = |file: &SchemaFile| !file.syntax().tree().extends.is_empty();
    if only.is_some_and(|file| !extends(&file)) {
        return Vec::new();
    }
    let (mut taken, mut found) = (HashMap::default(), Vec::new());
    let files = index.files().filter(extends);
    for (file, module) in files.filter_map(|it| Some((it, it.buf_module()?))) {
        for item in file.symbols() {
            let Item::Field(field) = item else { continue };
            let Some(Type::Message(extendee)) = field.extendee() else {
                continue;
            };
            let (name, number) = (extendee.full_name(), field.number());
            let key = (std::ptr::from_ref(module), name, number);
            let first = *taken.entry(key).or_insert(item);
            // A copy of one extension is reported by its name.
            if first.file().id == file.id || first.full_name() == item.full_name() {
                continue;
            }
            let is_first_checked = only.is_some_and(|it| it.id == first.file().id);
            let (own, other) = if is_first_checked {
                (first, item)
            } else {
                (item, first)
            };
            let message = format!(
                "extension number {number} of `{name}` is also used by `{}` in {}, which buf refuses; choose another",
                other.full_name(),
                other.file().path()
            );
            let span = own
                .file()
                .syntax()
                .spans_from(own.offset())
                .next()
                .unwrap_or_default();
            found.push(Diagnostic::new(
                Severity::Error,
                "NUMBER_DUPLICATE",
                own.file(),
                span,
                message,
            ));
        }
    }
    found.retain(|it| only.is_none_or(|only| only.id == it.file));
    found
}

fn stray_import(index: &Index, stray: StrayImport) -> Option<Diagnostic> {
    let id = stray.importer;
    let file = SchemaFile { index, id };
    let (module, import) = (file.buf_module()?, file.imports().nth(stray.position)?);
    let (name, target) = (import.name, import.target?);
    let home = (target.buf_module()).filter(|it| it.workspace == module.workspace);
    // The file then stands in for a dependency. buf's cache is outside the project too.
    let is_copy =
        target.path().starts_with("../") || index.linked.dependencies.may_have(name, file.path());
    if well_known::contains(name) || is_copy && !target.is_built_in() {
        return None;
    }
    let remedy = match home.and_then(|it| it.import_name(target.path())) {
        Some(name) => format!("write \"{name}\", its path in its module"),
        None if target.is_built_in() => format!("write \"{}\"", target.path()),
        None => format!(
            "{} is in no module that is built with {}; add it to one, or its module to `deps`",
            target.path(),
            module.config
        ),
    };
    // The config may describe another build than buf's.
    let severity = match index.has_config() {
        true => Severity::Warning,
        false => Severity::Error,
    };
    let message = format!("buf will not find \"{name}\"; {remedy}");
    let span = file.syntax().spans_from(import.offset).next()?;
    let rule = "IMPORT_OUTSIDE_WORKSPACE";
    Some(Diagnostic::new(severity, rule, file, span, message))
}
