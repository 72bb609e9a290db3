//! What two readings of an agent's clock or counter say of the time between them. Pure.

mod speed;
mod twins;

use std::time::Duration;

pub use self::speed::{BITS_PER_PACKET, Speed, capacity, is_capped, link_speed};
pub use self::twins::{Count, Width};

/// How many values a Counter32 has.
const RANGE: u64 = 1 << 32;

/// An agent's clock may stray from ours between two polls by this many hundredths of a second, on top
/// of a tenth of the time between them.
const CLOCK_SLACK: u64 = 6000;
/// The same for `hrSystemUptime`. It is less, since a device can reboot within a minute.
const HOST_SLACK: u64 = 1000;

/// The most hundredths of a second that an agent's clock can count in `elapsed`.
fn most_ticks(elapsed: Duration) -> u64 {
    let ticks = (elapsed.as_millis() / 10) as u64;
    ticks + CLOCK_SLACK + ticks / 10
}

/// Whether the agent restarted between two readings of `sysUpTime`, which also wraps at 497 days.
pub fn restarted(before: u32, now: u32, elapsed: Duration) -> bool {
    let advance = u64::from(now.wrapping_sub(before));
    if now < before {
        advance > most_ticks(elapsed)
    } else {
        // Younger than the last poll. A clock that stands still says nothing.
        let ticks = (elapsed.as_millis() / 10) as u64;
        advance > 0 && u64::from(now) + CLOCK_SLACK + ticks / 10 < ticks
    }
}

/// An agent's two clocks, as it gave them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uptimes {
    /// The value of `sysUpTime`, which starts with the agent.
    pub agent: Option<u32>,
    /// The value of `hrSystemUptime`, which starts with the device. Windows counts it in milliseconds.
    pub host: Option<u32>,
}

/// After either kind of restart, counters and `ifLastChange` cannot be compared with earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restart {
    /// The device itself went on: `hrSystemUptime` shows it, or `sysUpTime` went back and is still
    /// older than the last reading.
    Agent,
    /// The device rebooted, or has no second clock to say otherwise.
    Device,
}

impl Uptimes {
    /// `elapsed` is zero if it is unknown.
    pub fn restart_since(self, before: Uptimes, elapsed: Duration) -> Option<Restart> {
        let host_went_on = before.host.zip(self.host).map(|(before, now)| {
            let ticks = (elapsed.as_millis() / 10) as u64;
            let advance = u64::from(now.wrapping_sub(before));
            let keeps_pace =
                |pace: u64| (advance / pace).abs_diff(ticks) <= HOST_SLACK + ticks / 10;
            let is_older = now > before && u64::from(now) / 10 > ticks + HOST_SLACK;
            advance > 0 && (keeps_pace(1) || keeps_pace(10) || is_older)
        });
        let (before, now) = (before.agent.zip(self.agent)).or(before.host.zip(self.host))?;
        let is_too_old = !elapsed.is_zero()
            && (self.agent).is_some_and(|ticks| u64::from(ticks) > most_ticks(elapsed));
        match restarted(before, now, elapsed) {
            false => None,
            true if is_too_old || host_went_on == Some(true) => self.agent.map(|_| Restart::Agent),
            true => Some(Restart::Device),
        }
    }
}

/// What two readings of a counter of octets say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OctetGrowth {
    /// The growth is `None` if it cannot be known, as when the counter had the time to go all the way round.
    pub octets: Option<u64>,
    /// The link seems to have carried more than its speed, and so must be read more often.
    pub exceeds_speed: bool,
}

pub fn octet_growth(
    before: u64,
    now: u64,
    width: Width,
    speed: Speed,
    elapsed: Duration,
) -> OctetGrowth {
    let exceeds_speed =
        width == Width::Bits32 && speed.is_exceeded_by(now.wrapping_sub(before) % RANGE, elapsed);
    let is_certain = match width {
        Width::Bits32 => now == before || elapsed < speed.or_exceeded(exceeds_speed).wrap_time(),
        // Some wrap at 32 bits. One that grows this fast soon shows it, by falling or by passing them.
        Width::Bits64 => {
            now >= RANGE
                || now.saturating_sub(before) < RANGE / 4
                || elapsed < speed.wrap_time().max(Speed::default().wrap_time())
        }
    };
    let most = speed.capacity(elapsed) / 8.0;
    OctetGrowth {
        octets: growth(before, now, width, Some(most)).filter(|_| is_certain),
        exceeds_speed,
    }
}

