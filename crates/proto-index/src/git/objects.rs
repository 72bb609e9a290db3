//! One running `git cat-file --batch`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use super::{GitError, confine};
use crate::MAX_FILE_BYTES;

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// A hook that starts this program has these set, perhaps for another repository.
const LOCATION_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

pub(super) struct Object {
    pub(super) id: String,
    pub(super) is_commit: bool,
    /// `None` if it is larger than [`MAX_FILE_BYTES`].
    pub(super) content: Option<Vec<u8>>,
}

pub(super) struct Objects {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    errors: ChildStderr,
    /// Dropping it ends the process.
    _running: Sender<()>,
}

impl Objects {
    /// `top` is the directory that holds `.git`.
    pub(super) fn open(top: &Path, boundary: Option<&Path>) -> Result<Objects, GitError> {
        if let Some(boundary) = boundary
            && !confine::lies_within(top, boundary)
        {
            return Err(GitError::Outside(boundary.to_owned()));
        }
        let mut child = command(top)
            .spawn()
            .map_err(|error| GitError::NotInstalled(error.to_string()))?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped");
        };
        let (running, dropped) = mpsc::channel();
        thread::spawn(move || {
            let _ = dropped.recv_timeout(TIME_LIMIT);
            let _ = child.kill();
            let _ = child.wait();
        });
        Ok(Objects {
            input,
            output: BufReader::with_capacity(1 << 16, output),
            errors,
            _running: running,
        })
    }

    /// `None` if the name stands for no object that is here. It must be one line.
    pub(super) fn read(&mut self, name: &str) -> Result<Option<Object>, GitError> {
        self.exchange(name).map_err(|_| {
            let mut said = Vec::new();
            let _ = (&mut self.errors).take(600).read_to_end(&mut said);
            let said = String::from_utf8_lossy(&said);
            let words: Vec<_> = said.split_whitespace().collect();
            GitError::Failed(if words.is_empty() {
                format!("it gave no answer within {} s", TIME_LIMIT.as_secs())
            } else {
                words.join(" ")
            })
        })
    }

    fn exchange(&mut self, name: &str) -> io::Result<Option<Object>> {
        self.input.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.output.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // Either `ID KIND SIZE`, or the name and a word such as `missing`.
        let words: Vec<_> = header.split_whitespace().collect();
        let [id, kind, size] = words[..] else {
            return Ok(None);
        };
        let Ok(size) = size.parse() else {
            return Ok(None);
        };
        let mut content = (size <= MAX_FILE_BYTES).then(|| vec![0; size as usize]);
        match &mut content {
            Some(content) => self.output.read_exact(content)?,
            None => drop(io::copy(
                &mut (&mut self.output).take(size),
                &mut io::sink(),
            )?),
        }
        self.output.read_exact(&mut [0])?;
        Ok(Some(Object {
            id: id.to_owned(),
            is_commit: kind == "commit",
            content,
        }))
    }
}

fn command(top: &Path) -> Command {
    let mut git = Command::new("git");
    for variable in LOCATION_VARIABLES {
        git.env_remove(variable);
    }
    git.arg("-C")
        .arg(top)
        // With replacements, a commit's id would not fix its content.
        .args(["--no-pager", "--no-replace-objects"])
        .args(["-c", "core.fsmonitor=", "cat-file", "--batch"])
        // A damaged `.git` must not lead to the repository above.
        .env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top))
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        // For a git that does not know the last one. This overrides every `protocol.*.allow`.
        .env("GIT_ALLOW_PROTOCOL", "")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    git
}
