//! What the searches of the three logs share: `start_time`, `end_time`, `limit` and `cursor`.

use jiff::{Timestamp, Zoned};
use mcp_kit::{Call, Pager, Paging, ToolError};
use net_model::when;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::twsnmp;

/// No row is shorter, which bounds how many can fit in a result.
const LEAST_ROW_BYTES: usize = 64;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Window {
    /// Such as -12h, yesterday or 2026/12/25 09:00. Default -1h.
    start_time: Option<String>,
    /// Default now.
    end_time: Option<String>,
}

impl Window {
    /// Both ends are included.
    pub(super) fn ends(&self) -> Result<(Timestamp, Timestamp), ToolError> {
        let now = &Zoned::now();
        let start = self.start_time.as_deref().unwrap_or("-1h");
        let (since, until) = when::between(
            ("start_time", Some(start)),
            ("end_time", self.end_time.as_deref()),
            now,
        )?;
        let since = since.unwrap_or(Timestamp::MIN);
        if since >= until.unwrap_or(now.timestamp()) {
            return Err(ToolError::new("start_time must be before end_time"));
        }
        Ok((since, until.unwrap_or(Timestamp::MAX)))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewestRows {
    #[serde(default = "default_limit")]
    #[schemars(range(min = 1, max = 10_000))]
    limit: usize,
    /// `next_cursor` of the previous page, for older rows.
    cursor: Option<String>,
}

fn default_limit() -> usize {
    100
}

impl NewestRows {
    /// Also how many rows to look for: one more than can be shown tells whether there is another page.
    pub(super) fn pager(self, call: &Call) -> Result<(Pager, usize), ToolError> {
        let pager = call.pager(
            &Paging {
                limit: Some(self.limit),
                cursor: self.cursor,
            },
            (),
        )?;
        Ok((
            pager,
            self.limit.min(call.max_result_bytes() / LEAST_ROW_BYTES) + 1,
        ))
    }
}

pub(super) fn out_of_time(reached: Timestamp) -> String {
    format!(
        "time ran out after searching back to {}; give that as end_time to go on",
        twsnmp::precise_time(reached)
    )
}
