//! Which objects a device has, and at which OIDs.

use std::collections::BTreeMap;
use std::time::Duration;

use async_snmp::{Oid, Value};

use super::counter::Counter;
use super::interface::Column::{self, AdminStatus, LastChange, Narrow, OperStatus, Wide};
use super::interface::Count::{InErrors, InOctets, InPackets, OutOctets, OutPackets};
use crate::scenario::{DeviceSpec, InterfaceSpec, ValueSpec};

const SYSTEM: [u32; 7] = [1, 3, 6, 1, 2, 1, 1];
const IF_NUMBER: [u32; 9] = [1, 3, 6, 1, 2, 1, 2, 1, 0];
pub(super) const IF_ENTRY: [u32; 9] = [1, 3, 6, 1, 2, 1, 2, 2, 1];
pub(super) const IF_X_ENTRY: [u32; 10] = [1, 3, 6, 1, 2, 1, 31, 1, 1, 1];

pub(super) enum Object {
    Fixed {
        value: Value,
        text: bool,
        writable: bool,
    },
    Uptime,
    Counter {
        counter: Counter,
        wide: bool,
    },
    Interface {
        index: u32,
        column: Column,
    },
}

impl Object {
    pub(super) fn writable(value: Value) -> Object {
        Object::Fixed {
            value,
            text: false,
            writable: true,
        }
    }

    pub(super) fn constant(value: Value) -> Object {
        Object::Fixed {
            value,
            text: false,
            writable: false,
        }
    }

    fn text(text: &str, writable: bool) -> Object {
        Object::Fixed {
            value: text.into(),
            text: true,
            writable,
        }
    }
}

pub(super) fn objects(
    device: &DeviceSpec,
    interfaces: &BTreeMap<u32, &InterfaceSpec>,
    uptime: Duration,
) -> BTreeMap<Oid, Object> {
    let mut objects = BTreeMap::new();
    let mut add_row = |entry: &[u32], index: u32, columns: Vec<(u32, Object)>| {
        let entry = Oid::from_slice(entry);
        for (column, object) in columns {
            objects.insert(entry.child(column).child(index), object);
        }
    };
    add_row(&SYSTEM, 0, system(device));
    for (&index, interface) in interfaces {
        add_row(&IF_ENTRY, index, if_entry(index, interface));
        add_row(&IF_X_ENTRY, index, if_x_entry(index, interface));
    }
    objects.insert(
        IF_NUMBER.into(),
        Object::constant(Value::Integer(interfaces.len() as i32)),
    );
    for (oid, value) in &device.snmp.values {
        objects.insert(oid.0.clone(), further(value, uptime));
    }
    objects
}

fn system(device: &DeviceSpec) -> Vec<(u32, Object)> {
    let object_id = device
        .object_id
        .clone()
        .map_or(Oid::from([0, 0]), |oid| oid.0);
    vec![
        (1, Object::text(&device.description, false)),
        (2, Object::constant(object_id.into())),
        (3, Object::Uptime),
        (4, Object::text(&device.contact, true)),
        (5, Object::text(&device.name, true)),
        (6, Object::text(&device.location, true)),
    ]
}

fn if_entry(index: u32, interface: &InterfaceSpec) -> Vec<(u32, Object)> {
    let live = |column| Object::Interface { index, column };
    let description = interface.description.as_ref().unwrap_or(&interface.name);
    let zero = || Object::constant(Value::Counter32(0));
    vec![
        (1, Object::constant(Value::Integer(index as i32))),
        (2, Object::text(description, false)),
        (3, Object::constant(Value::Integer(interface.kind))),
        (4, Object::constant(Value::Integer(1500))),
        (5, Object::constant(gauge(interface.speed_bps))),
        (6, Object::constant(interface.mac.0.as_slice().into())),
        (7, live(AdminStatus)),
        (8, live(OperStatus)),
        (9, live(LastChange)),
        (10, live(Narrow(InOctets))),
        (11, live(Narrow(InPackets))),
        (13, zero()),
        (14, live(Narrow(InErrors))),
        (16, live(Narrow(OutOctets))),
        (17, live(Narrow(OutPackets))),
        (19, zero()),
        (20, zero()),
    ]
}

fn if_x_entry(index: u32, interface: &InterfaceSpec) -> Vec<(u32, Object)> {
    let live = |count| Object::Interface {
        index,
        column: Wide(count),
    };
    vec![
        (1, Object::text(&interface.name, false)),
        (6, live(InOctets)),
        (7, live(InPackets)),
        (10, live(OutOctets)),
        (11, live(OutPackets)),
        (15, Object::constant(gauge(interface.speed_bps / 1_000_000))),
        (18, Object::text(&interface.alias, true)),
    ]
}

/// A gauge stays at its maximum.
fn gauge(number: u64) -> Value {
    Value::Gauge32(number.try_into().unwrap_or(u32::MAX))
}

fn further(value: &ValueSpec, uptime: Duration) -> Object {
    match value {
        ValueSpec::Text(text) => Object::text(text, true),
        ValueSpec::Fixed(value) => Object::writable(value.clone()),
        &ValueSpec::Counter {
            wide,
            start,
            per_minute,
        } => Object::Counter {
            counter: Counter::new(per_minute).through(start, uptime),
            wide,
        },
    }
}
