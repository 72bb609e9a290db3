//! The monitor's life: loading, the loops that keep it going, and stopping.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use jiff::Timestamp;
use net_model::{DeviceId, Event, EventKind, EventLevel, Network};
use net_probe::Prober;
use net_store::{Retention, Store};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, MissedTickBehavior};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::addresses::AddressBook;
use crate::expect::Functions;
use crate::inventory::Inventory;

use crate::Error;
use crate::receive::Reception;
use crate::schedule::{Schedule, Work};
use crate::surveys::Surveys;

const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(60);
const MAINTENANCE_RETRY: Duration = Duration::from_secs(5);

/// The pace at which work that was missed while the monitor was off is made up.
pub(crate) const CATCH_UP_STEP: Duration = Duration::from_millis(1);

/// How much work is started before other tasks get a turn.
const BATCH: usize = 256;
/// How long another monitor's result may take to come here.
const ON_ITS_WAY: Duration = Duration::from_secs(2);

pub struct MonitorSettings {
    /// Only the nodes and networks of this site are polled from here.
    pub site: String,
    /// Tells it from the other monitors of its site, also after a restart.
    pub name: String,
    pub retention: Retention,
}

pub struct Monitor {
    pub(crate) store: Store,
    pub(crate) settings: MonitorSettings,
    prober: Prober,
    pub(crate) functions: Functions,
    /// Never held together with `inventory`.
    pub(crate) addresses: Mutex<AddressBook>,
    /// Taken after `inventory`, if both are.
    pub(crate) surveys: Mutex<Surveys>,
    pub(crate) collector: crate::collect::Collector,
    pub(crate) arp: std::sync::OnceLock<crate::ArpSettings>,
    pub(crate) alerts: crate::alerts::Alerts,
    pub(crate) own_faults: crate::own_faults::OwnFaults,
    pub(crate) gaps: crate::gaps::Gaps,
    pub(crate) resources: crate::resources::Resources,
    pub(crate) discovery: std::sync::OnceLock<crate::discovery::Discovery>,
    pub(crate) whereabouts: std::sync::OnceLock<crate::Whereabouts>,
    /// Taken before `schedule`, and never held across an await.
    pub(crate) inventory: Mutex<Inventory>,
    /// The inventory's, which can be read without its lock.
    pub(crate) edition: Arc<AtomicU64>,
    pub(crate) reception: Reception,
    pub(crate) team: crate::team::Team,
    pub(crate) maps: crate::maps::Maps,
    pub(crate) ripples: crate::reach::Ripples,
    pub(crate) schedule: Mutex<Schedule>,
    rescheduled: Notify,
    /// Held from an edit's first look at the inventory until the store and the inventory both have it.
    pub(crate) editing: tokio::sync::Mutex<()>,
    pub(crate) polls: AtomicU64,
    pub(crate) late_polls: AtomicU64,
    pub(crate) lateness_microseconds: AtomicU64,
    pub(crate) maintenance_error: Mutex<Option<String>>,
    pub(crate) simulated: AtomicBool,
    started: AtomicBool,
    stopping: CancellationToken,
    pub(crate) tasks: TaskTracker,
}

impl Monitor {
    /// Loads the store. Nothing is polled until [`Monitor::start`].
    pub async fn open(
        store: Store,
        prober: Prober,
        settings: MonitorSettings,
    ) -> Result<Arc<Monitor>, Error> {
        let inventory = Inventory::default();
        let monitor = Arc::new(Monitor {
            store,
            settings,
            prober,
            functions: Functions::default(),
            team: Default::default(),
            edition: Arc::clone(&inventory.edition),
            reception: Reception::default(),
            maps: Default::default(),
            ripples: Default::default(),
            addresses: Mutex::default(),
            surveys: Mutex::default(),
            collector: Default::default(),
            arp: Default::default(),
            alerts: Default::default(),
            own_faults: Default::default(),
            gaps: Default::default(),
            resources: Default::default(),
            discovery: Default::default(),
            whereabouts: Default::default(),
            inventory: Mutex::new(inventory),
            schedule: Mutex::default(),
            rescheduled: Notify::new(),
            editing: tokio::sync::Mutex::default(),
            polls: AtomicU64::default(),
            late_polls: AtomicU64::default(),
            lateness_microseconds: AtomicU64::default(),
            maintenance_error: Mutex::default(),
            simulated: AtomicBool::default(),
            started: AtomicBool::default(),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
        });
        let MonitorSettings { name, site, .. } = &monitor.settings;
        monitor.store.load_clock(name, site).await?;
        monitor.take_in(monitor.store.news().await?);
        monitor.load_gaps().await?;
        Ok(monitor)
    }

