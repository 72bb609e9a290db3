//! The messages that a `syslog` or `trap` polling missed, because it was made anew since its last poll.

use std::ops::{ControlFlow, RangeInclusive};
use std::time::Duration;

use jiff::Timestamp;
use net_model::{Log, LogLine, Node};
use net_probe::Watch;
use net_store::LogScan;
use tokio::time::Instant;

use super::senders::Senders;
use crate::Monitor;

const SEARCH_TIME: Duration = Duration::from_secs(20);

impl Monitor {
    /// Shows the watch what the store has from its node in that time.
    pub(crate) async fn recount(
        &self,
        watch: &Watch,
        node: &Node,
        missed: RangeInclusive<Timestamp>,
    ) {
        let scan = LogScan {
            log: watch.log(),
            site: Some(&node.site),
            since: *missed.start(),
            until: *missed.end(),
            before: None,
            deadline: Instant::now() + SEARCH_TIME,
        };
        // Just after a start, the receivers have yet to resolve the nodes' names.
        let target = self.prober().target(&node.host).await;
        let address = target.ok().map(|it| it.address());
        let mut senders = Senders::default();
        let visit = |_, line: &LogLine<'_>| {
            let sender = senders.at(self, line.sender);
            let named = (scan.log == Log::Syslog).then(|| senders.named(self, line.host));
            let is_its_own = match named.flatten() {
                Some(named) => named.nodes.iter().any(|it| it.id == node.id),
                None => {
                    // A relayed trap was filed under the name of its origin.
                    scan.log == Log::Traps && line.host == node.name
                        || Some(line.sender) == address
                        || sender.nodes.iter().any(|it| it.id == node.id)
                }
            };
            if is_its_own
                && sender
                    .concealer
                    .may_have_been(line, |it| watch.matches(scan.log, it))
            {
                watch.count(line);
            }
            ControlFlow::Continue(())
        };
        if let Err(error) = self.store.scan(scan, visit).await {
            tracing::warn!(
                "the {} of {:?} cannot be counted again: {error}",
                scan.log,
                node.name
            );
        }
    }
}
