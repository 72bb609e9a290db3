//! A `FileDescriptorSet`: checked whole, then encoded in parallel and written as it is made.

use std::io::{self, Write};

use proto_index::{Index, SchemaFile, Severity};
use proto_syntax::Edition;
use rayon::prelude::*;

use crate::BuildError;
use crate::file::Encoder;
use crate::selection::{self, Member};

/// So many files are in memory as descriptors at once.
const BATCH: usize = 256;

/// protoc's flags of the same names.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub include_imports: bool,
    pub include_source_info: bool,
}

pub struct DescriptorSet<'a> {
    members: Vec<Member<'a>>,
    include_source_info: bool,
}

impl<'a> DescriptorSet<'a> {
    /// Fails where protoc would, if it were given `files` in this order.
    pub fn new(
        index: &'a Index,
        files: &[SchemaFile<'a>],
        flags: Flags,
    ) -> Result<DescriptorSet<'a>, BuildError> {
        let compiled = selection::with_imports(files);
        let mut errors = index.check_files(&compiled);
        errors.retain(|it| it.severity == Severity::Error);
        if !errors.is_empty() {
            return Err(BuildError::Invalid(errors));
        }
        let names = selection::names(&compiled)?;
        selection::refuse_redefinition(&compiled)?;
        let written = match flags.include_imports {
            true => compiled,
            false => selection::without_imports(files),
        };
        let members = names.members(written);
        members
            .iter()
            .try_for_each(|it| refuse_unfaithful(it.file, flags))?;
        Ok(DescriptorSet {
            members,
            include_source_info: flags.include_source_info,
        })
    }

    /// In the order in which they are written, each with its name in the set.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&'a str, SchemaFile<'a>)> {
        self.members.iter().map(|it| (it.name, it.file))
    }

    /// Returns how many bytes were written.
    pub fn write(&self, output: &mut impl Write) -> io::Result<usize> {
        let mut size = 0;
        for batch in self.members.chunks(BATCH) {
            let encode = |member: &Member| {
                // A built-in dependency has neither the comments nor the layout of its original.
                let has_source = member.file.built_in_dependency().is_none();
                Encoder::encode(*member, self.include_source_info && has_source)
            };
            for bytes in batch.par_iter().map(encode).collect::<Vec<_>>() {
                output.write_all(&bytes)?;
                size += bytes.len();
            }
        }
        output.flush()?;
        Ok(size)
    }
}

/// Refuses a file that passes the check, but whose descriptor would not be protoc's.
fn refuse_unfaithful(file: SchemaFile, flags: Flags) -> Result<(), BuildError> {
    let syntax = file.syntax();
    if syntax.tree().edition == Edition::Later {
        return Err(BuildError::LaterEdition(file.path().to_owned()));
    }
    if !file.is_garbled() {
        return Ok(());
    }
    let is_lost = |span| syntax.text(span).contains(char::REPLACEMENT_CHARACTER);
    let part = match syntax.spans_from(0).any(is_lost) {
        true => "string",
        false if flags.include_source_info => "comment",
        false => return Ok(()),
    };
    let path = file.path().to_owned();
    Err(BuildError::Garbled { path, part })
}
