//! What was collected from devices, in memory.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_model::{
    Collected, CollectedPart, Device, DeviceId, HealthReading, Interface, InterfaceChanges,
    InterfaceReading, News, Role, Tables,
};
use parking_lot::Mutex;
use tokio::sync::Notify;

/// How far ahead of this one the clock of another monitor may be, and still be believed.
const MOST_CLOCK_LEAD: Duration = Duration::from_secs(3600);

type PartOf = (DeviceId, CollectedPart);

/// No method returns with its lock held, so each may be called under the inventory's.
#[derive(Default)]
pub struct SharedCollected(Mutex<Known>, Notify);

#[derive(Default)]
struct Known {
    by_device: HashMap<DeviceId, Collected>,
    /// The agents that gave no answer after their last failed reading.
    unreached: HashSet<DeviceId>,
    unsaved: HashSet<PartOf>,
    /// The devices whose interfaces have changed in nothing but their counters since they were saved.
    counted: HashSet<DeviceId>,
    /// How often there has been each kind of [`News`].
    editions: [u64; 3],
    /// How often a role has been learnt or has changed.
    roles: u64,
}

impl Known {
    fn change<T>(&mut self, id: DeviceId, change: impl FnOnce(&mut Collected) -> T) -> T {
        let collected = self.by_device.entry(id).or_default();
        let old = collected.clone();
        let outcome = change(collected);
        if let Some(news) = collected.news_since(&old) {
            self.editions[news as usize] += 1;
        }
        self.roles += u64::from(role_in(collected) != role_in(&old));
        outcome
    }

    fn update(&mut self, id: DeviceId, part: CollectedPart, change: impl FnOnce(&mut Collected)) {
        self.unsaved.insert((id, part));
        self.change(id, change);
    }
}

fn role_in(collected: &Collected) -> Option<Role> {
    collected.health.as_ref()?.facts.role
}

/// Whether the next reading would give the same events and faults if it followed `old` as `new`.
fn is_routine(old: &InterfaceReading, new: &InterfaceReading, changes: &InterfaceChanges) -> bool {
    let is_alike = |(a, b): (&Interface, &Interface)| {
        (a.index, a.status, a.in_bps.is_some()) == (b.index, b.status, b.in_bps.is_some())
            && (&a.name, &a.alias, a.speed_bps) == (&b.name, &b.alias, b.speed_bps)
    };
    *changes == InterfaceChanges::default()
        && old.interfaces.len() == new.interfaces.len()
        && old.interfaces.iter().zip(&new.interfaces).all(is_alike)
}

/// The stamp of a part's next change. It is later than the `last`, unless no monitor would believe that.
pub(crate) fn stamp_after(last: Timestamp, now: Timestamp) -> Timestamp {
    match last > now + MOST_CLOCK_LEAD {
        true => now,
        false => now.max(last + SignedDuration::from_nanos(1)),
    }
}

impl SharedCollected {
    /// What an agent said counts only while the device has credentials.
    pub fn of(&self, device: &Device) -> Collected {
        let collected = self.get(device.id);
        match device.agent() {
            Some(_) => collected,
            None => Collected {
                paths: collected.paths,
                ..Collected::default()
            },
        }
    }

    /// The device's health, without what users have removed.
    pub(crate) fn health(&self, device: &Device) -> Option<Arc<HealthReading>> {
        let collected = self.of(device);
        let mut health = collected.health?;
        if let Some(removals) = collected.removals
            && removals.are_pending(&health)
        {
            Arc::make_mut(&mut health).apply(&removals);
        }
        Some(health)
    }

    /// The role that a device took along to a new address counts without credentials, since the move dropped those.
    pub(crate) fn role(&self, device: &Device) -> Option<Role> {
        let known = self.0.lock();
        let health = known.by_device.get(&device.id)?.health.as_ref()?;
        (health.facts.role).filter(|_| device.agent().is_some() || health.read.is_none())
    }

    /// Whether the device has an agent that has yet to tell what it is.
    pub(crate) fn awaits_role(&self, device: &Device) -> bool {
        let is_unread = |it: Arc<HealthReading>| it.read.is_none() && it.facts.role.is_none();
        device.agent().is_some() && self.get(device.id).health.is_none_or(is_unread)
    }

    pub(crate) fn edition_of_roles(&self) -> u64 {
        self.0.lock().roles
    }

    pub(crate) fn get(&self, id: DeviceId) -> Collected {
        let known = self.0.lock();
        known.by_device.get(&id).cloned().unwrap_or_default()
    }

