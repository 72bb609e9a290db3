//! What is wrong at every site, with the devices that are cut off folded into their cause.
//!
//! Problems are worked out on each call. This service owns only the faults of the monitor itself.

mod agents;
mod components;
mod conditions;
mod healthz;
mod own_faults;
mod pollings;
mod silence;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jiff::Timestamp;
use net_model::{Condition, ConditionId, Device, DeviceId, State, Subject, some_of};
use net_probe::Prober;
use net_store::Store;
use net_text::{Text, catalogue};
use parking_lot::Mutex;
use tokio::time::Instant;

pub(crate) use self::conditions::reason;
pub use self::healthz::HealthzFault;
use crate::clock::Clock;
use crate::cluster::Cluster;
use crate::collect::Collector;
use crate::config_state::ConfigState;
use crate::handles::Handles;
use crate::health::Health;
use crate::inventory::{Inventory, SharedInventory};
use crate::outbox::Outbox;
use crate::schedule::Schedule;
use crate::topology::Topologies;

#[derive(Clone, Debug)]
pub struct Problem {
    pub subject: Subject,
    /// Unless the subject is a device, this only stands in for it, and is in no inventory.
    pub device: Arc<Device>,
    /// The state of the problem's worst condition outside maintenance, if it has any such.
    pub state: State,
    pub since: Option<Timestamp>,
    /// The leading condition's name and error, and the names of any others.
    pub reason: Text,
    /// The failing devices to which every known path crosses this one, by name.
    pub affected: Vec<Arc<Device>>,
    /// The worst state of it and those.
    pub impact: State,
    /// This is set while every condition is in maintenance.
    pub muted_until: Option<Timestamp>,
    pub(crate) conditions: Vec<Condition>,
    pub(crate) behind: Vec<CutOff>,
}

/// An alerting condition of a device that is cut off.
#[derive(Clone, Debug)]
pub(crate) struct CutOff {
    pub(crate) device: Arc<Device>,
    pub(crate) kind: &'static str,
    pub(crate) cause: ConditionId,
    pub(crate) state: State,
}

impl Problem {
    /// Returns `None` if there is no condition. The first condition leads.
    fn of(subject: Subject, device: Arc<Device>, conditions: Vec<Condition>) -> Option<Problem> {
        let first = conditions.first()?;
        Some(Problem {
            subject,
            device,
            state: first.state,
            since: first.since,
            reason: reason(&conditions),
            affected: Vec::new(),
            impact: first.state,
            muted_until: conditions.iter().map(|it| it.muted_until).min().flatten(),
            behind: Vec::new(),
            conditions,
        })
    }

    pub(crate) fn of_stand_in(
        subject: Subject,
        site: &str,
        conditions: Vec<Condition>,
    ) -> Option<Problem> {
        let stand_in = Device::stand_in(subject.id_at(site), site, &subject.name_at(site));
        Problem::of(subject, Arc::new(stand_in), conditions)
    }

    pub fn cuts_off(&self, id: DeviceId) -> bool {
        self.affected.iter().any(|it| it.id == id)
    }

    fn absorb(&mut self, behind: Problem) {
        self.impact = self.impact.max(behind.state);
        let alerting = behind.conditions.iter().filter(|it| it.is_alerting());
        self.behind.extend(alerting.map(|it| CutOff {
            device: behind.device.clone(),
            kind: it.kind,
            cause: it.cause,
            state: it.state,
        }));
        self.affected.push(behind.device);
    }
}

pub struct Problems {
    site: String,
    clock: Clock,
    store: Store,
    prober: Arc<Prober>,
    inventory: Arc<SharedInventory>,
    schedule: Arc<Schedule>,
    config_state: Arc<ConfigState>,
    cluster: Arc<Cluster>,
    collector: Arc<Collector>,
    topologies: Arc<Topologies>,
    health: Arc<Health>,
    outbox: Arc<Outbox>,
    /// The faults of this process, each with when it was last seen.
    lingering: Mutex<BTreeMap<ConditionId, (Condition, Instant)>>,
    /// Whether, at the last look, the monitor could not tell if some device is up.
    is_blind: AtomicBool,
}

impl Problems {
    /// Returns why some pollings are `unknown`.
    pub fn polling_trouble(&self, now: Timestamp) -> Vec<Text> {
        let unmeasured = self.unmeasured(now).into_values().flatten();
        let lines = unmeasured.map(|it| it.describe());
        some_of(lines, catalogue::more_unmeasured)
    }

    pub(crate) fn new(
        handles: &Handles,
        cluster: &Arc<Cluster>,
        collector: &Arc<Collector>,
        topologies: &Arc<Topologies>,
        health: &Arc<Health>,
        outbox: &Arc<Outbox>,
    ) -> Arc<Problems> {
        Arc::new(Problems {
            site: handles.site.clone(),
            clock: handles.clock.clone(),
            store: handles.store.clone(),
            prober: handles.prober.clone(),
            inventory: handles.inventory.clone(),
            schedule: handles.schedule.clone(),
            config_state: handles.config_state.clone(),
            cluster: cluster.clone(),
            collector: collector.clone(),
            topologies: topologies.clone(),
            health: health.clone(),
            outbox: outbox.clone(),
            lingering: Default::default(),
            is_blind: Default::default(),
        })
    }

    /// Returns the problems: the worst first, then those that cut most off, then the oldest. Those in
    /// maintenance come last. It may take long, so call it where blocking is allowed.
    pub fn problems(&self, now: Timestamp) -> Vec<Problem> {
        self.health.follow_rules();
        let problem = |(device, conditions)| Problem::of(Subject::Device, device, conditions);
        let mut problems = Vec::from_iter(
            self.conditions_in(State::is_failure, now)
                .filter_map(problem),
        );
        let sites: BTreeSet<_> = problems.iter().map(|it| &it.device.site).collect();
        let mut causes = HashMap::new();
        for topology in sites.into_iter().map(|site| self.topologies.topology(site)) {
            let inventory = self.inventory.lock();
            let found = topology.causes(|device| self.collector.reach(&inventory, device));
            causes.extend(found.into_iter().map(|(id, cause)| (id, cause.id)));
        }
        let is_cut_off = |it: &mut Problem| causes.contains_key(&it.device.id);
        let cut_off = Vec::from_iter(problems.extract_if(.., is_cut_off));
        let mut places =
            HashMap::<_, usize>::from_iter(problems.iter().map(|it| it.device.id).zip(0..));
        for behind in cut_off {
            match places.get(&causes[&behind.device.id]) {
                Some(&place) => problems[place].absorb(behind),
                // It failed or went away just now.
                None => {
                    places.insert(behind.device.id, problems.len());
                    problems.push(behind);
                }
            }
        }
        for problem in &mut problems {
            problem.affected.sort_by(|a, b| a.name.cmp(&b.name));
        }
        problems.extend(self.silent_site_problems());
        problems.extend(self.own_problems(now));
        let urgency = |it: &Problem| {
            (
                it.muted_until.is_some(),
                Reverse((it.impact, it.affected.len())),
                it.subject == Subject::Monitor,
                it.since,
            )
        };
        problems.sort_unstable_by(|a, b| {
            urgency(a)
                .cmp(&urgency(b))
                .then_with(|| (&a.device.name, a.device.id).cmp(&(&b.device.name, b.device.id)))
        });
        problems
    }

    /// Whether the device answers nothing.
    pub(crate) fn is_silent(&self, inventory: &Inventory, device: &Device) -> bool {
        self.collector.reach(inventory, device).is_silent()
    }
}
