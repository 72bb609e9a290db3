//! Which MAC address is behind which port: BRIDGE-MIB, Q-BRIDGE-MIB, and Cisco's bridge for each VLAN.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;
use jiff::Timestamp;
use net_model::{
    BridgePort, Credentials, Learned, MAX_FORWARDING_ROWS, Mac, Secret, Shortfall, SnmpAccess,
    TableKind,
};
use net_text::catalogue;
use tokio::time::Instant;

use super::DeviceAgent;
use super::reader::{Reader, octets_in_index};
use crate::snmp::SnmpError;

const BASE_PORT_IF_INDEX: [u32; 11] = [1, 3, 6, 1, 2, 1, 17, 1, 4, 1, 2];
const TP_FDB_ENTRY: [u32; 10] = [1, 3, 6, 1, 2, 1, 17, 4, 3, 1];
const Q_TP_FDB_ENTRY: [u32; 12] = [1, 3, 6, 1, 2, 1, 17, 7, 1, 2, 2, 1];
const Q_VLAN_FDB_ID: [u32; 13] = [1, 3, 6, 1, 2, 1, 17, 7, 1, 4, 2, 1, 3];
const VTP_VLAN_STATE: [u32; 14] = [1, 3, 6, 1, 4, 1, 9, 9, 46, 1, 3, 1, 1, 2];

const MAX_VLAN: u16 = 4094;
/// These VLANs are for FDDI and Token Ring. Every Catalyst lists them, and answers for none.
const RESERVED_VLANS: std::ops::RangeInclusive<u16> = 1002..=1005;
const VLANS_AT_ONCE: usize = 4;
/// Each failed batch costs a timeout.
const MOST_FAILED_BATCHES: usize = 3;

/// The `ifIndex` of each port of a bridge.
pub(super) type BridgePorts = HashMap<u32, u32>;

struct Entry {
    /// The ID of the filtering database, in Q-BRIDGE-MIB.
    database: u32,
    mac: Mac,
    port: u32,
}

impl Entry {
    fn learned(&self, vlan: Option<u16>, ports: &BridgePorts, now: Timestamp) -> Learned {
        let index = ports.get(&self.port).copied();
        Learned {
            mac: self.mac,
            vlan,
            port: index.map_or(BridgePort::Unmapped(self.port), BridgePort::Interface),
            first_seen: now,
            last_seen: now,
        }
    }
}

pub(super) async fn bridge_ports(reader: &Reader<'_>) -> Result<BridgePorts, SnmpError> {
    let numbers = reader
        .numbers(&BASE_PORT_IF_INDEX, MAX_FORWARDING_ROWS)
        .await?;
    Ok(numbers.filter(|(_, index)| *index != 0).collect())
}

/// The rows, and the VLANs whose own tables could not be read whole.
pub(super) async fn read(
    agent: &DeviceAgent<'_>,
    reader: &Reader<'_>,
    deadline: Instant,
    ports: &BridgePorts,
    now: Timestamp,
) -> Result<(Vec<Learned>, Vec<u16>), SnmpError> {
    if reader.has(&Q_TP_FDB_ENTRY).await? {
        // The VLANs come first, since the rows may take all the time that there is.
        let vlans = Vlans::of(reader.numbers(&Q_VLAN_FDB_ID, MAX_FORWARDING_ROWS).await?);
        let by_database = entries(reader, &Q_TP_FDB_ENTRY).await;
        if !by_database.is_empty() || reader.shortfall.get().is_some() {
            let rows = by_database
                .iter()
                .map(|it| it.learned(vlans.of_database(it.database), ports, now));
            return Ok((rows.collect(), Vec::new()));
        }
    }
    let plain = entries(reader, &TP_FDB_ENTRY).await;
    let states = reader.numbers(&VTP_VLAN_STATE, MAX_VLAN.into()).await;
    let operational = states
        .into_iter()
        .flatten()
        .filter(|(_, state)| *state == 1);
    let mut vlans: Vec<_> = operational.filter_map(|(id, _)| vlan(id)).collect();
    vlans.retain(|it| !RESERVED_VLANS.contains(it));
    let (mut rows, unread) = of_each_vlan(agent, &vlans, deadline, now).await;
    // Without a VLAN, such a switch answers for its first.
    let placed: HashSet<_> = rows.iter().map(|row| row.mac).collect();
    let unplaced = plain.iter().filter(|it| !placed.contains(&it.mac));
    rows.extend(unplaced.map(|it| it.learned(None, ports, now)));
    if rows.len() > MAX_FORWARDING_ROWS {
        rows.truncate(MAX_FORWARDING_ROWS);
        reader.note_cut(MAX_FORWARDING_ROWS);
    }
    Ok((rows, unread))
}

pub(super) fn shortfall_of_vlans(vlans: Vec<u16>) -> Option<Shortfall> {
    let reason = match vlans[..] {
        [] => return None,
        [only] => catalogue::vlan_unread(only),
        [first, ..] => catalogue::vlans_unread(first, vlans.len() - 1),
    };
    Some(Shortfall {
        table: TableKind::Forwarding,
        reason,
        vlans,
        last_whole: None,
    })
}

