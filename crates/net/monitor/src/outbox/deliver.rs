//! Empties each channel's queue, in order, and keeps the queues within their bounds.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_model::{DeliveryState, State};
use net_notify::{AlertChannel, Courier, Message, Undelivered};
use net_store::{Attempt, Delivery, Outgoing, StoreError};
use net_text::{Text, ToText, catalogue};
use tokio::time::{Instant, timeout};

use super::Outbox;

const MOST_WAITING: u32 = 1000;
const LONGEST_KEPT: SignedDuration = SignedDuration::from_hours(72);
/// A claim outlasts its attempt. If the monitor dies, the message is due again after it.
const CLAIM: Duration = Courier::TIME_LIMIT.saturating_add(Duration::from_secs(10));
const LONGEST_BACK_OFF: Duration = Duration::from_secs(300);
/// A message that its receiver keeps rejecting must not hold up those behind it.
const MOST_REJECTIONS: u32 = 5;
/// The queue is read this often, since another monitor may queue a message, and the store may fail for a while.
const LOOK_AGAIN: Duration = Duration::from_secs(5);

fn back_off(attempts: u32) -> Duration {
    Duration::from_secs(2_u64.saturating_pow(attempts)).min(LONGEST_BACK_OFF)
}

/// A receiver may ask for a longer one, within what [`time_left`] takes for a wait.
fn pause_after(failure: &Undelivered, attempts: u32) -> Duration {
    match failure {
        Undelivered::Busy(_, asked) => (*asked).clamp(back_off(attempts), 2 * LONGEST_BACK_OFF),
        _ => back_off(attempts),
    }
}

/// Returns `None` if the message is due. So is one that is further off than any wait, since the clock was set back.
fn time_left(due: Timestamp, now: Timestamp) -> Option<Duration> {
    let left = Duration::try_from(due.duration_since(now)).ok()?;
    (!left.is_zero() && left <= 2 * LONGEST_BACK_OFF).then_some(left)
}

/// What one channel's task remembers, so that it can go on while the store takes no write.
#[derive(Default)]
struct Progress {
    /// Stored messages that need no further attempt, and that the store has yet to remove.
    finished: Vec<(Delivery, Attempt)>,
    /// The IDs of the latest that went out from memory. The store may have taken them meanwhile.
    finished_from_memory: VecDeque<(String, Attempt)>,
    /// The attempts at the message at the head of the queue.
    attempts: u32,
    paused_until: Option<Instant>,
    /// The due time that this task gave a message that failed.
    postponed_until: Option<Timestamp>,
    retries_at_once: bool,
}

impl Outbox {
    /// Ends when the channel is removed.
    pub(super) async fn keep_delivering(self: Arc<Self>, name: String) {
        let (mut progress, mut queued) = (Progress::default(), self.queued.subscribe());
        let mut known = self.channels();
        while let Some((channels, place)) = self.channel_or_retire(&name) {
            // The new settings may have mended what failed, so the pause ends.
            if !Arc::ptr_eq(&known, &channels) {
                (progress.paused_until, progress.retries_at_once) = (None, true);
            }
            known = channels;
            let wait = self.deliver_next(&known[place], &mut progress).await;
            timeout(wait.min(LOOK_AGAIN), queued.changed()).await.ok();
        }
        self.remove_finished(&mut progress).await;
    }

    async fn remove_finished(&self, progress: &mut Progress) {
        while let Some((finished, outcome)) = progress.finished.last()
            && (self
                .promptly(self.store.finish_delivery(finished, outcome))
                .await)
                .is_ok()
        {
            progress.finished.pop();
        }
    }

