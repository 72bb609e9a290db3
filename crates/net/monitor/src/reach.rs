//! Whether a device can be reached, and the polls out of turn that settle this for those around it.
//!
//! Without those, the nodes behind a failed router would for one interval each look like an outage of
//! their own, and again after it recovers.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_diagnose::Reach;
use net_model::{Device, DeviceId, PollingKind, PollingStatus, State};
use net_probe::{CONNECTION_REFUSED, Destination};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::Monitor;
use crate::collect::Part;
use crate::inventory::{Inventory, PollingEntry};
use crate::monitor::CATCH_UP_STEP;
use crate::schedule::Work;

/// A host that flaps must not have its router polled without pause.
const LEAST_GAP: SignedDuration = SignedDuration::from_secs(1);

#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub(crate) has_failed: bool,
    /// When the poll that showed it began.
    pub(crate) time: Timestamp,
}

impl Turn {
    pub(crate) fn between(before: State, after: &PollingStatus) -> Option<Turn> {
        let has_failed = after.state.is_failure();
        let is_turn =
            has_failed != before.is_failure() && ![before, after.state].contains(&State::Unknown);
        Some(Turn {
            has_failed,
            time: after.polled.filter(|_| is_turn)?,
        })
    }
}

#[derive(Default)]
pub(crate) struct Ripples {
    turns: Mutex<HashMap<DeviceId, Turn>>,
    wake: Notify,
    /// What was running when the way to its device opened again.
    outdated: Mutex<HashSet<Work>>,
}

impl Ripples {
    pub(crate) fn note(&self, device: DeviceId, turn: Option<Turn>) {
        if let Some(turn) = turn {
            self.turns.lock().insert(device, turn);
            self.wake.notify_one();
        }
    }

    pub(crate) fn take_outdated(&self, work: Work) -> bool {
        self.outdated.lock().remove(&work)
    }
}

/// A status does not keep this, and dates a silence too early if the polling was failing before.
#[derive(Clone, Copy)]
pub(crate) struct LastAnswer {
    time: Timestamp,
    /// When the poll after it began.
    next_poll: Timestamp,
}

impl PollingEntry {
    /// Returns the status that it had.
    pub(crate) fn replace_status(&mut self, status: PollingStatus) -> Arc<PollingStatus> {
        if let (Some(_), Reach::Answers(time), Some(next_poll)) =
            (self.destination(), self.reach(), status.polled)
        {
            // A clock that was set back leaves no answer in the future.
            let time = time.min(next_poll);
            self.last_answer = Some(LastAnswer { time, next_poll });
        }
        let is_past = |it: &LastAnswer| Some(it.next_poll) <= status.polled;
        self.last_answer = self.last_answer.filter(is_past);
        std::mem::replace(&mut self.status, Arc::new(status))
    }

    /// Where its polls go, if their outcome says anything about the node.
    pub(crate) fn destination(&self) -> Option<Destination> {
        Some(self.job.polling_type().destination)
            .filter(|it| *it != Destination::Nowhere && self.status.state != State::Unknown)
    }

    pub(crate) fn reach(&self) -> Reach {
        let status = &self.status;
        let is_answered = || {
            self.is_answered()
                || status
                    .error()
                    .is_some_and(|it| it.contains(CONNECTION_REFUSED))
        };
        match (status.polled, status.since) {
            (_, Some(since)) if status.state.is_failure() && !is_answered() => Reach::Silent {
                since: self.last_answer.map_or(since, |it| it.next_poll.max(since)),
                answered: self.last_answer.map(|it| it.time),
            },
            (Some(polled), _) => Reach::Answers(polled),
            _ => Reach::Unknown,
        }
    }
}

impl Inventory {
    /// The most direct pollings decide, unless a port of the node has answered since they fell silent.
    pub(crate) fn reach(&self, node: DeviceId) -> Reach {
        let ranked = || {
            self.pollings_of(node)
                .filter_map(|entry| Some((entry.destination()?, entry.reach())))
        };
        let Some(best) = ranked().map(|(rank, _)| rank).min() else {
            return Reach::Unknown;
        };
        let (mut answered, mut silent, mut has_direct_answer) = (None, None, false);
        let direct = || ranked().filter(|(rank, _)| *rank <= best.max(Destination::Port));
        for (rank, reach) in direct() {
            match reach {
                Reach::Answers(time) => {
                    answered = answered.max(Some(time));
                    has_direct_answer |= rank == best;
                }
                Reach::Silent { since, .. } if rank == best => silent = silent.max(Some(since)),
                _ => {}
            }
        }
        match (answered, silent) {
            (Some(time), _) if has_direct_answer || answered > silent => Reach::Answers(time),
            (_, Some(since)) => {
                // A node that ignores pings fell silent when its ports did.
                let ends = direct().filter_map(|(_, reach)| match reach {
                    Reach::Silent {
                        since: end,
                        answered,
                    } if answered > silent => Some(end),
                    _ => None,
                });
                Reach::Silent {
                    since: ends.fold(since, Ord::max),
                    answered: direct().filter_map(|(_, it)| it.last_answer()).max(),
                }
            }
            _ => Reach::Unknown,
        }
    }
}

