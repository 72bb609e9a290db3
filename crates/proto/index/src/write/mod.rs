//! Writes edits to a project's files: all of them or none, and no other byte.
//!
//! The `journal` records the edit, each new content is staged beside its file, and only then is
//! each file replaced. `recovery` undoes an edit that failed or was killed on the way.

mod draft;
mod journal;
mod recovery;
mod rewrite;

use std::io;
use std::path::Path;
use std::time::Duration;

pub use self::draft::Draft;
pub(crate) use self::draft::with_line_ends_of;
use self::journal::{JOURNAL_FILE, Journal};
pub(crate) use self::recovery::settle;
pub(crate) use self::rewrite::{Rewrite, place_for_new_file};
use crate::{Error, Preview, Project};

/// How long an edit waits for those before it.
const PATIENCE: Duration = Duration::from_secs(60);

/// These threads wait for the disk, which takes many flushes at once in the time of a few.
const WRITERS: usize = 8;

#[derive(Debug, thiserror::Error)]
#[error("{path:.300} was not written: {cause}")]
pub struct WriteError {
    path: String,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("it changed after it was read; try again")]
    Changed,
    #[error("it is not one of the project's own files, or is a link that leads out of the project")]
    Outside,
    #[error("a new file needs a path from the project root that has no `..` and ends in .proto")]
    Path,
    #[error("it exists, but is not read as part of the project")]
    Exists,
    #[error("the project would not find a file there; choose a directory that has its other files")]
    NotFound,
    #[error("it is read-only")]
    ReadOnly,
    #[error("two edits overlap")]
    Overlap,
    #[error("it is a hard link to {0}, which would be edited in another way")]
    Linked(String),
    #[error("the edit cannot be written in {0} without changing other text")]
    Encoding(&'static str),
    #[error(
        "{0} is not valid {1}, so text would be garbled; set `encoding` (such as Shift_JIS) in .protobuf-mcp.yml"
    )]
    Garbled(String, &'static str),
    #[error("another edit of this project is still running")]
    Busy,
    #[error(
        "files may be half changed, since {JOURNAL_FILE} tells of an edit that was not begun in this checkout, and is not acted on; check the files and delete the journal"
    )]
    Foreign,
    #[error("{0}")]
    Unsettled(String),
    #[error(transparent)]
    System(#[from] io::Error),
}

impl Cause {
    pub(crate) fn at(self, path: &str) -> WriteError {
        WriteError {
            path: path.to_owned(),
            cause: self,
        }
    }
}

/// The right to change a project, which one thread of one process has at a time.
pub struct Editor<'p> {
    project: &'p Project,
    journal: Journal,
    /// What became of an edit that was interrupted before this one.
    recovered: Option<String>,
}

impl Project {
    /// Waits for any other editor.
    pub fn editor(&self) -> Result<Editor<'_>, WriteError> {
        let open = || {
            if self.is_read_only {
                return Err(Cause::ReadOnly);
            }
            let mut journal = Journal::create(self.root(), PATIENCE)?;
            let recovered = recovery::recover(self.root(), &mut journal)
                .map_err(|cause| Cause::Unsettled(recovery::unsettled(&cause)))?;
            Ok(Editor {
                project: self,
                journal,
                recovered,
            })
        };
        open().map_err(|cause| cause.at(JOURNAL_FILE))
    }
}

impl<'p> Editor<'p> {
    /// The project as it is now, which no other editor can change while this one lasts.
    pub fn preview(&self) -> Result<Preview<'p>, Error> {
        Preview::new(self.project, self.recovered.clone())
    }

    pub fn write(self, preview: &Preview) -> Result<(), WriteError> {
        self.commit(&preview.rewrites()?)
    }

    pub(crate) fn commit(mut self, rewrites: &[Rewrite]) -> Result<(), WriteError> {
        let root = self.project.root();
        let Err(error) = replace_all(root, &mut self.journal, rewrites) else {
            return Ok(());
        };
        Err(match recovery::undo(root, &mut self.journal) {
            Ok(_) => error,
            Err(cause) => {
                let both = format!("{}; {}", error.cause, recovery::unsettled(&cause));
                Cause::Unsettled(both).at(&error.path)
            }
        })
    }
}

fn replace_all(root: &Path, journal: &mut Journal, rewrites: &[Rewrite]) -> Result<(), WriteError> {
    let of_journal = |error| Cause::System(error).at(JOURNAL_FILE);
    rewrite::check_hard_links(root, rewrites)?;
    journal.record(rewrites).map_err(of_journal)?;
    for_each(rewrites, |it| it.stage(root, &it.new))?;
    journal.mark_staged().map_err(of_journal)?;
    for_each(rewrites, |it| it.verify(root))?;
    for_each(rewrites, |it| it.swap(root, &it.new))?;
    journal.clear().map_err(of_journal)
}

fn for_each(
    rewrites: &[Rewrite],
    step: impl Fn(&Rewrite) -> Result<(), Cause> + Sync,
) -> Result<(), WriteError> {
    let run = |share: &[Rewrite]| {
        (share.iter()).try_for_each(|it| step(it).map_err(|cause| cause.at(&it.path)))
    };
    std::thread::scope(|scope| {
        let mut shares = rewrites.chunks(rewrites.len().div_ceil(WRITERS).max(1));
        let own = shares.next().unwrap_or_default();
        let others: Vec<_> = shares.map(|it| scope.spawn(move || run(it))).collect();
        run(own)?;
        (others.into_iter()).try_for_each(|it| it.join().expect("a writer does not panic"))
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::{Changes, Edit, Environment, Projects};

    #[test]
    fn a_file_that_changed_meanwhile_stops_every_write() {
        let directory = tempfile::tempdir().unwrap();
        let [a, b] = ["a.proto", "b.proto"].map(|name| directory.path().join(name));
        let projects = Projects::new(Environment::default());
        let project = projects.open(directory.path()).unwrap();
        for is_late in [false, true] {
            fs::write(&a, "package a;").unwrap();
            fs::write(&b, "package b;").unwrap();
            let editor = project.editor().unwrap();
            let preview = editor.preview().unwrap();
            let mut changes = Changes::default();
            for file in preview.index().files() {
                changes.edit(file, Edit::insert(0, "// New.\n"));
            }
            let preview = preview.with(&changes).unwrap();
            let rewrites = preview.rewrites().unwrap();
            fs::write(&b, "package c;").unwrap();

            let outcome = match is_late {
                true => editor.commit(&rewrites),
                false => editor.write(&preview),
            };

            let error = outcome.unwrap_err().to_string();
            assert!(error.starts_with("b.proto was not written: it changed"));
            assert_eq!(fs::read_to_string(&a).unwrap(), "package a;");
            assert_eq!(fs::read_to_string(&b).unwrap(), "package c;");
            assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
        }
    }
}
