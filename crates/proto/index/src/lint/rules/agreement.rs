//! What the files of one package, or of one directory, must agree on.

use std::collections::BTreeSet;

use proto_syntax::Span;

use super::standard_option;
use crate::lint::linter::{ModuleFile, ModuleLinter, WHOLE_FILE, may_have_lost};
use crate::lint::statement;
use crate::schema::Item;
use crate::schema::options::Constant;

/// How many of the differing values a message spells out.
const SHOWN: usize = 3;

/// The distinct values as a phrase, or `None` if all are the same. An empty one is not set.
fn differing<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    let first = values.clone().next()?;
    values.clone().find(|value| *value != first)?;
    let distinct: BTreeSet<_> = values.collect();
    let shown = distinct.iter().take(SHOWN).map(|value| match *value {
        "" => "none".to_owned(),
        _ => format!("`{value:.200}`"),
    });
    let rest = (distinct.len() > SHOWN).then(|| format!("{} more", distinct.len() - SHOWN));
    Some(shown.chain(rest).collect::<Vec<_>>().join(", "))
}

fn owner(files: &[ModuleFile]) -> String {
    match files[0].file.package() {
        "" => "the files without a package".to_owned(),
        package => format!("the files of package `{package}`"),
    }
}

fn report_packages(linter: &mut ModuleLinter, files: &[ModuleFile], message: String) {
    for ModuleFile { file, .. } in files {
        let span = statement::package(file.syntax()).unwrap_or(WHOLE_FILE);
        linter.report(*file, span, message.clone());
    }
}

pub(in crate::lint) fn package(linter: &mut ModuleLinter) {
    let mut files = linter.files.to_vec();
    if let Some(only) = linter.only {
        let directories: BTreeSet<_> = only.iter().map(|it| it.directory).collect();
        files.retain(|it| directories.contains(it.directory));
    }
    files.sort_by_key(|it| it.directory);
    for files in files.chunk_by(|a, b| a.directory == b.directory) {
        if let Some(packages) = differing(files.iter().map(|it| it.file.package())) {
            let directory = files[0].directory;
            let message = format!(
                "the files in {directory}/ differ in package ({packages}); give each package a directory of its own"
            );
            report_packages(linter, files, message);
        }
    }
}

pub(in crate::lint) fn directory(linter: &mut ModuleLinter) {
    let files = linter.files;
    if let Some(directories) = differing(files.iter().map(|it| it.directory)) {
        let owner = owner(files);
        let message =
            format!("{owner} are in several directories ({directories}); move them into one");
        report_packages(linter, files, message);
    }
}

pub(in crate::lint) fn option(linter: &mut ModuleLinter, name: &str) {
    let files = linter.files;
    let options: Vec<_> = (files.iter())
        .map(|it| (it.file, standard_option(Item::File(it.file), name)))
        .filter(|(file, option)| option.is_some() || !may_have_lost(*file, name))
        .collect();
    let values = options
        .iter()
        .map(|(_, option)| match option.as_ref().map(|it| &it.value) {
            Some(Constant::Bool(true)) => "true",
            Some(Constant::Bool(false)) => "false",
            other => other.and_then(Constant::as_str).unwrap_or_default(),
        });
    let Some(values) = differing(values) else {
        return;
    };
    let owner = owner(files);
    for (file, option) in &options {
        let around = |name: Span| statement::around(file.syntax(), 0, name.start);
        linter.report(
            *file,
            option.as_ref().map_or(WHOLE_FILE, |it| around(it.span)),
            format!("{owner} differ in `{name}` ({values}); give them all the same"),
        );
    }
}
