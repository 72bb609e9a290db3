//! A node's pollings, as questions about its past name them.

use std::sync::Arc;

use net_model::{Level, NodeId, Polling, PollingKind};

use crate::Monitor;

impl Monitor {
    /// First the one that says best whether the node is up, which is a ping if it has one.
    pub fn pollings_by_rank(&self, node: NodeId) -> Vec<Arc<Polling>> {
        let mut pollings: Vec<_> = {
            let inventory = self.inventory.lock();
            inventory
                .pollings_of(node)
                .map(|entry| Arc::clone(&entry.job.polling))
                .collect()
        };
        pollings.sort_by_cached_key(|it| {
            (
                it.level == Level::Off,
                it.kind != PollingKind::Ping,
                !it.mode.is_empty(),
                it.name.clone(),
                it.id,
            )
        });
        pollings
    }
}
