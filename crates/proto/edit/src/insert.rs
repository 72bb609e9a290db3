//! Adds statements to a message, a oneof, an enum, a service or a file.

use proto_index::{Item, Preview};

use crate::body::Body;
use crate::destination::Destination;
use crate::error::{Result, refuse};
use crate::extent::Extent;
use crate::numbering::{self, Earlier};
use crate::plan::{Plan, Planned};
use crate::snippet::{Holds, Snippet};
use crate::subject::Subject;
use crate::{damage, fix, quoted};

pub(crate) fn plan<'p>(start: &Preview<'p>, subject: &Subject, text: &str) -> Result<Planned<'p>> {
    let (file, holds) = match (subject.file(), subject) {
        (Some(file), Subject::Item(Item::Message(_)) | Subject::Oneof(..)) => (file, Holds::Fields),
        (Some(file), Subject::Item(Item::Enum(_))) => (file, Holds::Values),
        (Some(file), Subject::Item(Item::Service(_) | Item::File(_))) => (file, Holds::Other),
        _ => refuse!(
            "Nothing can be inserted into `{}`. Name the message, oneof, enum, service or file that is to hold the text, or use replace.",
            subject.name()
        ),
    };
    let (snippet, block) = (Snippet::read(text, holds)?, Extent::of_subject(subject));
    if let Subject::Item(holder) = *subject {
        snippet.check_is_part_of(holder)?;
    }
    damage::check_intact(file, block.map(|it| it.code))?;
    let mut plan = Plan::default();
    if !snippet.is_empty() {
        plan.edit(file, Body::of(file, block).insertion(&snippet));
    }
    let planned = Planned::of(start).then(plan)?;
    let mut planned = complete(planned, file.path(), &snippet, &Earlier::of(file, None))?;
    quoted::check(&mut planned, file.path())?;
    Ok(planned)
}

/// Only a whole file's text makes one, so that a slip in a path does not.
pub(crate) fn is_new_file(name: &str, text: &str) -> bool {
    let is_header = |line: &str| {
        ["syntax", "edition"]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
    };
    name.trim().ends_with(".proto") && text.lines().any(is_header)
}

pub(crate) fn new_file<'p>(start: &Preview<'p>, name: &str, text: &str) -> Result<Planned<'p>> {
    let neighbour = start.index().files().find(|it| it.is_own());
    let Destination::New { path, .. } = Destination::find(start, neighbour, name)? else {
        refuse!("{name:.200} exists already. Name it by its path from the project root.");
    };
    let (snippet, mut plan) = (Snippet::read(text, Holds::Other)?, Plan::default());
    let unit = neighbour.map_or("  ", crate::extent::indent_unit);
    plan.create(&path, snippet.laid_out("", unit) + "\n");
    let planned = Planned::of(start).then(plan)?;
    let mut planned = complete(planned, &path, &snippet, &Earlier::default())?;
    quoted::check(&mut planned, &path)?;
    Ok(planned)
}

/// Gives the text that was put into the file at `path` its numbers and its imports.
pub(crate) fn complete<'p>(
    planned: Planned<'p>,
    path: &str,
    snippet: &Snippet,
    earlier: &Earlier,
) -> Result<Planned<'p>> {
    let Some(file) = planned.preview.index().file_at(path) else {
        refuse!("After this edit, {path} would not be read as part of the project.");
    };
    let mut plan = numbering::plan(file, earlier)?;
    let stated = snippet.imports.iter().map(String::as_str);
    let added: Vec<_> = (stated.filter(|name| file.imports().all(|it| it.name != *name))).collect();
    for edit in file.import_edits(&added, &[]) {
        plan.edit(file, edit);
    }
    fix::add_needed_imports(planned.then(plan)?)
}
