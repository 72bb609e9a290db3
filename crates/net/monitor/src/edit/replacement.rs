//! What a device forgets, keeps and restarts when an edit replaces it.

use std::sync::Arc;

use net_model::{
    Collected, CollectedPart, Device, DeviceFacts, HealthReading, Polling, PollingStatus,
};
use net_store::{Change, PackedPart};

use super::Editor;
use crate::collected::stamp_after;
use crate::inventory::Inventory;

pub(super) struct Replacement {
    pub(super) device: Arc<Device>,
    /// The pollings whose results no longer hold, each with its blank status.
    pub(super) restarted: Vec<(Polling, PollingStatus)>,
    /// What was collected is of another address or port.
    has_moved: bool,
    /// What is left of its health after a move, which is only the role.
    health: Option<Arc<HealthReading>>,
}

impl Replacement {
    /// These follow the change that stores the device.
    pub(super) fn changes(&self) -> impl Iterator<Item = Change> {
        let id = self.device.id;
        let forget = self.has_moved.then_some(Change::ForgetCollected(id));
        let kept = self
            .kept()
            .map(|it| PackedPart::new(id, CollectedPart::Health, &it));
        let statuses = self.restarted.iter();
        (forget.into_iter())
            .chain(kept.map(|it| Change::PutCollected(vec![it])))
            .chain(statuses.map(|(it, status)| Change::PutStatus(it.id, status.clone())))
    }

    fn kept(&self) -> Option<Collected> {
        Some(Collected {
            health: Some(self.health.clone()?),
            ..Collected::default()
        })
    }
}

impl Editor {
    /// A device that is new has nothing to forget.
    pub(super) fn replacement(&self, inventory: &Inventory, device: Device) -> Replacement {
        let old = inventory.devices.get(device.id);
        let moved = old.filter(|it| !it.is_at_endpoint_of(&device));
        Replacement {
            restarted: inventory.outdated_pollings(&device),
            has_moved: moved.is_some(),
            health: moved.and_then(|it| self.role_alone(it)),
            device: Arc::new(device),
        }
    }

    /// A mistyped address makes a device fail, and those who are told by its role must hear of that.
    fn role_alone(&self, old: &Device) -> Option<Arc<HealthReading>> {
        let facts = DeviceFacts {
            role: Some(self.collected.role(old)?),
            ..DeviceFacts::default()
        };
        let last = self.collected.get(old.id).health?.changed;
        Some(Arc::new(HealthReading {
            changed: stamp_after(last, self.clock.now()),
            facts: Arc::new(facts),
            ..HealthReading::default()
        }))
    }

    /// Puts the device in memory once it is stored, and returns whether it is to be read soon.
    pub(super) fn replace(&self, inventory: &mut Inventory, new: &Replacement) -> bool {
        let (device, old) = (&new.device, inventory.device(new.device.id));
        let is_unread = self.collector.note_edit(old.as_deref(), device);
        if let Some(kept) = new.kept() {
            (self.collected).take_newer([(device.id, kept)].into(), self.clock.now());
        }
        inventory.put_device(Arc::clone(device));
        is_unread
    }
}
