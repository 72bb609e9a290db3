//! A device's objects: their values now, their order, and changes to them.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::time::{Duration, Instant};

use async_snmp::{Oid, OutboundErrorStatus as Status, Value};

use super::counter::{counter32, miscounted, ticks};
use super::interface::{Column, Interface};
use super::layout::{self, IF_ENTRY, IF_X_ENTRY, Object};
use crate::scenario::{DeviceSpec, Quirks};

pub(crate) struct Objects {
    objects: BTreeMap<Oid, Object>,
    interfaces: BTreeMap<u32, Interface>,
    started: Instant,
    uptime_at_start: Duration,
}

impl Objects {
    pub(super) fn new(device: &DeviceSpec) -> Result<Objects, String> {
        let mut interfaces = BTreeMap::new();
        for (position, interface) in (1..).zip(&device.interfaces) {
            let index = interface.index.unwrap_or(position);
            if !(1..=i32::MAX as u32).contains(&index)
                || interfaces.insert(index, interface).is_some()
            {
                return Err(format!(
                    "interface `{}` cannot have index {index}; give each its own, from 1 to {}",
                    interface.name,
                    i32::MAX
                ));
            }
        }
        let uptime = Duration::from_secs(device.uptime.into());
        Ok(Objects {
            objects: layout::objects(device, &interfaces, uptime),
            interfaces: interfaces
                .iter()
                .map(|(index, spec)| (*index, Interface::new(spec, uptime)))
                .collect(),
            started: Instant::now(),
            uptime_at_start: uptime,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.objects.len()
    }

    pub(super) fn uptime(&self) -> Duration {
        self.uptime_at_start + self.started.elapsed()
    }

    pub(crate) fn advance(&mut self, time: Duration) {
        self.uptime_at_start += time;
    }

    pub(super) fn reboot(&mut self) {
        (self.started, self.uptime_at_start) = (Instant::now(), Duration::ZERO);
        self.interfaces.values_mut().for_each(Interface::reboot);
        for object in self.objects.values_mut() {
            if let Object::Counter { counter, .. } = object {
                *counter = counter.reset();
            }
        }
    }

    /// False if there is no such interface.
    pub(crate) fn set_linked(&mut self, index: u32, linked: bool) -> bool {
        let uptime = self.uptime();
        self.interfaces
            .get_mut(&index)
            .map(|interface| interface.set_linked(linked, uptime))
            .is_some()
    }

    pub(crate) fn replace(&mut self, oid: Oid, value: Value) {
        self.objects.insert(oid, Object::writable(value));
    }

    /// False if there is no such object.
    pub(crate) fn remove(&mut self, oid: &Oid) -> bool {
        self.objects.remove(oid).is_some()
    }

    /// Whatever is at one of the two ifIndexes moves to the other.
    pub(crate) fn swap_interfaces(&mut self, one: u32, other: u32) {
        let moved = |(oid, object): (Oid, Object)| match oid.arcs() {
            [column @ .., index]
                if [one, other].contains(index)
                    && (column.starts_with(&IF_ENTRY) || column.starts_with(&IF_X_ENTRY)) =>
            {
                let index = if *index == one { other } else { one };
                let is_if_index = column.strip_prefix(&IF_ENTRY) == Some(&[1]);
                let object = if is_if_index {
                    Object::constant(Value::Integer(index as i32))
                } else {
                    object
                };
                (Oid::from_slice(column).child(index), object)
            }
            _ => (oid, object),
        };
        self.objects = std::mem::take(&mut self.objects)
            .into_iter()
            .map(moved)
            .collect();
    }

    pub(crate) fn get(&self, oid: &Oid, quirks: &Quirks) -> Option<Value> {
        if quirks.no_if_x_table && oid.arcs().starts_with(&IF_X_ENTRY) {
            return None;
        }
        Some(match self.objects.get(oid)? {
            _ if quirks.false_end.as_ref().is_some_and(|it| it.0 == *oid) => Value::EndOfMibView,
            Object::Fixed {
                value: Value::OctetString(bytes),
                text: true,
                ..
            } if quirks.trailing_nul => Value::OctetString([bytes.as_ref(), b"\0"].concat().into()),
            Object::Fixed { value, .. } => value.clone(),
            Object::Uptime if quirks.no_uptime => return None,
            Object::Uptime => ticks(self.uptime()),
            Object::Counter { counter, wide } => match counter.after(self.uptime()) {
                count if *wide => Value::Counter64(count),
                count => counter32(count),
            },
            Object::Interface { index, column } => {
                miscounted(self.interfaces[index].read(*column, self.uptime()), quirks)
            }
        })
    }

    /// The exception for an OID that has no value. With no MIB to say where an index begins, it is
    /// taken to be the last number.
    pub(super) fn absence(&self, oid: &Oid, quirks: &Quirks) -> Value {
        let has_instances = |object: &Oid| {
            let first = self.later(object).next();
            first.is_some_and(|first| {
                first.parent().as_ref() == Some(object) && self.get(first, quirks).is_some()
            })
        };
        if has_instances(oid) || oid.parent().is_some_and(|parent| has_instances(&parent)) {
            Value::NoSuchInstance
        } else {
            Value::NoSuchObject
        }
    }

    fn later(&self, oid: &Oid) -> impl Iterator<Item = &Oid> + use<'_> {
        self.objects
            .range((Excluded(oid.clone()), Unbounded))
            .map(|(oid, _)| oid)
    }

    pub(super) fn successor(&self, oid: &Oid, quirks: &Quirks) -> Option<Oid> {
        match &quirks.cycle {
            Some([first, last]) if *oid == last.0 => Some(first.0.clone()),
            _ if quirks.out_of_order => self.successor_with_rows_reversed(oid).cloned(),
            _ => self.later(oid).next().cloned(),
        }
    }

    fn successor_with_rows_reversed(&self, oid: &Oid) -> Option<&Oid> {
        let mut next = self.later(oid).next();
        if self.objects.contains_key(oid) {
            let previous = self
                .objects
                .range(..oid.clone())
                .next_back()
                .map(|(previous, _)| previous);
            if previous.is_some_and(|previous| previous.parent() == oid.parent()) {
                return previous;
            }
            next = self.later(oid).find(|later| later.parent() != oid.parent());
        }
        let first_row = next?;
        self.later(first_row)
            .take_while(|later| later.parent() == first_row.parent())
            .last()
            .or(next)
    }

    pub(super) fn check_set(&self, oid: &Oid, new: &Value) -> Result<(), Status> {
        match self.objects.get(oid).ok_or(Status::NoCreation)? {
            Object::Fixed {
                writable: false, ..
            } => Err(Status::NotWritable),
            Object::Fixed { value, .. } if value.kind() == new.kind() => Ok(()),
            Object::Fixed { .. } => Err(Status::WrongType),
            Object::Interface {
                column: Column::AdminStatus,
                ..
            } => match new {
                Value::Integer(1 | 2) => Ok(()),
                Value::Integer(_) => Err(Status::WrongValue),
                _ => Err(Status::WrongType),
            },
            _ => Err(Status::NotWritable),
        }
    }

    /// Call this only after [`Objects::check_set`].
    pub(super) fn set(&mut self, oid: &Oid, new: &Value) {
        let uptime = self.uptime();
        match self.objects.get_mut(oid) {
            Some(Object::Fixed { value, .. }) => *value = new.clone(),
            Some(Object::Interface { index, .. }) => {
                self.interfaces.entry(*index).and_modify(|interface| {
                    interface.set_enabled(*new == Value::Integer(1), uptime)
                });
            }
            _ => {}
        }
    }
}
