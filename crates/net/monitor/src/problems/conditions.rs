//! A device's conditions, from all their sources, and the state that they give it.
//!
//! Problems, maintenance and alerts see only conditions, and never their sources.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use net_diagnose::Reach;
use net_model::{Condition, Device, DeviceId, State, some_of};
use net_text::{Text, catalogue};

use super::Problems;
use super::pollings::Pollings;
use crate::NodeView;
use crate::inventory::Inventory;

/// A kind of thing that devices have and that can fail.
pub(super) trait Source {
    /// The devices that may have a condition in a `wanted` state, which is a failure or `unknown`. It spares a look at all the others.
    fn suspects(&self, inventory: &Inventory, wanted: fn(State) -> bool) -> Vec<DeviceId>;

    /// Adds a condition for each such thing that is watched, also if it passes. One that is
    /// left out counts as removed, and not as recovered.
    fn add_conditions(&self, examination: &mut Examination<'_>);
}

/// One device, with the conditions that the sources have given so far.
pub(super) struct Examination<'a> {
    pub(super) inventory: &'a Inventory,
    pub(super) device: &'a Device,
    pub(super) reach: Reach,
    pub(super) now: Timestamp,
    pub(super) conditions: Vec<Condition>,
}

impl Examination<'_> {
    pub(super) fn add(&mut self, mut condition: Condition) {
        condition.muted_until =
            self.inventory
                .muted_until(self.device.id, condition.polling, self.now);
        self.conditions.push(condition);
    }
}

impl Problems {
    /// Every source besides the pollings.
    fn other_sources(&self) -> [&dyn Source; 2] {
        [&*self.collector, &*self.health]
    }

    fn sources(&self) -> impl Iterator<Item = &dyn Source> {
        [&Pollings as &dyn Source]
            .into_iter()
            .chain(self.other_sources())
    }

    fn examine<'a>(
        &self,
        sources: impl IntoIterator<Item = &'a dyn Source>,
        inventory: &Inventory,
        device: &Device,
        now: Timestamp,
    ) -> Vec<Condition> {
        let mut examination = Examination {
            inventory,
            device,
            reach: self.collector.reach(inventory, device),
            now,
            conditions: Vec::new(),
        };
        for source in sources {
            source.add_conditions(&mut examination);
        }
        examination.conditions
    }

    /// The worst come first, and those in maintenance last.
    pub(crate) fn conditions(
        &self,
        inventory: &Inventory,
        device: &Device,
        now: Timestamp,
    ) -> Vec<Condition> {
        let mut conditions = self.examine(self.sources(), inventory, device, now);
        conditions.sort_by_key(|it| {
            let is_muted = it.muted_until.is_some();
            (is_muted, Reverse(it.state), it.rank, it.since, it.id)
        });
        conditions
    }

    /// The devices that may have conditions in a `wanted` state, each with those.
    pub(super) fn conditions_in(
        &self,
        wanted: fn(State) -> bool,
        now: Timestamp,
    ) -> impl Iterator<Item = (Arc<Device>, Vec<Condition>)> {
        let inventory = self.inventory.lock();
        let suspects = |source: &dyn Source| source.suspects(&inventory, wanted);
        let ids = BTreeSet::from_iter(self.sources().flat_map(suspects));
        drop(inventory);
        // The lock is taken for one at a time, so that a storm holds up no poll.
        ids.into_iter().filter_map(move |id| {
            let inventory = self.inventory.lock();
            let device = inventory.device(id)?;
            let mut conditions = self.conditions(&inventory, &device, now);
            conditions.retain(|it| wanted(it.state));
            // Thousands of devices may fail at once, most of them in one way.
            conditions.shrink_to_fit();
            Some((device, conditions))
        })
    }

    /// The worst state of its conditions. Only a polling can say that a node is well.
    pub fn state_of(&self, device: &Device) -> State {
        self.state_in(&self.inventory.lock(), device)
    }

    pub(crate) fn state_in(&self, inventory: &Inventory, device: &Device) -> State {
        self.state_by(self.other_sources(), inventory, device)
    }

    fn state_by<'a>(
        &self,
        others: impl IntoIterator<Item = &'a dyn Source>,
        inventory: &Inventory,
        device: &Device,
    ) -> State {
        let examine = |source| self.examine([source], inventory, device, self.clock.now());
        let conditions = others.into_iter().flat_map(examine);
        let counted = conditions.filter(|it| it.state.is_failure() || it.is_vital);
        let states = counted.map(|it| it.state);
        states.fold(Pollings::worst_state(inventory, device.id), Ord::max)
    }

    /// Gives each node its state. A source examines only its suspects, which are few.
    pub fn with_states(&self, nodes: Vec<Arc<Device>>) -> Vec<NodeView> {
        let inventory = self.inventory.lock();
        let suspects = |it: &dyn Source| it.suspects(&inventory, State::is_failure);
        let others = (self.other_sources()).map(|it| (it, BTreeSet::from_iter(suspects(it))));
        let view = |node: Arc<Device>| {
            let suspecting = others.iter().filter(|(_, ids)| ids.contains(&node.id));
            let state = self.state_by(suspecting.map(|it| it.0), &inventory, &node);
            NodeView { node, state }
        };
        nodes.into_iter().map(view).collect()
    }
}

/// The first condition in full, and the names of the others.
pub(crate) fn reason<'a>(conditions: impl IntoIterator<Item = &'a Condition>) -> Text {
    let mut conditions = conditions.into_iter();
    let first = conditions.next().map(Condition::describe);
    let mention = |it: &Condition| match it.is_terse {
        true => it.describe(),
        false => it.name.clone(),
    };
    let mut others: Vec<_> = conditions.map(mention).collect();
    others.sort_by_cached_key(Text::to_string);
    match others[..] {
        [] => first.unwrap_or_default(),
        _ => catalogue::also_failing(
            first.unwrap_or_default(),
            Text::list(some_of(others.into_iter(), catalogue::more)),
        ),
    }
}
