//! Tells a replayed v3 trap from that of a sender which restarted and did not count its boots.
//!
//! RFC 3414, section 3.2, step 7b, refuses both. Here a trap that fails that test still passes if
//! a restart since the sender's last trap explains its clock, and the same bytes never came before.

use std::sync::Arc;
use std::time::Instant;

use async_snmp::v3::{MAX_ENGINE_TIME, TIME_WINDOW, UsmSecurityParams};
use parking_lot::Mutex;

use crate::snmp::recent::Recent;

/// Every digest is at least this long (RFC 3414, section 6.3.1).
const DIGEST_BYTES: usize = 12;

/// Only authenticated traps come here, so no stranger can push an entry out.
#[derive(Default)]
pub(super) struct SenderClocks {
    by_engine: Recent<Vec<u8>, Arc<Mutex<Option<Sender>>>>,
    digests: Recent<[u8; DIGEST_BYTES], bool>,
}

impl SenderClocks {
    pub(super) fn admit(&self, trap: &UsmSecurityParams, now: Instant) -> bool {
        let clock = Clock {
            boots: trap.engine_boots(),
            time: trap.engine_time(),
            read: now,
        };
        let Some(digest) = trap.auth_params().first_chunk() else {
            return false;
        };
        let is_repeat = self.digests.replace(digest, true);
        let sender = self.by_engine.get_or_default(&trap.engine_id().to_vec());
        let mut sender = sender.lock();
        clock.boots < MAX_ENGINE_TIME
            && (sender.get_or_insert(Sender::new(clock))).admit(clock, is_repeat)
    }
}

#[derive(Clone, Copy)]
struct Clock {
    boots: u32,
    time: u32,
    read: Instant,
}

impl Clock {
    fn seconds_until(&self, later: &Clock) -> u32 {
        (later.read - self.read).as_secs() as u32
    }

    /// What this clock should show by the time that `later` was read.
    fn time_at(&self, later: &Clock) -> u32 {
        self.time.saturating_add(self.seconds_until(later))
    }
}

struct Sender {
    /// The clock that the RFC keeps. It never goes back, so a restart makes no old trap timely.
    highest: Clock,
    /// The clock of the last trap that was admitted.
    last: Clock,
}

impl Sender {
    fn new(clock: Clock) -> Sender {
        Sender {
            highest: clock,
            last: clock,
        }
    }

    fn admit(&mut self, clock: Clock, is_repeat: bool) -> bool {
        let Sender { highest, last } = *self;
        let earliest = highest.time_at(&clock).saturating_sub(TIME_WINDOW);
        let is_timely = (clock.boots, clock.time) >= (highest.boots, earliest);
        let silence = last.seconds_until(&clock);
        // Net-SNMP's `snmptrap` sends boots of 1, and the machine's uptime in hundredths of a second.
        let may_run_fast = clock.boots == 1;
        let least_uptime = clock.time / if may_run_fast { 100 } else { 1 };
        let has_restarted = least_uptime <= silence.saturating_add(TIME_WINDOW);
        let expected = last.time_at(&clock);
        // A cheap clock drifts, by far less than a hundredth.
        let is_steady = clock.time.abs_diff(expected) <= TIME_WINDOW + silence / 100;
        let goes_on =
            clock.boots == last.boots && (is_steady || may_run_fast && clock.time > expected);
        let is_admitted = is_timely || !is_repeat && (has_restarted || goes_on);
        if is_admitted && !is_repeat {
            self.last = clock;
        }
        if (clock.boots, clock.time) > (highest.boots, highest.time) {
            self.highest = clock;
        }
        is_admitted
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Each trap is the second of its arrival, its boots, its time and whether it is admitted.
    /// Traps with the same clock have the same digest.
    #[track_caller]
    fn check(traps: &[(u64, u32, u32, bool)]) {
        let (clocks, start) = (SenderClocks::default(), Instant::now());
        for &(second, boots, time, expected) in traps {
            let digest = [boots, time, 0].map(u32::to_be_bytes).concat();
            let trap = UsmSecurityParams::new(&b"engine"[..], boots, time, &b"user"[..]).unwrap();
            let trap = trap.with_auth_params(digest).unwrap();
            let is_admitted = clocks.admit(&trap, start + Duration::from_secs(second));
            assert_eq!(is_admitted, expected, "at {second} s");
        }
    }

    #[test]
    fn a_sender_that_forgets_its_boots_is_heard_after_each_restart() {
        check(&[
            (0, 7, 900_000, true),
            (5000, 1, 4000, true),
            (5010, 1, 4010, true),
            (90_000, 1, 89_000, true),
            (90_100, 1, 30, true),
        ]);
    }

    #[test]
    fn a_sender_that_counts_hundredths_of_a_second_is_heard_after_a_restart() {
        check(&[
            (0, 1, 86_400_000, true),
            (65, 1, 6000, true),
            (70, 1, 6500, true),
            (605, 1, 60_000, true),
            (606, 1, 6500, false),
        ]);
    }

    #[test]
    fn a_replay_is_refused_from_before_a_restart_and_from_after_it() {
        check(&[
            (0, 1, 900_000, true),
            (200, 1, 20, true),
            (201, 1, 900_000, false),
            (202, 1, 20, false),
            (500, 1, 320, true),
        ]);
    }

    #[test]
    fn an_old_clock_that_no_restart_explains_is_refused() {
        check(&[
            (0, 5, 900_000, true),
            (10, 5, 800_000, false),
            (20, 4, 900_020, false),
            (30, 5, 900_030, true),
        ]);
    }
}
