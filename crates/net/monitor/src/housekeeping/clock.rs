//! Notices when the clock is set, and keeps the times of statuses in order with it.
//!
//! The store does the same for what it holds.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use jiff::{SignedDuration, Timestamp};
use net_model::{EventLevel, Maintenance, PollingId, PollingStatus};
use net_store::{Change, ClockChange, Correction};
use net_text::{Text, catalogue};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use super::Housekeeping;
use crate::{Clock, Error};

const LOOK_INTERVAL: Duration = Duration::from_millis(250);
const SAVE_INTERVAL: Duration = Duration::from_secs(10);
/// A shared store that is away must not hold up a stop.
const LAST_SAVE_TIME: Duration = Duration::from_secs(3);
/// If the process was held up for longer than this between reading the clock and the timer, it reads them again.
const AT_ONCE: Duration = Duration::from_millis(100);

/// For each `since` that was moved out of the future, this holds what it is, and what it was. If the
/// clock comes back, the first was wrong.
type Moved = HashMap<PollingId, (Timestamp, Timestamp)>;

fn read_both(clock: &Clock) -> (Timestamp, Instant) {
    loop {
        let (timer, now) = (Instant::now(), clock.now());
        if timer.elapsed() < AT_ONCE {
            return (now, timer);
        }
    }
}

/// The time as the clock of `now` has it.
fn mended(time: Timestamp, change: &ClockChange, now: Timestamp) -> Timestamp {
    let time = change.correction.as_ref().map_or(time, |it| it.apply(time));
    match change.step {
        Some(step) if time > now && change.correction.is_none() => (time + step).min(now),
        _ => time.min(now),
    }
}

fn describe(step: SignedDuration, is_corrected: bool) -> Text {
    let size = SignedDuration::from_secs(step.abs().as_secs_f64().round() as i64);
    match (step.is_negative(), is_corrected) {
        (true, true) => catalogue::and_dated_anew(catalogue::clock_set_back(size)),
        (false, true) => catalogue::and_dated_anew(catalogue::clock_set_forward(size)),
        (true, false) => catalogue::clock_set_back(size),
        (false, false) => catalogue::or_slept(catalogue::clock_set_forward(size)),
    }
}

impl Housekeeping {
    /// Takes the first reading at once, before anything is dated.
    pub(crate) fn watch_clock(self: &Arc<Self>) {
        let (mut moved, changed) = (Moved::new(), Arc::new(Notify::new()));
        self.follow_clock(&mut moved);
        let (housekeeping, notifier) = (Arc::clone(self), Arc::clone(&changed));
        self.tasks.spawn(async move {
            loop {
                sleep(LOOK_INTERVAL).await;
                if housekeeping.follow_clock(&mut moved) {
                    notifier.notify_one();
                }
            }
        });
        let store = self.store.clone();
        self.tasks.spawn(async move {
            loop {
                // The store reports its own trouble.
                store.save_clock().await.ok();
                timeout(SAVE_INTERVAL, changed.notified()).await.ok();
            }
        });
    }

    pub(super) async fn leave_clock(&self) {
        self.read_clock(&mut Moved::new());
        timeout(LAST_SAVE_TIME, self.store.save_clock()).await.ok();
    }

    /// Says whether a new span of the clock has begun.
    fn follow_clock(self: &Arc<Self>, moved: &mut Moved) -> bool {
        let Some(change) = self.read_clock(moved) else {
            return false;
        };
        if let Some(correction) = change.correction {
            let housekeeping = Arc::clone(self);
            self.tasks.spawn(async move {
                while housekeeping.mend_maintenance(&correction).await.is_err() {
                    sleep(SAVE_INTERVAL).await;
                }
            });
        }
        true
    }

    /// Moves the windows that began at once under the wrong clock.
    async fn mend_maintenance(&self, correction: &Correction) -> Result<(), Error> {
        let _editing = self.replication.begin_edit().await?;
        let mend = |it: &Maintenance| match correction.moved_window(it.from..it.until) {
            Some(Range {
                start: from,
                end: until,
            }) => Maintenance { from, until, ..*it },
            None => *it,
        };
        let (all, mut moved) = (self.inventory.lock().maintenance.clone(), Vec::new());
        for (device, old) in all {
            let mut windows = Vec::from_iter(old.iter().map(mend));
            let owner = self.inventory.lock().device(device);
            if windows != old && owner.is_some_and(|it| it.site == self.site) {
                windows.sort_by_key(|window| (window.from, window.until));
                moved.push((device, windows));
            }
        }
        if !moved.is_empty() {
            let devices = moved.iter().map(|(device, _)| *device).collect();
            let mut changes = vec![Change::RedateEditedWindows(devices, correction.clone())];
            changes.extend((moved.iter().cloned()).map(|(id, it)| Change::PutMaintenance(id, it)));
            self.store.commit(changes).await?;
            self.inventory.lock().maintenance.extend(moved);
        }
        Ok(())
    }

    fn read_clock(&self, moved: &mut Moved) -> Option<ClockChange> {
        let (now, timer) = read_both(&self.clock);
        let change = self.store.note_time(now, timer.into_std())?;
        if let Some(step) = change.step {
            let text = describe(step, change.correction.is_some());
            tracing::warn!("{text}");
            self.events.log_system(EventLevel::Info, text);
        }
        self.mend_statuses(&change, moved);
        self.resources.redate(|time| mended(time, &change, now));
        Some(change)
    }

    fn mend_statuses(&self, change: &ClockChange, moved: &mut Moved) {
        let inventory = &mut *self.inventory.lock();
        // The clock is read under the lock, so that no poll which has just ended seems to be in the future.
        let now = self.clock.now();
        let mut changes = Vec::new();
        for (id, entry) in &mut inventory.pollings {
            let node = inventory.devices.get(entry.job.polling.node);
            if !node.is_some_and(|it| it.site == self.site && self.cluster.owns(it.id)) {
                continue;
            }
            let since = entry.status.since.map(|since| {
                let earlier = moved.remove(id).filter(|(is, _)| *is == since);
                let original = earlier.map_or(since, |(_, was)| was);
                let mended = match earlier {
                    Some((_, was)) if was <= now => was,
                    _ => mended(since, change, now),
                };
                if original > now && change.correction.is_none() {
                    moved.insert(*id, (mended, original));
                }
                mended
            });
            let polled = entry.status.polled.map(|time| mended(time, change, now));
            if (since, polled) != (entry.status.since, entry.status.polled) {
                let status = Arc::make_mut(&mut entry.status);
                (status.since, status.polled) = (since, polled);
                changes.push(Change::PutStatus(*id, PollingStatus::clone(status)));
            }
        }
        // The commit is queued under the lock, so that it follows no later poll. It goes on by itself.
        self.store.commit(changes).now_or_never();
    }
}
