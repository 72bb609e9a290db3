//! Values that are functions of time.

use std::time::Duration;

use async_snmp::Value;

use crate::scenario::{Counter64, Quirks};

/// Grows at a steady rate, and wraps at 64 bits.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    offset: u64,
    per_minute: u64,
}

impl Counter {
    pub(super) fn new(per_minute: u64) -> Counter {
        Counter {
            offset: 0,
            per_minute,
        }
    }

    /// The same rate, passing through `value` after running for `time`.
    pub(super) fn through(self, value: u64, time: Duration) -> Counter {
        Counter {
            offset: value.wrapping_sub(self.reset().after(time)),
            ..self
        }
    }

    pub(super) fn reset(self) -> Counter {
        Counter::new(self.per_minute)
    }

    pub(super) fn after(self, time: Duration) -> u64 {
        let grown = time.as_millis().wrapping_mul(self.per_minute.into()) / 60_000;
        self.offset.wrapping_add(grown as u64)
    }
}

/// The low 32 bits, so that it wraps.
pub(super) fn counter32(count: u64) -> Value {
    Value::Counter32(count as u32)
}

/// An interface's value, as an agent with these quirks sends it.
pub(super) fn miscounted(value: Value, quirks: &Quirks) -> Value {
    match (value, quirks.counter64) {
        (Value::Counter64(count), Counter64::Wraps) => Value::Counter64(count % (1 << 32)),
        (Value::Counter64(count), Counter64::Counter32) => counter32(count),
        (Value::Counter64(_), Counter64::Stuck) => Value::Counter64(u64::MAX),
        (Value::Counter32(count), _) if quirks.counter32_as_integer => {
            Value::Integer(count.cast_signed())
        }
        (value, _) => value,
    }
}

/// Wraps after 497 days.
pub(super) fn ticks(time: Duration) -> Value {
    Value::TimeTicks((time.as_millis() / 10) as u32)
}
