//! Starts git so that it fetches nothing, writes nothing and runs no program of the repository's.

use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{GitError, confine};

pub(super) const TIME_LIMIT: Duration = Duration::from_secs(120);

const MAX_COMPLAINT_BYTES: u64 = 600;

/// A hook that starts this program has these set, perhaps for another repository.
const INHERITED_VARIABLES: [&str; 10] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

pub(super) struct Process {
    pub(super) input: ChildStdin,
    pub(super) output: BufReader<ChildStdout>,
    complaint: Option<JoinHandle<String>>,
    /// Dropping it ends the process.
    _running: Sender<()>,
}

impl Process {
    /// `top` is the directory that holds `.git`.
    pub(super) fn start(
        top: &Path,
        boundary: Option<&Path>,
        arguments: &[&str],
        limit: Duration,
    ) -> Result<Process, GitError> {
        if let Some(boundary) = boundary
            && !confine::lies_within(top, boundary)
        {
            return Err(GitError::Outside(boundary.to_owned()));
        }
        let mut child = (command(top).args(arguments).spawn())
            .map_err(|error| GitError::NotInstalled(error.to_string()))?;
        let (Some(input), Some(output), Some(mut errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped");
        };
        let (running, dropped) = mpsc::channel();
        thread::spawn(move || {
            let _ = dropped.recv_timeout(limit);
            let _ = child.kill();
            let _ = child.wait();
        });
        let complaint = thread::spawn(move || {
            let mut said = Vec::new();
            let _ = (&mut errors)
                .take(MAX_COMPLAINT_BYTES)
                .read_to_end(&mut said);
            // git would stop at a full pipe.
            let _ = std::io::copy(&mut errors, &mut std::io::sink());
            let said = String::from_utf8_lossy(&said);
            said.split_whitespace().collect::<Vec<_>>().join(" ")
        });
        Ok(Process {
            input,
            output: BufReader::with_capacity(1 << 16, output),
            complaint: Some(complaint),
            _running: running,
        })
    }

    /// Why the process has ended.
    pub(super) fn failure(&mut self) -> GitError {
        let said = self.complaint.take().and_then(|it| it.join().ok());
        GitError::Failed(
            said.filter(|it| !it.is_empty())
                .unwrap_or_else(|| format!("it gave no answer within {} s", TIME_LIMIT.as_secs())),
        )
    }
}

pub(super) struct Output {
    pub(super) text: String,
    /// git neither failed nor ran out of time.
    pub(super) is_whole: bool,
}

/// Runs git to its end, or for as long as `limit` allows.
pub(super) fn run(
    top: &Path,
    boundary: Option<&Path>,
    arguments: &[&str],
    lines: &str,
    limit: Duration,
) -> Result<Output, GitError> {
    let started = Instant::now();
    let Process {
        mut input,
        mut output,
        complaint,
        _running,
    } = Process::start(top, boundary, arguments, limit)?;
    let mut bytes = Vec::new();
    thread::scope(|scope| {
        scope.spawn(move || input.write_all(lines.as_bytes()));
        let _ = output.read_to_end(&mut bytes);
    });
    let said = complaint.and_then(|it| it.join().ok()).unwrap_or_default();
    Ok(Output {
        text: String::from_utf8_lossy(&bytes).into_owned(),
        is_whole: started.elapsed() < limit && !said.contains("fatal:") && !said.contains("error:"),
    })
}

fn command(top: &Path) -> Command {
    let mut git = Command::new("git");
    for variable in INHERITED_VARIABLES {
        git.env_remove(variable);
    }
    git.arg("-C")
        .arg(top)
        // With replacements, a commit's id would not fix its content.
        .args(["--no-pager", "--no-replace-objects"])
        .args(["-c", "core.fsmonitor="])
        // A damaged `.git` must not lead to the repository above.
        .env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top))
        // Its complaints are told apart by their English words.
        .env("LC_ALL", "C")
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        // For a git that does not know the last one. This overrides every `protocol.*.allow`.
        .env("GIT_ALLOW_PROTOCOL", "")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    git
}
