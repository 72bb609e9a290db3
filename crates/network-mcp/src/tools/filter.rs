//! The `…_filter` arguments.

use mcp_kit::{Call, ToolError};
use net_model::Aliases;
use net_monitor::Monitor;
use regex::Regex;

use crate::twsnmp;

/// An unanchored, case-sensitive regular expression. An absent one admits everything.
pub(super) struct Filter(pub(super) Option<Regex>);

impl Filter {
    pub(super) fn new(argument: &str, pattern: Option<&str>) -> Result<Filter, ToolError> {
        let compiled = pattern.map(net_model::pattern).transpose();
        compiled
            .map(Filter)
            .map_err(|problem| ToolError::argument(argument, problem))
    }

    /// For a log's filter by node, which also admits the rows of the devices that it names.
    pub(super) async fn of_devices(
        monitor: &Monitor,
        argument: &str,
        given: Option<&str>,
    ) -> Result<(Filter, Aliases), ToolError> {
        let filter = Filter::new(argument, given)?;
        let aliases = match filter.0.as_ref().zip(given) {
            Some((pattern, text)) => {
                monitor
                    .receivers()
                    .aliases_matching(|name| pattern.is_match(name), text)
                    .await?
            }
            None => Aliases::default(),
        };
        Ok((filter, aliases))
    }

    /// For the three lists that TWSNMP had when its filters were exact matches.
    pub(super) fn of_list(
        call: &Call,
        argument: &str,
        given: Option<&str>,
    ) -> Result<Filter, ToolError> {
        let exact = given
            .filter(|_| twsnmp::is_v1(call))
            .map(|text| format!("^{}$", regex::escape(text)));
        Filter::new(argument, exact.as_deref().or(given))
    }

    /// The description of such a list, with how it filters.
    pub(super) fn describe_list(description: &str, twsnmp_v1: bool) -> String {
        let kind = if twsnmp_v1 {
            "exact matches"
        } else {
            "regular expressions"
        };
        format!("{description} Filters are {kind}.")
    }

    pub(super) fn admits(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|pattern| pattern.is_match(text))
    }
}
