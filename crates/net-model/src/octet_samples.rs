//! Follows the 32-bit octet counters of fast ports between two readings of all interfaces.
//!
//! A gigabit link takes such a counter all the way round in half a minute, which two readings a
//! minute apart cannot show.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use crate::counters::{Width, octet_growth, sampling_period, wrap_time};
use crate::{Interface, InterfaceReading, InterfaceStatus};

/// Agents cache their counters for seconds, so more frequent samples would prove nothing.
const SHORTEST_PERIOD: Duration = Duration::from_secs(4);

#[derive(Clone, Debug, Default)]
pub struct OctetSamples {
    /// The `counted` of the reading that they continue.
    since: Timestamp,
    /// By `ifIndex`.
    ports: BTreeMap<u32, SampledPort>,
}

#[derive(Clone, Debug)]
struct SampledPort {
    speed_bps: Option<u64>,
    /// In and out. A direction is `None` if it has no Counter32, or its growth is no longer known.
    progress: [Option<Progress>; 2],
}

/// The last value of a counter, and how far it had grown by then since the reading.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    value: u64,
    time: Timestamp,
    pub(crate) grown: u64,
}

impl Progress {
    pub(crate) fn starting(value: u64, time: Timestamp) -> Progress {
        Progress {
            value,
            time,
            grown: 0,
        }
    }

    pub(crate) fn advanced(
        self,
        value: u64,
        time: Timestamp,
        width: Width,
        speed_bps: Option<u64>,
    ) -> Option<Progress> {
        let elapsed = time.duration_since(self.time).try_into().ok()?;
        let step = octet_growth(self.value, value, width, speed_bps, elapsed)?;
        Some(Progress {
            value,
            time,
            grown: self.grown.checked_add(step)?,
        })
    }
}

impl Interface {
    /// Whether it has a Counter32 of octets that can go round between any two samples.
    pub fn outruns_its_counters(&self) -> bool {
        (0..2).any(|way| self.narrow_octets(way).is_some())
            && sampling_period(self.speed_bps) < SHORTEST_PERIOD
    }

    fn narrow_octets(&self, direction: usize) -> Option<u64> {
        self.counters.octets[direction].filter(|_| !self.counters.are_wide[direction])
    }
}

impl OctetSamples {
    /// For the ports that need samples if all interfaces are read about every `interval`.
    pub fn after(reading: &InterfaceReading, interval: Duration) -> OctetSamples {
        let sampled = |it: &Interface| {
            let start = |way| Some(Progress::starting(it.narrow_octets(way)?, reading.counted));
            let port = SampledPort {
                speed_bps: it.speed_bps,
                progress: [0, 1].map(start),
            };
            let is_needed = port.progress.iter().any(Option::is_some)
                && it.status != InterfaceStatus::Down
                && wrap_time(it.speed_bps) < interval * 2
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
        let periods = self.ports.values().map(|it| sampling_period(it.speed_bps));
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
                *progress = before.advanced(value, time, Width::Bits32, port.speed_bps);
            }
        }
    }

    /// `None` if the port is not sampled, and `Some(None)` if a sample could not be followed.
    pub(crate) fn progress(&self, index: u32, direction: usize) -> Option<Option<Progress>> {
        Some(self.ports.get(&index)?.progress[direction])
    }
}
