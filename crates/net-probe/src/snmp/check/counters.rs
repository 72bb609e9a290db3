//! What two readings of an agent's clock or counter say of the time between them. Pure.

use std::time::Duration;

/// In hundredths of a second: how far an agent's clock may stray from ours between two polls, on
/// top of a tenth of that time.
const CLOCK_SLACK: u64 = 6000;

/// Whether the agent restarted between two readings of `sysUpTime`, which also wraps at 497 days.
pub(super) fn restarted(before: u32, now: u32, elapsed: Duration) -> bool {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Width {
    Bits32,
    Bits64,
}

/// By how much a counter grew, if that can be known. `most` is all that the link could have carried
/// meanwhile, if its speed is known.
pub(super) fn growth(before: u64, now: u64, width: Width, most: Option<f64>) -> Option<u64> {
    if now >= before {
        return Some(now - before);
    }
    // A Counter64 cannot wrap within a poll interval, so a decrease means that it was reset.
    let wrapped = (now + (1 << 32))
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
    fn a_counter64_never_wraps() {
        assert_eq!(growth(5000, 900, Width::Bits64, Some(f64::MAX)), None);
        assert_eq!(growth(900, 5000, Width::Bits64, None), Some(4100));
    }
}
