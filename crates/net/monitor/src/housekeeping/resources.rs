//! How busy and how full the monitor's own machine is.

use std::collections::VecDeque;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use net_system::files::DiskSpace;
use sysinfo::{MINIMUM_CPU_UPDATE_INTERVAL, System};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::Housekeeping;

const INTERVAL: Duration = Duration::from_mins(5);
/// The samples of one week.
const MAX_SAMPLES: usize = 7 * 24 * 12;
const WAIT_FOR_FIRST_SAMPLE: Duration = Duration::from_secs(10);

/// Shares are in percent.
#[derive(Clone, Copy, Debug)]
pub struct ResourceSample {
    pub time: Timestamp,
    /// The use of all processors since the sample before.
    pub cpu: f64,
    pub memory: f64,
    pub swap: f64,
    /// The use of the file system with the data directory.
    pub disk: f64,
    /// The load average of one minute.
    pub load: f64,
}

/// The samples, or why there are none.
pub(super) struct Resources(watch::Sender<Result<VecDeque<ResourceSample>, String>>);

impl Default for Resources {
    fn default() -> Resources {
        Resources(watch::Sender::new(Ok(VecDeque::new())))
    }
}

impl Housekeeping {
    pub(super) async fn watch_resources(self: Arc<Self>) {
        let mut system = match System::new() {
            Ok(system) => system,
            Err(error) => return self.resources.add(Err(error.to_string())),
        };
        system.refresh_cpu_usage();
        sleep(MINIMUM_CPU_UPDATE_INTERVAL * 2).await;
        loop {
            let sample = sample(&mut system, &self.data_directory, self.clock.now());
            self.resources.add(sample.map_err(|it| it.to_string()));
            sleep(INTERVAL).await;
        }
    }

    /// The samples, oldest first. Just after the start, it waits for the first.
    pub async fn resource_samples(&self) -> Result<Vec<ResourceSample>, String> {
        let mut samples = self.resources.0.subscribe();
        let first = samples.wait_for(|it| !it.as_ref().is_ok_and(VecDeque::is_empty));
        drop(timeout(WAIT_FOR_FIRST_SAMPLE, first).await);
        let samples = samples.borrow().clone();
        samples.map(Vec::from)
    }
}

impl Resources {
    pub(super) fn redate(&self, mended: impl Fn(Timestamp) -> Timestamp) {
        self.0.send_modify(|samples| {
            for sample in samples.iter_mut().flatten() {
                sample.time = mended(sample.time);
            }
        });
    }

    /// A failure is shown only while there is no sample to show.
    fn add(&self, sample: Result<ResourceSample, String>) {
        self.0.send_modify(|kept| match (kept, sample) {
            (Ok(samples), Ok(sample)) => {
                if samples.len() == MAX_SAMPLES {
                    samples.pop_front();
                }
                samples.push_back(sample);
            }
            (Ok(samples), Err(_)) if !samples.is_empty() => {}
            (kept, sample) => *kept = sample.map(|sample| [sample].into()),
        });
    }
}

fn sample(
    system: &mut System,
    directory: &Path,
    time: Timestamp,
) -> Result<ResourceSample, Box<dyn Error>> {
    system.refresh_cpu_usage();
    system.refresh_memory();
    let disk = DiskSpace::at(directory)?;
    Ok(ResourceSample {
        time,
        cpu: system.global_cpu_usage().into(),
        memory: percent(system.used_memory(), system.total_memory()),
        swap: percent(system.used_swap(), system.total_swap()),
        disk: percent(disk.used, disk.used + disk.free),
        load: System::load_average()?.one,
    })
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

pub fn machine_name() -> String {
    sysinfo::System::host_name().unwrap_or_default()
}
