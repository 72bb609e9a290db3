//! The mode `traffic`. A result holds the counters that the next poll's rates start from.

use std::time::Duration;

use net_model::counters::{
    BITS_PER_PACKET, Width, capacity, growth, link_speed, live_counter, octet_growth,
    sampling_period,
};
use net_model::{Measurement, Values, Verdict};

use super::clock::{self, elapsed};
use super::interface::{absent, basic, extended};
use super::uptime::{UPTIME, agent_clock, restart};
use super::{Object, integer};

const SPEED: &str = "ifSpeed";
const HIGH_SPEED: &str = "ifHighSpeed";
const DISCONTINUITY: &str = "ifCounterDiscontinuityTime";

/// Agents refresh their counters only every few seconds, so more frequent polls would measure that.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(5);

/// A key, and its column in `ifTable` or in `ifXTable`.
#[derive(Clone, Copy)]
enum Column {
    Basic(&'static str, u32),
    Extended(&'static str, u32),
}

use Column::{Basic, Extended};

impl Column {
    fn key(self) -> &'static str {
        let (Basic(key, _) | Extended(key, _)) = self;
        key
    }

    fn at(self, index: u32) -> Object {
        match self {
            Basic(key, column) => basic(key, column, index),
            Extended(key, column) => extended(key, column, index),
        }
    }
}

/// A Counter32, and its 64-bit twin if there is one.
struct Counter(Column, Option<Column>);

impl Counter {
    /// The key, the value and the width of the twin to believe.
    fn live(&self, read: &Values) -> Option<(&'static str, u64, Width)> {
        let Counter(narrow, wide) = *self;
        let value = |column: Column| integer(read, column.key());
        let (count, width) = live_counter(wide.and_then(value), value(narrow))?;
        let column = wide.filter(|_| width == Width::Bits64).unwrap_or(narrow);
        Some((column.key(), count, width))
    }
}

/// A rate is the growth of a sum of counters.
pub(super) struct Rate {
    pub(super) key: &'static str,
    counts_octets: bool,
    counters: &'static [Counter],
    /// The older sum of all counters but the first, for an agent that keeps only that.
    non_unicast: Option<Counter>,
}

pub(super) const RATES: [Rate; 5] = [
    Rate {
        key: "bps",
        counts_octets: true,
        counters: &[Counter(
            Basic("ifInOctets", 10),
            Some(Extended("ifHCInOctets", 6)),
        )],
        non_unicast: None,
    },
    Rate {
        key: "obps",
        counts_octets: true,
        counters: &[Counter(
            Basic("ifOutOctets", 16),
            Some(Extended("ifHCOutOctets", 10)),
        )],
        non_unicast: None,
    },
    Rate {
        key: "pps",
        counts_octets: false,
        counters: &[
            Counter(
                Basic("ifInUcastPkts", 11),
                Some(Extended("ifHCInUcastPkts", 7)),
            ),
            Counter(
                Extended("ifInMulticastPkts", 2),
                Some(Extended("ifHCInMulticastPkts", 8)),
            ),
            Counter(
                Extended("ifInBroadcastPkts", 3),
                Some(Extended("ifHCInBroadcastPkts", 9)),
            ),
        ],
        non_unicast: Some(Counter(Basic("ifInNUcastPkts", 12), None)),
    },
    Rate {
        key: "opps",
        counts_octets: false,
        counters: &[
            Counter(
                Basic("ifOutUcastPkts", 17),
                Some(Extended("ifHCOutUcastPkts", 11)),
            ),
            Counter(
                Extended("ifOutMulticastPkts", 4),
                Some(Extended("ifHCOutMulticastPkts", 12)),
            ),
            Counter(
                Extended("ifOutBroadcastPkts", 5),
                Some(Extended("ifHCOutBroadcastPkts", 13)),
            ),
        ],
        non_unicast: Some(Counter(Basic("ifOutNUcastPkts", 18), None)),
    },
    Rate {
        key: "eps",
        counts_octets: false,
        counters: &[
            Counter(Basic("ifInErrors", 14), None),
            Counter(Basic("ifOutErrors", 20), None),
        ],
        non_unicast: None,
    },
];

/// Version 1 has no Counter64.
pub(super) fn objects(index: u32, with_wide: bool) -> Vec<Object> {
    let mut objects = vec![
        agent_clock(),
        basic(SPEED, 5, index),
        extended(HIGH_SPEED, 15, index),
        extended(DISCONTINUITY, 19, index),
    ];
    for rate in &RATES {
        for Counter(narrow, wide) in rate.counters.iter().chain(&rate.non_unicast) {
            objects.push(narrow.at(index));
            objects.extend(wide.filter(|_| with_wide).map(|wide| wide.at(index)));
        }
    }
    objects
}

/// How often a port must be read so that its octets cannot go round unseen, if that can be done.
pub(super) fn longest_interval(result: &Values) -> Option<Duration> {
    let period = Duration::from_secs(sampling_period(speed(result)).as_secs());
    (has_narrow_octets(result) && period >= SHORTEST_INTERVAL).then_some(period)
}

fn has_narrow_octets(read: &Values) -> bool {
    let octets = RATES.iter().filter(|rate| rate.counts_octets);
    (octets.flat_map(|rate| rate.live(read))).any(|(.., width)| width == Width::Bits32)
}

fn speed(read: &Values) -> Option<u64> {
    link_speed(integer(read, SPEED), integer(read, HIGH_SPEED))
}

pub(super) fn judge(read: &Values, previous: &Values, index: u32) -> Measurement {
    let counters = RATES.iter().flat_map(|rate| rate.live(read));
    let mut keys = Vec::from_iter(counters.map(|(key, ..)| key));
    if keys.is_empty() {
        return absent(index, "counters");
    }
    keys.extend([UPTIME, DISCONTINUITY]);
    keys.extend(clock::KEYS);
    if has_narrow_octets(read) {
        keys.extend([SPEED, HIGH_SPEED]);
    }
    let mut values = Values::default();
    for key in keys {
        if let Some(value) = read.get(key) {
            values.set(key, value.clone());
        }
    }
    let was_reset =
        restart(previous, read).is_some() || previous.get(DISCONTINUITY) != read.get(DISCONTINUITY);
    if let Some(elapsed) = elapsed(previous, read).filter(|_| !was_reset) {
        for rate in &RATES {
            if let Some(per_second) = rate.between(previous, read, elapsed) {
                values.set(rate.key, per_second);
            }
        }
    }
    Measurement {
        values,
        verdict: Verdict::Passed,
    }
}

impl Rate {
    pub(super) fn has_counters(&self, result: &Values) -> bool {
        !self.live(result).is_empty()
    }

