//! Removing many devices in one edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use net_model::{Device, names_of};
use net_store::Change;
use net_text::{Text, catalogue};

use super::{Edited, Editor};
use crate::Error;
use crate::schedule::Work;

impl Editor {
    /// Removes each from both lists, with its pollings. If one is not found, none is removed.
    pub async fn remove_devices(
        &self,
        caller: &Text,
        given: &[String],
    ) -> Result<Edited<Vec<Arc<Device>>>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let mut devices = BTreeMap::new();
        for given in given {
            let device = self.inventory.device(given)?;
            devices.insert((device.name.clone(), device.id), device);
        }
        let devices = Vec::from_iter(devices.into_values());
        let names = names_of(devices.iter()).unwrap_or_default();
        let text = catalogue::devices_removed(devices.len(), names);
        let changes = devices.iter().map(|it| Change::RemoveDevice(it.id));
        let audit = self.audit(caller, None, text);
        let edit = self.commit(changes.collect(), audit).await?;

        for device in &devices {
            let pollings = self.inventory.lock().remove_device(device.id);
            for polling in pollings {
                self.schedule.cancel(Work::Poll(polling));
            }
            self.collected.forget(device.id);
        }
        self.follow_tags().await;
        Ok(Edited::new(devices, edit))
    }
}
