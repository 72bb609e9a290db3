//! Traces the nodes of this site in the background, so that their paths are known before they fail.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use net_model::{CollectedPart, Device, DeviceId, PollingKind, State};
use net_probe::icmp::TraceEnd;
use tokio::time::{Instant, sleep, timeout};

use super::Discovery;
use super::paths::{KEPT, with_path};

/// A trace with a gap lasts some seconds, so few at once also slow down for a router that limits
/// its ICMP errors.
const TRACES_AT_ONCE: usize = 4;
const PAUSE: Duration = Duration::from_millis(250);
const LOOK_FOR_NODES: Duration = Duration::from_secs(2);
/// The wait doubles with each trace that leaves the path incomplete.
const FIRST_RETRY: Duration = Duration::from_secs(10);
/// Bounds how long a node that is down stays untraced once it answers.
const LONGEST_WAIT_FOR_PING: Duration = Duration::from_secs(60);
/// Bounds a look through nodes that need no trace.
const LOOKS_IN_A_ROUND: usize = 1024;

struct Traced {
    node: Arc<Device>,
    /// Nothing is due while the node's trace runs.
    due: Option<Instant>,
    /// The count is `None` before the node's first trace.
    setbacks: Option<u32>,
}

#[derive(Default)]
struct Rota {
    nodes: HashMap<DeviceId, Traced>,
    queue: BTreeSet<(Instant, DeviceId)>,
}

impl Rota {
    /// A node that is new, or has moved, is due at once.
    fn follow(&mut self, nodes: Vec<Arc<Device>>) {
        let (mut earlier, now) = (std::mem::take(&mut self.nodes), Instant::now());
        for node in nodes {
            if node.host.parse().is_ok_and(|it: IpAddr| it.is_loopback()) {
                continue;
            }
            let kept = earlier.remove(&node.id);
            let traced = match kept.filter(|old| old.node.host == node.host) {
                Some(old) => Traced { node, ..old },
                None => {
                    self.queue.insert((now, node.id));
                    Traced {
                        node,
                        due: Some(now),
                        setbacks: None,
                    }
                }
            };
            self.nodes.insert(traced.node.id, traced);
        }
    }

    fn take_due(&mut self) -> Option<&mut Traced> {
        loop {
            self.queue
                .first()
                .filter(|(due, _)| *due <= Instant::now())?;
            let (due, id) = self.queue.pop_first()?;
            if self.nodes.get(&id).is_some_and(|it| it.due == Some(due)) {
                let traced = self.nodes.get_mut(&id)?;
                traced.due = None;
                return Some(traced);
            }
        }
    }

    fn wait(&mut self, id: DeviceId, wait: Duration) {
        if let Some(traced) = self.nodes.get_mut(&id).filter(|it| it.due.is_none()) {
            let due = Instant::now() + wait;
            traced.due = Some(due);
            self.queue.insert((due, id));
        }
    }

    fn finish(&mut self, id: DeviceId, is_complete: bool, interval: Duration) {
        let Some(traced) = self.nodes.get_mut(&id) else {
            return;
        };
        let setbacks = traced.setbacks.unwrap_or_default();
        let (setbacks, wait) = match is_complete {
            true => (0, interval),
            false => ((setbacks + 1).min(20), FIRST_RETRY * (1 << setbacks)),
        };
        traced.setbacks = Some(setbacks);
        self.wait(id, wait.min(interval));
    }
}

impl Discovery {
    /// Keeps the path if it reaches the node. Returns whether it did, and every router on it is known.
    pub(super) async fn trace_now(&self, node: &Device) -> bool {
        let prober = &self.prober;
        let targets = prober.targets(&node.host).await.ok();
        let Some(targets) = targets.filter(|it| !it[0].address().is_loopback()) else {
            return false;
        };
        let target = prober.live_host(&targets, None).await;
        // Why a node cannot be reached is for its pollings to report.
        let mut hops = match prober.pinger().trace(target, &self.pacer).await {
            Ok(trace) if trace.end == TraceEnd::Reached => trace.hops,
            _ => return false,
        };
        hops.pop();
        let routers = hops.iter().map(|hop| hop.map(|answer| answer.sender));

        let inventory = self.inventory.lock();
        let current = inventory.devices.get(node.id);
        if !current.is_some_and(|it| it.host == node.host && it.site == node.site) {
            return false;
        }
        let (id, now) = (node.id, self.clock.now());
        let known = self.collected.get(id).paths.unwrap_or_default();
        let expired = self.store.expired_before(now, KEPT);
        if let Some(paths) = with_path(&known, routers.collect(), now, expired) {
            self.collected
                .update(id, CollectedPart::Paths, |it| it.paths = Some(paths.into()));
        }
        self.has_complete_path(id)
    }

    fn has_complete_path(&self, node: DeviceId) -> bool {
        let paths = self.collected.get(node).paths.unwrap_or_default();
        let newest = paths.first();
        newest.is_some_and(|path| !path.hops.contains(&None))
    }

    /// Returns zero if the node answers ping, and else how soon it might.
    fn wait_for_ping(&self, node: DeviceId) -> Duration {
        let inventory = self.inventory.lock();
        let pings = inventory
            .pollings_of(node)
            .filter(|it| it.job.polling.kind == PollingKind::PING);
        let waits = pings.map(|ping| match ping.status.state {
            State::Normal | State::Repair => Duration::ZERO,
            _ if ping.status.polled.is_none() => LOOK_FOR_NODES,
            _ => ping.job.polling.interval.max(LOOK_FOR_NODES),
        });
        waits.fold(LONGEST_WAIT_FOR_PING, Duration::min)
    }

    pub(crate) async fn keep_tracing(self: Arc<Self>) {
        let Some(interval) = self.trace_interval else {
            return;
        };
        let (discovery, mut rota) = (&*self, Rota::default());
        let mut running = FuturesUnordered::new();
        let (mut followed, mut next_look) = (None, Instant::now());
        loop {
            let edition = Some(self.inventory.edition());
            if edition != followed && Instant::now() >= next_look {
                rota.follow(self.inventory.nodes_at(&self.site));
                (followed, next_look) = (edition, Instant::now() + LOOK_FOR_NODES);
            }
            for _ in 0..LOOKS_IN_A_ROUND {
                if running.len() == TRACES_AT_ONCE {
                    break;
                }
                let Some(traced) = rota.take_due() else { break };
                let node = Arc::clone(&traced.node);
                if traced.setbacks.is_none() && self.has_complete_path(node.id) {
                    traced.setbacks = Some(0);
                    rota.wait(node.id, interval.mul_f64(fastrand::f64()));
                    continue;
                }
                if !self.cluster.owns(node.id) {
                    rota.wait(node.id, LONGEST_WAIT_FOR_PING);
                    continue;
                }
                match self.wait_for_ping(node.id) {
                    Duration::ZERO => running.push(async move {
                        let is_complete = discovery.trace_now(&node).await;
                        sleep(PAUSE).await;
                        (node.id, is_complete)
                    }),
                    wait => rota.wait(node.id, wait),
                }
            }
            match timeout(LOOK_FOR_NODES, running.next()).await {
                Ok(Some((id, is_complete))) => rota.finish(id, is_complete, interval),
                Ok(None) if rota.nodes.is_empty() => sleep(LOOK_FOR_NODES).await,
                Ok(None) => sleep(PAUSE).await,
                Err(_) => {}
            }
        }
    }
}
