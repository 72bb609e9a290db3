//! A diagnostic as `check_project` and the `lint` command give it.

use std::fmt;

use proto_index::{Diagnostic, Index, Severity};
use serde::Serialize;

use super::query::Place;

#[derive(Serialize)]
pub(crate) struct Row<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    column: u32,
    end_line: u32,
    end_column: u32,
    severity: &'static str,
    rule: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fix: Vec<Replacement<'a>>,
    #[serde(skip)]
    start: (&'a str, u32),
}

#[derive(Serialize)]
struct Replacement<'a> {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    text: &'a str,
}

impl<'a> Row<'a> {
    pub(crate) fn new(index: &'a Index, diagnostic: &'a Diagnostic) -> Row<'a> {
        let (file, [start, end]) = (diagnostic.file(index), diagnostic.range(index));
        let fix = diagnostic.fix.iter().map(|edit| {
            let [start, end] = edit.range(file);
            Replacement {
                line: start.line,
                column: start.column,
                end_line: end.line,
                end_column: end.column,
                text: &edit.text,
            }
        });
        Row {
            place: Place::new(file, start.line),
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            severity: match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
            },
            rule: diagnostic.rule,
            message: &diagnostic.message,
            fix: fix.collect(),
            start: (file.path(), start.line),
        }
    }
}

/// In the `path:line:column:` form that editors can follow.
impl fmt::Display for Row<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, line) = self.start;
        write!(
            formatter,
            "{path}:{line}:{}: {}: {} [{}]",
            self.column, self.severity, self.message, self.rule
        )
    }
}
