//! When each result was read, and whether the time between two of them can be trusted.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use net_model::Values;
use parking_lot::Mutex;

use super::integer;

/// This key holds the time when the agent answered, in nanoseconds since 1970.
pub(super) const LAST_TIME: &str = "lastTime";
/// How often this machine's clock has jumped. A result has it only once that has happened.
const CLOCK_STEPS: &str = "clockSteps";

/// The two clocks are not read at quite the same moment.
const LEAST_STEP: SignedDuration = SignedDuration::from_secs(1);

/// Counts the steps of the wall clock against the monotonic one. A suspend shows as a step too.
#[derive(Default)]
pub(in crate::snmp) struct Clock(Mutex<Readings>);

#[derive(Default)]
struct Readings {
    last: Option<(Timestamp, Instant)>,
    steps: i64,
}

impl Clock {
    pub(super) fn stamp(&self, result: &mut Values) {
        self.0
            .lock()
            .stamp(result, Timestamp::now(), Instant::now());
    }
}

impl Readings {
    fn stamp(&mut self, result: &mut Values, time: Timestamp, instant: Instant) {
        if let Some((last_time, last_instant)) = self.last.replace((time, instant))
            && let Ok(passed) = SignedDuration::try_from(instant - last_instant)
        {
            self.steps += i64::from((time.duration_since(last_time) - passed).abs() >= LEAST_STEP);
        }
        result.set(LAST_TIME, time.as_nanosecond() as i64);
        if self.steps > 0 {
            result.set(CLOCK_STEPS, self.steps);
        }
    }
}

/// The keys that [`Clock::stamp`] sets.
pub(super) const KEYS: [&str; 2] = [LAST_TIME, CLOCK_STEPS];

/// `None` without an earlier reading, or if this machine's clock has jumped since.
pub(super) fn elapsed(previous: &Values, current: &Values) -> Option<Duration> {
    let nanoseconds = integer(current, LAST_TIME)?.checked_sub(integer(previous, LAST_TIME)?)?;
    let is_steady = previous.get(CLOCK_STEPS) == current.get(CLOCK_STEPS);
    (is_steady && nanoseconds > 0).then(|| Duration::from_nanos(nanoseconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_of_the_wall_clock_either_way_spoils_one_interval() {
        let (mut readings, start) = (Readings::default(), Instant::now());
        let stamps = [(1000, 0), (1060, 60), (9000, 120), (9060, 180), (9090, 240)];
        let results = stamps.map(|(wall, steady)| {
            let (mut result, time) = (Values::default(), Timestamp::from_second(wall).unwrap());
            readings.stamp(&mut result, time, start + Duration::from_secs(steady));
            result
        });
        let seconds = results
            .windows(2)
            .map(|it| Some(elapsed(&it[0], &it[1])?.as_secs()));
        assert_eq!(Vec::from_iter(seconds), [Some(60), None, Some(60), None]);
    }
}