    pub(crate) fn devices_where(&self, is_wanted: impl Fn(&Collected) -> bool) -> Vec<DeviceId> {
        let known = self.0.lock();
        let wanted = known.by_device.iter().filter(|(_, it)| is_wanted(it));
        wanted.map(|(id, _)| *id).collect()
    }

    pub(crate) fn all_tables(&self) -> Vec<(DeviceId, Arc<Tables>)> {
        let known = self.0.lock();
        let all = known.by_device.iter();
        all.filter_map(|(id, it)| Some((*id, it.tables.clone()?)))
            .collect()
    }

    /// The edition grows with each piece of news of that kind.
    pub(crate) fn edition(&self, news: News) -> u64 {
        self.0.lock().editions[news as usize]
    }

    /// `change` must touch no other part.
    pub(crate) fn update(
        &self,
        id: DeviceId,
        part: CollectedPart,
        change: impl FnOnce(&mut Collected),
    ) {
        self.0.lock().update(id, part, change);
    }

    /// Replaces the health in memory only, until the monitor that reads the device stores its own.
    pub(crate) fn anticipate_health(&self, id: DeviceId, new: Arc<HealthReading>) {
        self.0.lock().change(id, |it| {
            if it
                .health
                .as_ref()
                .is_none_or(|it| it.changed == new.changed)
            {
                it.health = Some(new);
            }
        });
    }

    /// The tables name ports by their index, so they are renumbered in the same step.
    pub(crate) fn put_interfaces(
        &self,
        id: DeviceId,
        reading: Arc<InterfaceReading>,
        changes: &InterfaceChanges,
    ) {
        let mut known = self.0.lock();
        let stored = known.by_device.get_mut(&id);
        match stored.and_then(|it| it.interfaces.as_mut()) {
            Some(old) if is_routine(old, &reading, changes) => {
                *old = reading;
                known.counted.insert(id);
            }
            _ => known.update(id, CollectedPart::Interfaces, |it| {
                it.interfaces = Some(reading)
            }),
        }
        if !changes.renumbering.is_empty() {
            known.update(id, CollectedPart::Tables, |it| {
                if let Some(tables) = &mut it.tables {
                    Arc::make_mut(tables).renumber(&changes.renumbering);
                }
            });
        }
    }

    /// Notes whether an agent answered after a failed reading, and returns whether it was silent the last time.
    pub(crate) fn note_greeting(&self, id: DeviceId, is_answered: bool) -> bool {
        let unreached = &mut self.0.lock().unreached;
        match is_answered {
            true => unreached.remove(&id),
            false => !unreached.insert(id),
        }
    }

    pub(crate) fn take_newer(&self, stored: HashMap<DeviceId, Collected>, now: Timestamp) {
        let known = &mut *self.0.lock();
        for (id, stored) in stored {
            known.change(id, |it| it.take_newer(&stored, now + MOST_CLOCK_LEAD));
        }
    }

    pub(crate) fn forget(&self, id: DeviceId) {
        let known = &mut *self.0.lock();
        known.unreached.remove(&id);
        known.editions[News::Cabling as usize] += u64::from(known.by_device.remove(&id).is_some());
    }

    /// Takes new counters for unsaved, of the devices that are `chosen`.
    pub(crate) fn mark_counters_unsaved(&self, is_chosen: impl Fn(DeviceId) -> bool) {
        let known = &mut *self.0.lock();
        let chosen = known.counted.extract_if(|id| is_chosen(*id));
        (known.unsaved).extend(chosen.map(|id| (id, CollectedPart::Interfaces)));
    }

    /// Has what is unsaved stored now, because an alert may follow from it.
    pub(crate) fn urge_saving(&self) {
        self.1.notify_one();
    }

    pub(crate) async fn wait_for_urging(&self) {
        self.1.notified().await;
    }

    pub(crate) fn unsaved(&self) -> Vec<PartOf> {
        self.0.lock().unsaved.iter().copied().collect()
    }

    /// Marks the parts as saved, and gives those that are not forgotten.
    pub(crate) fn take_for_saving(&self, parts: &[PartOf]) -> Vec<(PartOf, Collected)> {
        let known = &mut *self.0.lock();
        let take = |part: &PartOf| {
            known.unsaved.remove(part);
            Some((*part, known.by_device.get(&part.0)?.clone()))
        };
        parts.iter().filter_map(take).collect()
    }

    pub(crate) fn mark_unsaved(&self, parts: &[PartOf]) {
        self.0.lock().unsaved.extend(parts);
    }
}
