//! What the parser could not read.

use std::fmt::Arguments;

/// A file with more faults than this is not a schema, and the rest would only cost memory.
const MAX_DIAGNOSTICS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// In bytes from the start of the source.
    pub offset: u32,
    /// Where protoc notices it, which may be far from the cause.
    pub protoc_offset: u32,
    pub message: String,
}

#[derive(Default)]
pub(crate) struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub(crate) fn push(&mut self, severity: Severity, offset: u32, message: Arguments) {
        if self.0.len() < MAX_DIAGNOSTICS {
            self.0.push(Diagnostic {
                severity,
                offset,
                protoc_offset: offset,
                message: message.to_string(),
            });
        }
    }

    /// Says where protoc notices the one just pushed.
    pub(crate) fn noticed_at(&mut self, offset: u32) {
        if self.0.len() < MAX_DIAGNOSTICS
            && let Some(last) = self.0.last_mut()
        {
            last.protoc_offset = offset;
        }
    }

    /// In source order, one for each place: recovery reads some text twice.
    pub(crate) fn finish(mut self) -> Vec<Diagnostic> {
        self.0.sort_by_key(|diagnostic| diagnostic.offset);
        self.0.dedup_by_key(|diagnostic| diagnostic.offset);
        self.0
    }
}
