//! `get_syslog_summary`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use mcp_kit::{Call, Paging, Tool, ToolResult};
use net_model::{Log, LogLine};
use net_monitor::Monitor;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::syslog::{self, Filters};
use crate::tools::window::{Window, out_of_time};

/// Where two could start at one place, the first wins.
const VARIABLE_PARTS: [(&str, &str); 5] = [
    (
        "#UUID#",
        r"[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}",
    ),
    ("#EMAIL#", r"\w[\w.%+-]*@[\w.-]+\.[[:alpha:]]{2,}"),
    ("#IP#", r"\d{1,3}(?:\.\d{1,3}){3}"),
    ("#MAC#", r"[[:xdigit:]]{2}(?:[:-][[:xdigit:]]{2}){5}"),
    ("#NUM#", r"\d+(?:\.\d+)?"),
];
const MOST_PATTERN_BYTES: usize = 1024;
/// For all patterns, each counted with what the table takes for it.
const ROOM: usize = 32 << 20;
const ENTRY_BYTES: usize = 64;
const OTHERS: &str = "(lines of further patterns, too many to tell apart; narrow the filters)";

pub(in crate::tools) fn tool() -> Tool<Monitor> {
    let description = "Counts received syslog by pattern, with numbers and addresses masked, the commonest first.";
    Tool::reads("get_syslog_summary", description, summarize).zero_is_absent(&["top_n"])
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    filters: Filters,
    #[serde(flatten)]
    window: Window,
    #[serde(default = "default_top")]
    #[schemars(range(min = 1, max = 500))]
    top_n: usize,
}

fn default_top() -> usize {
    20
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Row<'a> {
    pattern: &'a str,
    count: u64,
}

struct Tally {
    variable: Regex,
    counts: HashMap<String, u64>,
    bytes: usize,
}

impl Tally {
    fn new() -> Result<Tally, regex::Error> {
        let parts = VARIABLE_PARTS.map(|(_, pattern)| pattern).join("|");
        // In ASCII, so that 3回 and ポート3 have a boundary as well.
        Ok(Tally {
            variable: Regex::new(&format!(r"(?-u)\b(?:{parts})\b"))?,
            counts: HashMap::new(),
            bytes: 0,
        })
    }

    fn pattern(&self, line: &str) -> String {
        let (mut pattern, mut from) = (String::with_capacity(line.len()), 0);
        for found in self.variable.find_iter(line) {
            // Capture groups would say which part it is, at several times the cost.
            let (text, has) = (found.as_str(), |letter| found.as_str().contains(letter));
            let part = match text.len() {
                _ if has('@') => 1,
                36 if has('-') => 0,
                _ if has(':') || has('-') => 3,
                _ if text.matches('.').count() == 3 => 2,
                _ => 4,
            };
            pattern.extend([&line[from..found.start()], VARIABLE_PARTS[part].0]);
            from = found.end();
        }
        pattern + &line[from..]
    }

    fn add(&mut self, line: &LogLine<'_>) {
        let whole = [
            &*syslog::host(line),
            &line.priority.name(),
            line.tag,
            line.text,
        ]
        .join(" ");
        let mut pattern = self.pattern(&whole);
        if pattern.len() > MOST_PATTERN_BYTES {
            pattern.replace_range(pattern.floor_char_boundary(MOST_PATTERN_BYTES).., "…");
        }
        if let Some(count) = self.counts.get_mut(&pattern) {
            *count += 1;
            return;
        }
        pattern.shrink_to_fit();
        self.bytes += pattern.len() + ENTRY_BYTES;
        *self
            .counts
            .entry(if self.bytes > ROOM {
                OTHERS.to_owned()
            } else {
                pattern
            })
            .or_default() += 1;
    }
}

async fn summarize(monitor: Arc<Monitor>, call: Call, arguments: Arguments) -> ToolResult {
    let (admits, scan) = (
        arguments.filters.compile()?,
        super::scan(Log::Syslog, &arguments.window, &call)?,
    );
    let mut tally = Tally::new()?;
    let count = |_, line: &LogLine<'_>| {
        if admits(line) {
            tally.add(line);
        }
        ControlFlow::Continue(())
    };
    let stopped_at = monitor.store().scan(scan, count).await?;
    let mut top: Vec<_> = tally
        .counts
        .iter()
        .map(|(pattern, count)| (Reverse(*count), pattern.as_str()))
        .collect();
    top.sort_unstable();
    top.truncate(arguments.top_n);
    let listing = call.pager(&Paging::default(), ())?.of(top);
    let row = |&(Reverse(count), pattern): &_| Row { pattern, count };
    match stopped_at {
        None => listing.array(row, &["top_n"]),
        Some(key) => Err(listing.ended_early(row, &out_of_time(key.time()))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_variable_part_is_masked_as_what_it_is() {
        let line = "web1 0a1b2c3d-1111-2222-3333-444455556666 a.1@example.com 10.0.0.1:22 00-1B-21-3c-4d-5e 1.5 ポート3で x86";
        let expected = "web1 #UUID# #EMAIL# #IP#:#NUM# #MAC# #NUM# ポート#NUM#で x86";
        assert_eq!(Tally::new().unwrap().pattern(line), expected);
    }
}