    /// Those of its counters that the agent keeps.
    fn live(&self, read: &Values) -> Vec<(&'static str, u64, Width)> {
        let live =
            |counters: &[Counter]| Vec::from_iter(counters.iter().filter_map(|it| it.live(read)));
        let (first, others) = self.counters.split_at(1);
        let (mut others, sum) = (live(others), live(self.non_unicast.as_slice()));
        let counts = |live: &[(_, u64, _)]| live.iter().any(|(_, count, _)| *count > 0);
        if others.is_empty() || counts(&sum) && !counts(&others) {
            others = sum;
        }
        [live(first), others].concat()
    }

    fn between(&self, previous: &Values, read: &Values, elapsed: Duration) -> Option<f64> {
        let (speed, seconds) = (speed(read), elapsed.as_secs_f64());
        let most_packets = speed.map(|speed| capacity(speed, seconds) / BITS_PER_PACKET);
        let mut total = None;
        for (key, now, width) in self.live(read) {
            let before = integer(previous, key)?;
            *total.get_or_insert(0.0) += if self.counts_octets {
                octet_growth(before, now, width, speed, elapsed)? as f64 * 8.0
            } else {
                growth(before, now, width, most_packets)? as f64
            };
        }
        Some((total? / seconds * 1000.0).round() / 1000.0)
    }
}
