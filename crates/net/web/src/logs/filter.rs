//! The form above a log, and what it asks for.

use jiff::{Timestamp, Zoned};
use net_model::{Invalid, when};
use net_query::{LogFilter, Pattern};
use net_text::catalogue;
use serde::Deserialize;

use crate::components::address;

/// The `level` that stands for `warn`, `low` and `high`.
pub(super) const FAILURES: &str = "failures";

/// The form as it was typed. What is empty admits everything, and a misspelt field is refused.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Form {
    pub(super) since: String,
    pub(super) until: String,
    pub(super) level: String,
    pub(super) node: String,
    /// An ID, in place of `node`.
    pub(super) device: String,
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) text: String,
    pub(super) regex: bool,
    pub(super) before: String,
}

impl Form {
    /// `kinds` is `None` where a type is free text.
    pub(super) fn filter(
        &self,
        levels: &[&str],
        kinds: Option<&[&str]>,
        now: &Zoned,
    ) -> Result<LogFilter, Invalid> {
        let [since, until] =
            [&self.since, &self.until].map(|text| Some(text.trim()).filter(|it| !it.is_empty()));
        let (since, until) = when::between(("since", since), ("until", until), now)?;
        let since = since.unwrap_or(Timestamp::MIN);
        let until = until.unwrap_or(Timestamp::MAX);
        if !self.device.is_empty() && !self.node.is_empty() {
            return Err(Invalid::new("node", catalogue::not_with_device()));
        }
        if since >= until.min(now.timestamp()) {
            return Err(Invalid::new("since", catalogue::give_earlier_time()));
        }
        Ok(LogFilter {
            since,
            until,
            level: one_of("level", &self.level, levels)?,
            source: self.pattern("node", &self.node)?,
            kind: match kinds {
                Some(kinds) => one_of("type", &self.kind, kinds)?,
                None => self.pattern("type", &self.kind)?,
            },
            text: self.pattern("text", &self.text)?,
            ..LogFilter::default()
        })
    }

    /// The fields that narrow the search, by name.
    fn filters(&self) -> [(&str, &str); 7] {
        [
            ("since", &self.since),
            ("until", &self.until),
            ("level", &self.level),
            ("node", &self.node),
            ("device", &self.device),
            ("type", &self.kind),
            ("text", &self.text),
        ]
    }

    /// The address of another page of the same search.
    pub(super) fn address(&self, path: &str, before: &str) -> String {
        let regex = if self.regex { "true" } else { "" };
        let others = [("regex", regex), ("before", before)];
        address(path, &[&self.filters()[..], &others].concat())
    }

    pub(super) fn is_filtered(&self) -> bool {
        self.filters().iter().any(|(_, given)| !given.is_empty())
    }

    fn pattern(&self, field: &'static str, text: &str) -> Result<Pattern, Invalid> {
        match text.trim() {
            "" => Ok(Pattern::default()),
            _ if self.regex => Pattern::new(field, Some(text)),
            text => Pattern::literal(field, text),
        }
    }
}

fn one_of(field: &'static str, given: &str, words: &[&str]) -> Result<Pattern, Invalid> {
    let pattern = match given {
        "" => return Ok(Pattern::default()),
        _ if words.is_empty() => return Err(Invalid::new(field, catalogue::not_in_this_log())),
        _ if !words.contains(&given) => {
            let problem = catalogue::give_one_of(words.join(", "));
            return Err(Invalid::new(field, problem));
        }
        FAILURES => "warn|low|high",
        word => word,
    };
    Pattern::new(field, Some(&format!("^({pattern})$")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter(query: &str) -> Result<LogFilter, Invalid> {
        let uri = format!("/?{query}").parse().unwrap();
        let form = axum::extract::Query::<Form>::try_from_uri(&uri).unwrap();
        form.filter(
            &[FAILURES, "info"],
            None,
            &"2026-12-26T12:00[+09:00]".parse().unwrap(),
        )
    }

    #[test]
    fn text_is_literal_in_either_case_unless_it_is_said_to_be_a_pattern() {
        let literal = filter("text=Gi0.1+(").unwrap().text;
        assert!(literal.admits("port gi0.1 (uplink)") && !literal.admits("Gi0/1 ("));
        let pattern = filter("text=%5EGi0.1&regex=true").unwrap().text;
        assert!(pattern.admits("Gi0/1") && !pattern.admits("gi0/1"));
    }

    #[test]
    fn a_bad_filter_names_its_field() {
        for (query, field) in [
            ("since=1/2/25", "since"),
            ("since=-1h&until=-2h", "since"),
            ("until=soon", "until"),
            ("level=.*", "level"),
            ("node=(&regex=true", "node"),
        ] {
            assert_eq!(
                filter(query).err().map(|it| it.argument),
                Some(field),
                "{query}"
            );
        }
    }
}
