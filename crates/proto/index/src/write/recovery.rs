//! Ends an edit that was interrupted, so that the project has all of it or none.
//!
//! The edit is undone, unless someone has since built on a file that it had replaced. Then it is
//! completed. A file that was changed by hand is never written. A journal that came with a clone or
//! a copy is only warned of, and any other is trusted with nothing but the project's `.proto` files.

use std::fs;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::journal::{JOURNAL_FILE, Journal, Record};
use super::rewrite::if_present;
use super::{Cause, Rewrite};
use crate::Project;
use crate::warnings::and_more;

/// How long a query waits for an edit under way.
const PATIENCE: Duration = Duration::from_secs(10);

/// How many files a warning names.
const EXAMPLES: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Old,
    New,
    /// A hard link, which is written in place, has a part of each.
    Torn,
    /// Changed by hand, and without the edit.
    ChangedFromOld,
    ChangedFromNew,
}

/// Precedes each load of a project, and returns what its answers must say of an interrupted edit.
pub(crate) fn settle(project: &Project) -> Option<String> {
    let (root, may_write) = (project.root(), !project.is_read_only);
    let outcome = match Journal::open(root, may_write, Instant::now() + PATIENCE).transpose()? {
        Ok(mut journal) if may_write => recover(root, &mut journal),
        Ok(mut journal) => journal.read().map(|record| {
            let files = named(record.rewrites.iter());
            record.is_staged.then(|| format!(
                "an edit was interrupted, and may be in only some of {files}; this server is read-only, so run `protobuf-mcp check` in the project to undo it"
            ))
        }),
        Err(Cause::Busy) => Ok(Some("an edit is under way, so files may be half changed".to_owned())),
        Err(cause) => Err(cause),
    };
    outcome.unwrap_or_else(|cause| Some(unsettled(&cause)))
}

pub(super) fn unsettled(cause: &Cause) -> String {
    match cause {
        Cause::Foreign => cause.to_string(),
        _ => format!(
            "files may be half changed, since the edit in {JOURNAL_FILE} could not be undone: {cause}; mend that, or check the files and delete the journal"
        ),
    }
}

/// Leaves the journal empty. Returns what was done, if any file had been replaced.
pub(super) fn recover(root: &Path, journal: &mut Journal) -> Result<Option<String>, Cause> {
    let Record {
        rewrites,
        is_staged,
    } = journal.read()?;
    if let Some(stray) = rewrites.iter().find(|it| !it.is_confined(root)) {
        let problem = format!("{:.200} is no .proto file inside the project", stray.path);
        return Err(Cause::Unsettled(problem));
    }
    end(root, journal, &rewrites, is_staged)
}

/// As [`recover`], for an edit of this process that has failed.
pub(super) fn undo(root: &Path, journal: &mut Journal) -> Result<Option<String>, Cause> {
    let record = journal.read()?;
    end(root, journal, &record.rewrites, record.is_staged)
}

fn end(
    root: &Path,
    journal: &mut Journal,
    rewrites: &[Rewrite],
    is_staged: bool,
) -> Result<Option<String>, Cause> {
    let mut outcome = None;
    if is_staged {
        outcome = make_whole(root, rewrites)?;
        // The staged files are about to go, and with them the proof of what was not replaced.
        journal.unmark_staged()?;
    }
    for rewrite in rewrites {
        // Those that cannot be removed could seldom be made, and hold nothing of value.
        let staged = rewrite.staged_path(root);
        fs::remove_file(&staged).ok();
        let above = staged.ancestors().skip(1).take(rewrite.new_directories);
        for directory in above.take_while(|it| *it != root) {
            fs::remove_dir(directory).ok();
        }
    }
    journal.clear()?;
    Ok(outcome)
}

fn make_whole(root: &Path, rewrites: &[Rewrite]) -> Result<Option<String>, Cause> {
    let states = rewrites.iter().map(|it| state(root, it));
    let states = states.collect::<io::Result<Vec<_>>>()?;
    let those = |wanted: &'static [State]| {
        (rewrites.iter().zip(&states))
            .filter_map(|(it, state)| wanted.contains(state).then_some(it))
    };
    let has = |wanted| those(wanted).next().is_some();
    if has(&[State::Old, State::Torn, State::ChangedFromOld]) && !has(&[State::ChangedFromNew]) {
        let replaced = &[State::New, State::Torn];
        those(replaced).try_for_each(|it| put(root, it, it.old.as_deref()))?;
        let files = named(those(replaced));
        return Ok(has(replaced).then(|| format!("an interrupted edit was undone in {files}")));
    }
    those(&[State::Old, State::Torn]).try_for_each(|it| put(root, it, Some(&it.new)))?;
    let mut outcome = "an interrupted edit was completed".to_owned();
    if has(&[State::ChangedFromOld]) {
        let files = named(those(&[State::ChangedFromOld]));
        outcome += &format!(", but not in {files}, changed since; make the edit there by hand");
    }
    Ok(Some(outcome))
}

fn state(root: &Path, rewrite: &Rewrite) -> io::Result<State> {
    let current = rewrite.current(root)?;
    let is_waiting = if_present(rewrite.staged_path(root).symlink_metadata())?.is_some();
    let is_torn = |current: &[u8], old: &[u8]| {
        is_written_over(current, &rewrite.new, old) || is_written_over(current, old, &rewrite.new)
    };
    Ok(match (&current, &rewrite.old) {
        (Some(current), _) if *current == rewrite.new => State::New,
        // One that was replaced and is as it was has been put back, as by `git checkout`.
        (current, old) if current == old && !is_waiting => State::ChangedFromOld,
        (current, old) if current == old => State::Old,
        _ if !is_waiting => State::ChangedFromNew,
        (Some(current), Some(old))
            if rewrite.shared_inode(root).is_some() && is_torn(current, old) =>
        {
            State::Torn
        }
        _ => State::ChangedFromOld,
    })
}

/// Whether `current` is the start of `upper`, and then the rest of `lower`.
fn is_written_over(current: &[u8], upper: &[u8], lower: &[u8]) -> bool {
    let same = current
        .iter()
        .zip(upper)
        .take_while(|(a, b)| a == b)
        .count();
    current[same..] == *lower.get(same..).unwrap_or_default()
}

fn put(root: &Path, rewrite: &Rewrite, content: Option<&[u8]>) -> Result<(), Cause> {
    let Some(content) = content else {
        return Ok(fs::remove_file(root.join(&rewrite.path))?);
    };
    rewrite.stage(root, content)?;
    rewrite.swap(root, content)
}

fn named<'a>(rewrites: impl Iterator<Item = &'a Rewrite>) -> String {
    let paths: Vec<_> = rewrites.map(|it| format!("{:.200}", it.path)).collect();
    and_more(&paths[..paths.len().min(EXAMPLES)], paths.len())
}
