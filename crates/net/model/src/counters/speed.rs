//! How fast a link can carry octets, and so how soon its Counter32 can go round.

use std::time::Duration;

const CEILING: u64 = u32::MAX as u64;

/// These three speeds, in bits a second, are what a link is taken to carry if it does not tell its
/// speed, if it has carried more than its speed, and if `ifSpeed` stands at its ceiling.
const ASSUMED: u64 = 1_000_000_000;
const ASSUMED_ONCE_EXCEEDED: u64 = 2_500_000_000;
const ASSUMED_IF_CAPPED: u64 = 10_000_000_000;
/// More bits a second than this, on a link of unknown speed, may be the remainder of far more.
const BUSY: f64 = 100e6;

/// What is known of a link's speed. Virtual interfaces make theirs up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Speed {
    stated_bps: Option<u64>,
    /// Whether the link's last traffic was more than it should carry.
    is_exceeded: bool,
}

impl Speed {
    /// The arguments come from [`link_speed`], [`is_capped`] and the last [`OctetGrowth`](super::OctetGrowth).
    pub fn new(speed_bps: Option<u64>, is_capped: bool, is_exceeded: bool) -> Speed {
        Speed {
            stated_bps: speed_bps.or(is_capped.then_some(ASSUMED_IF_CAPPED)),
            is_exceeded,
        }
    }

    pub(crate) fn or_exceeded(mut self, is_exceeded: bool) -> Speed {
        self.is_exceeded |= is_exceeded;
        self
    }

    pub(crate) fn faster(self, other: Speed) -> Speed {
        Speed {
            stated_bps: self.stated_bps.max(other.stated_bps),
            is_exceeded: self.is_exceeded || other.is_exceeded,
        }
    }

    /// The limit leaves room for counters that the agent caches.
    pub(super) fn is_exceeded_by(self, octets: u64, elapsed: Duration) -> bool {
        let most_bps = self.stated_bps.map_or(BUSY, |bps| bps as f64 * 1.5);
        octets as f64 * 8.0 > most_bps * elapsed.as_secs_f64()
    }

    /// The most bits that the link can carry in `time`.
    pub fn capacity(self, time: Duration) -> f64 {
        let least = if self.is_exceeded {
            ASSUMED_ONCE_EXCEEDED
        } else {
            1
        };
        capacity(
            self.stated_bps.unwrap_or(ASSUMED).max(least),
            time.as_secs_f64(),
        )
    }

    /// The shortest time in which the link can take a Counter32 of octets all the way round.
    pub(crate) fn wrap_time(self) -> Duration {
        let octets_per_second = self.capacity(Duration::from_secs(1)) / 8.0;
        Duration::from_secs_f64(f64::from(u32::MAX) / octets_per_second)
    }

    /// How often its Counter32 of octets must be read. It leaves room for a late or cached answer.
    pub fn sampling_period(self) -> Duration {
        self.wrap_time().mul_f64(0.65)
    }
}

/// Whether `ifSpeed` only says that the link is faster than it can tell.
pub fn is_capped(if_speed: Option<u64>) -> bool {
    if_speed == Some(CEILING)
}

/// A minimal Ethernet frame. It bounds how fast packets and errors can be counted.
pub const BITS_PER_PACKET: f64 = 512.0;

/// The most bits that a link carries in that time. Agents refresh their counters only now and then, so a full link can seem a little fuller.
pub fn capacity(speed_bps: u64, seconds: f64) -> f64 {
    speed_bps as f64 * seconds * 1.1
}

/// The speed in bits a second. `ifSpeed` stops at 4.3 billion, or wraps there, and `ifHighSpeed` counts whole millions.
pub fn link_speed(if_speed: Option<u64>, if_high_speed: Option<u64>) -> Option<u64> {
    let low = if_speed.filter(|speed| (1..CEILING).contains(speed));
    // Some agents give bits a second in both.
    let millions = if_high_speed.filter(|millions| *millions > 0 && Some(*millions) != low);
    let high = millions.map(|millions| millions.saturating_mul(1_000_000));
    high.filter(|speed| *speed > CEILING).or(low).or(high)
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
