//! A failed call, and how each server words one.

use std::fmt::{self, Display, Write};

use serde_json::{Value, json};

use crate::paging::abridge;

/// What one byte of a message can grow to in JSON.
const LONGEST_ESCAPE: &str = r"\u0000";

/// How a server writes every failure: a tool's own, bad arguments, a refusal, a timeout, a panic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FailureFormat {
    /// The message, then one `name: value` line for each extra field.
    #[default]
    Text,
    /// `{"success":false,"message":"…"}`, with the extra fields after those.
    Json,
}

/// A result with `isError`. `?` makes one from any standard error and its causes.
#[derive(Debug)]
pub struct ToolError {
    message: String,
    fields: Vec<(&'static str, Value)>,
    /// A second text item: the rows of a bare array that were read before the failure.
    rows: Option<String>,
    /// The text items, if another process has already made them.
    rendered: Option<Vec<String>>,
}

impl ToolError {
    /// `message` says what happened, to what, and what to do. It must hold no secret.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            fields: Vec::new(),
            rows: None,
            rendered: None,
        }
    }

    /// A wrong value that the schema could not catch, such as an invalid pattern.
    pub fn argument(name: &str, problem: impl Display) -> Self {
        Self::new(format!("invalid argument `{name}`: {problem}"))
    }

    /// Adds a field beside the message, such as `hint`.
    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.fields.push((name, value.into()));
        self
    }

    pub(crate) fn with_rows(mut self, rows: String) -> Self {
        self.rows = Some(rows);
        self
    }

    pub(crate) fn already_rendered(texts: Vec<String>) -> Self {
        Self {
            rendered: Some(texts),
            ..Self::new("")
        }
    }

    pub(crate) fn too_large(size: usize, budget: usize, remedy: &str) -> Self {
        Self::new(format!(
            "the result is {size} bytes and the limit is {budget} (--max-result-bytes); {remedy}"
        ))
    }

    /// The text items, which together take at most `budget` bytes.
    pub(crate) fn render(self, format: FailureFormat, budget: usize) -> Vec<String> {
        if let Some(texts) = self.rendered {
            return texts;
        }
        let room = budget.saturating_sub(self.rows.as_ref().map_or(0, String::len));
        let cause = match format {
            FailureFormat::Text => abridge::text(&self.as_text(), room),
            FailureFormat::Json => self.as_json(room),
        };
        [cause].into_iter().chain(self.rows).collect()
    }

    fn as_text(&self) -> String {
        let mut text = self.message.clone();
        for (name, value) in &self.fields {
            let _ = match value {
                Value::String(value) => write!(text, "\n{name}: {value}"),
                value => write!(text, "\n{name}: {value}"),
            };
        }
        text
    }

    fn as_json(&self, room: usize) -> String {
        let failure = |message: &str| json!({ "success": false, "message": message });
        let mut whole = failure(&self.message);
        for (name, value) in &self.fields {
            whole[name] = value.clone();
        }
        let least = || {
            let room = room.saturating_sub(failure("").to_string().len());
            failure(&abridge::text(&self.message, room / LONGEST_ESCAPE.len()))
        };
        abridge::to_fit(&whole, room)
            .or_else(|| abridge::to_fit(&failure(&self.message), room))
            .unwrap_or_else(least)
            .to_string()
    }
}

impl Display for ToolError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl<E: std::error::Error> From<E> for ToolError {
    fn from(error: E) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |cause| cause.source()) {
            let cause = cause.to_string();
            // Many errors already quote their source.
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self::new(message)
    }
}
