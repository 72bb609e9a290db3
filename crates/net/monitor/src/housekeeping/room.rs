//! Says once how long the hourly history of ports and components will hold, if that is too short.

use net_model::{EventLevel, GaugeSet};
use net_store::Quota;
use net_text::catalogue;

use super::Housekeeping;

/// A longer limit of age is not worth a warning.
const YEAR: u64 = 365;
const DAY: u64 = 24 * 60 * 60;

impl Housekeeping {
    /// Returns whether it has warned. The room is asked for each time, since others fill the disk too.
    pub(crate) async fn tell_if_history_is_short(&self, quota: Quota) -> bool {
        let (mut ports, mut components) = (0, 0);
        let read =
            (self.collected).devices_where(|it| it.interfaces.is_some() || it.health.is_some());
        for device in self.inventory.devices_with_ids(read) {
            let collected = self.collected.of(&device);
            ports += collected.interfaces.map_or(0, |it| it.interfaces.len());
            components += collected.health.map_or(0, |it| it.components.len());
        }
        let daily = net_store::rollup_bytes_a_day(GaugeSet::Interfaces, ports)
            + net_store::rollup_bytes_a_day(GaugeSet::Components, components);
        // The store reports its own trouble.
        let Ok(room) = self.store.room_for_gauge_rollups(quota).await else {
            return false;
        };
        let wanted = YEAR.min(quota.age.as_secs() / DAY);
        let Some(days) = room.checked_div(daily).filter(|days| *days < wanted) else {
            return false;
        };
        let text = catalogue::gauge_history_short(ports + components, days, room >> 20);
        tracing::warn!("{text}");
        self.events.log_system(EventLevel::Info, text);
        true
    }
}
