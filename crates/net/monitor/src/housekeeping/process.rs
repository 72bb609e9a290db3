//! What the monitor's process costs.

use std::time::Duration;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

#[derive(Clone, Copy, Debug)]
pub struct ProcessUsage {
    pub cpu: Duration,
    pub resident_bytes: u64,
    /// The time when the process started, in Unix seconds.
    pub started: u64,
}

impl ProcessUsage {
    /// Returns `None` where the system does not tell. It reads files.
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