    /// Returns how long there is nothing to do. A store that fails is reported by the rounds.
    async fn deliver_next(&self, channel: &AlertChannel, progress: &mut Progress) -> Duration {
        let (store, name) = (&self.store, &channel.name);
        self.remove_finished(progress).await;
        if let Some(until) = progress.paused_until.filter(|it| *it > Instant::now()) {
            return until - Instant::now();
        }
        let finished = Vec::from_iter(progress.finished.iter().map(|it| it.0.clone()));
        let next = store.next_delivery(&self.site, name, &finished);
        let Ok(Some(next)) = self.promptly(next).await else {
            return self.deliver_unstored(channel, progress).await;
        };
        let mut from_memory = progress.finished_from_memory.iter();
        if let Some((_, outcome)) = from_memory.find(|(id, _)| *id == next.id) {
            progress.finished.push((next, outcome.clone()));
            return Duration::ZERO;
        }
        let now = self.clock.now();
        // Any other time is the claim or the pause of another monitor.
        let is_own_pause = progress.postponed_until == Some(next.due);
        let is_cut_short = std::mem::take(&mut progress.retries_at_once) && is_own_pause;
        if let Some(left) = time_left(next.due, now).filter(|_| !is_cut_short) {
            return left;
        }
        let attempts = next.attempts.max(progress.attempts).saturating_add(1);
        let claim = store.postpone_delivery(&next, now + CLAIM, attempts);
        // Without a claim, two monitors may both send it, which is better than that none does.
        let Some(claimed) = self.promptly(claim).await.unwrap_or(Some(next)) else {
            return LOOK_AGAIN;
        };
        progress.attempts = 0;
        match self.attempt(channel, &claimed.message, attempts).await {
            (outcome, None) => progress.finished.push((claimed, outcome)),
            (outcome, Some(pause)) => {
                let due = *progress.postponed_until.insert(self.clock.now() + pause);
                let later = async {
                    store.postpone_delivery(&claimed, due, attempts).await?;
                    store.note_attempt(&claimed.id, &outcome).await
                };
                if self.promptly(later).await.is_err() {
                    (progress.attempts, progress.paused_until) =
                        (attempts, Some(Instant::now() + pause));
                }
            }
        }
        Duration::ZERO
    }

    async fn deliver_unstored(&self, channel: &AlertChannel, progress: &mut Progress) -> Duration {
        let renames = self.renames();
        let is_ours = |name: &String| *renames.get(name).unwrap_or(name) == channel.name;
        let is_due = |it: &&Outgoing| is_ours(&it.channel) && it.outcome.is_none();
        let Some(next) = self.unstored.lock().iter().find(is_due).cloned() else {
            return LOOK_AGAIN;
        };
        progress.attempts = progress.attempts.saturating_add(1);
        match self
            .attempt(channel, &next.message, progress.attempts)
            .await
        {
            (_, Some(pause)) => progress.paused_until = Some(Instant::now() + pause),
            (outcome, None) => {
                // It stays in the list until the store can record that it was sent.
                if let Some(kept) = self.unstored.lock().iter_mut().find(|it| it.id == next.id) {
                    (kept.message, kept.outcome) = (String::new(), Some(outcome.clone()));
                }
                progress.attempts = 0;
                progress.finished_from_memory.push_front((next.id, outcome));
                progress
                    .finished_from_memory
                    .truncate(MOST_WAITING as usize);
            }
        }
        Duration::ZERO
    }

    /// Returns how it ended, and the pause before the next attempt, if there is to be one.
    async fn attempt(
        &self,
        channel: &AlertChannel,
        message: &str,
        attempts: u32,
    ) -> (Attempt, Option<Duration>) {
        let outcome = match serde_json::from_str::<Message>(message) {
            Ok(message) => channel.send(&self.courier, &message).await,
            Err(_) => Err(Undelivered::Message(catalogue::alert_unreadable())),
        };
        self.note_attempt(&channel.name, &outcome);
        let (state, pause) = match &outcome {
            Ok(()) | Err(Undelivered::SomeRecipients(_)) => (DeliveryState::Sent, None),
            Err(Undelivered::Message(cause)) if attempts >= MOST_REJECTIONS => {
                self.note_dropped(&channel.name, 1, cause);
                (DeliveryState::Failed, None)
            }
            Err(failure) => (DeliveryState::Waiting, Some(pause_after(failure, attempts))),
        };
        let (time, error) = (self.clock.now(), outcome.err().map(|it| it.to_text()));
        (Attempt { state, time, error }, pause)
    }

