//! A system whose file events are not used.

use std::path::Path;

use super::{Event, Refusal};

pub(super) type WatchId = usize;

pub(super) enum Queue {}

pub(super) fn most_watches() -> usize {
    0
}

impl Queue {
    pub(super) fn open() -> Option<Queue> {
        None
    }

    pub(super) fn add(&mut self, _real: &Path) -> Result<WatchId, Refusal> {
        match *self {}
    }

    pub(super) fn remove(&mut self, _id: WatchId) {
        match *self {}
    }

    pub(super) fn is_empty(&self) -> bool {
        match *self {}
    }

    pub(super) fn drain(&mut self) -> Option<Vec<(WatchId, Event)>> {
        match *self {}
    }
}
