//! A `FileDescriptorSet`: checked whole, then encoded in parallel and written as it is made.

use std::io::{self, Write};

use proto_index::{Index, SchemaFile};
use rayon::prelude::*;

use crate::file::Encoder;
use crate::selection::{self, Member};
use crate::{BuildError, fidelity};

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
        fidelity::refuse_errors(index.check_files(&compiled))?;
        let names = selection::names(&compiled)?;
        selection::refuse_redefinition(&compiled)?;
        let written = match flags.include_imports {
            true => compiled,
            false => selection::without_imports(files),
        };
        let members = names.members(written);
        members
            .iter()
            .try_for_each(|it| fidelity::refuse_unfaithful(it.file, flags))?;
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
