//! Moving a device on the map.

use std::collections::HashMap;
use std::sync::Arc;

use net_model::{DEFAULT_POSITION, Device, DeviceId, Invalid};
use net_store::Change;
use net_text::{Text, catalogue};

use super::Editor;
use crate::Error;

type Point = (i32, i32);

const UNPLACED: Point = (DEFAULT_POSITION, DEFAULT_POSITION);
const FURTHEST: u32 = 1_000_000;

impl Editor {
    /// Also stores the `proposed` position of each device that has none yet. Proposals are made
    /// around what is placed, so they would otherwise all shift with the first move.
    pub async fn move_on_map(
        &self,
        caller: &Text,
        given: &str,
        (x, y): Point,
        mut proposed: HashMap<DeviceId, Point>,
    ) -> Result<(), Error> {
        for (argument, value) in [("x", x), ("y", y)] {
            if value.unsigned_abs() > FURTHEST {
                let problem = catalogue::give_position(FURTHEST);
                return Err(Invalid::new(argument, problem).into());
            }
        }
        let _editing = self.replication.begin_edit().await?;
        let moved = self.inventory.device(given)?;
        proposed.remove(&moved.id);

        let event = self.write_event(
            caller,
            Some(moved.id),
            &moved.name,
            catalogue::moved_on_map(),
        );
        let mut positions = self.of_unplaced(proposed);
        positions.push((moved, (x + i32::from((x, y) == UNPLACED), y)));
        self.store_positions(positions, Some(event)).await
    }

    pub(crate) fn of_unplaced(
        &self,
        proposed: impl IntoIterator<Item = (DeviceId, Point)>,
    ) -> Vec<(Arc<Device>, Point)> {
        let found = proposed
            .into_iter()
            .filter_map(|(id, point)| Some((self.inventory.device_with_id(id)?, point)));
        found
            .filter(|(device, _)| (device.x, device.y) == UNPLACED)
            .collect()
    }

    /// The caller holds the lock on edits. A switch that is also a node keeps any position of its own.
    pub(crate) async fn store_positions(
        &self,
        positions: Vec<(Arc<Device>, Point)>,
        event: Option<Change>,
    ) -> Result<(), Error> {
        let moved = |(device, (x, y)): (Arc<Device>, Point)| {
            let mut device = Device {
                x,
                y,
                ..Device::clone(&device)
            };
            if let Some(entry) = &mut device.network
                && (!device.is_node || (entry.x, entry.y) == UNPLACED)
            {
                (entry.x, entry.y) = (x, y);
            }
            device
        };
        let devices = Vec::from_iter(positions.into_iter().map(moved));
        let changes = devices.iter().cloned().map(Change::PutDevice);
        self.commit(changes.chain(event).collect()).await?;

        let mut inventory = self.inventory.lock();
        for device in devices {
            inventory.put_device(Arc::new(device));
        }
        Ok(())
    }
}
