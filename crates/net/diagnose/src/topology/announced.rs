//! The links that LLDP and CDP tell of. Each cable comes once, though both ends tell of it.

use std::collections::HashMap;

use net_model::Peer;
use net_text::Text;

use super::directory::Directory;
use super::recognition::Recognizer;
use super::{Edge, End, Vertex};

pub(super) fn edges(directory: &mut Directory) -> Vec<Edge> {
    let recognizer = Recognizer::new(directory);
    let mut edges: Vec<Edge> = Vec::new();
    let mut between: HashMap<[Vertex; 2], Vec<usize>> = HashMap::new();
    for vertex in 0..directory.devices.len() {
        let Some(tables) = directory.devices[vertex].1.tables.clone() else {
            continue;
        };
        let mut peers = Vec::from_iter(&tables.peers);
        peers.sort_by_key(|peer| peer.source);
        for peer in peers {
            let neighbour = recognizer.vertex(directory, vertex, peer);
            let far = far_end(directory, neighbour, peer);
            if far.vertex == vertex {
                continue;
            }
            let port = peer
                .if_index
                .and_then(|index| directory.port_name(vertex, index));
            let near = End {
                vertex,
                if_index: peer.if_index,
                port: Text::verbatim(port.unwrap_or(&peer.port)),
            };
            let side = usize::from(vertex > far.vertex);
            let known = between
                .entry([vertex.min(far.vertex), vertex.max(far.vertex)])
                .or_default();
            let with = |fits: &dyn Fn(&[End; 2]) -> bool| {
                known.iter().copied().find(|it| fits(&edges[*it].ends))
            };
            let same = with(&|ends| {
                is_same_port(&ends[side], &near) || is_same_port(&ends[1 - side], &far)
            })
            // The other end called this port by a name that its own agent does not use.
            .or_else(|| with(&|ends| side == 1 && ends[side].if_index.is_none()));
            match same {
                Some(same) => {
                    let edge = &mut edges[same];
                    edge.last_seen = edge.last_seen.max(Some(peer.last_seen));
                    // An agent may not say which of its ports heard a neighbour.
                    if !near.port.is_empty() {
                        edge.ends[side] = near;
                    }
                    if edge.ends[1 - side].port.is_empty() {
                        edge.ends[1 - side] = far;
                    }
                }
                None => {
                    known.push(edges.len());
                    let mut ends = [near, far];
                    ends.rotate_left(side);
                    edges.push(Edge {
                        source: peer.source,
                        ends,
                        last_seen: Some(peer.last_seen),
                    });
                }
            }
        }
    }
    edges
}

fn is_same_port(a: &End, b: &End) -> bool {
    match (a.if_index, b.if_index) {
        (Some(a), Some(b)) => a == b,
        _ => !a.port.is_empty() && a.port == b.port,
    }
}

fn far_end(directory: &Directory, vertex: Vertex, peer: &Peer) -> End {
    let interfaces = directory.interfaces(vertex);
    let named = interfaces
        .iter()
        .find(|it| is_abbreviation(&it.name, &peer.remote_port));
    match named.or_else(|| directory.interface_with(vertex, peer.remote_port.parse().ok()?)) {
        Some(interface) => End {
            vertex,
            if_index: Some(interface.index),
            port: Text::verbatim(&interface.name),
        },
        None => End {
            port: Text::verbatim(&peer.remote_port),
            ..End::at(vertex)
        },
    }
}

/// Either may be the short one, as `Gi0/1` is for `GigabitEthernet0/1`.
fn is_abbreviation(a: &str, b: &str) -> bool {
    let [(a_word, a_number), (b_word, b_number)] = [a, b].map(|name| {
        name.split_at(
            name.find(|it: char| it.is_ascii_digit())
                .unwrap_or(name.len()),
        )
    });
    let has_parts = [a_word, b_word, a_number]
        .iter()
        .all(|part| !part.is_empty());
    a == b
        || has_parts
            && a_number == b_number
            && (a_word.starts_with(b_word) || b_word.starts_with(a_word))
}