    pub fn prober(&self) -> &Prober {
        &self.prober
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Makes the status say that the devices are not real.
    pub fn mark_simulated(&self) {
        self.simulated.store(true, Ordering::Relaxed);
    }

    pub fn is_simulated(&self) -> bool {
        self.simulated.load(Ordering::Relaxed)
    }

    pub fn start(self: &Arc<Self>) {
        if self.started.swap(true, Ordering::Relaxed) {
            return;
        }
        self.watch_clock();
        self.log_system("the monitor started");
        self.note_gap_before_start();
        self.schedule_everything();
        self.spawn(Arc::clone(self).keep_beating());
        self.spawn(Arc::clone(self).keep_checking_itself());
        self.spawn(Arc::clone(self).keep_tracing());
        self.spawn(Arc::clone(self).keep_mapping());
        self.spawn(Arc::clone(self).spread_turns());
        self.spawn(Arc::clone(self).dispatch());
        self.spawn(Arc::clone(self).maintain());
        self.spawn(Arc::clone(self).watch_store_file());
        self.spawn(Arc::clone(self).keep_saving_surveys());
    }

    /// Drops the polls that are running, and returns when all else is in the store.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        self.reception.switch_off();
        if self.started.swap(false, Ordering::Relaxed) {
            self.log_system("the monitor stopped");
            self.finish_alerts().await;
            self.mark_running().await;
            self.leave_clock().await;
            self.refill_store().await;
        }
        self.save_surveys().await;
        self.leave().await;
        self.store.close().await;
    }

