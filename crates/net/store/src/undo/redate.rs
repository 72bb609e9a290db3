//! Keeps the records of edits in step with the windows of maintenance that a corrected clock moves.

use jiff::Timestamp;
use net_model::{DeviceId, EditNumber};

use super::log;
use super::rows::{Cell, Image};
use super::tables::MAINTENANCE;
use crate::sql::{Transaction, nanoseconds};
use crate::{Correction, Fault};

/// A window is known by its times, so an undo would not find one that has moved.
pub(crate) async fn redate_windows(
    transaction: &mut Transaction,
    devices: &[DeviceId],
    correction: &Correction,
) -> Result<(), Fault> {
    for (number, mut record) in log::records_with(transaction, EditNumber(0), MAINTENANCE).await? {
        let mut has_moved = false;
        for it in &mut record.rows {
            if it.table == MAINTENANCE && devices.contains(&DeviceId(it.row.id("device"))) {
                has_moved |= redate(&mut it.row, correction);
            }
        }
        if has_moved {
            log::rewrite(transaction, number, &record).await?;
        }
    }
    Ok(())
}

fn redate(row: &mut Image, correction: &Correction) -> bool {
    let time = |column| Timestamp::from_nanosecond(row.integer(column)?.into()).ok();
    let window = time("starts").zip(time("ends"));
    let Some(moved) = window.and_then(|(from, until)| correction.moved_window(from..until)) else {
        return false;
    };
    for (column, time) in [("starts", moved.start), ("ends", moved.end)] {
        (row.0).insert(column.to_owned(), Cell::Integer(nanoseconds(time)));
    }
    true
}
