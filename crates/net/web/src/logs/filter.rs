//! The form above a log, and what it asks for.

use std::str::FromStr;

use jiff::{Timestamp, Zoned};
use net_model::{Aliases, Invalid, when};
use regex::Regex;
use serde::Deserialize;

use crate::components::address;

/// The `level` that stands for `warn`, `low` and `high`.
pub(super) const FAILURES: &str = "failures";

/// As it was typed. What is empty admits everything, and a misspelt field is refused.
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

pub(super) struct Filter {
    pub(super) since: Timestamp,
    pub(super) until: Timestamp,
    pub(super) level: Option<Regex>,
    pub(super) node: Option<Regex>,
    /// As in an [`EventQuery`](net_store::EventQuery).
    pub(super) devices: Aliases,
    /// Only the lines that were received there.
    pub(super) site: Option<String>,
    pub(super) kind: Option<Regex>,
    pub(super) text: Option<Regex>,
}

impl Form {
    /// `kinds` is `None` where a type is free text.
    pub(super) fn filter(
        &self,
        levels: &[&str],
        kinds: Option<&[&str]>,
        now: &Zoned,
    ) -> Result<Filter, Invalid> {
        let [since, until] =
            [&self.since, &self.until].map(|text| Some(text.trim()).filter(|it| !it.is_empty()));
        let (since, until) = when::between(("since", since), ("until", until), now)?;
        let since = since.unwrap_or(Timestamp::MIN);
        let until = until.unwrap_or(Timestamp::MAX);
        if !self.device.is_empty() && !self.node.is_empty() {
            return Err(Invalid::new("node", "give this or `device`, not both"));
        }
        if since >= until.min(now.timestamp()) {
            return Err(Invalid::new(
                "since",
                "give a time in the past and before `until`",
            ));
        }
        Ok(Filter {
            since,
            until,
            level: one_of("level", &self.level, levels)?,
            node: self.pattern("node", &self.node)?,
            devices: Aliases::default(),
            site: None,
            kind: match kinds {
                Some(kinds) => one_of("type", &self.kind, kinds)?,
                None => self.pattern("type", &self.kind)?,
            },
            text: self.pattern("text", &self.text)?,
        })
    }

    pub(super) fn cursor<K: FromStr<Err: ToString>>(&self) -> Result<Option<K>, Invalid> {
        let given = (!self.before.is_empty()).then(|| self.before.parse::<K>());
        given
            .transpose()
            .map_err(|error| Invalid::new("before", error.to_string()))
    }

    /// Of another page of the same search.
    pub(super) fn address(&self, path: &str, before: &str) -> String {
        let query = [
            ("since", self.since.as_str()),
            ("until", &self.until),
            ("level", &self.level),
            ("node", &self.node),
            ("device", &self.device),
            ("type", &self.kind),
            ("text", &self.text),
            ("regex", if self.regex { "true" } else { "" }),
            ("before", before),
        ];
        address(path, &query)
    }

    pub(super) fn is_filtered(&self) -> bool {
        [
            &self.since,
            &self.until,
            &self.level,
            &self.node,
            &self.device,
            &self.kind,
            &self.text,
        ]
        .iter()
        .any(|it| !it.is_empty())
    }

    fn pattern(&self, field: &'static str, text: &str) -> Result<Option<Regex>, Invalid> {
        let compiled = match text.trim() {
            "" => return Ok(None),
            _ if self.regex => net_model::pattern(text),
            text => Regex::new(&format!("(?i){}", regex::escape(text)))
                .map_err(|_| "give a shorter text".to_owned()),
        };
        compiled
            .map(Some)
            .map_err(|problem| Invalid::new(field, problem))
    }
}

fn one_of(field: &'static str, given: &str, words: &[&str]) -> Result<Option<Regex>, Invalid> {
    let pattern = match given {
        "" => return Ok(None),
        _ if words.is_empty() => return Err(Invalid::new(field, "this log has none")),
        _ if !words.contains(&given) => {
            return Err(Invalid::new(
                field,
                format!("give one of {}", words.join(", ")),
            ));
        }
        FAILURES => "warn|low|high",
        word => word,
    };
    Ok(Some(
        Regex::new(&format!("^({pattern})$")).expect("a word is a pattern"),
    ))
}

pub(super) fn admits(pattern: &Option<Regex>, text: &str) -> bool {
    pattern.as_ref().is_none_or(|it| it.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter(query: &str) -> Result<Filter, Invalid> {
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
        assert!(admits(&literal, "port gi0.1 (uplink)") && !admits(&literal, "Gi0/1 ("));
        let pattern = filter("text=%5EGi0.1&regex=true").unwrap().text;
        assert!(admits(&pattern, "Gi0/1") && !admits(&pattern, "gi0/1"));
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
