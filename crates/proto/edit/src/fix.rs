//! Applies the fixes that diagnostics offer: all those of some files, or those that an edit needs.

use proto_index::{
    Diagnostic, Edit, Index, Item, MAX_FIX_PASSES, Preview, SchemaFile, Target, compatible_fixes,
    statement,
};
use proto_syntax::Span;

use crate::error::{Result, refuse};
use crate::plan::{Plan, Planned};
use crate::subject::Subject;
use crate::verdict::{Comparison, diagnose};

pub(crate) fn plan<'p>(start: &Preview<'p>, subject: &Subject) -> Result<Planned<'p>> {
    let files: Vec<_> = match subject {
        Subject::Item(Item::File(file)) => vec![*file],
        Subject::Package(package) => {
            let items = start.index().items_of(&Target::Package(package));
            items
                .iter()
                .map(|it| it.file())
                .filter(|it| it.is_own())
                .collect()
        }
        _ => refuse!(
            "fix takes a file or a package. `{}` is in {}.",
            subject.name(),
            subject.file().map_or("", SchemaFile::path)
        ),
    };
    for &file in &files {
        if let Some(error) = start.index().lint(Some(file), false).config_errors.first() {
            refuse!("Nothing was fixed, since {error}");
        }
    }
    let found = |planned: &Planned| {
        let index = planned.preview.index();
        let files: Vec<_> = files
            .iter()
            .filter_map(|it| index.file_at(it.path()))
            .collect();
        diagnose(index, &files, &files)
    };
    let mut planned = apply(Planned::of(start), found)?;
    let left = found(&planned).len();
    if left > 0 {
        planned.notes.push(format!(
            "left with no certain fix: {left}; check_project lists them"
        ));
    }
    Ok(planned)
}

/// Imports the files that the new text takes names from, and writes those names in full if it must.
pub(crate) fn add_needed_imports(planned: Planned) -> Result<Planned> {
    apply(planned, |planned| {
        let index = planned.preview.index();
        let mut found = Comparison::in_edited_files(planned).added;
        found.retain(|it| {
            matches!(it.rule, "TYPE_NOT_FOUND" | "OPTION_NOT_FOUND")
                && it
                    .fix
                    .iter()
                    .all(|edit| is_import_or_qualifier(index, it, edit))
        });
        found
    })
}

/// A name that only resembles the one that was written is no edit's to choose.
fn is_import_or_qualifier(index: &Index, diagnostic: &Diagnostic, edit: &Edit) -> bool {
    let written = diagnostic.file(index).syntax().text(edit.span);
    written.is_empty() || edit.text.ends_with(&format!(".{written}"))
}

/// For an edit of one file. An import that was unused before it stays.
pub(crate) fn drop_unused_imports(planned: Planned) -> Result<Planned> {
    let mut found = Comparison::in_edited_files(&planned).added;
    found.retain(|it| matches!(it.rule, "IMPORT_UNUSED" | "IMPORT_USED") && !it.fix.is_empty());
    let Some(file) = found.first().map(|it| it.file(planned.preview.index())) else {
        return Ok(planned);
    };
    let is_unused = |path: Span| found.iter().any(|it| statement::holds(it.span, path.start));
    let imports = file.imports().zip(&file.syntax().tree().imports);
    let unused = imports.filter_map(|(it, written)| is_unused(written.path.0).then_some(it.name));
    let mut plan = Plan::default();
    for edit in file.import_edits(&[], &unused.collect::<Vec<_>>()) {
        plan.edit(file, edit);
    }
    planned.then(plan)
}

fn apply<'p>(
    mut planned: Planned<'p>,
    find: impl Fn(&Planned) -> Vec<Diagnostic>,
) -> Result<Planned<'p>> {
    for _ in 0..MAX_FIX_PASSES {
        let (found, mut plan) = (find(&planned), Plan::default());
        let chosen = compatible_fixes(&found).concat();
        if chosen.is_empty() {
            break;
        }
        for diagnostic in chosen {
            let file = diagnostic.file(planned.preview.index());
            (diagnostic.fix.iter()).for_each(|edit| plan.edit(file, edit.clone()));
        }
        planned = planned.then(plan)?;
    }
    Ok(planned)
}
