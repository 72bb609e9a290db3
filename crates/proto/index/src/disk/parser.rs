//! Turns bytes into a source, and takes one that is already parsed where the text is the same.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use foldhash::HashMap;
use path_clean::PathClean;

use super::cache::Outcome;
use crate::Index;
use crate::source::Source;

pub(super) struct Parser {
    pub(super) encoding: &'static Encoding,
    /// The current version of each file, by where its earlier version would be.
    known: HashMap<OsString, Arc<Source>>,
}

impl Parser {
    pub(super) fn new() -> Parser {
        Parser {
            encoding: UTF_8,
            known: HashMap::default(),
        }
    }

    /// `root` is that of the earlier version.
    pub(super) fn share_with(&mut self, current: &Index, root: &Path) {
        // A built-in file comes after any that is really at its path.
        let files = current.linked.files.iter().rev();
        self.known = files
            .map(|file| {
                (
                    root.join(&file.path).clean().into(),
                    Arc::clone(&file.source),
                )
            })
            .collect();
    }

    pub(super) fn stop_sharing(&mut self) {
        self.known = HashMap::default();
    }

    pub(super) fn current_version(&self, real: &Path) -> Option<&Arc<Source>> {
        self.known.get(real.as_os_str())
    }

    pub(super) fn parse(&self, real: &Path, bytes: Vec<u8>) -> Outcome<Arc<Source>> {
        let has_utf8_mark = Encoding::for_bom(&bytes).is_some_and(|(it, _)| it == UTF_8);
        let (text, garbled) = self.decode(bytes);
        if let Some(source) = self.current_version(real)
            && source.garbled == garbled
            && unix_lines(source.syntax.source()) == unix_lines(&text)
        {
            return Ok(Arc::clone(source));
        }
        let mut source = Source::parse(text, garbled)?;
        source.has_utf8_mark = has_utf8_mark;
        Ok(Arc::new(source))
    }

    /// The text, and whether some bytes were not valid. Plain UTF-8 is not copied.
    pub(super) fn decode(&self, mut bytes: Vec<u8>) -> (String, bool) {
        if self.encoding == UTF_8 && Encoding::for_bom(&bytes).is_none() {
            match String::from_utf8(bytes) {
                Ok(text) => return (text, false),
                Err(error) => bytes = error.into_bytes(),
            }
        }
        let (text, _, garbled) = self.encoding.decode(&bytes);
        (text.into_owned(), garbled)
    }
}

/// git may have changed the line ends of every file that it checked out.
fn unix_lines(text: &str) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").into(),
        None => text.into(),
    }
}
