//! Finds the credentials that a device lost when it left an address.

use jiff::Timestamp;
use net_model::{Device, Secret, SnmpLogin, SnmpSettings};

use super::log;
use super::record::RowChange;
use super::rows::Image;
use crate::sql::json;
use crate::{Store, StoreError};

impl Store {
    /// Gives the device the logins that it had when it last left its present address and site, if
    /// that edit has not expired. It returns whether there were any. Each is for one port alone.
    pub async fn give_former_logins(
        &self,
        now: Timestamp,
        device: &mut Device,
    ) -> Result<bool, StoreError> {
        let mention = format!("\"host\":{}", json(&device.host));
        let reading = self.read(async |transaction| {
            let oldest = self.oldest_edit(transaction, now).await?;
            log::records_with(transaction, oldest, &mention).await
        });
        let records = Box::pin(reading).await?;
        let is_departure = |it: &&RowChange| {
            let place = [it.row.text("host"), it.row.text("site")];
            it.is_move()
                && it.row.id("id") == device.id.0
                && place == [Some(&*device.host), Some(&*device.site)]
        };
        let mut newest_first = records.iter().rev().flat_map(|(_, it)| &it.rows);
        let Some(RowChange { row, .. }) = newest_first.find(is_departure) else {
            return Ok(false);
        };
        device.snmp.login = login(row, "", &device.snmp);
        if let Some(entry) = &mut device.network {
            entry.snmp.login = login(row, "network_", &entry.snmp);
        }
        Ok(device.agent().is_some())
    }
}

/// The login in the columns with that prefix, if it was for the port of `settings`.
fn login(row: &Image, prefix: &str, settings: &SnmpSettings) -> Option<SnmpLogin> {
    let text = |name| row.text(&format!("{prefix}snmp_{name}"));
    if row.integer(&format!("{prefix}snmp_port"))? != i64::from(settings.port) {
        return None;
    }
    Some(match text("mode") {
        Some(mode) => SnmpLogin::Own {
            mode: mode.parse().ok()?,
            user: text("user")?.to_owned(),
            secret: Secret::new(text("secret")?),
        },
        None => SnmpLogin::Profile(text("profile")?.to_owned()),
    })
}
