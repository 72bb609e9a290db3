//! What was collected from devices, in memory.

use std::collections::{HashMap, HashSet};

use std::time::Duration;

use jiff::Timestamp;
use net_model::{Collected, CollectedPart, Device, DeviceId};
use parking_lot::{Mutex, MutexGuard};

/// How far ahead of this one the clock of another monitor may be, and still be believed.
const MOST_CLOCK_LEAD: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(crate) struct CollectedByDevice {
    pub(crate) by_device: HashMap<DeviceId, Collected>,
    /// The agents that gave no answer after their last failed reading.
    pub(crate) unreached: HashSet<DeviceId>,
    pub(crate) unsaved: HashSet<(DeviceId, CollectedPart)>,
    /// Grows with each change that may bear on the topology.
    pub(crate) edition: u64,
}

impl CollectedByDevice {
    pub(crate) fn take_newer(&mut self, stored: HashMap<DeviceId, Collected>, now: Timestamp) {
        let latest = now + MOST_CLOCK_LEAD;
        for (id, stored) in stored {
            let collected = self.by_device.entry(id).or_default();
            let had_interfaces = collected.interfaces.is_some();
            let newer = collected.take_newer(&stored, latest);
            self.edition += u64::from(
                newer
                    .iter()
                    .any(|part| *part != CollectedPart::Interfaces || !had_interfaces),
            );
        }
    }

    /// `change` must touch no other part.
    pub(crate) fn update(
        &mut self,
        id: DeviceId,
        part: CollectedPart,
        change: impl FnOnce(&mut Collected),
    ) {
        let collected = self.by_device.entry(id).or_default();
        let is_routine = part == CollectedPart::Interfaces && collected.interfaces.is_some();
        change(collected);
        self.edition += u64::from(!is_routine);
        self.unsaved.insert((id, part));
    }

    pub(crate) fn forget(&mut self, id: DeviceId) {
        self.unreached.remove(&id);
        self.edition += u64::from(self.by_device.remove(&id).is_some());
    }

    /// What an agent said counts only while the device has credentials.
    pub(crate) fn of_device(&self, device: &Device) -> Collected {
        let collected = self.by_device.get(&device.id).cloned().unwrap_or_default();
        match device.agent() {
            Some(_) => collected,
            None => Collected {
                paths: collected.paths,
                ..Collected::default()
            },
        }
    }
}

#[derive(Default)]
pub struct SharedCollected(Mutex<CollectedByDevice>);

impl SharedCollected {
    pub(crate) fn lock(&self) -> MutexGuard<'_, CollectedByDevice> {
        self.0.lock()
    }

    pub fn of(&self, device: &Device) -> Collected {
        self.lock().of_device(device)
    }
}