    /// Queues in memory the messages that the store could not take.
    pub(crate) fn keep_unstored(&self, messages: Vec<Outgoing>) {
        for message in messages {
            let (channel, mut all) = (message.channel.clone(), self.unstored.lock());
            all.push_back(message);
            let mut places = (0..all.len()).filter(|place| all[*place].channel == channel);
            if let Some(oldest) = places.next()
                && places.count() >= MOST_WAITING as usize
                && all.remove(oldest).is_some_and(|it| it.outcome.is_none())
            {
                self.note_dropped(&channel, 1, &catalogue::queue_limit(MOST_WAITING));
            }
        }
    }

    fn note_attempt(&self, channel: &str, outcome: &Result<(), Undelivered>) {
        let error = outcome.as_ref().err().map(ToText::to_text);
        let earlier = self.status.update(channel, |queue| {
            match outcome {
                Ok(()) | Err(Undelivered::SomeRecipients(_)) => queue.delivered += 1,
                Err(_) => queue.failed_attempts += 1,
            }
            std::mem::replace(&mut queue.error, error.clone())
        });
        if let (None, Some(error)) = (earlier, error) {
            self.warn_of_alerts(catalogue::channel_fails(channel, error));
        }
    }

    fn note_dropped(&self, channel: &str, count: u64, cause: &Text) {
        // A channel that was removed for good must not stay among the troubles.
        if self.channels().iter().any(|it| it.name == channel) {
            self.status.update(channel, |queue| queue.dropped += count);
        }
        self.warn_of_alerts(catalogue::alerts_dropped(count, channel, cause));
    }

    pub(super) fn warn_of_alerts(&self, text: Text) {
        tracing::warn!("{text}");
        self.events.log_system(State::Warn.into(), text);
    }

    /// Trims every queue, including those of channels that the config has no more.
    pub(crate) async fn tend_outbox(&self) -> Result<(), StoreError> {
        let queues = self.store.outbox(&self.site).await?;
        self.follow_renames(&queues).await?;
        self.status.note_waiting(&queues);
        for queue in queues {
            // The date alone could be wrong, so the queue must also have been seen to wait that long.
            let oldest = match self.status.time_waiting(&queue.channel) {
                waited if waited < LONGEST_KEPT.unsigned_abs() => queue.oldest,
                _ => self.clock.now() - LONGEST_KEPT,
            };
            if queue.count <= MOST_WAITING && queue.oldest >= oldest {
                continue;
            }
            let cause = catalogue::queue_limits(MOST_WAITING, LONGEST_KEPT.as_hours());
            let outcome = Attempt {
                state: DeliveryState::Failed,
                time: self.clock.now(),
                error: Some(catalogue::dropped_from_queue(&cause)),
            };
            let trimming = (self.store).trim_outbox(
                &self.site,
                &queue.channel,
                MOST_WAITING,
                oldest,
                &outcome,
            );
            if let count @ 1.. = trimming.await? {
                self.note_dropped(&queue.channel, count, &cause);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_back_off_doubles_up_to_five_minutes() {
        let seconds = [1, 2, 8, 9, u32::MAX].map(|attempts| back_off(attempts).as_secs());
        assert_eq!(seconds, [2, 4, 256, 300, 300]);
    }

    #[test]
    fn a_clock_that_was_set_back_does_not_hold_a_message() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let left = [-1, 0, 300, 3600].map(|due| time_left(at(due), at(0)));
        assert_eq!(left, [None, None, Some(LONGEST_BACK_OFF), None]);
    }
}
