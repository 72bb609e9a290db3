//! Which devices are cut off, and by which failed one.

use std::collections::{HashMap, HashSet, VecDeque};

use jiff::Timestamp;
use net_model::{Device, DeviceId};

use super::graph::{Entrance, Graph};
use super::{Topology, Vertex};

/// Whether a device itself can be reached, whatever the state of its services.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The device last answered at this time.
    Answers(Timestamp),
    Silent {
        since: Timestamp,
        /// The time of the device's last answer, if that is known.
        answered: Option<Timestamp>,
    },
    /// The device is taken to pass packets.
    Unknown,
}

/// The first and the last closed vertex on a way from the monitor, if it crosses any.
type Crossed = Option<[Vertex; 2]>;

impl Topology {
    /// Each device to which every known path crosses a silent one, with the first of those.
    pub fn causes(&self, reach_of: impl Fn(&Device) -> Reach) -> HashMap<DeviceId, &Device> {
        let (graph, directory) = (&self.graph, &self.directory);
        let of_vertex = |vertex: Vertex| match directory.device(vertex) {
            Some(device) if graph.depth(vertex) != u32::MAX => reach_of(device),
            _ => Reach::Unknown,
        };
        let reach: Vec<_> = (0..graph.neighbours.len()).map(of_vertex).collect();
        let causes = graph.causes(&reach).into_iter();
        causes
            .filter_map(|(cut, cause)| Some((directory.device(cut)?.id, directory.device(cause)?)))
            .collect()
    }

    /// What `causes` would give if just these devices were silent.
    pub fn causes_among(&self, silent: &HashSet<DeviceId>) -> HashMap<DeviceId, DeviceId> {
        let causes = self.causes(|device| match silent.contains(&device.id) {
            true => Reach::Silent {
                since: Timestamp::MAX,
                answered: None,
            },
            false => Reach::Answers(Timestamp::MIN),
        });
        causes
            .into_iter()
            .filter(|(id, _)| silent.contains(id))
            .map(|(id, cause)| (id, cause.id))
            .collect()
    }
}

impl Reach {
    pub fn is_silent(self) -> bool {
        matches!(self, Reach::Silent { .. })
    }

    /// Whether it was silent already when something else answered at that time.
    pub fn was_silent_at(self, time: Option<Timestamp>) -> bool {
        matches!(self, Reach::Silent { since, .. } if time > Some(since))
    }

    pub fn last_answer(self) -> Option<Timestamp> {
        match self {
            Reach::Answers(time) => Some(time),
            Reach::Silent { answered, .. } => answered,
            Reach::Unknown => None,
        }
    }
}

impl Graph {
    fn causes(&self, reach: &[Reach]) -> HashMap<Vertex, Vertex> {
        let mut closed: Vec<_> = reach.iter().map(|it| it.is_silent()).collect();
        if !closed.contains(&true) {
            return HashMap::new();
        }
        // A device that ignores the monitor may still forward, and an answer from behind it proves that.
        let ways = self.ways(reach, &closed);
        let last_closed = |vertex: &Vertex| Some(ways[*vertex]?[1]);
        let answers = reach.iter().map(|it| it.last_answer()).enumerate();
        for (vertex, answered) in answers.filter(|(_, it)| it.is_some()) {
            let before = std::iter::successors(last_closed(&vertex), last_closed);
            for before in before.filter(|it| reach[*it].was_silent_at(answered)) {
                closed[before] = false;
            }
        }
        let crossed = self.ways(reach, &closed).into_iter().enumerate();
        let mut causes = crossed
            .filter_map(|(vertex, crossed)| Some((vertex, crossed?[0])))
            .collect();
        self.add_detours(reach, &mut causes);
        let roots = causes
            .keys()
            .map(|&vertex| (vertex, root_cause(&causes, vertex)));
        roots.collect()
    }

    /// Adds the nodes that no cable cuts off, but whose every route needs a silent router.
    fn add_detours(&self, reach: &[Reach], causes: &mut HashMap<Vertex, Vertex>) {
        let mut still_routing = HashSet::new();
        for (node, routes) in &self.detours {
            let routers = routes.iter().flatten().copied();
            still_routing
                .extend(routers.filter(|it| reach[*it].was_silent_at(reach[*node].last_answer())));
        }
        let mut nodes = Vec::from_iter(&self.detours);
        nodes.sort_unstable();
        for (&node, routes) in nodes {
            let is_closed = |router: &&Vertex| {
                reach[**router].is_silent()
                    && !still_routing.contains(*router)
                    && root_cause(causes, **router) != node
            };
            let closed: Option<Vec<_>> = routes
                .iter()
                .map(|routers| routers.iter().find(is_closed))
                .collect();
            if let Some(&&router) = closed.as_ref().and_then(|routers| routers.first()) {
                causes.entry(node).or_insert(router);
            }
        }
    }

    /// Whatever answers can be reached. If nothing does, any gate may be the first, and none is blamed.
    fn open_gates(&self, Entrance { gates }: &Entrance, reach: &[Reach]) -> Vec<Vertex> {
        let answers = |vertex: &Vertex| matches!(reach[*vertex], Reach::Answers(_));
        let is_open = |gate: &Vertex| {
            answers(gate)
                || *gate >= self.first_segment && self.neighbours[*gate].iter().any(answers)
        };
        let mut open: Vec<_> = gates.iter().copied().filter(is_open).collect();
        if open.is_empty() {
            open.extend(gates.iter().filter(|gate| **gate < self.first_segment));
        }
        open
    }

    /// Finds for each vertex a way from the monitor that crosses the fewest closed vertices.
    fn ways(&self, reach: &[Reach], closed: &[bool]) -> Vec<Crossed> {
        let mut costs = vec![u32::MAX; closed.len()];
        let mut crossed: Vec<Crossed> = vec![None; closed.len()];
        costs[self.monitor] = 0;
        let mut queue = VecDeque::from([self.monitor]);
        while let Some(vertex) = queue.pop_front() {
            let cost = costs[vertex] + u32::from(closed[vertex]);
            let beyond = match closed[vertex] {
                true => Some([crossed[vertex].map_or(vertex, |[first, _]| first), vertex]),
                false => crossed[vertex],
            };
            let entrances = self.entrances.get(&vertex).into_iter().flatten();
            for next in self.neighbours[vertex]
                .iter()
                .copied()
                .chain(entrances.flat_map(|it| self.open_gates(it, reach)))
            {
                if cost < costs[next] {
                    (costs[next], crossed[next]) = (cost, beyond);
                    // So all that is open is searched before anything that lies behind one more failure.
                    if closed[next] {
                        queue.push_back(next)
                    } else {
                        queue.push_front(next)
                    }
                }
            }
        }
        crossed
    }
}

fn root_cause(causes: &HashMap<Vertex, Vertex>, mut vertex: Vertex) -> Vertex {
    while let Some(&cause) = causes.get(&vertex) {
        vertex = cause;
    }
    vertex
}
