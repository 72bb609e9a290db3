//! The ways that a packet can take, from cables and from traced routes.
//!
//! A traced step says only that no router lies between its ends. Where cables explain it, they take
//! its place, or it would be a way round every switch.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use net_model::LinkSource;

use super::directory::Directory;
use super::traced::Route;
use super::{Edge, Vertex};

#[derive(Default)]
pub(super) struct Graph {
    /// After the directory's vertices come the segments: each is what lies beyond a port that
    /// several links share, such as a switch that is not monitored.
    pub(super) neighbours: Vec<Vec<Vertex>>,
    pub(super) first_segment: Vertex,
    pub(super) monitor: Vertex,
    /// The entrances, by the vertex from which they are entered.
    pub(super) entrances: HashMap<Vertex, Vec<Entrance>>,
    /// For each route of a node, the routers that it needs though no cable forces it through them,
    /// as between two VLANs of one switch.
    pub(super) detours: HashMap<Vertex, Vec<Vec<Vertex>>>,
    detoured_by: HashMap<Vertex, Vec<Vertex>>,
    parents: Vec<Option<Vertex>>,
    depths: Vec<u32>,
}

/// A way into a cabled part of the network, which is known to exist but not where it arrives.
pub(super) struct Entrance {
    /// Where it may arrive, the likeliest first.
    pub(super) gates: Vec<Vertex>,
}

/// The parts that cables join without a router.
struct Domains {
    /// `None` for a router.
    of: Vec<Option<usize>>,
    members: Vec<Vec<Vertex>>,
}

impl Graph {
    /// Builds the graph, and gives the traced steps that add to what the cables say.
    pub(super) fn new(
        directory: &Directory,
        cables: &[Edge],
        routes: &[Route],
    ) -> (Graph, Vec<(Vertex, Vertex)>) {
        let mut graph = Graph {
            neighbours: vec![Vec::new(); directory.vertices()],
            first_segment: directory.vertices(),
            monitor: directory.monitor(),
            ..Graph::default()
        };
        graph.lay(cables);
        for &node in &directory.hosts_of_monitor {
            graph.join(graph.monitor, node);
        }
        let hops: HashSet<_> = routes
            .iter()
            .flat_map(|route| &route[1..route.len() - 1])
            .copied()
            .collect();
        let domains = graph.domains(|vertex| {
            let routes = hops.contains(&vertex)
                || directory
                    .tables(vertex)
                    .is_some_and(|it| it.identity.routes);
            routes && !directory.is_bridge(vertex) && !directory.hosts_of_monitor.contains(&vertex)
        });
        let steps = graph.follow(directory, &domains, routes);
        graph.span(directory, &domains);
        (graph, steps)
    }

    fn join(&mut self, a: Vertex, b: Vertex) {
        self.neighbours[a].push(b);
        self.neighbours[b].push(a);
    }

    fn lay(&mut self, cables: &[Edge]) {
        // People draw lines as they like, and leave ports out.
        let found = cables
            .iter()
            .filter(|edge| edge.source != LinkSource::Import);
        let mut ports: HashMap<_, (usize, Option<Vertex>)> = HashMap::new();
        for end in found
            .flat_map(|edge| &edge.ends)
            .filter(|end| !end.port.is_empty())
        {
            ports.entry((end.vertex, &end.port)).or_default().0 += 1;
        }
        for edge in cables {
            let [a, b] =
                edge.ends
                    .each_ref()
                    .map(|end| match ports.get_mut(&(end.vertex, &end.port)) {
                        Some((2.., segment)) if edge.source != LinkSource::Import => *segment
                            .get_or_insert_with(|| {
                                self.neighbours.push(Vec::new());
                                let segment = self.neighbours.len() - 1;
                                self.join(end.vertex, segment);
                                segment
                            }),
                        _ => end.vertex,
                    });
            self.join(a, b);
        }
    }

    /// Gives `first` and what its cables lead to, breadth first. `admit` must take a vertex only once.
    fn flood(&self, first: Vertex, mut admit: impl FnMut(Vertex) -> bool) -> Vec<Vertex> {
        let (mut part, mut done) = (vec![first], 0);
        while let Some(&vertex) = part.get(done) {
            done += 1;
            part.extend(self.neighbours[vertex].iter().filter(|it| admit(**it)));
        }
        part
    }

    fn domains(&self, is_router: impl Fn(Vertex) -> bool) -> Domains {
        let mut domains = Domains {
            of: vec![None; self.neighbours.len()],
            members: Vec::new(),
        };
        for first in 0..self.neighbours.len() {
            if domains.of[first].is_some() || self.neighbours[first].is_empty() || is_router(first)
            {
                continue;
            }
            let domain = Some(domains.members.len());
            domains.of[first] = domain;
            let members = self.flood(first, |next| {
                let joins = domains.of[next].is_none() && !is_router(next);
                if joins {
                    domains.of[next] = domain;
                }
                joins
            });
            domains.members.push(members);
        }
        domains
    }

