//! Questions about the history of `HEAD`. Each is put to git once, until `HEAD` moves.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::checkout::Checkout;
use super::objects::{Object, Objects};
use super::process;

/// How long the history may keep an answer waiting.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Why a search may have missed something.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Limit {
    #[error("git's history is shallow here")]
    Shallow,
    #[error("git cannot read all of its history here")]
    Unreadable,
    #[error("git's history was too long to search in full")]
    Time,
}

type Output = (Arc<str>, Option<Limit>);

/// What one commit did to one file.
pub(super) struct FileChange {
    pub(super) commit: String,
    pub(super) path: String,
    /// The ids of the content in the parents that have the file.
    pub(super) before: Vec<String>,
    /// `None` if the commit deleted it.
    pub(super) after: Option<String>,
}

pub(super) struct Log {
    checkout: Checkout,
    head_state: String,
    shallow_commits: Arc<str>,
    /// By git's arguments and input.
    outputs: HashMap<(String, String), Output>,
    /// It runs only during a search.
    objects: Option<Objects>,
    deadline: Instant,
    limit: Option<Limit>,
}

impl Log {
    /// That of the innermost repository around `path`.
    pub(super) fn around(path: &Path, boundary: Option<&Path>) -> Option<Log> {
        Checkout::around(path, boundary).map(|checkout| Log {
            head_state: checkout.head_state(),
            shallow_commits: checkout.shallow_commits().unwrap_or_default(),
            checkout,
            outputs: HashMap::default(),
            objects: None,
            deadline: Instant::now(),
            limit: None,
        })
    }

    pub(super) fn top(&self) -> &Path {
        &self.checkout.top
    }

    pub(super) fn has_moved(&self) -> bool {
        self.checkout.head_state() != self.head_state
    }

    /// Runs `search` unless there are no commits, and returns why it may have missed something.
    pub(super) fn search(
        &mut self,
        deadline: Instant,
        search: impl FnOnce(&mut Log),
    ) -> Option<Limit> {
        self.deadline = deadline;
        if self.read("HEAD").is_some() {
            search(self);
        }
        self.objects = None;
        self.limit.take()
    }

    pub(super) fn on_disk(&self, path: &str) -> Option<Arc<str>> {
        self.checkout.text(self.top(), path)
    }

    /// A file as `HEAD` has it. That is read however late it is.
    pub(super) fn committed(&mut self, path: &str) -> Option<Vec<u8>> {
        let name = (!path.contains(char::is_control)).then(|| format!("HEAD:{path}"))?;
        self.read(&name)?.content
    }

    pub(super) fn content(&mut self, id: &str) -> Option<Vec<u8>> {
        if self.is_late() {
            return None;
        }
        let object = self.read(id);
        if object.is_none() {
            self.limit = Some(Limit::Unreadable);
        }
        object?.content
    }

    fn read(&mut self, name: &str) -> Option<Object> {
        let open = || Objects::open(&self.checkout.top, self.checkout.boundary.as_deref());
        let opened = self.objects.take().map_or_else(open, Ok);
        let Ok((object, objects)) = opened.and_then(|mut it| Ok((it.read(name)?, it))) else {
            self.limit = Some(Limit::Unreadable);
            return None;
        };
        self.objects = Some(objects);
        object
    }

    /// Every change to the file at `path`, on any branch that was merged.
    pub(super) fn changes_to(&mut self, path: &str) -> Vec<FileChange> {
        let pathspec = format!(":(literal){path}");
        let commits = self.ask(&["rev-list", "--full-history", "HEAD", "--", &pathspec], "");
        self.changes(&commits, &pathspec)
    }

    /// What a commit did to `.proto` files.
    pub(super) fn changes_in(&mut self, commit: &str) -> Vec<FileChange> {
        if self.shallow_commits.contains(commit) {
            self.limit = Some(Limit::Shallow);
        }
        self.changes(&format!("{commit}\n"), "*.proto")
    }

    /// The paths of the `.proto` files of `HEAD` that have this word.
    pub(super) fn files_with(&mut self, word: &str) -> Vec<String> {
        let options = [
            "grep",
            "-lzwF",
            "--no-color",
            "--no-textconv",
            "--no-recurse-submodules",
        ];
        let limit = self.limit;
        let found = self.ask(
            &[&options[..], &["-e", word, "HEAD", "--", "*.proto"]].concat(),
            "",
        );
        // A partial clone lacks only files that are not checked out, and nothing was moved from those.
        if self.limit == Some(Limit::Unreadable) {
            self.limit = limit;
        }
        (found.split('\0').filter_map(|it| it.strip_prefix("HEAD:")))
            .map(str::to_owned)
            .collect()
    }

    fn changes(&mut self, commits: &str, pathspec: &str) -> Vec<FileChange> {
        // With `-c`, a merge lists only the files that differ from every parent's.
        let options = [
            "diff-tree",
            "--stdin",
            "--root",
            "-r",
            "-c",
            "--raw",
            "-z",
            "--no-renames",
        ];
        let output = self.ask(&[&options[..], &["--", pathspec]].concat(), commits);
        // A commit's id is followed by pairs of `:MODES IDS STATUS` and a path.
        let (mut parts, mut commit, mut changes) = (output.split('\0'), "", Vec::new());
        while let Some(part) = parts.next() {
            if !part.starts_with(':') {
                commit = part;
                continue;
            }
            let ids = part.split(' ').filter(|word| word.len() == commit.len());
            let mut ids: Vec<_> = ids
                .map(|id| id.contains(|it| it != '0').then(|| id.to_owned()))
                .collect();
            changes.push(FileChange {
                commit: commit.to_owned(),
                path: parts.next().unwrap_or_default().to_owned(),
                after: ids.pop().flatten(),
                before: ids.into_iter().flatten().collect(),
            });
        }
        changes
    }

    fn ask(&mut self, arguments: &[&str], lines: &str) -> Arc<str> {
        let key = (arguments.join("\0"), lines.to_owned());
        let (text, limit) = match self.outputs.get(&key).cloned() {
            Some(known) => known,
            None if self.is_late() => return Arc::default(),
            None => {
                // The newest commits come first, and time must be left to read what they changed.
                let allowed = self.deadline.saturating_duration_since(Instant::now()) / 2;
                let (text, limit) = self.run(arguments, lines, allowed);
                // With about as much time, git would get no further.
                if limit.is_none() || limit == Some(Limit::Time) && allowed > TIME_LIMIT / 3 {
                    self.outputs.insert(key, (Arc::clone(&text), limit));
                }
                (text, limit)
            }
        };
        self.limit = limit.or(self.limit);
        text
    }

    fn run(&self, arguments: &[&str], lines: &str, allowed: Duration) -> Output {
        let (started, boundary) = (Instant::now(), self.checkout.boundary.as_deref());
        match process::run(self.top(), boundary, arguments, lines, allowed) {
            Ok(output) if output.is_whole => (output.text.into(), None),
            Ok(output) if started.elapsed() >= allowed => (output.text.into(), Some(Limit::Time)),
            failed => {
                let text = failed.map(|it| it.text).unwrap_or_default();
                (text.into(), Some(Limit::Unreadable))
            }
        }
    }

    fn is_late(&mut self) -> bool {
        let is_late = Instant::now() >= self.deadline;
        if is_late {
            self.limit = Some(Limit::Time);
        }
        is_late
    }
}
