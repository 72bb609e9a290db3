//! What is wrong now, in the network and in the monitor itself.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use std::sync::atomic::Ordering;

use jiff::Timestamp;
use net_model::{Level, Log, State};

use crate::{Monitor, PollingView, Problem, ReceiverCounts};

/// How many cases of one kind of trouble are spelled out.
const EXAMPLES: usize = 3;

#[derive(Debug)]
pub struct Status {
    /// Of nodes, with every state present.
    pub counts: BTreeMap<State, usize>,

    pub problems: Vec<Problem>,
    /// Since the monitor started.
    pub polls: u64,
    pub late_polls: u64,
    /// Samples, events and messages that found no room.
    pub dropped: u64,
    pub receivers: BTreeMap<Log, ReceiverCounts>,
    /// What the monitor cannot see or do, and why.
    pub trouble: Vec<String>,
    pub simulated: bool,
}

pub(crate) fn some_of(mut cases: impl Iterator<Item = String>, rest: &str) -> Vec<String> {
    let mut lines: Vec<_> = cases.by_ref().take(EXAMPLES).collect();
    let more = cases.count();
    lines.extend((more > 0).then(|| format!("{more} {rest}")));
    lines
}

/// One line for each cause: a missing permission is one fault, however many pollings it stops.
fn unmeasured(pollings: &[PollingView]) -> Vec<String> {
    let mut causes: BTreeMap<&str, (&PollingView, usize)> = BTreeMap::new();
    for view in pollings {
        if let Some(error) = view.status.error() {
            causes.entry(error).or_insert((view, 0)).1 += 1;
        }
    }
    let mut causes: Vec<_> = causes.into_iter().collect();
    causes.sort_by_key(|(_, (_, count))| Reverse(*count));
    let lines = causes.into_iter().map(|(error, (first, count))| {
        let others = if count > 1 {
            format!(" and {} more pollings", count - 1)
        } else {
            String::new()
        };
        format!(
            "{} of {}{others} cannot be measured: {error}",
            first.polling.name, first.node.name
        )
    });
    some_of(lines, "more causes keep pollings unknown")
}

impl Monitor {
    pub fn status(&self) -> Status {
        let mut counts: BTreeMap<_, _> = State::ALL.iter().map(|state| (*state, 0)).collect();
        let (mut unknown, mut elsewhere) = (Vec::new(), 0);
        {
            let inventory = self.inventory.lock();
            for node in inventory.nodes.iter() {
                elsewhere += usize::from(node.site != self.settings.site);
                let mut worst = State::default();
                for entry in inventory.pollings_of(node.id) {
                    worst = worst.max(entry.status.state);
                    if entry.status.state == State::Unknown
                        && entry.status.polled.is_some()
                        && entry.job.polling.level != Level::Off
                    {
                        unknown.push(entry.view(node));
                    }
                }
                *counts.entry(worst).or_default() += 1;
            }
        }
        let mut problems = self.problems(Timestamp::now());
        self.name_down_ports(&mut problems);

        let health = self.store.health();
        let mut trouble: Vec<_> = health
            .error
            .or_else(|| self.outage().map(|error| error.to_string()))
            .into_iter()
            .chain(self.maintenance_error.lock().clone())
            .collect();
        trouble.extend(self.dead_link_trouble(&problems, &unknown));
        trouble.extend(unmeasured(&unknown));
        // As stored, since a silent site is one problem and not a trouble for each of its networks.
        let networks = Vec::from_iter(self.inventory.lock().networks.iter().cloned());
        let unread = networks
            .into_iter()
            .filter(|network| !network.error.is_empty() && !self.is_in_outage(network, &problems));
        let unread = unread.map(|network| {
            format!(
                "the ports of {} cannot be read: {}",
                network.name, network.error
            )
        });
        trouble.extend(some_of(unread, "more networks cannot be read"));
        trouble.extend(self.store.warnings());
        trouble.extend(self.address_trouble());
        trouble.extend(self.trap_trouble());
        trouble.extend(self.alerts.trouble());

        if elsewhere > 0 && !self.store.is_shared() {
            trouble.push(format!(
                "{elsewhere} nodes are not at the site {}, so this monitor does not poll them",
                self.settings.site
            ));
        }
        let receivers = self.receiver_counts();
        Status {
            counts,
            problems,
            polls: self.polls.load(Ordering::Relaxed),
            late_polls: self.late_polls.load(Ordering::Relaxed),
            dropped: health.dropped + receivers.values().map(|counts| counts.dropped).sum::<u64>(),
            receivers,
            trouble,
            simulated: self.simulated.load(Ordering::Relaxed),
        }
    }
}
