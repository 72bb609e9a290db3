//! The whole network at one moment, made once for all who are looking.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use net_diagnose::Topology;
use net_model::{Device, DeviceId};
use net_monitor::{Monitor, Status};
use parking_lot::Mutex;

use crate::components::Condition;

/// More at once would be neither legible nor quick.
pub(super) const MOST_DRAWN: usize = 500;
/// Making snapshots takes at most about this share of one core, unless they would get too old.
const ONE_PART_IN: u32 = 20;
const OLDEST: Duration = Duration::from_secs(10);

pub(super) struct Snapshot {
    pub(super) status: Status,
    /// Only those that have a device.
    pub(super) sites: BTreeMap<String, Site>,
}

pub(super) struct Site {
    pub(super) items: Vec<Item>,
    pub(super) topology: Arc<Topology>,
    /// `None` if there are too many devices for one map.
    pub(super) positions: Option<HashMap<DeviceId, (i32, i32)>>,
}

pub(super) struct Item {
    pub(super) device: Device,
    pub(super) condition: Condition,
    pub(super) parent: Option<DeviceId>,
}

#[derive(Default)]
pub(super) struct Snapshots {
    /// With the end of its use.
    latest: Mutex<Option<(Arc<Snapshot>, Instant)>>,
    is_outdated: AtomicBool,
}

impl Snapshots {
    /// It computes, or waits for another caller who does.
    pub(super) fn get(&self, monitor: &Monitor) -> Arc<Snapshot> {
        let mut latest = self.latest.lock();
        let started = Instant::now();
        let is_outdated = self.is_outdated.swap(false, Ordering::AcqRel);
        let usable = latest
            .take()
            .filter(|(_, end)| !is_outdated && started < *end);
        let current = usable.unwrap_or_else(|| {
            let snapshot = Arc::new(Snapshot::of(monitor));
            let life = (started.elapsed() * ONE_PART_IN).min(OLDEST);
            (snapshot, Instant::now() + life)
        });
        Arc::clone(&latest.insert(current).0)
    }

    /// So that whoever made a change sees it at once.
    pub(super) fn outdate(&self) {
        self.is_outdated.store(true, Ordering::Release);
    }
}

impl Snapshot {
    fn of(monitor: &Monitor) -> Snapshot {
        let status = monitor.status();
        let conditions = conditions(monitor, &status);
        let mut devices: BTreeMap<String, Vec<Device>> = BTreeMap::new();
        for device in monitor.inventory().devices() {
            let site = device.site().to_owned();
            devices.entry(site).or_default().push(device);
        }
        let sites = devices.into_iter().map(|(name, devices)| {
            let topology = monitor.topologies().topology(&name);
            let positions =
                (devices.len() <= MOST_DRAWN).then(|| monitor.topologies().positions(&name));
            let item = |device: Device| Item {
                condition: (conditions.get(&device.id()).copied())
                    .unwrap_or_else(|| of_network(monitor, &device)),
                parent: topology.parent(device.id()),
                device,
            };
            let items = devices.into_iter().map(item).collect();
            (
                name,
                Site {
                    items,
                    topology,
                    positions,
                },
            )
        });
        Snapshot {
            sites: sites.collect(),
            status,
        }
    }
}

/// Of every node, and of the networks that are a problem.
fn conditions(monitor: &Monitor, status: &Status) -> HashMap<DeviceId, Condition> {
    let mut conditions = HashMap::new();
    for view in monitor.nodes() {
        let condition = match monitor.inventory().muted_until(view.node.id, None) {
            Some(_) => Condition::Maintenance,
            None => view.state.into(),
        };
        conditions.insert(view.node.id, condition);
    }
    for problem in &status.problems {
        conditions.insert(problem.device.id(), super::problems::condition(problem));
        let affected = problem.affected.iter();
        conditions.extend(affected.map(|node| (node.id(), Condition::CutOff)));
    }
    conditions
}

fn of_network(monitor: &Monitor, device: &Device) -> Condition {
    match monitor.inventory().muted_until(device.id(), None) {
        Some(_) => Condition::Maintenance,
        None => monitor.problems().state_of(device).into(),
    }
}
