//! Tells people of failures, and of their end.
//!
//! In each round of the `judge`, `observe` reads the states, `rule` decides what is news, and `pace` whether that goes
//! out singly or as a digest. The store takes the `ledger`'s incidents and their messages together, and `deliver`
//! empties each channel's queue. While the store fails, both go on in memory.

mod brief_failures;
mod deliver;
mod health;
mod judge;
mod ledger;
mod observe;
mod one_offs;
mod pace;
mod rule;

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use net_notify::{AlertChannel, Courier};
use net_store::{Fault, Outgoing, StoreError};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

pub use health::AlertQueue;
pub use rule::AlertTiming;

use crate::Monitor;
use health::Health;
use judge::Judge;
use one_offs::Match;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// Between those limits, rounds take about this share of the time.
const ONE_PART_IN: u32 = 50;
/// A store that takes longer is done without.
const STORE_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default)]
pub struct AlertSettings {
    pub timing: AlertTiming,
    pub channels: Vec<AlertChannel>,
}

#[derive(Default)]
pub(crate) struct Alerts {
    /// Unset while there is no channel.
    judge: OnceLock<tokio::sync::Mutex<Judge>>,
    /// Those since the last round.
    matches: Mutex<Vec<Match>>,
    /// The messages of all channels that the store could not take, oldest first.
    unstored: Mutex<VecDeque<Outgoing>>,
    health: Health,
}

impl Alerts {
    fn push_match(&self, found: Match) {
        if self.judge.get().is_some() {
            self.matches.lock().push(found);
        }
    }

    fn take_matches(&self) -> Vec<Match> {
        std::mem::take(&mut self.matches.lock())
    }

    fn unstored(&self) -> Vec<Outgoing> {
        self.unstored.lock().iter().cloned().collect()
    }

    fn forget_unstored(&self, messages: &[Outgoing]) {
        self.unstored.lock().retain(|it| !messages.contains(it));
    }
}

impl Monitor {
    /// Call it once, before [`start`](Self::start). With no channel, nothing runs.
    pub fn alert(self: &Arc<Self>, settings: &AlertSettings) {
        if settings.channels.is_empty() {
            return;
        }
        self.team.has_channels.store(true, Ordering::Relaxed);
        let (courier, queued) = (Arc::new(Courier::default()), watch::Sender::new(()));
        for channel in &settings.channels {
            self.alerts.health.update(&channel.name, |_| {});
            self.spawn(Arc::clone(self).keep_delivering(
                channel.clone(),
                Arc::clone(&courier),
                queued.subscribe(),
            ));
        }
        (self.alerts.judge).get_or_init(|| Judge::new(settings, queued).into());
        self.spawn(Arc::clone(self).keep_judging());
    }

    async fn keep_judging(self: Arc<Self>) {
        while let Some(judge) = self.alerts.judge.get() {
            let started = Instant::now();
            let judged = judge.lock().await.round(&self).await;
            // Waiting for a store that fails is no work to rest from.
            let worked = judged.as_ref().map(|()| started.elapsed());
            let pause = worked.unwrap_or_default() * ONE_PART_IN;
            let tended = self.promptly(self.tend_outbox()).await;
            self.alerts.health.note_round(judged.and(tended));
            tokio::time::sleep(pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE)).await;
        }
    }

    /// Call it once the rounds have ended.
    pub(crate) async fn finish_alerts(&self) {
        if let Some(judge) = self.alerts.judge.get() {
            judge.lock().await.finish(self).await;
        }
    }

    /// No alert waits long for the store, whose failure may be the very news.
    async fn promptly<T>(
        &self,
        request: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, StoreError> {
        if let Some(outage) = self.outage() {
            return Err(outage);
        }
        let outcome = timeout(STORE_PATIENCE, request).await;
        outcome.unwrap_or_else(|_| Err(self.store.error(Fault::no_answer())))
    }
}