    fn follow(
        &mut self,
        directory: &Directory,
        domains: &Domains,
        routes: &[Route],
    ) -> Vec<(Vertex, Vertex)> {
        let mut touching: HashSet<(Vertex, usize)> = HashSet::new();
        let mut adjacent: HashSet<(Vertex, Vertex)> = HashSet::new();
        for router in (0..self.neighbours.len()).filter(|it| domains.of[*it].is_none()) {
            for &next in &self.neighbours[router] {
                match domains.of[next] {
                    Some(domain) => touching.insert((router, domain)),
                    None => adjacent.insert((router, next)),
                };
            }
        }
        let are_cabled = |a: Vertex, b: Vertex| match (domains.of[a], domains.of[b]) {
            (Some(a), Some(b)) => a == b,
            (Some(domain), None) => touching.contains(&(b, domain)),
            (None, Some(domain)) => touching.contains(&(a, domain)),
            (None, None) => {
                let mut near_b = self.neighbours[b].iter().filter_map(|it| domains.of[*it]);
                adjacent.contains(&(a, b)) || near_b.any(|domain| touching.contains(&(a, domain)))
            }
        };
        let (mut steps, mut entered) = (BTreeSet::new(), BTreeSet::new());
        let mut detours: HashMap<Vertex, Vec<Vec<Vertex>>> = HashMap::new();
        for of_node in routes.chunk_by(|a, b| a.last() == b.last()) {
            for step in of_node
                .iter()
                .flat_map(|route| route.windows(2))
                .filter(|it| !are_cabled(it[0], it[1]))
            {
                match domains.of[step[1]] {
                    Some(domain) => entered.insert((step[0], domain)),
                    None => steps.insert((step[0], step[1])),
                };
            }
            let skirted = |route: &Route| -> Vec<_> {
                route
                    .windows(3)
                    .filter(|it| are_cabled(it[0], it[2]))
                    .map(|it| it[1])
                    .collect()
            };
            let routers: Vec<_> = of_node.iter().map(skirted).collect();
            if routers.iter().all(|routers| !routers.is_empty()) {
                detours.extend(of_node[0].last().map(|node| (*node, routers)));
            }
        }
        for (node, routers) in &detours {
            for router in routers.iter().flatten() {
                self.detoured_by.entry(*router).or_default().push(*node);
            }
        }
        self.detours = detours;
        let mut shown = Vec::new();
        for (from, domain) in entered {
            let gates = self.gates(directory, &domains.members[domain]);
            shown.extend(gates.first().map(|gate| (from, *gate)));
            self.entrances
                .entry(from)
                .or_default()
                .push(Entrance { gates });
        }
        for &(from, to) in &steps {
            self.join(from, to);
        }
        shown.extend(steps);
        shown
    }

    /// A host on a switch's port is reached through that switch, so it is no gate.
    fn gates(&self, directory: &Directory, members: &[Vertex]) -> Vec<Vertex> {
        let is_fabric =
            |vertex: Vertex| vertex >= self.first_segment || directory.is_bridge(vertex);
        let may_be_gate = |&vertex: &Vertex| {
            is_fabric(vertex)
                || vertex < self.monitor && !self.neighbours[vertex].iter().all(|it| is_fabric(*it))
        };
        let mut gates: Vec<_> = members.iter().copied().filter(may_be_gate).collect();
        gates.sort_by_cached_key(|&gate| {
            let neighbours = &self.neighbours[gate];
            let branches = neighbours
                .iter()
                .filter(|it| self.neighbours[**it].len() > 1)
                .count();
            (
                gate >= self.first_segment,
                std::cmp::Reverse((branches, neighbours.len())),
                gate,
            )
        });
        gates
    }

    /// Finds a shortest way to each vertex. A part to which none is known is entered from the monitor.
    fn span(&mut self, directory: &Directory, domains: &Domains) {
        self.parents = vec![None; self.neighbours.len()];
        self.depths = vec![u32::MAX; self.neighbours.len()];
        self.depths[self.monitor] = 0;
        self.grow(self.monitor);
        let mut seen = vec![false; self.neighbours.len()];
        for first in 0..self.neighbours.len() {
            if self.depths[first] != u32::MAX || self.neighbours[first].is_empty() {
                continue;
            }
            seen[first] = true;
            let part = self.flood(first, |next| !std::mem::replace(&mut seen[next], true));
            let gates = self.gates(directory, &part);
            let router = part
                .iter()
                .copied()
                .filter(|it| *it < self.monitor && domains.of[*it].is_none())
                .min();
            let head = router.or(gates.first().copied()).unwrap_or(first);
            self.depths[head] = 1;
            self.grow(head);
            self.entrances
                .entry(self.monitor)
                .or_default()
                .push(Entrance { gates });
        }
    }

    fn grow(&mut self, root: Vertex) {
        let mut queue = VecDeque::from([root]);
        while let Some(vertex) = queue.pop_front() {
            let entrances = self.entrances.get(&vertex).into_iter().flatten();
            for &next in self.neighbours[vertex]
                .iter()
                .chain(entrances.filter_map(|it| it.gates.first()))
            {
                if self.depths[next] == u32::MAX {
                    (self.depths[next], self.parents[next]) =
                        (self.depths[vertex] + 1, Some(vertex));
                    queue.push_back(next);
                }
            }
        }
    }

    pub(super) fn depth(&self, vertex: Vertex) -> u32 {
        self.depths[vertex]
    }

    pub(super) fn ancestors(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> {
        std::iter::successors(self.parents[vertex], |it| self.parents[*it])
    }

    pub(super) fn related(&self, vertex: Vertex) -> Vec<Vertex> {
        let mut related: Vec<_> = self.ancestors(vertex).collect();
        related.extend(self.detours.get(&vertex).into_iter().flatten().flatten());
        let mut unvisited = vec![vertex];
        while let Some(parent) = unvisited.pop() {
            let entrances = self.entrances.get(&parent).into_iter().flatten();
            let next = self.neighbours[parent]
                .iter()
                .chain(entrances.filter_map(|it| it.gates.first()));
            let children: BTreeSet<_> = next
                .filter(|it| self.parents[**it] == Some(parent))
                .collect();
            related.extend(children.iter().copied());
            unvisited.extend(children);
        }
        related.extend(self.detoured_by.get(&vertex).into_iter().flatten());
        related
    }
}
