//! Changes a project's schemas by symbol.
//!
//! An action turns a `subject` into a `plan` of text edits, which is applied to a preview of the
//! project in memory. `verdict` refuses a preview that has a new error. Only then does
//! `proto-index` write it. This crate knows nothing of MCP, and writes no file itself.

mod body;
mod damage;
mod destination;
mod diff;
mod doubts;
mod error;
mod extent;
mod fix;
mod insert;
mod moving;
mod numbering;
mod plan;
mod quoted;
mod remove;
mod rename;
mod renaming;
mod replace;
mod reserving;
mod snippet;
mod subject;
mod verdict;

use std::thread;

use proto_index::{Diagnostic, Preview, Project};

use self::destination::Destination;
pub use self::diff::Diff;
pub use self::error::EditError;
use self::error::Result;
use self::plan::Planned;
use self::subject::Subject;

/// The longest `text` of an action, in bytes.
pub const MAX_TEXT_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
pub enum Action<'a> {
    Rename { new_name: &'a str },
    Move { to_file: &'a str },
    Insert { text: &'a str },
    Replace { text: &'a str },
    Remove,
    Fix,
}

/// An edit that was made, or that would be.
pub struct Edited<'p> {
    pub preview: Preview<'p>,
    /// The full name of what was acted on, as it was.
    pub subject: String,
    /// Those that the project did not have before. They are of the preview's index.
    pub diagnostics: Vec<Diagnostic>,
    /// What was chosen, and what was left as it is.
    pub notes: Vec<String>,
    /// The first few fields and values that a replacement leaves out. It is empty if none.
    pub dropped: String,
}

/// Applies `action` to what `name` names. A dry run refuses all that a real one would foresee.
/// `report` runs while the disk is awaited, and its result is dropped if the write fails.
pub fn edit<T>(
    project: &Project,
    name: &str,
    action: Action,
    is_dry_run: bool,
    report: impl FnOnce(&Edited) -> T,
) -> Result<T> {
    if is_dry_run {
        let edited = prepare(&project.preview()?, name, action)?;
        edited.preview.check_writable()?;
        return Ok(report(&edited));
    }
    let editor = project.editor()?;
    let edited = prepare(&editor.preview()?, name, action)?;
    thread::scope(|scope| {
        let writing = scope.spawn(|| editor.write(&edited.preview));
        let report = report(&edited);
        writing.join().expect("a writer does not panic")?;
        Ok(report)
    })
}

fn prepare<'p>(start: &Preview<'p>, name: &str, action: Action) -> Result<Edited<'p>> {
    let (subject, planned) = match (Subject::find(start.index(), name), action) {
        (Ok(subject), _) => (subject.name(), plan(start, &subject, action)?),
        (Err(_), Action::Insert { text }) if insert::is_new_file(name, text) => {
            (name.to_owned(), insert::new_file(start, name, text)?)
        }
        (Err(error), _) => return Err(error),
    };
    Ok(Edited {
        diagnostics: verdict::judge(&planned, matches!(action, Action::Fix))?,
        subject,
        preview: planned.preview,
        notes: planned.notes,
        dropped: error::examples(planned.dropped, ", "),
    })
}

fn plan<'p>(start: &Preview<'p>, subject: &Subject, action: Action) -> Result<Planned<'p>> {
    if let Action::Rename { .. } | Action::Move { .. } | Action::Remove = action {
        damage::check_uses_are_known(start.index(), subject)?;
    }
    match action {
        Action::Rename { new_name } => {
            Planned::of(start).then(rename::plan(start, subject, new_name.trim())?)
        }
        Action::Move { to_file } => {
            let destination = Destination::find(start, subject.file(), to_file)?;
            Planned::of(start).then(moving::plan(start, subject, &destination)?)
        }
        Action::Insert { text } => insert::plan(start, subject, text),
        Action::Replace { text } => replace::plan(start, subject, text),
        Action::Remove => remove::plan(start, subject),
        Action::Fix => fix::plan(start, subject),
    }
}
