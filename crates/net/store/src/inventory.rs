//! Changes to devices and pollings.

use std::collections::HashSet;

use net_model::{Device, DeviceId, Event, Polling, PollingId, PollingStatus};

use crate::journal::{Record, Stamp};
use crate::sql::{Arg, Row, Transaction, args};
use crate::{Additions, Fault, additions, devices, events, groups, series, statuses};

/// What all sites watch. Each list is in order of ID.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inventory {
    pub devices: Vec<Device>,
    pub pollings: Vec<(Polling, PollingStatus)>,
}

/// A `Put` adds or replaces. Removing what is not there does nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    PutDevice(Device),
    /// Removes a device with its pollings, and hides their history. Its events stay.
    RemoveDevice(DeviceId),
    /// Removes a network that is no node, and gives its links, maintenance, history and events to a node.
    MergeDevice {
        network: DeviceId,
        node: DeviceId,
    },
    /// Each IP address may be given once.
    PutAddresses {
        site: String,
        addresses: Vec<net_model::SeenAddress>,
    },
    /// Forgets the addresses that were last seen before that time.
    ForgetAddresses {
        site: String,
        before: jiff::Timestamp,
    },

    /// Keeps its status and history.
    PutPolling(Polling),
    RemovePolling(PollingId),
    /// All the windows that the device is to have.
    PutMaintenance(DeviceId, Vec<net_model::Maintenance>),
    /// Moves the windows of these devices in the records of edits, as the correction has moved the real ones.
    RedateEditedWindows(Vec<DeviceId>, crate::Correction),
    PutTagPolling(net_model::TagPolling),
    RemoveTagPolling(PollingId),
    PutSchedule(net_model::MaintenanceSchedule),
    RemoveSchedule(net_model::ScheduleId),
    FollowTags(crate::MembershipChanges),
    PutRule(net_model::Rule),
    RemoveRule(u64),
    PutMark {
        site: String,
        job: &'static str,
        reached: jiff::Timestamp,
    },
    AddGap {
        site: String,
        gap: std::ops::Range<jiff::Timestamp>,
    },
    /// Adds no sample, and does nothing if the polling is gone.
    PutStatus(PollingId, PollingStatus),
    AddEvent(Event),
    AddAll(Additions),
    /// Each part may be given once. It does nothing for a device that is gone.
    PutCollected(Vec<crate::PackedPart>),
    ForgetCollected(DeviceId),
    /// Undoes an edit. It is for [`Store::commit_edit`](crate::Store::commit_edit) alone.
    Revert(Box<crate::Reversal>),
    Acknowledge(Vec<crate::Acknowledgement>),
}

pub(crate) const POLLING: &str =
    "node, name, kind, mode, params, level, interval_ms, timeout_ms, retries, expect";

pub(crate) async fn apply(
    transaction: &mut Transaction,
    changes: &[Change],
    stamp: Stamp,
) -> Result<(), Fault> {
    let mut new_statuses = Vec::new();
    let mut new_events = Vec::new();
    for change in changes {
        // A run of statuses is written in bulk, before whatever could add or remove their pollings.
        if !matches!(change, Change::PutStatus(..) | Change::AddEvent(_)) {
            statuses::put(transaction, &new_statuses).await?;
            new_statuses.clear();
        }
        match change {
            Change::PutDevice(device) => {
                devices::check_names(transaction, device).await?;
                devices::put(transaction, std::slice::from_ref(device)).await?;
            }
            Change::MergeDevice { network, node } => {
                devices::merge(transaction, *network, *node).await?
            }
            Change::RemoveDevice(id) => remove(transaction, "devices", args![*id]).await?,
            Change::PutAddresses { site, addresses } => {
                crate::addresses::put(transaction, site, addresses).await?;
            }
            Change::ForgetAddresses { site, before } => {
                crate::addresses::forget(transaction, site, *before).await?;
            }

            Change::PutPolling(polling) => put_polling(transaction, polling).await?,
            Change::RemovePolling(id) => remove_polling(transaction, *id).await?,
            Change::PutMaintenance(device, windows) => {
                crate::maintenance::put(transaction, *device, windows).await?
            }
            Change::RedateEditedWindows(devices, correction) => {
                Box::pin(crate::undo::redate_windows(
                    transaction,
                    devices,
                    correction,
                ))
                .await?
            }
            Change::PutTagPolling(it) => {
                groups::put(transaction, groups::TAG_POLLINGS, it.polling.id.0, it).await?
            }
            Change::RemoveTagPolling(id) => {
                remove(transaction, groups::TAG_POLLINGS, args![*id]).await?
            }
            Change::PutSchedule(it) => {
                groups::put(transaction, groups::SCHEDULES, it.id.0, it).await?
            }
            Change::RemoveSchedule(id) => {
                remove(transaction, groups::SCHEDULES, args![id.0.cast_signed()]).await?
            }
            Change::FollowTags(changes) => groups::follow(transaction, changes).await?,
            Change::PutRule(rule) => crate::rules::put(transaction, rule).await?,
            Change::RemoveRule(id) => crate::rules::remove(transaction, *id).await?,
            Change::PutMark { site, job, reached } => {
                crate::marks::put(transaction, site, job, *reached).await?
            }
            Change::AddGap { site, gap } => crate::gaps::add(transaction, site, gap).await?,
            Change::PutStatus(id, status) => {
                new_statuses.push(Record::new(*id, status.clone(), stamp))
            }
            Change::Acknowledge(all) => crate::acknowledgements::add(transaction, all).await?,
            Change::AddEvent(event) => new_events.push(event),
            Change::Revert(reversal) => Box::pin(reversal.apply(transaction)).await?,
            Change::AddAll(new) => additions::add(transaction, new).await?,
            Change::PutCollected(parts) => crate::collected::put(transaction, parts).await?,
            Change::ForgetCollected(device) => {
                crate::collected::forget(transaction, *device).await?
            }
        }
    }
    statuses::put(transaction, &new_statuses).await?;
    // Last, because their row of `usage` is locked until the commit.
    events::add(transaction, &new_events, false).await
}