    pub(crate) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        // Boxed, since each wrapper would otherwise hold a copy of a large future.
        self.tasks.spawn(
            self.stopping
                .clone()
                .run_until_cancelled_owned(Box::pin(task)),
        );
    }

    pub(crate) fn event(
        &self,
        kind: EventKind,
        level: EventLevel,
        node: Option<DeviceId>,
        node_name: &str,
        text: String,
    ) -> Event {
        Event {
            time: Timestamp::now(),
            site: self.settings.site.clone(),
            kind,
            level,
            node,
            node_name: node_name.to_owned(),
            subject: String::new(),
            text,
        }
    }

    pub(crate) fn log_system(&self, text: &str) {
        self.store.log(self.event(
            EventKind::System,
            EventLevel::Info,
            None,
            "",
            text.to_owned(),
        ));
    }

    pub(crate) fn run_after(&self, work: Work, wait: Duration) {
        if self.schedule.lock().set(work, Instant::now() + wait) {
            self.rescheduled.notify_one();
        }
    }

    /// Makes waiting work due now. Work that is running is left to finish.
    pub(crate) fn hasten(&self, work: Work) {
        self.hasten_to(work, Instant::now());
    }

    /// Returns whether the work was waiting.
    pub(crate) fn hasten_to(&self, work: Work, due: Instant) -> bool {
        let mut schedule = self.schedule.lock();
        if schedule.hasten(work, due) {
            self.rescheduled.notify_one();
        }
        schedule.is_waiting(work)
    }

    pub(crate) fn is_started(&self) -> bool {
        self.started.load(Ordering::Relaxed)
    }

    /// For work that is another monitor's. It stays in the schedule, so that taking over needs no more than its next turn.
    pub(crate) fn skip_turn(&self, work: Work, interval: Duration) {
        // Past the turn that has just come, and no further.
        let later = Duration::from_millis(100);
        self.run_after(
            work,
            later + work.wait(interval, Timestamp::now() + later, interval),
        );
    }

    /// Makes up the polls that a monitor missed before this one took over from it.
    pub(crate) fn schedule_overdue(&self) {
        let (now, mut due) = (Timestamp::now(), Instant::now());
        for (id, entry) in &self.inventory.lock().pollings {
            let polling = &entry.job.polling;
            let is_overdue = entry.status.polled.is_none_or(|last| {
                now.duration_since(last).unsigned_abs() > polling.interval + ON_ITS_WAY
            });
            if is_overdue && self.has_turn(polling.node.0) {
                self.hasten_to(Work::Poll(*id), due);
                due += CATCH_UP_STEP;
            }
        }
    }

    fn schedule_everything(&self) {
        let now = Timestamp::now();
        let inventory = self.inventory.lock();
        let pollings = inventory.pollings.iter().map(|(id, entry)| {
            (
                Work::Poll(*id),
                entry.job.polling.interval,
                entry.status.polled,
            )
        });
        let networks = inventory
            .networks
            .iter()
            .map(|network| (Work::ReadPorts(network.id), Network::INTERVAL, None));
        let mut catching_up = Duration::ZERO;
        for (work, interval, last) in pollings.chain(networks) {
            let elapsed = last.map_or(interval, |last| now.duration_since(last).unsigned_abs());
            let mut wait = work.wait(interval, now, elapsed);
            if elapsed >= interval && catching_up < wait {
                wait = catching_up;
                catching_up += CATCH_UP_STEP;
            }
            self.run_after(work, wait);
        }
    }

    /// All work runs side by side, so a dead host delays no other. The polls of a batch share a
    /// task: on several threads they would mostly wait for each other's locks.
    async fn dispatch(self: Arc<Self>) {
        loop {
            let now = Instant::now();
            let batch: Vec<_> = {
                let mut schedule = self.schedule.lock();
                std::iter::from_fn(|| schedule.take_due(now))
                    .take(BATCH)
                    .collect()
            };
            let polls = FuturesUnordered::new();
            for (due, work) in batch {
                match work {
                    Work::Poll(id) => {
                        polls.push(self.tasks.track_future(Arc::clone(&self).poll(id, due)))
                    }
                    Work::Collect(id, part) => {
                        self.spawn(Arc::clone(&self).collect_in_turn(id, part))
                    }
                    Work::ReadPorts(id) => self.spawn(Arc::clone(&self).watch_ports(id)),
                }
            }
            if !polls.is_empty() {
                self.spawn(polls.collect());
            }
            tokio::task::yield_now().await;
            let next_due = self.schedule.lock().next_due();
            match next_due {
                Some(due) => drop(tokio::time::timeout_at(due, self.rescheduled.notified()).await),
                None => self.rescheduled.notified().await,
            }
        }
    }

    async fn maintain(self: Arc<Self>) {
        let mut ticks = tokio::time::interval(MAINTENANCE_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            ticks.tick().await;
            if !self.leads(|_| true) {
                *self.maintenance_error.lock() = None;
                continue;
            }
            let now = Timestamp::now();
            let result = self.store.maintain(now, &self.retention()).await;
            if result.is_ok()
                && let Err(error) = self.log_unusual_values(now).await
            {
                tracing::warn!("unusual values cannot be looked for: {error}");
            }
            // Otherwise the failure would be reported for a minute after its cause has passed.
            if result.as_ref().is_err_and(|error| error.fault.may_pass()) {
                ticks.reset_after(MAINTENANCE_RETRY);
            }
            let error = result
                .err()
                .map(|error| format!("old history cannot be compacted or removed: {error}"));
            let before = std::mem::replace(&mut *self.maintenance_error.lock(), error.clone());
            if let Some(error) = error.filter(|error| before.as_ref() != Some(error)) {
                tracing::warn!("{error}");
            }
        }
    }
}
