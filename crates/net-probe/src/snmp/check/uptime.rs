//! The mode `sysUpTime`, and the clocks that `traffic` shares with it.

use std::time::Duration;

use jiff::Timestamp;
use net_model::counters::{Restart, Uptimes};
use net_model::{Measurement, Values, Verdict};

use super::{Object, integer};
use crate::snmp::SYS_UP_TIME;

pub(super) const UPTIME: &str = "sysUpTime";
pub(super) const HOST_UPTIME: &str = "hrSystemUptime";
/// When the agent answered, in nanoseconds since 1970.
pub(super) const LAST_TIME: &str = "lastTime";
pub(super) const REBOOTED: &str = "rebooted";

pub(super) fn agent_clock() -> Object {
    Object {
        key: UPTIME.into(),
        oid: SYS_UP_TIME.to_vec(),
    }
}

pub(super) fn objects() -> Vec<Object> {
    let host_clock = Object {
        key: HOST_UPTIME.into(),
        oid: vec![1, 3, 6, 1, 2, 1, 25, 1, 1, 0],
    };
    vec![agent_clock(), host_clock]
}

pub(super) fn stamp(values: &mut Values, now: Timestamp) {
    values.set(LAST_TIME, now.as_nanosecond() as i64);
}

/// `None` without an earlier reading, or if this machine's clock was set back.
pub(super) fn elapsed(previous: &Values, current: &Values) -> Option<Duration> {
    let nanoseconds = integer(current, LAST_TIME)?.checked_sub(integer(previous, LAST_TIME)?)?;
    (nanoseconds > 0).then(|| Duration::from_nanos(nanoseconds))
}

pub(super) fn restart(previous: &Values, current: &Values) -> Option<Restart> {
    let uptimes = |values| {
        let ticks = |key| integer(values, key).map(|ticks| ticks as u32);
        Uptimes {
            agent: ticks(UPTIME),
            host: ticks(HOST_UPTIME),
        }
    };
    uptimes(current).restart_since(uptimes(previous), elapsed(previous, current)?)
}

pub(super) fn judge(current: Values, previous: &Values) -> Measurement {
    let Some(ticks) = integer(&current, UPTIME) else {
        let reason = "the agent has no sysUpTime.0; poll another object with the mode `get`";
        return Verdict::Unknown(reason.to_owned()).into();
    };
    let rebooted = restart(previous, &current) == Some(Restart::Device);
    let verdict = if rebooted {
        let subject = match current.get(HOST_UPTIME) {
            Some(_) => "the device",
            None => "the device or its SNMP agent",
        };
        Verdict::Unmet(format!("{subject} restarted {} s ago", ticks / 100))
    } else {
        Verdict::Passed
    };
    Measurement {
        values: current.with(REBOOTED, rebooted),
        verdict,
    }
}
