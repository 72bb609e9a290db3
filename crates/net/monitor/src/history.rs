//! A device's pollings, as questions about its past name them.

use std::sync::Arc;

use net_model::{Device, Level, Polling, PollingKind};

use crate::inventory::SharedInventory;
use crate::{Destination, PollingType};

impl SharedInventory {
    /// First the one that says best whether the node is up, which is a ping if it has one.
    pub fn pollings_by_rank(&self, device: &Device) -> Vec<Arc<Polling>> {
        let inventory = self.lock();
        let entries = inventory.pollings_of(device.id);
        let mut pollings = Vec::from_iter(entries.map(|it| Arc::clone(&it.job.polling)));
        pollings.sort_by_cached_key(|it| {
            (
                it.level == Level::Off,
                it.kind != PollingKind::Ping,
                !it.mode.is_empty(),
                it.name.clone(),
                it.id,
            )
        });
        let probes = |it: &Arc<Polling>| {
            it.level != Level::Off && PollingType::of(it.kind).destination != Destination::Nowhere
        };
        if let Some(ports) = device
            .port_polling()
            .filter(|_| !pollings.iter().any(probes))
        {
            pollings.insert(0, Arc::new(ports));
        }
        pollings
    }
}
