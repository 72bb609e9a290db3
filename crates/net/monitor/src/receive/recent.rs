//! What one device has sent lately.

use std::ops::ControlFlow;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_model::{Aliases, Log, LogLine};
use net_store::LogScan;
use tokio::time::Instant;

use crate::{Error, Monitor};

const LATELY: SignedDuration = SignedDuration::from_hours(24);
/// Logs have no index by sender, and a quiet device in a busy log is not worth a long search.
const SEARCH_TIME: Duration = Duration::from_millis(80);

impl Monitor {
    /// Newest first: the lines that its `site` received from it.
    pub async fn recent_lines<T>(
        &self,
        site: &str,
        aliases: &Aliases,
        log: Log,
        limit: usize,
        keep: impl Fn(&LogLine<'_>) -> T,
    ) -> Result<Vec<T>, Error> {
        let scan = LogScan {
            log,
            site: Some(site),
            since: self.clock().now() - LATELY,
            until: Timestamp::MAX,
            before: None,
            deadline: Instant::now() + SEARCH_TIME,
        };
        let mut lines = Vec::new();
        let visit = |_, line: &LogLine<'_>| {
            if aliases.sent(line) {
                lines.push(keep(line));
            }
            if lines.len() < limit {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        self.store().scan(scan, visit).await?;
        Ok(lines)
    }
}
