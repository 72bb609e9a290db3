//! One running `git cat-file --batch`.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use super::GitError;
use super::process::{Process, TIME_LIMIT};
use crate::MAX_FILE_BYTES;

pub(super) struct Object {
    pub(super) id: String,
    pub(super) is_commit: bool,
    /// `None` if it is larger than [`MAX_FILE_BYTES`].
    pub(super) content: Option<Vec<u8>>,
}

pub(super) struct Objects(Process);

impl Objects {
    /// `top` is the directory that holds `.git`.
    pub(super) fn open(top: &Path, boundary: Option<&Path>) -> Result<Objects, GitError> {
        Process::start(top, boundary, &["cat-file", "--batch"], TIME_LIMIT).map(Objects)
    }

    /// `None` if the name stands for no object that is here. It must be one line.
    pub(super) fn read(&mut self, name: &str) -> Result<Option<Object>, GitError> {
        self.exchange(name).map_err(|_| self.0.failure())
    }

    fn exchange(&mut self, name: &str) -> io::Result<Option<Object>> {
        self.0.input.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.0.output.read_line(&mut header)? == 0 {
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
            Some(content) => self.0.output.read_exact(content)?,
            None => drop(io::copy(
                &mut (&mut self.0.output).take(size),
                &mut io::sink(),
            )?),
        }
        self.0.output.read_exact(&mut [0])?;
        Ok(Some(Object {
            id: id.to_owned(),
            is_commit: kind == "commit",
            content,
        }))
    }
}
