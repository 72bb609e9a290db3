//! The times in which nothing was monitored, as while the only client of `stdio` was closed.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_store::{Change, StoreError};
use sysinfo::System;

use super::Housekeeping;

/// The mark that every running monitor of a site moves forward.
const JOB: &str = "running";
const HEARTBEAT: Duration = Duration::from_secs(5);
/// A restart is no gap, and after a crash the mark is up to one heartbeat old.
const SHORTEST: SignedDuration = SignedDuration::from_secs(10);
const TOLD_FOR: SignedDuration = SignedDuration::from_hours(24);

#[derive(Default)]
pub(super) struct Gaps {
    /// The time when a monitor of the site last ran, as the store had it at the start.
    last_run: Option<Timestamp>,
    recent: Vec<Range<Timestamp>>,
    unsaved: Vec<Range<Timestamp>>,
}

impl Housekeeping {
    /// The gaps that ended in the last 24 hours, oldest first.
    pub fn gaps(&self, now: Timestamp) -> Vec<Range<Timestamp>> {
        let known = self.gaps.lock();
        let recent = known.recent.iter();
        let told = recent.filter(|gap| (now - TOLD_FOR..=now).contains(&gap.end));
        told.cloned().collect()
    }

    pub(crate) async fn load_gaps(&self) -> Result<(), StoreError> {
        let now = self.clock.now();
        let recent = self.store.gaps(&self.site, now - TOLD_FOR..now).await?;
        let last_run = self.store.mark(&self.site, JOB).await?;
        *self.gaps.lock() = Gaps {
            last_run,
            recent,
            unsaved: Vec::new(),
        };
        Ok(())
    }

    /// Call this before the first poll.
    pub(super) fn note_gap_before_start(&self) {
        let last_poll = {
            let inventory = self.inventory.lock();
            let own = inventory.devices.nodes().filter(|it| it.site == self.site);
            let pollings = own.flat_map(|node| inventory.pollings_of(node.id));
            pollings.filter_map(|it| it.status.polled).max()
        };
        let last_run = self.gaps.lock().last_run.max(last_poll);
        if let Some(last_run) = last_run {
            self.note_gap(last_run..self.clock.now());
        }
    }

    fn note_gap(&self, gap: Range<Timestamp>) {
        if gap.end.duration_since(gap.start) >= SHORTEST
            && self.inventory.sites().contains(&self.site)
        {
            let known = &mut *self.gaps.lock();
            known.recent.retain(|it| it.end > gap.end - TOLD_FOR);
            known.recent.push(gap.clone());
            known.unsaved.push(gap);
        }
    }

    pub(super) async fn keep_beating(self: Arc<Self>) {
        loop {
            self.mark_running().await;
            // Unlike the monotonic clock, the uptime counts a suspension, and unlike the date it is never set.
            let before = System::uptime().unwrap_or_default();
            tokio::time::sleep(HEARTBEAT).await;
            let slept = System::uptime().unwrap_or_default().saturating_sub(before);
            let (slept, now) = (Duration::from_secs(slept), self.clock.now());
            if slept >= HEARTBEAT + SHORTEST.unsigned_abs() {
                // Another monitor of the site may have run meanwhile.
                let last_run = self.store.mark(&self.site, JOB).await.ok().flatten();
                self.note_gap(last_run.unwrap_or(Timestamp::MIN).max(now - slept)..now);
            }
        }
    }

    pub(super) async fn mark_running(&self) {
        let (site, gaps) = (&self.site, self.gaps.lock().unsaved.clone());
        let mut changes = vec![Change::PutMark {
            site: site.to_owned(),
            job: JOB,
            reached: self.clock.now(),
        }];
        changes.extend(gaps.iter().map(|gap| Change::AddGap {
            site: site.to_owned(),
            gap: gap.clone(),
        }));
        // The store reports its own trouble.
        if self.cluster.outage().is_none() && self.store.commit(changes).await.is_ok() {
            self.gaps.lock().unsaved.retain(|it| !gaps.contains(it));
        }
    }
}