impl Monitor {
    /// A network with no polling to tell is known only by the reading of its ports, and the ping that follows a failed one.
    pub(crate) fn reach(&self, inventory: &Inventory, device: &Device) -> Reach {
        let polled = device
            .node()
            .map_or(Reach::Unknown, |it| inventory.reach(it.id));
        if polled != Reach::Unknown || device.network().is_none() {
            return polled;
        }
        let Some(agent) = self.agent_status(device) else {
            return Reach::Unknown;
        };
        let last_read = self.last_reading_time(device);
        match agent.state {
            State::Unknown => Reach::Unknown,
            State::Low => Reach::Silent {
                since: agent.since,
                answered: last_read,
            },
            _ => Reach::Answers(last_read.unwrap_or(agent.since).max(agent.since)),
        }
    }

    pub(crate) fn last_reading_time(&self, device: &Device) -> Option<Timestamp> {
        self.survey(device).interfaces.map(|reading| reading.read)
    }

    pub(crate) fn hasten_pings(&self, inventory: &Inventory, node: DeviceId) {
        let pollings = inventory.pollings_of(node).map(|it| &it.job.polling);
        let pings = pollings.filter(|it| it.kind == PollingKind::Ping);
        pings.for_each(|it| self.hasten(Work::Poll(it.id)));
    }

    pub(crate) async fn spread_turns(self: Arc<Self>) {
        loop {
            self.ripples.wake.notified().await;
            let monitor = Arc::clone(&self);
            tokio::task::spawn_blocking(move || monitor.poll_around_turns())
                .await
                .ok();
        }
    }

    fn poll_around_turns(&self) {
        let topology = self.topology(self.site());
        let turns = std::mem::take(&mut *self.ripples.turns.lock());
        let (mut done, mut start) = (HashSet::new(), Instant::now());
        for (id, turn) in turns {
            // One answer from a device outdates the silence of its other pollings too.
            let itself = self.device_with_id(id).filter(|_| !turn.has_failed);
            let mut devices = topology.sharing_fate_with(id);
            devices.extend(&itself);
            for device in devices
                .into_iter()
                .filter(|it| done.insert((it.id(), turn.has_failed)))
            {
                for (work, wait) in self.disagreeing(device, turn) {
                    let is_waiting = self.hasten_to(work, start + wait);
                    start += CATCH_UP_STEP;
                    if !is_waiting && !turn.has_failed && !matches!(work, Work::Collect(..)) {
                        self.ripples.outdated.lock().insert(work);
                    }
                }
            }
        }
    }

    /// What still says of a device what was true before the turn, and how long that must wait.
    fn disagreeing(&self, device: &Device, turn: Turn) -> Vec<(Work, Duration)> {
        let inventory = self.inventory.lock();
        let agent = self.agent_status(device);
        let agent_fails = agent.map(|it| it.state.is_failure());
        let reading = match (device.agent(), device.network()) {
            (Some((id, _)), network) if network.is_none_or(|it| it.id != id) => {
                Some(Work::Collect(id, Part::Interfaces))
            }
            (_, network) => network.map(|it| Work::ReadPorts(it.id)),
        };
        // A node's own pollings notice its failure sooner than a reading would.
        let disagrees =
            agent_fails == Some(!turn.has_failed) && (!turn.has_failed || device.node().is_none());
        let reading = reading.filter(|_| disagrees);
        let reading = reading.map(|work| (work, LEAST_GAP.unsigned_abs()));
        let Some(node) = device.node().map(|it| it.id) else {
            return Vec::from_iter(reading);
        };
        let best = inventory
            .pollings_of(node)
            .filter_map(PollingEntry::destination)
            .min();
        let is_outdated = |entry: &&PollingEntry| match entry.reach() {
            Reach::Answers(time) => {
                turn.has_failed && time <= turn.time && entry.destination() == best
            }
            Reach::Silent { .. } => !turn.has_failed,
            Reach::Unknown => false,
        };
        let now = Timestamp::now();
        let probing = inventory
            .pollings_of(node)
            .filter(|entry| entry.destination().is_some());
        let work = probing.filter(is_outdated).map(|entry| {
            let rested = now.duration_since(entry.status.polled.unwrap_or(now));
            (
                Work::Poll(entry.job.polling.id),
                (LEAST_GAP - rested)
                    .clamp(SignedDuration::ZERO, LEAST_GAP)
                    .unsigned_abs(),
            )
        });
        work.chain(reading).collect()
    }
}
