//! Looks after the store, the clock and the machine that the monitor runs on.
//!
//! This service owns the gaps in monitoring and the samples of the machine's resources.

mod clock;
mod gaps;
mod process;
mod refill;
mod resources;
mod room;
mod unusual;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use net_model::EventLevel;
use net_store::Store;
use net_text::{Text, catalogue};
use parking_lot::Mutex;
use tokio::time::MissedTickBehavior;

use self::gaps::Gaps;
pub use self::process::ProcessUsage;
use self::resources::Resources;
pub use self::resources::{ResourceSample, machine_name};
use crate::clock::Clock;
use crate::cluster::Cluster;
use crate::collected::SharedCollected;
use crate::event_log::EventLog;
use crate::handles::Handles;
use crate::inventory::SharedInventory;
use crate::replication::Replication;
use crate::tasks::Tasks;

const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(60);

const MAINTENANCE_RETRY: Duration = Duration::from_secs(5);

pub struct Housekeeping {
    site: String,
    clock: Clock,
    store: Store,
    tasks: Tasks,
    events: EventLog,
    inventory: Arc<SharedInventory>,
    collected: Arc<SharedCollected>,
    cluster: Arc<Cluster>,
    replication: Arc<Replication>,
    data_directory: PathBuf,
    gaps: Mutex<Gaps>,
    resources: Resources,
    maintenance_error: Mutex<Option<Text>>,
}

impl Housekeeping {
    pub(crate) fn new(
        handles: &Handles,
        data_directory: PathBuf,
        cluster: &Arc<Cluster>,
        replication: &Arc<Replication>,
    ) -> Arc<Housekeeping> {
        Arc::new(Housekeeping {
            site: handles.site.clone(),
            clock: handles.clock.clone(),
            store: handles.store.clone(),
            tasks: handles.tasks.clone(),
            events: handles.events.clone(),
            inventory: handles.inventory.clone(),
            collected: handles.collected.clone(),
            cluster: cluster.clone(),
            replication: replication.clone(),
            data_directory,
            gaps: Default::default(),
            resources: Default::default(),
            maintenance_error: Default::default(),
        })
    }

    pub(crate) fn start(self: &Arc<Self>) {
        self.watch_clock();
        self.events
            .log_system(EventLevel::Info, catalogue::monitor_started());
        self.note_gap_before_start();
        self.tasks.spawn(Arc::clone(self).keep_beating());
        self.tasks.spawn(Arc::clone(self).maintain());
        self.tasks.spawn(Arc::clone(self).watch_store_file());
        self.tasks.spawn(Arc::clone(self).watch_resources());
    }

    /// Records how long the monitor ran, once its tasks have ended.
    pub(crate) async fn finish(&self) {
        self.mark_running().await;
        self.leave_clock().await;
        self.refill_store().await;
    }

    /// Returns why old history could not be compacted or removed at the last attempt.
    pub fn maintenance_error(&self) -> Option<Text> {
        self.maintenance_error.lock().clone()
    }

    async fn maintain(self: Arc<Self>) {
        let mut ticks = tokio::time::interval(MAINTENANCE_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut has_told_of_room = false;
        loop {
            ticks.tick().await;
            if !self.cluster.leads(|_| true) {
                *self.maintenance_error.lock() = None;
                continue;
            }
            let now = self.clock.now();
            let result = self.store.maintain(now, &self.cluster.retention()).await;
            if result.is_ok()
                && let Err(error) = self.log_unusual_values(now).await
            {
                tracing::warn!("unusual values cannot be looked for: {error}");
            }
            if !has_told_of_room {
                let quota = self.cluster.retention().rollups;
                has_told_of_room = self.tell_if_history_is_short(quota).await;
            }
            // Otherwise the failure would be reported for a minute after its cause has passed.
            if result.as_ref().is_err_and(|error| error.fault.may_pass()) {
                ticks.reset_after(MAINTENANCE_RETRY);
            }
            let error = result.err().map(catalogue::upkeep_fails);
            let before = std::mem::replace(&mut *self.maintenance_error.lock(), error.clone());
            if let Some(error) = error.filter(|error| before.as_ref() != Some(error)) {
                tracing::warn!("{error}");
            }
        }
    }
}
