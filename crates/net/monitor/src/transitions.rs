//! The devices that have just failed or recovered. Whoever sees that notes it here, for the rechecks.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use net_model::{DeviceId, PollingStatus, State};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::schedule::Work;

#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub(crate) has_failed: bool,
    /// The time when the poll that showed the transition began.
    pub(crate) time: Timestamp,
}

impl Transition {
    pub(crate) fn between(before: State, after: &PollingStatus) -> Option<Transition> {
        let has_failed = after.state.is_failure();
        let is_transition =
            has_failed != before.is_failure() && ![before, after.state].contains(&State::Unknown);
        Some(Transition {
            has_failed,
            time: after.polled.filter(|_| is_transition)?,
        })
    }
}

#[derive(Default)]
pub(crate) struct Transitions {
    pending: Mutex<HashMap<DeviceId, Transition>>,
    noted: Notify,
    /// The work that was running when the way to its device opened again.
    outdated: Mutex<HashSet<Work>>,
}

impl Transitions {
    pub(crate) fn note(&self, device: DeviceId, transition: Option<Transition>) {
        if let Some(transition) = transition {
            self.pending.lock().insert(device, transition);
            self.noted.notify_one();
        }
    }

    pub(crate) async fn wait(&self) {
        self.noted.notified().await;
    }

    pub(crate) fn take(&self) -> HashMap<DeviceId, Transition> {
        std::mem::take(&mut self.pending.lock())
    }

    pub(crate) fn note_outdated(&self, work: Work) {
        self.outdated.lock().insert(work);
    }

    pub(crate) fn take_outdated(&self, work: Work) -> bool {
        self.outdated.lock().remove(&work)
    }
}
