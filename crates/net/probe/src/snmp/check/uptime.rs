//! The mode `sysUpTime`, and the clocks that `traffic` shares with it.

use net_model::counters::{Restart, Uptimes};
use net_model::{Measurement, Values, Verdict};
use net_text::catalogue;

use super::clock::elapsed;
use super::{Object, integer};
use crate::snmp::SYS_UP_TIME;

pub(super) const UPTIME: &str = "sysUpTime";
pub(super) const HOST_UPTIME: &str = "hrSystemUptime";
pub(super) const REBOOTED: &str = "rebooted";

pub(super) fn agent_clock() -> Object {
    Object::new(UPTIME, SYS_UP_TIME.to_vec())
}

pub(super) fn objects() -> Vec<Object> {
    let host_clock = Object::new(HOST_UPTIME, vec![1, 3, 6, 1, 2, 1, 25, 1, 1, 0]);
    vec![agent_clock(), host_clock]
}

pub(super) fn restart(previous: &Values, current: &Values) -> Option<Restart> {
    let uptimes = |values| {
        let ticks = |key| integer(values, key).map(|ticks| ticks as u32);
        Uptimes {
            agent: ticks(UPTIME),
            host: ticks(HOST_UPTIME),
        }
    };
    // If the time between them is unknown, only an uptime that went back shows a restart.
    let elapsed = elapsed(previous, current).unwrap_or_default();
    uptimes(current).restart_since(uptimes(previous), elapsed)
}

pub(super) fn judge(current: Values, previous: &Values) -> Measurement {
    let Some(ticks) = integer(&current, UPTIME) else {
        let reason = catalogue::no_uptime();
        return Verdict::Unknown(reason).into();
    };
    let rebooted = restart(previous, &current) == Some(Restart::Device);
    let verdict = if rebooted {
        Verdict::Unmet(match current.get(HOST_UPTIME) {
            Some(_) => catalogue::device_restarted(ticks / 100),
            None => catalogue::device_or_agent_restarted(ticks / 100),
        })
    } else {
        Verdict::Passed
    };
    Measurement {
        values: current.with(REBOOTED, rebooted),
        verdict,
    }
}
