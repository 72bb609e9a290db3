//! What is wrong now, in the network and in the monitor itself.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use jiff::Timestamp;
use net_model::{Level, Log, Node, State, Value};

use crate::{Monitor, PollingView, ReceiverCounts};

/// How many cases of one kind of trouble are spelled out.
const EXAMPLES: usize = 3;

#[derive(Debug)]
pub struct Status {
    /// Of nodes, with every state present.
    pub counts: BTreeMap<State, usize>,
    /// Worst first, then oldest first.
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

#[derive(Clone, Debug)]
pub struct Problem {
    pub node: Arc<Node>,
    pub state: State,
    pub since: Option<Timestamp>,
    /// Its worst polling's name and error, and the names of any others that fail.
    pub reason: String,
}

fn error_of(view: &PollingView) -> Option<&str> {
    match view.status.values.get("error")? {
        Value::Text(error) => Some(error),
        _ => None,
    }
}

/// `pollings` are all those of one node.
fn problem(pollings: &[PollingView]) -> Option<Problem> {
    let failing = || {
        pollings
            .iter()
            .filter(|view| view.status.state.is_failure())
    };
    let worst = failing().min_by_key(|view| (Reverse(view.status.state), view.status.since))?;
    let mut reason = format!(
        "{}: {}",
        worst.polling.name,
        error_of(worst).unwrap_or("failed")
    );
    let others = failing()
        .filter(|view| view.polling.id != worst.polling.id)
        .map(|view| view.polling.name.clone());
    let others = some_of(others, "more");
    if !others.is_empty() {
        reason += &format!(" (also failing: {})", others.join(", "));
    }
    Some(Problem {
        node: Arc::clone(&worst.node),
        state: worst.status.state,
        since: worst.status.since,
        reason,
    })
}

fn some_of(mut cases: impl Iterator<Item = String>, rest: &str) -> Vec<String> {
    let mut lines: Vec<_> = cases.by_ref().take(EXAMPLES).collect();
    let more = cases.count();
    lines.extend((more > 0).then(|| format!("{more} {rest}")));
    lines
}

/// One line for each cause: a missing permission is one fault, however many pollings it stops.
fn unmeasured(pollings: &[PollingView]) -> Vec<String> {
    let mut causes: BTreeMap<&str, (&PollingView, usize)> = BTreeMap::new();
    for view in pollings
        .iter()
        .filter(|view| view.status.state == State::Unknown && view.polling.level != Level::Off)
    {
        if let Some(error) = error_of(view) {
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
        let (nodes, pollings) = (self.nodes(), self.pollings());
        let mut counts: BTreeMap<_, _> = State::ALL.iter().map(|state| (*state, 0)).collect();
        for view in &nodes {
            *counts.entry(view.state).or_default() += 1;
        }
        let mut problems: Vec<_> = pollings
            .chunk_by(|a, b| a.node.id == b.node.id)
            .filter_map(problem)
            .collect();
        problems.sort_by_key(|problem| (Reverse(problem.state), problem.since));

        let health = self.store.health();
        let mut trouble: Vec<_> = health
            .error
            .into_iter()
            .chain(self.maintenance_error.lock().clone())
            .collect();
        trouble.extend(unmeasured(&pollings));
        let unread = self
            .networks()
            .into_iter()
            .filter(|network| !network.error.is_empty());
        let unread = unread.map(|network| {
            format!(
                "the ports of {} cannot be read: {}",
                network.name, network.error
            )
        });
        trouble.extend(some_of(unread, "more networks cannot be read"));
        trouble.extend(self.address_trouble());
        let elsewhere = nodes
            .iter()
            .filter(|view| view.node.site != self.settings.site)
            .count();
        if elsewhere > 0 {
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
