//! Runs the services on a driven clock, against a scripted network. No test waits or sends a packet.

mod alerts;
mod failover;
mod health;
mod moves;
mod reminders;
mod states;
mod structure;
mod tags;
mod undo;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use jiff::Timestamp;
use net_mib::MibLibrary;
use net_model::{Measurement, State, Values, Verdict};
use net_probe::{Check, Poll, Prober, TargetPolicy};
use net_store::{Database, Store};
use net_text::Text;
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tokio::time::{Instant, advance, sleep};

use super::{Monitor, MonitorSettings};
use crate::check_runner::CheckRunner;
use crate::dispatch::dispatch;
use crate::handles::Handles;
use crate::leases::Leases;
use crate::{Clock, DeviceEdit};

const SITE: &str = "office";
const SECOND: Duration = Duration::from_secs(1);
/// A new node is pinged this often, with a timeout of a second and one retry.
const INTERVAL: Duration = Duration::from_secs(60);
const STEP: Duration = Duration::from_millis(250);

fn caller() -> Text {
    Text::verbatim("the test")
}

/// The network as one monitor sees it. Every host answers until it is told otherwise.
#[derive(Default)]
struct Script(Mutex<HashMap<String, Host>>);

#[derive(Default)]
struct Host {
    tries: usize,
    tries_to_lose: usize,
    /// The verdict on its answers, unless they pass.
    fault: Option<Verdict>,
    agent: health::Agent,
}

impl Script {
    fn host<T>(&self, name: &str, visit: impl FnOnce(&mut Host) -> T) -> T {
        visit(self.0.lock().entry(name.to_owned()).or_default())
    }

    fn lose(&self, name: &str, tries: usize) {
        self.host(name, |host| host.tries_to_lose = tries);
    }

    fn take_down(&self, name: &str) {
        self.lose(name, usize::MAX);
    }

    fn bring_up(&self, name: &str) {
        self.lose(name, 0);
    }

    /// Counts the tries since the last call.
    fn take_tries(&self, name: &str) -> usize {
        self.host(name, |host| std::mem::take(&mut host.tries))
    }
}

impl CheckRunner for Script {
    fn run<'a>(&'a self, _: &'a Check, poll: Poll<'a>) -> BoxFuture<'a, Measurement> {
        let is_lost = self.host(poll.host, |host| {
            host.tries += 1;
            let is_lost = host.tries_to_lose > 0;
            host.tries_to_lose -= usize::from(is_lost);
            is_lost
        });
        let fault = self.host(poll.host, |host| host.fault.clone());
        let measuring = async move {
            if is_lost {
                sleep(poll.timeout).await;
                return Verdict::Failed(Text::verbatim("no reply")).into();
            }
            Measurement {
                values: Values::default().with("rtt", 1),
                verdict: fault.unwrap_or(Verdict::Passed),
            }
        };
        measuring.boxed()
    }
}

/// A clock that moves only in [`pass`], and a store for the monitors of one test.
struct World {
    clock: Clock,
    /// The date at the start. Changing it sets the clock.
    date: Arc<Mutex<Timestamp>>,
    directory: TempDir,
    /// The store's writer runs here, in real time, so that its statements do not time out.
    real_time: Handle,
    _holds_time: oneshot::Sender<()>,
}

impl World {
    fn new() -> World {
        tokio::time::pause();
        // Tokio skips to its next timer when all tasks wait, so every query would time out. It does
        // not do that while a blocking task runs.
        let (holds_time, released) = oneshot::channel();
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let real_time = runtime.handle().clone();
        tokio::task::spawn_blocking(move || runtime.block_on(released));
        let (date, started) = (Arc::new(Mutex::new(Timestamp::now())), Instant::now());
        World {
            date: Arc::clone(&date),
            clock: Clock::new(move || *date.lock() + started.elapsed()),
            directory: TempDir::new().unwrap(),
            real_time,
            _holds_time: holds_time,
        }
    }

    /// Starts only what polls. Each loop that waits for the store would make a test depend on the disk's speed.
    async fn start(
        &self,
        settings: MonitorSettings,
        leases: Option<Arc<dyn Leases>>,
    ) -> (Monitor, Arc<Script>) {
        let database = Database::sqlite(self.directory.path().join("store"));
        let opening = self
            .real_time
            .spawn(async move { Store::open(&database).await });
        let store = opening.await.unwrap().unwrap();
        let mibs = Arc::new(MibLibrary::built_in());
        let prober = Prober::new(TargetPolicy::default(), Vec::new(), mibs);
        let script = Arc::<Script>::default();
        let mut handles = Handles::new(SITE.to_owned(), self.clock.clone(), store, prober);
        handles.checks = script.clone();
        handles.health_reader = script.clone();
        handles.leases = leases.unwrap_or(handles.leases);
        let site = SITE.to_owned();
        let monitor = Monitor::build(handles, MonitorSettings { site, ..settings });
        monitor.replication.load().await.unwrap();
        let (handles, tasks) = (&monitor.handles, &monitor.handles.tasks);
        monitor.cluster.join(tasks).await.unwrap();
        monitor.poller.start();
        tasks.spawn(dispatch(
            handles,
            &monitor.poller,
            &monitor.collector,
            &monitor.health,
        ));
        (monitor, script)
    }
}

/// Lets that much time go by, and runs whatever comes due.
async fn pass(time: Duration) {
    for _ in 0..time.div_duration_f64(STEP) as usize {
        advance(STEP).await;
        // A timer wakes the dispatcher, which starts a poll, which goes back into the schedule.
        for _ in 0..4 {
            tokio::task::yield_now().await;
        }
    }
}

/// The node's name is also its host.
async fn add_node(monitor: &Monitor, name: &str) {
    let edit = DeviceEdit {
        name: Some(name.to_owned()),
        host: Some(name.to_owned()),
        ..DeviceEdit::default()
    };
    monitor
        .editor
        .put_device(&caller(), net_model::DeviceKind::Node, None, edit)
        .await
        .unwrap();
}

fn state(monitor: &Monitor, name: &str) -> State {
    monitor
        .problems
        .state_of(&monitor.inventory().device(name).unwrap())
}

/// Stops in the second in which the node takes that state. A poll comes within one and a half intervals.
async fn await_state(monitor: &Monitor, name: &str, wanted: State) {
    for _ in 0..2 * INTERVAL.as_secs() {
        if state(monitor, name) == wanted {
            return;
        }
        pass(SECOND).await;
    }
    panic!("{name} is {}, and not {wanted}", state(monitor, name));
}
