//! Whether the monitor keeps up, and what that costs.

use std::sync::atomic::Ordering;
use std::time::Duration;

use net_store::Health;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::time::Instant;

use crate::Monitor;
use crate::schedule::Schedule;

/// Far more than a burst of work explains.
const STUCK: Duration = Duration::from_secs(30);

/// Of polls and readings of devices.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    pub scheduled: usize,
    /// With the monitor's own few loops.
    pub running: usize,
    /// How long the first piece of work has been due.
    pub lag: Duration,
    /// The sum over all polls since the start.
    pub lateness: Duration,
}

/// Why the monitor does not do its job. The texts name nothing, so anyone may read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ailment {
    #[error("the store fails; see the monitor's log")]
    StoreFails,
    #[error("the scheduler is more than {} s behind", STUCK.as_secs())]
    SchedulerIsStuck,
    #[error("the monitor cannot tell whether some devices are up; see `network-mcp status`")]
    IsBlind,
}

#[derive(Clone, Copy, Debug)]
pub struct ProcessUsage {
    pub cpu: Duration,
    pub resident_bytes: u64,
    /// In Unix seconds.
    pub started: u64,
}

impl ProcessUsage {
    /// `None` where the system does not tell. It reads files.
    pub fn of_this_process() -> Option<ProcessUsage> {
        let (mut system, id) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
        let wanted = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_cpu()
            .with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
        let process = system.process(id)?;
        Some(ProcessUsage {
            cpu: Duration::from_millis(process.accumulated_cpu_time()),
            resident_bytes: process.memory(),
            started: process.start_time(),
        })
    }
}

impl Monitor {
    pub fn workload(&self) -> Workload {
        let schedule = self.schedule.lock();
        Workload {
            scheduled: schedule.len(),
            running: self.tasks.len(),
            lag: schedule.lag(Instant::now()),
            lateness: Duration::from_micros(self.lateness_microseconds.load(Ordering::Relaxed)),
        }
    }

    /// It costs no query, and does not wait for the inventory.
    pub fn ailment(&self) -> Option<Ailment> {
        let ailment = Ailment::of(&self.store.health(), &self.schedule.lock(), Instant::now());
        ailment.or(self.own_faults.is_blind().then_some(Ailment::IsBlind))
    }

    pub(crate) fn is_scheduler_stuck(&self) -> bool {
        self.schedule.lock().lag(Instant::now()) > STUCK
    }
}

impl Ailment {
    fn of(store: &Health, schedule: &Schedule, now: Instant) -> Option<Ailment> {
        if store.error.is_some() {
            return Some(Ailment::StoreFails);
        }
        (schedule.lag(now) > STUCK).then_some(Ailment::SchedulerIsStuck)
    }
}

#[cfg(test)]
mod tests {
    use net_model::PollingId;

    use super::*;
    use crate::schedule::Work;

    #[test]
    fn the_scheduler_is_stuck_only_while_work_is_long_overdue() {
        let store = Health {
            dropped: 0,
            error: None,
        };
        let (mut schedule, start) = (Schedule::default(), Instant::now());
        schedule.set(Work::Poll(PollingId(1)), start + STUCK);
        assert_eq!(Ailment::of(&store, &schedule, start), None);
        assert_eq!(Ailment::of(&store, &schedule, start + 2 * STUCK), None);
        let late = start + 3 * STUCK;
        assert_eq!(
            Ailment::of(&store, &schedule, late),
            Some(Ailment::SchedulerIsStuck)
        );
        schedule.take_due(late);
        assert_eq!(Ailment::of(&store, &schedule, late), None);
    }
}
