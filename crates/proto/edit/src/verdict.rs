//! Tells the diagnostics that an edit adds from those that the project had.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use proto_index::{Diagnostic, Index, Lint, SchemaFile, Severity};

use crate::error::{Result, examples, refuse};
use crate::plan::Planned;

/// Returns the new diagnostics, or refuses for an error among them. `is_fix` says that the edit
/// consists of certain fixes.
pub(crate) fn judge(planned: &Planned, is_fix: bool) -> Result<Vec<Diagnostic>> {
    let (before, after) = (planned.preview.on_disk(), planned.preview.index());
    let edited = edited_files(planned);
    // A file may clash with another of its package, though neither imports the other.
    let packages: HashSet<_> = edited.iter().map(|it| it.package()).collect();
    let mut affected = with_importers(edited.iter().copied());
    let neighbours = after.files().filter(|it| packages.contains(it.package()));
    affected.extend(neighbours.map(|it| (it.path(), it)));
    let affected: Vec<_> = affected.into_values().collect();
    let Comparison { added, mended } = Comparison::new(planned, &affected);

    // A syntax error or a missing import keeps the check from seeing some other errors.
    let uncovers = mended.iter().any(|it| {
        it.severity == Severity::Error
            && (is_fix || it.rule == "IMPORT_NOT_FOUND" || it.file(before).has_syntax_error())
    });
    let is_uncovered = |error: &Diagnostic| {
        let (file, [start, _]) = (error.file(after), error.range(after));
        let line = file.syntax().source().lines().nth(start.line as usize - 1);
        let old = before.file_at(file.path());
        is_fix || old.is_some_and(|old| old.syntax().source().lines().any(|it| Some(it) == line))
    };
    // It is a warning while no file imports both, but one run of protoc refuses the two.
    let is_fatal = |it: &&Diagnostic| it.severity == Severity::Error || it.rule == "NAME_DUPLICATE";
    let errors = (added.iter().filter(is_fatal))
        .filter(|it| !(uncovers && is_uncovered(it)))
        .map(|it| {
            format!(
                "{}:{}: {}",
                it.file(after).path(),
                it.range(after)[0].line,
                it.message
            )
        });
    match examples(errors, " | ") {
        errors if errors.is_empty() => Ok(added),
        errors if errors.contains("; add `import") => refuse!(
            "Nothing was changed, since the edit would add an error: {errors}. That import would close a cycle, or another file may be meant; to choose it, put it in text."
        ),
        errors => refuse!("Nothing was changed, since the edit would add an error: {errors}"),
    }
}

/// `files`, and those that import them at any depth, by path.
pub(crate) fn with_importers<'a>(
    files: impl IntoIterator<Item = SchemaFile<'a>>,
) -> BTreeMap<&'a str, SchemaFile<'a>> {
    let (mut pending, mut found) = (Vec::from_iter(files), BTreeMap::new());
    while let Some(file) = pending.pop() {
        if found.insert(file.path(), file).is_none() {
            pending.extend(file.importing_files());
        }
    }
    found
}

/// What `check_project` says of `checked`, with lint only for `linted`.
pub(crate) fn diagnose(
    index: &Index,
    checked: &[SchemaFile],
    linted: &[SchemaFile],
) -> Vec<Diagnostic> {
    let found = index.check_files(checked);
    let findings = index.lint_files(linted);
    let lint = Lint {
        findings: findings.iter().collect(),
        ..Lint::default()
    };
    lint.after(&found).into_iter().cloned().collect()
}

fn edited_files<'a>(planned: &'a Planned) -> Vec<SchemaFile<'a>> {
    let preview = &planned.preview;
    (preview
        .drafts()
        .filter_map(|it| preview.index().file_at(it.path())))
    .collect()
}

pub(crate) struct Comparison {
    /// They are of the edited index.
    pub(crate) added: Vec<Diagnostic>,
    /// They are of the index on disk, and are looked for only if the edited one has any diagnostic.
    mended: Vec<Diagnostic>,
}

impl Comparison {
    pub(crate) fn in_edited_files(planned: &Planned) -> Comparison {
        Comparison::new(planned, &edited_files(planned))
    }

    fn new(planned: &Planned, files: &[SchemaFile]) -> Comparison {
        let (before, after) = (planned.preview.on_disk(), planned.preview.index());
        let edited = edited_files(planned);
        let mut added = diagnose(after, files, &edited);
        let mut mended = match added.is_empty() {
            true => Vec::new(),
            false => diagnose(
                before,
                &same_files(before, files),
                &same_files(before, &edited),
            ),
        };
        // One that is about text which the edit left alone has only shifted.
        cancel(&mut mended, &mut added, |it, is_old| {
            let path = it.file(if is_old { before } else { after }).path();
            let span = match is_old {
                true => planned.preview.span_now(path, it.span)?,
                false => it.span,
            };
            Some((path, span.start, it.rule, it.severity == Severity::Error))
        });
        // One that is about text which was moved or rewritten says the same, but for the new name.
        cancel(&mut mended, &mut added, |it, is_old| {
            let renames = if is_old { &planned.renames[..] } else { &[] };
            Some((
                it.rule,
                it.severity == Severity::Error,
                gist(&it.message, renames),
            ))
        });
        Comparison { added, mended }
    }
}

fn same_files<'a>(index: &'a Index, files: &[SchemaFile]) -> Vec<SchemaFile<'a>> {
    let paths: HashSet<_> = files.iter().map(|it| it.path()).collect();
    (index.all_files().filter(|it| paths.contains(it.path()))).collect()
}

/// Drops each pair of an old and a new diagnostic that have the same key.
fn cancel<K: Eq + std::hash::Hash>(
    old: &mut Vec<Diagnostic>,
    new: &mut Vec<Diagnostic>,
    key: impl Fn(&Diagnostic, bool) -> Option<K>,
) {
    let mut unpaired: HashMap<K, Vec<usize>> = HashMap::default();
    for (position, diagnostic) in old.iter().enumerate() {
        if let Some(key) = key(diagnostic, true) {
            unpaired.entry(key).or_default().push(position);
        }
    }
    let mut is_left = vec![true; old.len()];
    new.retain(|it| {
        let partner = key(it, false).and_then(|key| unpaired.get_mut(&key)?.pop());
        partner
            .inspect(|position| is_left[*position] = false)
            .is_none()
    });
    let mut is_left = is_left.into_iter();
    old.retain(|_| is_left.next() == Some(true));
}

/// The words of a message up to its advice, without line numbers and with the new names.
fn gist(message: &str, renames: &[(String, String)]) -> Vec<String> {
    let problem = message.split("; ").next().unwrap_or_default();
    let words: Vec<_> = problem
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .collect();
    let kept = (words.iter().enumerate())
        .filter(|(position, _)| *position == 0 || !matches!(words[position - 1], "line" | "proto"));
    kept.map(|(_, word)| {
        let renamed = renames.iter().find(|(old, _)| old == word);
        renamed.map_or(*word, |(_, new)| new).to_owned()
    })
    .collect()
}
