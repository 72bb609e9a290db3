//! Who has acknowledged the present problems.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use net_model::DeviceId;
use net_text::Text;
use tokio::time::timeout;

use super::{Alerts, stage};
use crate::Problem;

/// The problems are needed most when the store hangs, so they do not wait long for it.
const PATIENCE: Duration = Duration::from_secs(1);

impl Alerts {
    /// Names nobody while the store fails.
    pub async fn acknowledgers(
        &self,
        problems: &[Problem],
        now: Timestamp,
    ) -> HashMap<DeviceId, Text> {
        if problems.is_empty() {
            return HashMap::new();
        }
        let reading = self.outbox.promptly(async {
            let open = self.store.incident_stages().await?;
            let stage_of = |it: &Problem| {
                let stored = open.get(&it.device.id).copied();
                stored.or_else(|| Some(stage::coming(it, now)?.0))
            };
            let stages = Vec::from_iter(problems.iter().filter_map(stage_of));
            self.store.acknowledgements(&stages).await
        });
        let found = timeout(PATIENCE, reading).await.into_iter().flatten();
        found.flatten().map(|it| (it.device, it.caller)).collect()
    }
}
