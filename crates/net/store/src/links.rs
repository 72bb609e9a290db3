//! Links between nodes and networks.

use net_model::{DeviceId, Link, LinkEnd, NetworkId, NodeId};

use crate::Fault;
use crate::sql::{Arg, Row, Transaction, args, joined};

const COLUMNS: &str =
    "source, label, node_a, network_a, if_index_a, port_a, node_b, network_b, if_index_b, port_b";

pub(crate) async fn add(transaction: &mut Transaction, links: &[Link]) -> Result<(), Fault> {
    let rows: Vec<_> = links.iter().map(row).collect();
    let sql = format!("INSERT INTO links ({COLUMNS}) VALUES {{rows}}");
    transaction.bulk(&sql, &rows, |_| Ok(())).await.map(drop)
}

fn row(link: &Link) -> [Arg<'_>; 10] {
    let own = args![link.source.as_str(), &link.label];
    joined(own, link.ends.iter().flat_map(end_values))
}

fn end_values(end: &LinkEnd) -> [Arg<'_>; 4] {
    let (node, network) = device_columns(end.device);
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

/// From a column of nodes and one of networks.
/// The two columns that `read_device` reads.
pub(crate) fn device_columns(device: DeviceId) -> (Option<NodeId>, Option<NetworkId>) {
    match device {
        DeviceId::Node(id) => (Some(id), None),
        DeviceId::Network(id) => (None, Some(id)),
    }
}

pub(crate) fn read_device(row: &mut Row) -> Result<DeviceId, Fault> {
    let node = row.optional()?.map(DeviceId::Node);
    let network = row.optional()?.map(DeviceId::Network);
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
