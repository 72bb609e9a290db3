//! When each piece of work is due.

use std::collections::BTreeSet;
use std::time::Duration;

use foldhash::HashMap;
use jiff::Timestamp;
use net_model::{DeviceId, PollingId};
use tokio::time::Instant;

use crate::collect::Part;

/// Polls that fall within one tick start together, which saves a wake-up for each.
const TICK_MILLISECONDS: u64 = 100;
/// The times of one tick differ by this much, since they were reckoned from two clocks.
const ROUNDING: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Work {
    Poll(PollingId),
    Collect(DeviceId, Part),
    ReadPorts(DeviceId),
}

impl Work {
    /// IDs are random, so this spreads work evenly over its interval, and alike after a restart.
    fn phase(self, interval_milliseconds: u64) -> u64 {
        let id = match self {
            Work::Poll(PollingId(id)) | Work::ReadPorts(DeviceId(id)) => id,
            // Turned, so that the readings of one device do not coincide.
            Work::Collect(DeviceId(id), part) => id.rotate_left(21 + 21 * part as u32),
        };
        id % interval_milliseconds / TICK_MILLISECONDS * TICK_MILLISECONDS
    }

    /// How long after `now` its next turn is, given that it last started `elapsed` ago.
    /// A turn within half an interval of that start is passed over: two samples so close
    /// together would give a poor rate.
    pub(crate) fn wait(self, interval: Duration, now: Timestamp, elapsed: Duration) -> Duration {
        let period = (interval.as_millis() as u64).max(1);
        let least = (interval / 2).saturating_sub(elapsed);
        let earliest = now.as_millisecond() as u64 + least.as_millis() as u64;
        least + Duration::from_millis((self.phase(period) + period - earliest % period) % period)
    }
}

/// Work that is running is not in it, so nothing ever runs twice at once.
#[derive(Default)]
pub(crate) struct Schedule {
    by_time: BTreeSet<(Instant, Work)>,
    by_work: HashMap<Work, Instant>,
}

impl Schedule {
    /// Returns whether it is now the first to be due.
    pub(crate) fn set(&mut self, work: Work, due: Instant) -> bool {
        self.cancel(work);
        self.by_work.insert(work, due);
        self.by_time.insert((due, work));
        self.next_due() == Some(due)
    }

    /// As `set`, but only for work that waits for a later time.
    pub(crate) fn hasten(&mut self, work: Work, due: Instant) -> bool {
        self.by_work.get(&work).is_some_and(|later| *later > due) && self.set(work, due)
    }

    pub(crate) fn is_waiting(&self, work: Work) -> bool {
        self.by_work.contains_key(&work)
    }

    pub(crate) fn cancel(&mut self, work: Work) {
        if let Some(due) = self.by_work.remove(&work) {
            self.by_time.remove(&(due, work));
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.by_work.len()
    }

    /// How long the first piece of work has been due.
    pub(crate) fn lag(&self, now: Instant) -> Duration {
        self.next_due().map_or(Duration::ZERO, |due| now - due)
    }

    pub(crate) fn next_due(&self) -> Option<Instant> {
        self.by_time.first().map(|(due, _)| *due)
    }

    pub(crate) fn take_due(&mut self, now: Instant) -> Option<(Instant, Work)> {
        let (due, work) = *self
            .by_time
            .first()
            .filter(|(due, _)| *due <= now + ROUNDING)?;
        self.cancel(work);
        Some((due, work))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    fn at(milliseconds: i64) -> Timestamp {
        Timestamp::from_millisecond(milliseconds).unwrap()
    }

    #[test]
    fn however_long_a_poll_takes_its_turns_do_not_drift() {
        let work = Work::Poll(PollingId(7_000));
        for (taken, next_start) in [
            (0, 67_000),
            (1_234, 67_000),
            (59_000, 67_000),
            (61_000, 127_000),
        ] {
            let wait = work.wait(
                MINUTE,
                at(7_000 + taken),
                Duration::from_millis(taken as u64),
            );
            assert_eq!(7_000 + taken + wait.as_millis() as i64, next_start);
        }
    }

    #[test]
    fn a_turn_just_after_a_poll_out_of_turn_is_passed_over() {
        assert_eq!(
            Work::Poll(PollingId(7_000)).wait(MINUTE, at(6_000), Duration::ZERO),
            Duration::from_secs(61)
        );
    }

    #[test]
    fn pollings_added_together_are_spread_over_their_interval() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut per_second = [0; 60];
        for _ in 0..60_000 {
            per_second[Work::Poll(PollingId(random.u64(..)))
                .wait(MINUTE, at(0), MINUTE)
                .as_secs() as usize] += 1;
        }
        assert!(
            per_second.iter().all(|count| (850..1150).contains(count)),
            "{per_second:?}"
        );
    }
}