/// Both tables have the port in column 2 and the status in column 3, and end their index with the address.
async fn entries(reader: &Reader<'_>, table: &[u32]) -> Vec<Entry> {
    const INVALID_OR_SELF: [Option<i128>; 2] = [Some(2), Some(4)];
    let column = async |column| {
        reader
            .column_or_part(&[table, &[column]].concat(), MAX_FORWARDING_ROWS)
            .await
    };
    let ports = column(2).await;
    if ports.is_empty() {
        return Vec::new();
    }
    let statuses = column(3).await.into_iter();
    let unwanted: HashSet<_> = statuses
        .filter(|(_, status)| INVALID_OR_SELF.contains(&status.number()))
        .map(|(index, _)| index)
        .collect();
    let entries = ports
        .iter()
        .filter(|(index, _)| !unwanted.contains(index))
        .filter_map(|(index, port)| {
            let mac = Mac(octets_in_index(index.last_chunk::<6>()?)?.try_into().ok()?);
            let port = u32::try_from(port.number()?).ok()?;
            (port != 0 && mac.is_unicast()).then_some(Entry {
                database: index[0],
                mac,
                port,
            })
        });
    entries.collect()
}

fn vlan(id: u32) -> Option<u16> {
    u16::try_from(id)
        .ok()
        .filter(|id| (1..=MAX_VLAN).contains(id))
}

#[derive(Default)]
struct Vlans {
    /// `None` for a database that several share.
    by_database: HashMap<u32, Option<u16>>,
    listed: HashSet<u32>,
}

impl Vlans {
    fn of(vlans_and_databases: impl Iterator<Item = (u32, u32)>) -> Vlans {
        let mut vlans = Vlans::default();
        for (id, database) in vlans_and_databases {
            // A VLAN can come under several time marks.
            if vlans.listed.insert(id) {
                vlans
                    .by_database
                    .entry(database)
                    .and_modify(|only| *only = None)
                    .or_insert(vlan(id));
            }
        }
        vlans
    }

    /// Many switches number a database as its VLAN, even some that say otherwise.
    fn of_database(&self, database: u32) -> Option<u16> {
        match self.by_database.get(&database) {
            Some(only) => *only,
            None => {
                vlan(database).filter(|_| self.listed.is_empty() || self.listed.contains(&database))
            }
        }
    }
}

/// The rows, and the VLANs that were not read.
async fn of_each_vlan(
    agent: &DeviceAgent<'_>,
    vlans: &[u16],
    deadline: Instant,
    now: Timestamp,
) -> (Vec<Learned>, Vec<u16>) {
    let (mut rows, mut unread, mut failed_batches) = (Vec::new(), Vec::new(), 0);
    for (position, batch) in vlans.chunks(VLANS_AT_ONCE).enumerate() {
        if failed_batches >= MOST_FAILED_BATCHES || rows.len() > MAX_FORWARDING_ROWS {
            unread.extend(batch);
            continue;
        }
        let read = |vlan: &u16| of_vlan(agent, *vlan, deadline, now);
        let readings = join_all(batch.iter().map(read)).await;
        let has_failed = |(rows, is_whole): &(Vec<_>, bool)| rows.is_empty() && !is_whole;
        if readings.iter().all(has_failed) {
            failed_batches += match position {
                0 => MOST_FAILED_BATCHES,
                _ => 1,
            };
        }
        for (vlan, (learned, is_whole)) in batch.iter().zip(readings) {
            rows.extend(learned);
            unread.extend((!is_whole).then_some(*vlan));
        }
    }
    (rows, unread)
}

/// The rows, and whether those are all.
async fn of_vlan(
    agent: &DeviceAgent<'_>,
    vlan: u16,
    deadline: Instant,
    now: Timestamp,
) -> (Vec<Learned>, bool) {
    let access = access_to_vlan(&agent.access, vlan);
    let reader = agent.reader(&access, deadline);
    let entries = entries(&reader, &TP_FDB_ENTRY).await;
    let mut rows = Vec::new();
    if !entries.is_empty() {
        let Ok(ports) = bridge_ports(&reader).await else {
            return (rows, false);
        };
        rows.extend(entries.iter().map(|it| it.learned(Some(vlan), &ports, now)));
    }
    (rows, reader.shortfall.get().is_none())
}

fn access_to_vlan(access: &SnmpAccess, vlan: u16) -> SnmpAccess {
    let mut access = access.clone();
    match &mut access.credentials {
        Credentials::V1(community) | Credentials::V2c(community) => {
            *community = Secret::new(format!("{}@{vlan}", community.expose()));
        }
        Credentials::V3 { .. } => access.context = format!("vlan-{vlan}"),
    }
    access
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_database_has_a_vlan_only_if_that_is_certain() {
        let vlans = Vlans::of([(10, 1), (10, 1), (20, 2), (30, 2), (602, 90)].into_iter());
        assert_eq!(
            [1, 2, 602, 7].map(|id| vlans.of_database(id)),
            [Some(10), None, Some(602), None]
        );
        assert_eq!(
            [7, 131_072].map(|id| Vlans::default().of_database(id)),
            [Some(7), None]
        );
    }
}
