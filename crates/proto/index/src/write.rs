//! Writes edits to a project's files, and changes no other byte of them.
//!
//! Every file is verified and staged before any is replaced, and each is replaced by a rename, so
//! a reader never sees half of one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use tempfile::{NamedTempFile, TempPath};

use crate::schema::SchemaFile;
use crate::{Edit, Project};

#[derive(Debug, thiserror::Error)]
#[error("{path} was not written: {cause}")]
pub struct WriteError {
    path: String,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("it changed after it was read; try again")]
    Changed,
    #[error("it is not one of the project's own files, or is a link that leads out of the project")]
    Outside,
    #[error("it is read-only")]
    ReadOnly,
    #[error("two edits overlap")]
    Overlap,
    #[error("the edit cannot be written in {0} without changing other text")]
    Encoding(&'static str),
    #[error(transparent)]
    System(#[from] io::Error),
}

/// A file's new content, written beside it.
struct Staged {
    real: PathBuf,
    original: Vec<u8>,
    replacement: TempPath,
}

impl Project {
    /// Applies each file's edits, which are against the text that its index holds. A `\n` in an
    /// edit becomes the file's own line end. If any file is refused, none is written.
    pub fn write(&self, changes: &[(SchemaFile, Vec<&Edit>)]) -> Result<(), WriteError> {
        let named = |file: &SchemaFile| {
            let path = file.path().to_owned();
            move |cause| WriteError { path, cause }
        };
        let staged: Vec<_> = (changes.iter())
            .map(|(file, edits)| stage(self.root(), *file, edits).map_err(named(file)))
            .collect::<Result<_, _>>()?;
        for ((file, _), staged) in changes.iter().zip(&staged) {
            staged.verify().map_err(named(file))?;
        }
        for ((file, _), staged) in changes.iter().zip(staged) {
            let replaced = staged.replacement.persist(&staged.real);
            replaced
                .map_err(|it| it.error.into())
                .map_err(named(file))?;
        }
        Ok(())
    }
}

impl Staged {
    fn verify(&self) -> Result<(), Cause> {
        let is_same = fs::read(&self.real)? == self.original;
        is_same.then_some(()).ok_or(Cause::Changed)
    }
}

fn stage(root: &Path, file: SchemaFile, edits: &[&Edit]) -> Result<Staged, Cause> {
    // The target of a link is replaced, so that the link stays one.
    let real = root.join(file.path()).canonicalize()?;
    let directory = (real.parent())
        .filter(|it| file.is_listed() && root.canonicalize().is_ok_and(|root| it.starts_with(root)))
        .ok_or(Cause::Outside)?;
    let metadata = real.metadata()?;
    if metadata.permissions().readonly() {
        return Err(Cause::ReadOnly);
    }
    let original = fs::read(&real)?;
    let encoding = file.index.linked.encoding;
    let edited = splice(&original, encoding, file.syntax().source(), edits)?;

    let mut replacement = NamedTempFile::new_in(directory)?;
    replacement.write_all(&edited)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. For anyone else it becomes theirs, as in an editor.
        fchown(&replacement, Some(metadata.uid()), Some(metadata.gid()))
            .or_else(|_| fchown(&replacement, None, Some(metadata.gid())))
            .ok();
    }
    (replacement.as_file()).set_permissions(metadata.permissions())?;
    replacement.as_file().sync_all()?;
    Ok(Staged {
        real,
        original,
        replacement: replacement.into_temp_path(),
    })
}

/// The bytes between edits are copied, since decoding loses some: Shift_JIS has two codes for
/// certain characters, and invalid bytes have none.
fn splice(
    original: &[u8],
    encoding: &'static Encoding,
    text: &str,
    edits: &[&Edit],
) -> Result<Vec<u8>, Cause> {
    if encoding.decode(original).0 != text {
        return Err(Cause::Changed);
    }
    let (encoding, mark) = Encoding::for_bom(original).unwrap_or((encoding, 0));
    let is_crlf = (text.split_once('\n')).is_some_and(|(line, _)| line.ends_with('\r'));
    let mut edits = edits.to_vec();
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));

    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (mut read, mut decoded) = (mark, 0);
    let mut byte_offset = |text_offset: usize| {
        while decoded < text_offset && read < original.len() {
            decoded += (decoder.decode_to_utf8(&original[read..=read], &mut [0; 16], false)).2;
            read += 1;
        }
        read
    };
    let (mut bytes, mut expected) = (Vec::new(), String::new());
    let (mut bytes_done, mut text_done) = (0, 0);
    for edit in edits {
        let (start, end) = (edit.span.start as usize, edit.span.end as usize);
        let inserted = match is_crlf {
            true => edit.text.replace("\r\n", "\n").replace('\n', "\r\n"),
            false => edit.text.clone(),
        };
        expected += text.get(text_done..start).ok_or(Cause::Overlap)?;
        expected += &inserted;
        bytes.extend(&original[bytes_done..byte_offset(start)]);
        bytes.extend(encode(&inserted, encoding));
        (bytes_done, text_done) = (byte_offset(end), end);
    }
    bytes.extend(&original[bytes_done..]);
    expected += &text[text_done..];
    let is_faithful = encoding.decode(&bytes).0 == expected;
    (is_faithful.then_some(bytes)).ok_or(Cause::Encoding(encoding.name()))
}

/// encoding_rs reads UTF-16 but does not write it.
fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(text).0.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proto_syntax::Span;

    use crate::{Edit, Environment, Projects};

    #[test]
    fn a_file_that_changed_meanwhile_stops_every_write() {
        let directory = tempfile::tempdir().unwrap();
        let [a, b] = ["a.proto", "b.proto"].map(|name| directory.path().join(name));
        fs::write(&a, "package a;").unwrap();
        fs::write(&b, "package b;").unwrap();
        let projects = Projects::new(Environment::default());
        let project = projects.open(directory.path()).unwrap();
        let index = project.index().unwrap();
        fs::write(&b, "package c;").unwrap();

        let edit = Edit {
            span: Span::default(),
            text: "// New.\n".to_owned(),
        };
        let changes: Vec<_> = index.files().map(|file| (file, vec![&edit])).collect();
        let error = project.write(&changes).unwrap_err().to_string();

        assert!(error.starts_with("b.proto was not written: it changed"));
        assert_eq!(fs::read_to_string(a).unwrap(), "package a;");
        assert_eq!(fs::read_to_string(b).unwrap(), "package c;");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
    }
}
