//! One file's edits, as text and as the bytes of its encoding.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use proto_syntax::Span;

use super::Cause;
use crate::Edit;
use crate::schema::SchemaFile;
use crate::source::Source;

/// A file as it would be after some edits.
#[derive(Clone)]
pub struct Draft {
    pub(crate) path: String,
    /// The target of a link is what is replaced, so that the link stays one.
    pub(crate) real: PathBuf,
    /// `None` for a new file.
    pub(crate) before: Option<Arc<Source>>,
    pub(crate) after: Arc<Source>,
    /// Each step's edits are in order, and against the text that the step before it left.
    steps: Vec<Vec<Edit>>,
}

impl Draft {
    /// `root` has its links resolved.
    pub(crate) fn of(root: &Path, file: SchemaFile) -> Result<Draft, Cause> {
        let real = (file.is_listed().then(|| root.join(file.path()))).ok_or(Cause::Outside)?;
        let real = Some(real.canonicalize()?).filter(|it| it.starts_with(root));
        let source = &file.linked().source;
        Ok(Draft {
            path: file.path().to_owned(),
            real: real.ok_or(Cause::Outside)?,
            before: Some(Arc::clone(source)),
            after: Arc::clone(source),
            steps: Vec::new(),
        })
    }

    pub(crate) fn new_file(path: &str, real: PathBuf, text: String) -> Result<Draft, Cause> {
        Ok(Draft {
            path: path.to_owned(),
            real,
            before: None,
            after: parse(text, false)?,
            steps: Vec::new(),
        })
    }

    /// A `\n` in an edit becomes the line end of the line that the edit is on.
    pub(crate) fn edited(mut self, edits: &[Edit]) -> Result<Draft, Cause> {
        let old = self.after.syntax.source();
        let mut edits = edits.to_vec();
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        edits.dedup();
        let (mut text, mut done) = (String::with_capacity(old.len()), 0);
        for edit in &mut edits {
            let start = edit.span.start as usize;
            text += old.get(done..start).ok_or(Cause::Overlap)?;
            if edit.text.contains('\n') {
                edit.text = with_line_ends_of(old, start, &edit.text);
            }
            text += &edit.text;
            done = edit.span.end as usize;
        }
        text += &old[done..];
        self.after = parse(text, self.after.garbled)?;
        self.steps.push(edits);
        Ok(self)
    }

    /// From the project root.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// `None` for a new file.
    pub fn old_text(&self) -> Option<&str> {
        self.before.as_ref().map(|it| it.syntax.source())
    }

    pub fn new_text(&self) -> &str {
        self.after.syntax.source()
    }

    /// Where a range of the old text is now, unless an edit has changed it.
    pub(crate) fn span_now(&self, span: Span) -> Option<Span> {
        self.steps.iter().try_fold(span, |span, edits| {
            let (before, rest) =
                edits.split_at(edits.partition_point(|it| it.span.end <= span.start));
            let shifted = |offset| {
                (before.iter()).fold(offset, |offset, it| {
                    offset + it.text.len() as u32 - (it.span.end - it.span.start)
                })
            };
            let is_intact = rest.first().is_none_or(|it| it.span.start >= span.end);
            is_intact.then(|| Span {
                start: shifted(span.start),
                end: shifted(span.end),
            })
        })
    }

    /// `old` is what the file holds now, and `encoding` is that of a file with no byte order mark.
    pub(super) fn bytes(&self, old: &[u8], encoding: &'static Encoding) -> Result<Vec<u8>, Cause> {
        let (encoding, mark) = Encoding::for_bom(old).unwrap_or((encoding, 0));
        let decode = |bytes| encoding.decode_without_bom_handling(bytes).0;
        let (mark, old) = old.split_at(mark);
        if decode(old) != self.old_text().unwrap_or_default() {
            return Err(Cause::Changed);
        }
        let new = match self.before.is_none() || encoding == UTF_8 && !self.after.garbled {
            true => encode(self.new_text(), encoding),
            false => (self.steps.iter()).fold(old.to_vec(), |it, step| splice(&it, encoding, step)),
        };
        match decode(&new) == self.new_text() {
            true => Ok([mark, &new].concat()),
            false => Err(Cause::Encoding(encoding.name())),
        }
    }
}

fn parse(text: String, garbled: bool) -> Result<Arc<Source>, Cause> {
    Ok(Arc::new(
        Source::parse(text, garbled).map_err(io::Error::other)?,
    ))
}

/// `text` with the line end that `model` has after `offset`, or else before it.
pub(crate) fn with_line_ends_of(model: &str, offset: usize, text: &str) -> String {
    let newline = (model[offset..].find('\n').map(|it| offset + it)).or_else(|| model.rfind('\n'));
    let text = text.replace("\r\n", "\n");
    match newline.is_some_and(|it| model[..it].ends_with('\r')) {
        true => text.replace('\n', "\r\n"),
        false => text,
    }
}

/// The bytes between edits are copied, since decoding loses some: Shift_JIS has two codes for
/// certain characters, and invalid bytes have none.
fn splice(old: &[u8], encoding: &'static Encoding, edits: &[Edit]) -> Vec<u8> {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (mut read, mut decoded) = (0, 0);
    let mut byte_offset = |text_offset: u32| {
        while decoded < text_offset as usize && read < old.len() {
            decoded += (decoder.decode_to_utf8(&old[read..=read], &mut [0; 16], false)).2;
            read += 1;
        }
        read
    };
    let (mut bytes, mut done) = (Vec::new(), 0);
    for edit in edits {
        bytes.extend(&old[done..byte_offset(edit.span.start)]);
        bytes.extend(encode(&edit.text, encoding));
        done = byte_offset(edit.span.end);
    }
    bytes.extend(&old[done..]);
    bytes
}

/// encoding_rs reads UTF-16 but does not write it.
fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(text).0.into_owned(),
    }
}
