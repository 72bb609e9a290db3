//! The `…_filter` arguments.

use mcp_kit::ToolError;
use regex::{Regex, RegexBuilder};

/// Far more than a filter needs, and little enough to compile at once.
const MAX_COMPILED_BYTES: usize = 1 << 20;

/// An unanchored, case-sensitive regular expression. An absent one admits everything.
pub(super) struct Filter(pub(super) Option<Regex>);

impl Filter {
    pub(super) fn new(argument: &str, pattern: Option<&str>) -> Result<Filter, ToolError> {
        let compile = |pattern| {
            RegexBuilder::new(pattern)
                .size_limit(MAX_COMPILED_BYTES)
                .build()
        };
        pattern
            .map(compile)
            .transpose()
            .map(Filter)
            .map_err(|error| {
                // The lines before the last one draw the pattern.
                let error = error.to_string();
                let cause = error
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .trim_start_matches("error: ");
                ToolError::argument(
                    argument,
                    format!(
                        "give a regular expression, with `\\` before any of `()[]*+?`: {cause}"
                    ),
                )
            })
    }

    pub(super) fn admits(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|pattern| pattern.is_match(text))
    }
}
