//! A finding in a file, with its rule, its range and the edits that mend it.

mod imports;
pub mod statement;

use proto_syntax::{Position, Severity, Span};

use crate::Index;
use crate::link::FileId;
use crate::schema::SchemaFile;

#[derive(Clone)]
pub struct Diagnostic {
    pub severity: Severity,
    /// A lint rule has buf's name for it.
    pub rule: &'static str,
    /// What is wrong, and what to do.
    pub message: String,
    /// Empty unless the mend is certain. The edits are in the diagnostic's file, and do not overlap.
    pub fix: Vec<Edit>,
    pub(crate) file: FileId,
    pub span: Span,
}

/// Replaces a range of a file's text. An empty range inserts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    pub(crate) fn new(
        severity: Severity,
        rule: &'static str,
        file: SchemaFile,
        span: Span,
        message: String,
    ) -> Diagnostic {
        Diagnostic {
            severity,
            rule,
            message,
            fix: Vec::new(),
            file: file.id,
            span,
        }
    }

    /// `index` is the one that was checked.
    pub fn file<'a>(&self, index: &'a Index) -> SchemaFile<'a> {
        SchemaFile {
            index,
            id: self.file,
        }
    }

    /// The first character, and the one after the last.
    pub fn range(&self, index: &Index) -> [Position; 2] {
        positions(self.file(index), self.span)
    }
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Edit {
        Edit {
            span,
            text: text.into(),
        }
    }

    pub fn insert(offset: u32, text: impl Into<String>) -> Edit {
        Edit::replace(
            Span {
                start: offset,
                end: offset,
            },
            text,
        )
    }

    /// The first character, and the one after the last.
    pub fn range(&self, file: SchemaFile) -> [Position; 2] {
        positions(file, self.span)
    }
}

fn positions(file: SchemaFile, span: Span) -> [Position; 2] {
    [span.start, span.end].map(|offset| file.syntax().position(offset))
}
