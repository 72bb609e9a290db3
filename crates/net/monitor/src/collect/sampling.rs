//! Reads just the 32-bit octet counters of fast ports, between the readings of all interfaces.

use jiff::Timestamp;
use net_model::{Device, DeviceId, InterfaceReading, OctetSamples};

use super::{Collector, Part};
use crate::schedule::Work;

/// A sample that fails is tried again after this part of its period, while it may still be in time.
const RETRIES_IN_A_PERIOD: u32 = 8;

impl Collector {
    /// Starts the samples anew, unless `reading` has kept the counts that they continue.
    pub(super) fn sample_after(
        &self,
        id: DeviceId,
        reading: &InterfaceReading,
        samples: &mut OctetSamples,
    ) {
        let Some(interval) = self.settings.interface_interval else {
            return;
        };
        if !samples.continues(reading) {
            *samples = OctetSamples::after(reading, interval);
            if let Some(period) = samples.period() {
                let wait = period.saturating_sub(self.clock.age(reading.counted));
                self.schedule
                    .run_after(Work::Collect(id, Part::Octets), wait);
            }
        }
    }

    pub(super) async fn sample_octets(&self, device: &Device) {
        let id = device.id;
        // The next reading that succeeds starts the samples again.
        if device.site != self.site || self.error(id).is_some() {
            return;
        }
        let state = self.state(id);
        let samples = &mut state.reading_interfaces.lock().await.samples;
        let reading = self.last_reading(device);
        let is_wanted = reading.is_some_and(|it| samples.continues(&it));
        let Some(period) = samples.period().filter(|_| is_wanted) else {
            return;
        };
        let started = self.clock.now();
        let retry = period / RETRIES_IN_A_PERIOD;
        let wait = match Box::pin(self.add_sample(device, samples, started)).await {
            Some(()) => period.saturating_sub(self.clock.age(started)).max(retry),
            None => retry,
        };
        self.schedule
            .run_after(Work::Collect(id, Part::Octets), wait);
    }

    async fn add_sample(
        &self,
        device: &Device,
        samples: &mut OctetSamples,
        time: Timestamp,
    ) -> Option<()> {
        let (agent, indexes) = (self.agent_of(device).await.ok()?, samples.indexes());
        let octets = agent.narrow_octets(&indexes).await.ok()?;
        for (index, octets) in indexes.into_iter().zip(octets) {
            samples.add(index, octets, time);
        }
        Some(())
    }
}
