//! Follows the 32-bit octet counters of fast ports between two readings of all interfaces.
//!
//! A gigabit link takes such a counter all the way round in half a minute, which two readings a
//! minute apart cannot show.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use crate::counters::{Speed, Width, octet_growth};
use crate::{Interface, InterfaceReading, InterfaceStatus};

/// Agents cache their counters for seconds, so more frequent samples would prove nothing.
const SHORTEST_PERIOD: Duration = Duration::from_secs(4);

#[derive(Clone, Debug, Default)]
pub struct OctetSamples {
    /// The `counted` of the reading that they continue.
    since: Timestamp,
    /// The ports, by `ifIndex`.
    ports: BTreeMap<u32, SampledPort>,
}

#[derive(Clone, Debug)]
struct SampledPort {
    speed: Speed,
    /// The directions are in and out. One is `None` if it has no Counter32.
    progress: [Option<Progress>; 2],
}

/// The last value of a counter, and how far it had grown by then since the reading.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    value: u64,
    time: Timestamp,
    /// The growth is `None` once a step could not be followed.
    pub(crate) grown: Option<u64>,
    /// Whether any step was more than the link's speed allows.
    pub(crate) exceeds_speed: bool,
}

impl Progress {
    pub(crate) fn starting(value: u64, time: Timestamp) -> Progress {
        Progress {
            value,
            time,
            grown: Some(0),
            exceeds_speed: false,
        }
    }

    pub(crate) fn advanced(
        self,
        value: u64,
        time: Timestamp,
        width: Width,
        speed: Speed,
    ) -> Progress {
        let elapsed = time.duration_since(self.time).try_into().ok();
        let step = elapsed.map(|elapsed| octet_growth(self.value, value, width, speed, elapsed));
        Progress {
            value,
            time,
            grown: step.and_then(|step| self.grown?.checked_add(step.octets?)),
            exceeds_speed: self.exceeds_speed || step.is_some_and(|step| step.exceeds_speed),
        }
    }
}

impl Interface {
    /// Whether it has a Counter32 of octets that can go round between any two samples.
    pub fn outruns_its_counters(&self) -> bool {
        (0..2).any(|way| self.narrow_octets(way).is_some())
            && self.speed().sampling_period() < SHORTEST_PERIOD
    }

    fn narrow_octets(&self, direction: usize) -> Option<u64> {
        self.counters.octets[direction].filter(|_| !self.counters.are_wide[direction])
    }
}

impl OctetSamples {
    /// Begins to follow the ports that need samples if all interfaces are read about every `interval`.
    pub fn after(reading: &InterfaceReading, interval: Duration) -> OctetSamples {
        let sampled = |it: &Interface| {
            let start = |way| Some(Progress::starting(it.narrow_octets(way)?, reading.counted));
            let port = SampledPort {
                speed: it.speed(),
                progress: [0, 1].map(start),
            };
            let is_needed = port.progress.iter().any(Option::is_some)
                && it.status != InterfaceStatus::Down
                && it.speed().wrap_time() < interval * 2
                && !it.outruns_its_counters();
            is_needed.then_some((it.index, port))
        };
        OctetSamples {
            since: reading.counted,
            ports: reading.interfaces.iter().filter_map(sampled).collect(),
        }
    }

    pub fn continues(&self, reading: &InterfaceReading) -> bool {
        self.since == reading.counted
    }

    /// How often to take a sample, if any port needs that.
    pub fn period(&self) -> Option<Duration> {
        let periods = self.ports.values().map(|it| it.speed.sampling_period());
        periods.min()
    }

    pub fn indexes(&self) -> Vec<u32> {
        self.ports.keys().copied().collect()
    }

    /// Takes `ifInOctets` and `ifOutOctets` of a port.
    pub fn add(&mut self, index: u32, octets: [Option<u64>; 2], time: Timestamp) {
        let Some(port) = self.ports.get_mut(&index) else {
            return;
        };
        for (progress, value) in port.progress.iter_mut().zip(octets) {
            if let Some((before, value)) = progress.zip(value) {
                *progress = Some(before.advanced(value, time, Width::Bits32, port.speed));
            }
        }
    }

    /// Returns `None` if that direction of the port is not sampled.
    pub(crate) fn progress(&self, index: u32, direction: usize) -> Option<Progress> {
        self.ports.get(&index)?.progress[direction]
    }
}
