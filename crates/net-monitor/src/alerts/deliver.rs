//! Empties each channel's queue, in order, and keeps the queues within their bounds.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_model::{EventKind, State};
use net_probe::{Courier, Undelivered};
use net_store::{Delivery, StoreError};
use tokio::sync::watch;

use super::AlertChannel;
use super::message::Message;
use crate::Monitor;

const MOST_WAITING: u32 = 1000;
const LONGEST_KEPT: SignedDuration = SignedDuration::from_hours(72);
/// A claim outlasts its attempt. If the monitor dies, the message is due again after it.
const CLAIM: Duration = Courier::TIME_LIMIT.saturating_add(Duration::from_secs(10));
const LONGEST_BACK_OFF: Duration = Duration::from_secs(300);
/// A message that its receiver keeps rejecting must not hold up those behind it.
const MOST_REJECTIONS: u32 = 5;
/// Another monitor may queue a message, and the store may fail for a while.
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

/// `None` if it is due. So is one that is further off than any wait, since the clock was set back.
fn time_left(due: Timestamp, now: Timestamp) -> Option<Duration> {
    let left = Duration::try_from(due.duration_since(now)).ok()?;
    (!left.is_zero() && left <= 2 * LONGEST_BACK_OFF).then_some(left)
}

impl Monitor {
    pub(super) async fn keep_delivering(
        self: Arc<Self>,
        channel: AlertChannel,
        courier: Arc<Courier>,
        mut queued: watch::Receiver<()>,
    ) {
        loop {
            // A store that fails is reported by the rounds.
            let wait = self.deliver_next(&channel, &courier).await;
            let wait = wait.unwrap_or(LOOK_AGAIN).min(LOOK_AGAIN);
            if let Ok(Err(_)) = tokio::time::timeout(wait, queued.changed()).await {
                return;
            }
        }
    }

    /// Returns how long there is nothing to do.
    async fn deliver_next(
        &self,
        channel: &AlertChannel,
        courier: &Courier,
    ) -> Result<Duration, StoreError> {
        let (store, name) = (&self.store, &channel.name);
        let Some(next) = store.next_delivery(self.site(), name).await? else {
            return Ok(LOOK_AGAIN);
        };
        let now = Timestamp::now();
        if let Some(left) = time_left(next.due, now) {
            return Ok(left);
        }
        let attempts = next.attempts.saturating_add(1);
        let Some(claimed) = store
            .postpone_delivery(&next, now + CLAIM, attempts)
            .await?
        else {
            return Ok(LOOK_AGAIN);
        };
        let outcome = match serde_json::from_str::<Message>(&claimed.message) {
            Ok(message) => channel.send(courier, &message).await,
            Err(_) => Err(Undelivered::Message(
                "a stored alert cannot be read".to_owned(),
            )),
        };
        self.note_attempt(name, &outcome);
        match outcome {
            Ok(()) | Err(Undelivered::SomeRecipients(_)) => self.remove_for_good(&claimed).await,
            Err(Undelivered::Message(cause)) if attempts >= MOST_REJECTIONS => {
                store.remove_delivery(&claimed).await?;
                self.note_dropped(name, 1, &cause);
            }
            Err(failure) => {
                let due = Timestamp::now() + pause_after(&failure, attempts);
                store.postpone_delivery(&claimed, due, attempts).await?;
            }
        }
        Ok(Duration::ZERO)
    }

    /// Until the store has taken that, the message would be sent again and again.
    async fn remove_for_good(&self, delivered: &Delivery) {
        while self.store.remove_delivery(delivered).await.is_err() {
            tokio::time::sleep(LOOK_AGAIN).await;
        }
    }

    fn note_attempt(&self, channel: &str, outcome: &Result<(), Undelivered>) {
        let error = outcome.as_ref().err().map(ToString::to_string);
        let earlier = self.alerts.update(channel, |queue| {
            match outcome {
                Ok(()) | Err(Undelivered::SomeRecipients(_)) => queue.delivered += 1,
                Err(_) => queue.failed_attempts += 1,
            }
            std::mem::replace(&mut queue.error, error.clone())
        });
        if let (None, Some(error)) = (earlier, error) {
            self.warn_of_alerts(format!("the alert channel {channel} fails: {error}"));
        }
    }

    fn note_dropped(&self, channel: &str, count: u64, cause: &str) {
        self.alerts.update(channel, |queue| queue.dropped += count);
        self.warn_of_alerts(format!(
            "{count} alerts for the channel {channel} were dropped: {cause}"
        ));
    }

    fn warn_of_alerts(&self, text: String) {
        tracing::warn!("{text}");
        self.store
            .log(self.event(EventKind::System, State::Warn.into(), None, "", text));
    }

    /// Also the queues of channels that the config has no more.
    pub(super) async fn tend_outbox(&self) -> Result<(), StoreError> {
        let queues = self.store.outbox(self.site()).await?;
        self.alerts.note_waiting(&queues);
        let oldest = Timestamp::now() - LONGEST_KEPT;
        for queue in queues {
            if queue.count <= MOST_WAITING && queue.oldest >= oldest {
                continue;
            }
            let trimming =
                self.store
                    .trim_outbox(self.site(), &queue.channel, MOST_WAITING, oldest);
            if let count @ 1.. = trimming.await? {
                let cause = format!(
                    "it keeps {MOST_WAITING}, for {} hours",
                    LONGEST_KEPT.as_hours()
                );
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
