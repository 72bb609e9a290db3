//! Moving a device on the map.

use std::collections::HashMap;
use std::sync::Arc;

use net_model::{DEFAULT_POSITION, Device, DeviceId, EDGE_OF_MAP, Invalid};
use net_store::Change;
use net_text::{Text, catalogue};

use super::Editor;
use super::audit::Audit;
use crate::Error;

type Point = (i32, i32);

const UNPLACED: Point = (DEFAULT_POSITION, DEFAULT_POSITION);

impl Editor {
    /// Moves a device, and also stores the `proposed` position of each device that has none yet.
    /// Proposals are made around what is placed, so they would otherwise all shift with the first move.
    pub async fn move_on_map(
        &self,
        caller: &Text,
        given: &str,
        (x, y): Point,
        mut proposed: HashMap<DeviceId, Point>,
    ) -> Result<(), Error> {
        for (argument, value) in [("x", x), ("y", y)] {
            if !(1..=EDGE_OF_MAP).contains(&value) {
                let problem = catalogue::give_position(EDGE_OF_MAP);
                return Err(Invalid::new(argument, problem).into());
            }
        }
        let _editing = self.replication.begin_edit().await?;
        let moved = self.inventory.device(given)?;
        proposed.remove(&moved.id);

        let audit = self.audit(caller, Some(&moved), catalogue::moved_on_map());
        let chosen = (moved, (x + i32::from((x, y) == UNPLACED), y));
        self.place(proposed, Some((chosen, audit))).await
    }

    /// Stores the `proposed` positions of the devices that have none, and any move with its event.
    /// The caller holds the lock on edits.
    pub(crate) async fn place(
        &self,
        proposed: impl IntoIterator<Item = (DeviceId, Point)>,
        edit: Option<((Arc<Device>, Point), Audit)>,
    ) -> Result<(), Error> {
        let (chosen, audit) = edit.unzip();
        let unplaced = |(id, point)| {
            let device = self.inventory.device_with_id(id)?;
            ((device.x, device.y) == UNPLACED).then_some((device, point))
        };
        let positions = proposed.into_iter().filter_map(unplaced).chain(chosen);
        let moved = |(device, point): (Arc<Device>, Point)| device.moved_to(point);
        let devices = Vec::from_iter(positions.map(moved));
        let changes = devices.iter().cloned().map(Change::PutDevice);
        match audit {
            Some(audit) => drop(self.commit(changes.collect(), audit).await?),
            None => (self.store.commit(changes.collect()).await).map_err(Error::NotSaved)?,
        }

        let mut inventory = self.inventory.lock();
        for device in devices {
            inventory.put_device(Arc::new(device));
        }
        Ok(())
    }
}
