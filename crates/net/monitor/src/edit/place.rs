//! Moving a device on the map.

use std::collections::HashMap;
use std::sync::Arc;

use net_model::{Device, DeviceId, Invalid, Network, Node};
use net_store::Change;

use super::{DEFAULT_POSITION, Editor};
use crate::Error;

type Point = (i32, i32);

const UNPLACED: Point = (DEFAULT_POSITION, DEFAULT_POSITION);
const FURTHEST: u32 = 1_000_000;

impl Editor {
    /// Also stores the `proposed` position of each device that has none yet. Proposals are made
    /// around what is placed, so they would otherwise all shift with the first move.
    pub async fn move_on_map(
        &self,
        caller: &str,
        given: &str,
        (x, y): Point,
        mut proposed: HashMap<DeviceId, Point>,
    ) -> Result<(), Error> {
        for (argument, value) in [("x", x), ("y", y)] {
            if value.unsigned_abs() > FURTHEST {
                let problem = format!("give a number from -{FURTHEST} to {FURTHEST}");
                return Err(Invalid::new(argument, problem).into());
            }
        }
        let _editing = self.replication.begin_edit().await?;
        let moved = self.inventory.device(given)?;
        proposed.remove(&moved.id());
        let node = moved.node().map(|node| node.id);
        let event = self.write_event(caller, node, moved.name(), "moved it on the map");
        let mut positions = self.of_unplaced(proposed);
        positions.push((moved, (x + i32::from((x, y) == UNPLACED), y)));
        self.store_positions(positions, Some(event)).await
    }

    pub(crate) fn of_unplaced(
        &self,
        proposed: impl IntoIterator<Item = (DeviceId, Point)>,
    ) -> Vec<(Device, Point)> {
        let found = proposed
            .into_iter()
            .filter_map(|(id, point)| Some((self.inventory.device_with_id(id)?, point)));
        found
            .filter(|(device, _)| device.position() == UNPLACED)
            .collect()
    }

    /// The caller holds the lock on edits. A switch that is also a node keeps any position of its own.
    pub(crate) async fn store_positions(
        &self,
        positions: Vec<(Device, Point)>,
        event: Option<Change>,
    ) -> Result<(), Error> {
        let (mut nodes, mut networks) = (Vec::new(), Vec::new());
        for (device, (x, y)) in positions {
            nodes.extend(device.node().map(|it| Node {
                x,
                y,
                ..Node::clone(it)
            }));
            let network = device
                .network()
                .filter(|it| device.node().is_none() || (it.x, it.y) == UNPLACED);
            networks.extend(network.map(|it| Network {
                x,
                y,
                ..Network::clone(it)
            }));
        }
        let changes = nodes.iter().cloned().map(Change::PutNode);
        let changes = changes.chain(networks.iter().cloned().map(Change::PutNetwork));
        self.commit(changes.chain(event).collect()).await?;

        let mut inventory = self.inventory.lock();
        for node in nodes {
            inventory.put_node(Arc::new(node));
        }
        for network in networks {
            inventory.put_network(Arc::new(network));
        }
        Ok(())
    }
}
