//! Links between nodes and networks.

use std::collections::HashSet;

use net_model::{DeviceId, Link, LinkEnd};

use crate::Fault;
use crate::sql::{Arg, Row, Transaction, args, joined};

const COLUMNS: &str =
    "source, label, node_a, network_a, if_index_a, port_a, node_b, network_b, if_index_b, port_b";

pub(crate) async fn add(transaction: &mut Transaction, links: &[Link]) -> Result<(), Fault> {
    let networks = network_ids(transaction).await?;
    let rows: Vec<_> = links.iter().map(|it| row(it, &networks)).collect();
    let sql = format!("INSERT INTO links ({COLUMNS}) VALUES {{rows}}");
    transaction.bulk(&sql, &rows, |_| Ok(())).await.map(drop)
}

fn row<'a>(link: &'a Link, networks: &HashSet<DeviceId>) -> [Arg<'a>; 10] {
    let own = args![link.source.as_str(), &link.label];
    joined(
        own,
        link.ends.iter().flat_map(|it| end_values(it, networks)),
    )
}

fn end_values<'a>(end: &'a LinkEnd, networks: &HashSet<DeviceId>) -> [Arg<'a>; 4] {
    let (node, network) = device_columns(end.device, networks);
    args![node, network, end.if_index, &end.port]
}

/// Oldest first.
pub(crate) async fn load(transaction: &mut Transaction) -> Result<Vec<Link>, Fault> {
    let sql = format!("SELECT {COLUMNS} FROM links ORDER BY id");
    let read = |row: &mut Row| {
        Ok(Link {
            source: row.word()?,
            label: row.get()?,
            ends: [read_end(row)?, read_end(row)?],
        })
    };
    transaction.query(&sql, &[], read).await
}

pub(crate) async fn network_ids(transaction: &mut Transaction) -> Result<HashSet<DeviceId>, Fault> {
    let ids = transaction
        .query("SELECT id FROM networks", &[], Row::get::<DeviceId>)
        .await?;
    Ok(HashSet::from_iter(ids))
}

/// The two columns that `read_device` reads.
pub(crate) fn device_columns(
    device: DeviceId,
    networks: &HashSet<DeviceId>,
) -> (Option<DeviceId>, Option<DeviceId>) {
    match networks.contains(&device) {
        true => (None, Some(device)),
        false => (Some(device), None),
    }
}

pub(crate) fn read_device(row: &mut Row) -> Result<DeviceId, Fault> {
    let node: Option<DeviceId> = row.optional()?;
    let network = row.optional()?;
    node.or(network)
        .ok_or_else(|| Fault::Damaged("a row has lost its device".to_owned()))
}

fn read_end(row: &mut Row) -> Result<LinkEnd, Fault> {
    Ok(LinkEnd {
        device: read_device(row)?,
        if_index: row.optional()?,
        port: row.get()?,
    })
}
