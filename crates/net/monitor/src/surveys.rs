//! What was collected from devices, in memory, and its way to the store.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use net_model::{Device, DeviceId, Survey, SurveyPart};
use net_store::{Change, PackedSurvey};

use crate::Monitor;

/// A reading that is lost with the process is simply taken again.
const SAVE_INTERVAL: Duration = Duration::from_secs(5);
/// How far ahead of this one the clock of another monitor may be, and still be believed.
const MOST_CLOCK_LEAD: Duration = Duration::from_secs(3600);
const PARTS_IN_A_COMMIT: usize = 1024;

#[derive(Default)]
pub(crate) struct Surveys {
    pub(crate) by_device: HashMap<DeviceId, Survey>,
    /// The agents that gave no answer after their last failed reading.
    pub(crate) unreached: HashSet<DeviceId>,
    unsaved: HashSet<(DeviceId, SurveyPart)>,
    /// Grows with each change that may bear on the topology.
    pub(crate) edition: u64,
}

impl Surveys {
    pub(crate) fn take_newer(&mut self, stored: HashMap<DeviceId, Survey>) {
        let latest = Timestamp::now() + MOST_CLOCK_LEAD;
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

    /// What its agent said, and the paths to its node.
    pub(crate) fn of_device(&self, device: &Device) -> Survey {
        let read = device.agent().and_then(|(id, _)| self.by_device.get(&id));
        Survey {
            paths: self
                .by_device
                .get(&device.id())
                .and_then(|it| it.paths.clone()),
            ..read.cloned().unwrap_or_default()
        }
    }
}

impl Monitor {
    pub fn survey(&self, device: &Device) -> Survey {
        self.surveys.lock().of_device(device)
    }

    pub(crate) async fn keep_saving_surveys(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SAVE_INTERVAL).await;
            if self.outage().is_none() {
                self.save_surveys().await;
            }
        }
    }

    pub(crate) async fn save_surveys(&self) {
        let unsaved = Vec::from_iter(self.surveys.lock().unsaved.iter().copied());
        for keys in unsaved.chunks(PARTS_IN_A_COMMIT) {
            // An edit that makes a device forget its survey must not be undone.
            let _editing = self.editing.lock().await;
            let taken: Vec<_> = {
                let surveys = &mut *self.surveys.lock();
                let take = |&(id, part): &_| {
                    surveys.unsaved.remove(&(id, part));
                    Some((id, part, surveys.by_device.get(&id)?.clone()))
                };
                keys.iter().filter_map(take).collect()
            };
            let packing = tokio::task::spawn_blocking(move || {
                let packed = taken
                    .iter()
                    .map(|(id, part, survey)| PackedSurvey::new(*id, *part, survey));
                packed.collect()
            });
            let Ok(packed) = packing.await else { return };
            // The store reports its own trouble.
            if self
                .store
                .commit(vec![Change::PutSurveys(packed)])
                .await
                .is_err()
            {
                return self.surveys.lock().unsaved.extend(keys);
            }
        }
    }
}