/// Returns by how much a counter grew, if that can be known. `most` is all that the link could have
/// carried meanwhile, if its speed is known.
pub fn growth(before: u64, now: u64, width: Width, most: Option<f64>) -> Option<u64> {
    if now >= before {
        return Some(now - before);
    }
    // A Counter64 cannot wrap within a poll interval, so a decrease means that it was reset.
    let wrapped = (now + RANGE)
        .checked_sub(before)
        .filter(|_| width == Width::Bits32)?;
    (wrapped as f64 <= most?).then_some(wrapped)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    #[test]
    fn the_wrap_at_497_days_is_no_restart() {
        assert!(!restarted(u32::MAX - 1000, 5000, MINUTE));
        assert!(restarted(u32::MAX - 8_640_000, 5000, MINUTE));
    }

    #[test]
    fn a_restart_shows_even_if_the_uptime_grew() {
        assert!(restarted(1000, 50_000, 60 * MINUTE));
        assert!(!restarted(1000, 361_000, 60 * MINUTE));
        assert!(!restarted(1000, 1000, 60 * MINUTE));
    }

    #[test]
    fn a_counter32_wrap_is_corrected_only_if_the_link_could_carry_it() {
        let before = u64::from(u32::MAX) - 99;
        assert_eq!(growth(before, 900, Width::Bits32, Some(1000.0)), Some(1000));
        assert_eq!(growth(before, 900, Width::Bits32, Some(999.0)), None);
        assert_eq!(growth(before, 900, Width::Bits32, None), None);
    }

    #[test]
    fn only_the_agent_restarted_if_the_hosts_clock_kept_pace() {
        let restart = |before, now| {
            let uptimes = |agent, host| Uptimes {
                agent: Some(agent),
                host,
            };
            uptimes(700, now).restart_since(uptimes(900_000, before), MINUTE)
        };
        let (agent, device) = (Some(Restart::Agent), Some(Restart::Device));
        assert_eq!(restart(Some(950_000), Some(956_000)), agent);
        assert_eq!(restart(Some(u32::MAX - 1000), Some(59_000)), agent);
        assert_eq!(restart(Some(950_000), Some(2000)), device);
        assert_eq!(restart(Some(3000), Some(4000)), device);
        assert_eq!(restart(Some(0), Some(0)), device);
        assert_eq!(restart(None, None), device);
    }

    #[test]
    fn an_uptime_that_steps_back_and_is_older_than_the_last_reading_is_no_reboot() {
        let uptimes = |ticks| Uptimes {
            agent: Some(ticks),
            host: None,
        };
        let restart = |elapsed| uptimes(4_646_000).restart_since(uptimes(5_000_000), elapsed);
        assert_eq!(restart(MINUTE), Some(Restart::Agent));
        assert_eq!(restart(24 * 60 * MINUTE), Some(Restart::Device));
        assert_eq!(restart(Duration::ZERO), Some(Restart::Device));
    }

    #[test]
    fn a_counter32_that_had_time_to_go_round_says_nothing() {
        let gigabit = Speed::new(Some(1_000_000_000), false, false);
        let grown = |now, elapsed| octet_growth(5, now, Width::Bits32, gigabit, elapsed).octets;
        assert_eq!(grown(105, MINUTE), None);
        assert_eq!(grown(5, MINUTE), Some(0));
        assert_eq!(grown(105, gigabit.sampling_period()), Some(100));
    }

    #[test]
    fn a_counter64_never_wraps() {
        assert_eq!(growth(5000, 900, Width::Bits64, Some(f64::MAX)), None);
        assert_eq!(growth(900, 5000, Width::Bits64, None), Some(4100));
    }
}
