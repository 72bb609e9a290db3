//! When the store's file was overwritten, the inventory in memory is all that is left of it.

use std::sync::Arc;
use std::time::Duration;

use net_model::{Network, Node, Polling, PollingStatus};
use net_store::{Additions, Change};
use tokio::time::sleep;

use crate::Monitor;

const LOOK_INTERVAL: Duration = Duration::from_millis(250);

impl Monitor {
    pub(crate) async fn watch_store_file(self: Arc<Self>) {
        while !self.store.is_shared() {
            sleep(LOOK_INTERVAL).await;
            self.refill_store().await;
        }
    }

    pub(crate) async fn refill_store(&self) {
        if self.store.lacks_inventory()
            && let Err(error) = self.store.refill(&self.whole_inventory()).await
        {
            tracing::debug!("the inventory cannot be saved yet: {error}");
        }
    }

    fn whole_inventory(&self) -> Vec<Change> {
        let inventory = self.inventory.lock();
        let entries = || inventory.pollings.values();
        let mut changes = vec![Change::AddAll(Additions {
            nodes: inventory.nodes.iter().map(|it| Node::clone(it)).collect(),
            networks: Vec::from_iter(inventory.networks.iter().map(|it| Network::clone(it))),
            pollings: Vec::from_iter(entries().map(|it| Polling::clone(&it.job.polling))),
            links: inventory.links.clone(),
        })];
        let windows = inventory.maintenance.iter();
        changes.extend(windows.map(|(node, it)| Change::PutMaintenance(*node, it.clone())));
        changes.extend(
            entries()
                .map(|it| Change::PutStatus(it.job.polling.id, PollingStatus::clone(&it.status))),
        );
        changes
    }
}
