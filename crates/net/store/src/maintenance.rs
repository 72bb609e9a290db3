//! Maintenance windows.

use net_model::{DeviceId, Maintenance};

use crate::sql::{Row, Transaction, args};
use crate::{Fault, Store, StoreError};

impl Store {
    /// The maintenance of all devices, in order of start.
    pub async fn maintenance(&self) -> Result<Vec<Maintenance>, StoreError> {
        self.read(async |it| load(it, None).await).await
    }
}

pub(crate) async fn load(
    transaction: &mut Transaction,
    devices: Option<&[u64]>,
) -> Result<Vec<Maintenance>, Fault> {
    let sql = "SELECT device, polling, starts, ends FROM maintenance";
    let mut windows = crate::load::select(transaction, sql, "device", devices, read).await?;
    windows.sort_by_key(|window| (window.from, window.until));
    Ok(windows)
}

pub(crate) async fn put(
    transaction: &mut Transaction,
    device: DeviceId,
    windows: &[Maintenance],
) -> Result<(), Fault> {
    transaction
        .execute("DELETE FROM maintenance WHERE device = $1", &args![device])
        .await?;
    let rows = windows
        .iter()
        .map(|it| args![device, it.polling, it.from, it.until]);
    let sql = "INSERT INTO maintenance (device, polling, starts, ends) VALUES {rows}";
    transaction.execute_bulk(sql, rows).await
}

fn read(row: &mut Row) -> Result<Maintenance, Fault> {
    Ok(Maintenance {
        device: row.get()?,
        polling: row.optional()?,
        from: row.get()?,
        until: row.get()?,
    })
}
