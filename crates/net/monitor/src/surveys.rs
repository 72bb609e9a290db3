//! What was collected from devices, in memory.

use std::collections::{HashMap, HashSet};

use std::time::Duration;

use jiff::Timestamp;
use net_model::{Device, DeviceId, Survey, SurveyPart};
use parking_lot::{Mutex, MutexGuard};

/// How far ahead of this one the clock of another monitor may be, and still be believed.
const MOST_CLOCK_LEAD: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(crate) struct Surveys {
    pub(crate) by_device: HashMap<DeviceId, Survey>,
    /// The agents that gave no answer after their last failed reading.
    pub(crate) unreached: HashSet<DeviceId>,
    pub(crate) unsaved: HashSet<(DeviceId, SurveyPart)>,
    /// Grows with each change that may bear on the topology.
    pub(crate) edition: u64,
}

impl Surveys {
    pub(crate) fn take_newer(&mut self, stored: HashMap<DeviceId, Survey>, now: Timestamp) {
        let latest = now + MOST_CLOCK_LEAD;
        for (id, stored) in stored {
            let survey = self.by_device.entry(id).or_default();
            let had_interfaces = survey.interfaces.is_some();
            let newer = survey.take_newer(&stored, latest);
            self.edition += u64::from(
                newer
                    .iter()
                    .any(|part| *part != SurveyPart::Interfaces || !had_interfaces),
            );
        }
    }

    /// `change` must touch no other part.
    pub(crate) fn update(
        &mut self,
        id: DeviceId,
        part: SurveyPart,
        change: impl FnOnce(&mut Survey),
    ) {
        let survey = self.by_device.entry(id).or_default();
        let is_routine = part == SurveyPart::Interfaces && survey.interfaces.is_some();
        change(survey);
        self.edition += u64::from(!is_routine);
        self.unsaved.insert((id, part));
    }

    pub(crate) fn forget(&mut self, id: DeviceId) {
        self.unreached.remove(&id);
        self.edition += u64::from(self.by_device.remove(&id).is_some());
    }

    /// What an agent said counts only while the device has credentials.
    pub(crate) fn of_device(&self, device: &Device) -> Survey {
        let survey = self.by_device.get(&device.id).cloned().unwrap_or_default();
        match device.agent() {
            Some(_) => survey,
            None => Survey {
                paths: survey.paths,
                ..Survey::default()
            },
        }
    }
}

#[derive(Default)]
pub struct SharedSurveys(Mutex<Surveys>);

impl SharedSurveys {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Surveys> {
        self.0.lock()
    }

    pub fn of(&self, device: &Device) -> Survey {
        self.lock().of_device(device)
    }
}
