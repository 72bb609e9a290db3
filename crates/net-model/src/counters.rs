//! What two readings of an agent's clock or counter say of the time between them. Pure.

use std::time::Duration;

/// In hundredths of a second: how far an agent's clock may stray from ours between two polls, on
/// top of a tenth of that time.
const CLOCK_SLACK: u64 = 6000;
/// The same for `hrSystemUptime`. It is less, since a device can reboot within a minute.
const HOST_SLACK: u64 = 1000;
/// In bits a second, for a link that does not tell its speed.
const ASSUMED_SPEED: u64 = 1_000_000_000;

/// Whether the agent restarted between two readings of `sysUpTime`, which also wraps at 497 days.
pub fn restarted(before: u32, now: u32, elapsed: Duration) -> bool {
    let elapsed = (elapsed.as_millis() / 10) as u64;
    let slack = CLOCK_SLACK + elapsed / 10;
    let advance = u64::from(now.wrapping_sub(before));
    if now < before {
        advance > elapsed + slack
    } else {
        // Younger than the last poll. A clock that stands still says nothing.
        advance > 0 && u64::from(now) + slack < elapsed
    }
}

/// An agent's two clocks, as it gave them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uptimes {
    /// `sysUpTime`, which starts with the agent.
    pub agent: Option<u32>,
    /// `hrSystemUptime`, which starts with the device. Windows counts it in milliseconds.
    pub host: Option<u32>,
}

/// After either kind, counters and `ifLastChange` cannot be compared with earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restart {
    /// `hrSystemUptime` shows that the device itself went on.
    Agent,
    /// The device rebooted, or has no second clock to say otherwise.
    Device,
}

impl Uptimes {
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
        match (restarted(before, now, elapsed), host_went_on) {
            (false, _) => None,
            (true, Some(true)) => self.agent.map(|_| Restart::Agent),
            (true, _) => Some(Restart::Device),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Bits32,
    Bits64,
}

/// The one to believe of a Counter64 and its 32-bit twin. Some agents leave the first at 0.
pub fn live_counter(wide: Option<u64>, narrow: Option<u64>) -> Option<(u64, Width)> {
    match (wide, narrow) {
        (None, Some(narrow)) | (Some(0), Some(narrow @ 1..)) => Some((narrow, Width::Bits32)),
        _ => Some((wide?, Width::Bits64)),
    }
}

/// The shortest time in which a link can take a Counter32 of octets all the way round.
pub fn wrap_time(speed_bps: Option<u64>) -> Duration {
    let octets_per_second = capacity(speed_bps.unwrap_or(ASSUMED_SPEED).max(1), 1.0) / 8.0;
    Duration::from_secs_f64(f64::from(u32::MAX) / octets_per_second)
}

/// How often a link's Counter32 of octets must be read. It leaves room for a late or cached answer.
pub fn sampling_period(speed_bps: Option<u64>) -> Duration {
    wrap_time(speed_bps).mul_f64(0.65)
}

/// As [`growth`], for octets. It is `None` also if a Counter32 had the time to go all the way round,
/// unless it stands exactly where it stood.
pub fn octet_growth(
    before: u64,
    now: u64,
    width: Width,
    speed_bps: Option<u64>,
    elapsed: Duration,
) -> Option<u64> {
    let most = speed_bps.map(|speed| capacity(speed, elapsed.as_secs_f64()) / 8.0);
    let is_certain = width == Width::Bits64 || now == before || elapsed < wrap_time(speed_bps);
    growth(before, now, width, most).filter(|_| is_certain)
}

/// By how much a counter grew, if that can be known. `most` is all that the link could have carried
/// meanwhile, if its speed is known.
pub fn growth(before: u64, now: u64, width: Width, most: Option<f64>) -> Option<u64> {
    if now >= before {
        return Some(now - before);
    }
    // A Counter64 cannot wrap within a poll interval, so a decrease means that it was reset.
    let wrapped = (now + (1 << 32))
        .checked_sub(before)
        .filter(|_| width == Width::Bits32)?;
    (wrapped as f64 <= most?).then_some(wrapped)
}

/// A minimal Ethernet frame. It bounds how fast packets and errors can be counted.
pub const BITS_PER_PACKET: f64 = 512.0;

/// In bits. Agents refresh their counters only now and then, so a full link can seem a little fuller.
pub fn capacity(speed_bps: u64, seconds: f64) -> f64 {
    speed_bps as f64 * seconds * 1.1
}

/// In bits a second. `ifSpeed` stops at 4.3 billion, or wraps there, and `ifHighSpeed` counts whole millions.
pub fn link_speed(if_speed: Option<u64>, if_high_speed: Option<u64>) -> Option<u64> {
    const CEILING: u64 = u32::MAX as u64;
    let low = if_speed.filter(|speed| (1..CEILING).contains(speed));
    // Some agents give bits a second in both.
    let millions = if_high_speed.filter(|millions| *millions > 0 && Some(*millions) != low);
    let high = millions.map(|millions| millions.saturating_mul(1_000_000));
    high.filter(|speed| *speed > CEILING).or(low).or(high)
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
    fn a_speed_is_exact_where_it_can_be_and_never_capped() {
        assert_eq!(link_speed(Some(1_544_000), Some(2)), Some(1_544_000));
        assert_eq!(
            link_speed(Some(u32::MAX.into()), Some(10_000)),
            Some(10_000_000_000)
        );
        assert_eq!(
            link_speed(Some(1_410_065_408), Some(10_000)),
            Some(10_000_000_000)
        );
        assert_eq!(
            link_speed(Some(100_000_000), Some(100_000_000)),
            Some(100_000_000)
        );
        assert_eq!(link_speed(Some(u32::MAX.into()), None), None);
        assert_eq!(link_speed(Some(0), Some(0)), None);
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
    fn a_counter64_at_zero_gives_way_to_a_twin_that_counts() {
        assert_eq!(live_counter(Some(0), Some(7)), Some((7, Width::Bits32)));
        assert_eq!(live_counter(Some(0), Some(0)), Some((0, Width::Bits64)));
        assert_eq!(live_counter(Some(9), Some(7)), Some((9, Width::Bits64)));
        assert_eq!(live_counter(None, Some(0)), Some((0, Width::Bits32)));
    }

    #[test]
    fn a_counter32_that_had_time_to_go_round_says_nothing() {
        let gigabit = Some(1_000_000_000);
        let grown = |now, elapsed| octet_growth(5, now, Width::Bits32, gigabit, elapsed);
        assert_eq!(grown(105, MINUTE), None);
        assert_eq!(grown(5, MINUTE), Some(0));
        assert_eq!(grown(105, sampling_period(gigabit)), Some(100));
    }

    #[test]
    fn a_counter64_never_wraps() {
        assert_eq!(growth(5000, 900, Width::Bits64, Some(f64::MAX)), None);
        assert_eq!(growth(900, 5000, Width::Bits64, None), Some(4100));
    }
}
