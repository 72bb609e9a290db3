//! `search_syslog`.

use std::borrow::Cow;
use std::sync::Arc;

use mcp_kit::{Call, Tool, ToolError, ToolResult};
use net_model::{Log, LogLine};
use net_monitor::Monitor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tools::filter::Filter;
use crate::tools::window::{NewestRows, Window};
use crate::twsnmp;

pub(in crate::tools) fn tool() -> Tool<Monitor> {
    let description = "Searches received syslog. Gives the newest matches, oldest first. Filters are regular expressions.";
    Tool::reads("search_syslog", description, search)
        .argument_alias(twsnmp::OLD_LIMIT, "limit")
        .zero_is_absent(&["limit"])
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Filters {
    /// Levels: high, low, warn, info, debug.
    level_filter: Option<String>,
    /// A host's name or its sender's address.
    host_filter: Option<String>,
    tag_filter: Option<String>,
    message_filter: Option<String>,
}

impl Filters {
    pub(super) async fn compile(
        &self,
        monitor: &Monitor,
    ) -> Result<impl Fn(&LogLine<'_>) -> bool + use<>, ToolError> {
        let level = Filter::new("level_filter", self.level_filter.as_deref())?;
        let (host, devices) =
            Filter::of_devices(monitor, "host_filter", self.host_filter.as_deref()).await?;
        let tag = Filter::new("tag_filter", self.tag_filter.as_deref())?;
        let message = Filter::new("message_filter", self.message_filter.as_deref())?;
        Ok(move |line: &LogLine<'_>| {
            level.admits(line.priority.level())
                && tag.admits(line.tag)
                && message.admits(line.text)
                && (host.admits(&self::host(line))
                    || devices.sent(line)
                    || host.admits(&line.sender.to_string()))
        })
    }
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    filters: Filters,
    #[serde(flatten)]
    window: Window,
    #[serde(flatten)]
    newest: NewestRows,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Row {
    time: String,
    level: &'static str,
    host: String,
    #[serde(rename = "Type")]
    kind: String,
    tag: String,
    message: String,
    severity: u8,
    facility: u8,
}

pub(super) fn host<'a>(line: &LogLine<'a>) -> Cow<'a, str> {
    if line.host.is_empty() {
        line.sender.to_string().into()
    } else {
        line.host.into()
    }
}

async fn search(monitor: Arc<Monitor>, call: Call, arguments: Arguments) -> ToolResult {
    let (admits, scan) = (
        arguments.filters.compile(&monitor).await?,
        super::scan(Log::Syslog, &arguments.window, &call)?,
    );
    super::search(&monitor, &call, scan, arguments.newest, |line| {
        admits(line).then(|| Row {
            time: twsnmp::precise_time(line.time),
            level: line.priority.level(),
            host: host(line).into(),
            kind: line.priority.name(),
            tag: line.tag.to_owned(),
            message: line.text.to_owned(),
            severity: line.priority.severity(),
            facility: line.priority.facility(),
        })
    })
    .await
}
