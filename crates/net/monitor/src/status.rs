//! What is wrong now, in the network and in the monitor itself.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use net_model::{Log, State};

use crate::excerpt::some_of;
use crate::{Monitor, Problem, ReceiverCounts};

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
            elsewhere += usize::from(view.node.site != self.site());
            *counts.entry(view.state).or_default() += 1;
        }
        let now = self.clock().now();
        let mut problems = self.problems().problems(now);
        self.problems().name_down_ports(&mut problems);

        let mut trouble = Vec::from_iter(self.problems().store_error());
        trouble.extend(self.housekeeping().maintenance_error());
        let unmeasured = self.problems().unmeasured(now).into_values().flatten();
        let unmeasured = unmeasured.map(|it| it.describe());
        trouble.extend(some_of(unmeasured, "more causes keep pollings unknown"));
        // As stored, since a silent site is one problem and not a trouble for each of its networks.
        let networks = Vec::from_iter(self.inventory().lock().networks.iter().cloned());
        let is_problem = |id| {
            let agent = self
                .inventory()
                .device_with_id(id)
                .and_then(|it| self.collector().agent_status(&it));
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
        trouble.extend(self.store().warnings());
        trouble.extend(self.addresses().address_trouble());
        trouble.extend(self.receivers().trap_trouble());
        trouble.extend(self.outbox().trouble());

        if elsewhere > 0 && !self.store().is_shared() {
            trouble.push(format!(
                "{elsewhere} nodes are not at the site {}, so this monitor does not poll them",
                self.site()
            ));
        }
        let gaps = self.housekeeping().gaps(now);
        trouble.extend(gap_trouble(&gaps));
        let workload = self.poller().workload();
        let receivers = self.receivers().receiver_counts();
        Status {
            counts,
            problems,
            polls: workload.polls,
            late_polls: workload.late_polls,
            dropped: self.store().health().dropped
                + receivers.values().map(|counts| counts.dropped).sum::<u64>(),
            receivers,
            trouble,
            gaps,
            simulated: self.is_simulated(),
        }
    }
}
