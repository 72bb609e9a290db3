//! What keeps a conversion from being clean.

use std::fmt;

use serde::Serialize;

use crate::path::Path;

const MOST_UNKNOWN: usize = 1000;
const MOST_WARNINGS: usize = 10;

/// A field in the bytes that the JSON cannot show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct UnknownField {
    /// The path of the message that holds it, which is empty for the outermost.
    #[serde(rename = "in", skip_serializing_if = "String::is_empty")]
    pub path: String,
    pub number: u32,
    /// Where its tag is.
    pub offset: usize,
    /// Its wire type, and its value or the start of it.
    pub value: String,
    /// Why it is unknown though the message declares the number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl fmt::Display for UnknownField {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "field {}", self.number)?;
        if !self.path.is_empty() {
            write!(formatter, " of {}", self.path)?;
        }
        write!(formatter, " at offset {}: {}", self.offset, self.value)?;
        (self.reason.iter()).try_for_each(|it| write!(formatter, " ({it})"))
    }
}

/// It keeps the first of each kind, and counts the rest.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) unknown: Vec<UnknownField>,
    pub(crate) unknown_count: usize,
    /// How many values have been read from bytes, in all messages.
    pub(crate) values: usize,
    warnings: Vec<String>,
    warning_count: usize,
}

impl Findings {
    pub(crate) fn unknown(&mut self, field: impl FnOnce() -> UnknownField) {
        self.unknown_count += 1;
        if self.unknown.len() < MOST_UNKNOWN {
            self.unknown.push(field());
        }
    }

    pub(crate) fn warn(&mut self, path: &Path, text: fmt::Arguments) {
        self.warning_count += 1;
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(match path {
                Path::Top => text.to_string(),
                _ => format!("{path}: {text}"),
            });
        }
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let more = self.warning_count - self.warnings.len();
        let more = (more > 0).then(|| format!("and {more} more warnings"));
        self.warnings.iter().cloned().chain(more).collect()
    }
}