/// Leaves only what `changes` puts. What was there already keeps its history.
pub(crate) async fn replace(
    transaction: &mut Transaction,
    changes: &[Change],
    stamp: Stamp,
) -> Result<(), Fault> {
    let kept: HashSet<_> = HashSet::from_iter(changes.iter().filter_map(|change| match change {
        Change::PutDevice(it) => Some(("devices", it.id.0)),
        Change::PutPolling(it) => Some(("pollings", it.id.0)),
        _ => None,
    }));
    for table in ["pollings", "devices"] {
        let sql = format!("SELECT id FROM {table}");
        for id in transaction.query(&sql, &[], Row::get::<i64>).await? {
            if !kept.contains(&(table, id.cast_unsigned())) {
                if table == "pollings" {
                    series::remove(transaction, PollingId(id.cast_unsigned()).into()).await?;
                }
                remove(transaction, table, args![id]).await?;
            }
        }
    }
    // The list of edits may lack the last ones, which an undo would then overwrite.
    crate::undo::drop_records(transaction, net_model::EditNumber(u64::MAX)).await?;
    // A name may have passed from one device to another.
    let sql = "UPDATE devices SET site = CAST(id AS TEXT); DELETE FROM links;
               DELETE FROM tag_pollings; DELETE FROM maintenance_schedules; DELETE FROM memberships";
    transaction.script(sql).await?;
    apply(transaction, changes, stamp).await
}

async fn remove_polling(transaction: &mut Transaction, id: PollingId) -> Result<(), Fault> {
    series::remove(transaction, id.into()).await?;
    remove(transaction, "pollings", args![id]).await
}

async fn remove(transaction: &mut Transaction, table: &str, id: [Arg<'_>; 1]) -> Result<(), Fault> {
    let sql = format!("DELETE FROM {table} WHERE id = $1");
    transaction.execute(&sql, &id).await.map(drop)
}

async fn put_polling(transaction: &mut Transaction, polling: &Polling) -> Result<(), Fault> {
    let sql = "SELECT id FROM devices WHERE id = $1";
    if (transaction.integer(sql, &args![polling.node]).await?).is_none() {
        return Err(Fault::NoSuchNode(polling.node));
    }
    put_polling_rows(transaction, std::slice::from_ref(polling)).await?;
    series::put_polling(transaction, polling).await
}

pub(crate) async fn put_polling_rows(
    transaction: &mut Transaction,
    pollings: &[Polling],
) -> Result<(), Fault> {
    let sql = format!(
        "INSERT INTO pollings (id, {POLLING}) VALUES {{rows}}
         ON CONFLICT (id) DO UPDATE SET ({POLLING}) = (excluded.{})",
        POLLING.replace(", ", ", excluded.")
    );
    let rows = pollings.iter().map(additions::polling_row);
    transaction.execute_bulk(&sql, rows).await
}
