//! A broken validation rule, as a result lists it.

use std::fmt;
use std::ops::Not;

use serde::Serialize;

const MOST_CHARACTERS: usize = 600;

#[derive(Serialize)]
pub(crate) struct Violation {
    #[serde(skip_serializing_if = "String::is_empty")]
    field: String,
    rule: String,
    message: String,
    /// The rule is about the map key that `field` ends in.
    #[serde(skip_serializing_if = "Not::not")]
    for_key: bool,
    /// The rule could not be evaluated, and `message` says why.
    #[serde(skip_serializing_if = "Not::not")]
    undecided: bool,
}

impl Violation {
    pub(crate) fn new(violation: &proto_index::Violation) -> Violation {
        Violation {
            field: brief(&violation.path),
            rule: brief(&violation.rule),
            message: brief(&violation.message),
            for_key: violation.is_for_key,
            undecided: violation.is_undecided,
        }
    }
}

fn brief(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.undecided {
            "undecided"
        } else {
            "violation"
        };
        write!(formatter, "{kind}: ")?;
        if !self.field.is_empty() {
            let key = if self.for_key { " (the key)" } else { "" };
            write!(formatter, "{}{key}: ", self.field)?;
        }
        write!(formatter, "{} [{}]", self.message, self.rule)
    }
}
