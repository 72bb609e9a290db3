//! What the parser could not read.

use std::fmt::Arguments;

use crate::Span;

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
    /// The stable name of this kind of mistake.
    pub rule: &'static str,
    /// In bytes from the start of the source.
    pub offset: u32,
    /// Where the offending text ends.
    pub end: u32,
    /// Where protoc notices it, which may be far from the cause.
    pub protoc_offset: u32,
    pub message: String,
    /// A range and the text to put in its place, if that is sure to mend the mistake.
    pub fix: Option<(Span, String)>,
}

#[derive(Default)]
pub(crate) struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub(crate) fn push(
        &mut self,
        severity: Severity,
        rule: &'static str,
        span: Span,
        message: Arguments,
    ) {
        if self.0.len() < MAX_DIAGNOSTICS {
            self.0.push(Diagnostic {
                severity,
                rule,
                offset: span.start,
                end: span.end,
                protoc_offset: span.start,
                message: message.to_string(),
                fix: None,
            });
        }
    }

    fn just_pushed(&mut self) -> Option<&mut Diagnostic> {
        let is_full = self.0.len() == MAX_DIAGNOSTICS;
        self.0.last_mut().filter(|_| !is_full)
    }

    /// Says where protoc notices the one just pushed.
    pub(crate) fn noticed_at(&mut self, offset: u32) {
        if let Some(last) = self.just_pushed() {
            last.protoc_offset = offset;
        }
    }

    /// Gives the one just pushed its fix.
    pub(crate) fn offer_fix(&mut self, span: Span, text: &str) {
        if let Some(last) = self.just_pushed() {
            last.fix = Some((span, text.to_owned()));
        }
    }

    /// Whether the latest one is at `offset` or after it.
    pub(crate) fn reach(&self, offset: u32) -> bool {
        self.0.last().is_some_and(|last| last.offset >= offset)
    }

    /// In source order, one for each place: recovery reads some text twice.
    pub(crate) fn finish(mut self) -> Vec<Diagnostic> {
        self.0.sort_by_key(|diagnostic| diagnostic.offset);
        self.0.dedup_by_key(|diagnostic| diagnostic.offset);
        self.0
    }
}
