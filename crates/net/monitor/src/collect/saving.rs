//! Saves what was collected, a few seconds after it was read.

use std::sync::Arc;
use std::time::Duration;

use net_store::{Change, PackedSurvey};

use super::Collector;

/// A reading that is lost with the process is simply taken again.
const SAVE_INTERVAL: Duration = Duration::from_secs(5);

const PARTS_IN_A_COMMIT: usize = 1024;

impl Collector {
    pub(super) async fn keep_saving_surveys(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SAVE_INTERVAL).await;
            if self.cluster.outage().is_none() {
                self.save_surveys().await;
            }
        }
    }

    pub(crate) async fn save_surveys(&self) {
        let unsaved = Vec::from_iter(self.surveys.lock().unsaved.iter().copied());
        for keys in unsaved.chunks(PARTS_IN_A_COMMIT) {
            // An edit that makes a device forget its survey must not be undone.
            let _editing = self.inventory.lock_edits().await;
            let taken: Vec<_> = {
                let surveys = &mut *self.surveys.lock();
                let take = |&(id, part): &_| {
                    surveys.unsaved.remove(&(id, part));
                    Some((id, part, surveys.by_device.get(&id)?.clone()))
                };
                keys.iter().filter_map(take).collect()
            };
            let packing = tokio::task::spawn_blocking(move || {
                let packed = taken
                    .iter()
                    .map(|(id, part, survey)| PackedSurvey::new(*id, *part, survey));
                packed.collect()
            });
            let Ok(packed) = packing.await else { return };
            // The store reports its own trouble.
            if self
                .store
                .commit(vec![Change::PutSurveys(packed)])
                .await
                .is_err()
            {
                return self.surveys.lock().unsaved.extend(keys);
            }
        }
    }
}
