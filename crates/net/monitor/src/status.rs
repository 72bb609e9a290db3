//! What is wrong now, in the network and in the monitor itself.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use net_model::{Log, State};

use crate::{Monitor, Problem, ReceiverCounts};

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
    /// The times in which nothing was monitored that ended in the last day, oldest first.
    pub gaps: Vec<Range<Timestamp>>,
    pub simulated: bool,
}

pub(crate) fn some_of(mut cases: impl Iterator<Item = String>, rest: &str) -> Vec<String> {
    let mut lines: Vec<_> = cases.by_ref().take(EXAMPLES).collect();
    let more = cases.count();
    lines.extend((more > 0).then(|| format!("{more} {rest}")));
    lines
}

/// In words, for those who read only `trouble`.
fn gap_trouble(gaps: &[Range<Timestamp>]) -> Option<String> {
    let length = |gap: &Range<Timestamp>| {
        SignedDuration::from_secs(gap.end.duration_since(gap.start).as_secs())
    };
    let longest = gaps.iter().max_by_key(|gap| length(gap))?;
    let until = longest.end.to_zoned(TimeZone::system());
    let mut line = format!(
        "nothing was monitored for {:#}, until {}",
        length(longest),
        until.strftime("%FT%T%:z")
    );
    if gaps.len() > 1 {
        line += &format!("; there were {} gaps in the last day", gaps.len());
    }
    Some(line + "; to monitor all the time, keep `network-mcp serve` running")
}

impl Monitor {
    pub fn status(&self) -> Status {
        let mut counts: BTreeMap<_, _> = State::ALL.iter().map(|state| (*state, 0)).collect();
        let mut elsewhere = 0;
        for view in self.nodes() {
            elsewhere += usize::from(view.node.site != self.settings.site);
            *counts.entry(view.state).or_default() += 1;
        }
        let now = Timestamp::now();
        let mut problems = self.problems(now);
        self.name_down_ports(&mut problems);

        let mut trouble = Vec::from_iter(self.store_error());
        trouble.extend(self.maintenance_error.lock().clone());
        let unmeasured = self.unmeasured(now).into_values().flatten();
        let unmeasured = unmeasured.map(|it| it.describe());
        trouble.extend(some_of(unmeasured, "more causes keep pollings unknown"));
        // As stored, since a silent site is one problem and not a trouble for each of its networks.
        let networks = Vec::from_iter(self.inventory.lock().networks.iter().cloned());
        let is_problem = |id| {
            let agent = self
                .device_with_id(id)
                .and_then(|it| self.agent_status(&it));
            agent.is_some_and(|it| it.state != State::Normal)
        };
        let unread = networks
            .into_iter()
            .filter(|it| !it.error.is_empty() && !is_problem(it.id));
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
        let gaps = self.gaps(now);
        trouble.extend(gap_trouble(&gaps));
        let receivers = self.receiver_counts();
        Status {
            counts,
            problems,
            polls: self.polls.load(Ordering::Relaxed),
            late_polls: self.late_polls.load(Ordering::Relaxed),
            dropped: self.store.health().dropped
                + receivers.values().map(|counts| counts.dropped).sum::<u64>(),
            receivers,
            trouble,
            gaps,
            simulated: self.simulated.load(Ordering::Relaxed),
        }
    }
}
