//! `get_syslog_summary`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use mcp_kit::{Call, Paging, Tool, ToolResult};
use net_diagnose::Masker;
use net_model::{Log, LogLine};
use net_monitor::Monitor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::syslog::{self, Filters};
use crate::tools::window::{Window, out_of_time};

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

#[derive(Default)]
struct Tally {
    masker: Masker,
    counts: HashMap<String, u64>,
    bytes: usize,
}

impl Tally {
    fn add(&mut self, line: &LogLine<'_>) {
        let whole = [
            &*syslog::host(line),
            &line.priority.name(),
            line.tag,
            line.text,
        ]
        .join(" ");
        let mut pattern = self.masker.pattern(&whole);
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
        arguments.filters.compile(&monitor).await?,
        super::scan(Log::Syslog, &arguments.window, &call)?,
    );
    let mut tally = Tally::default();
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
