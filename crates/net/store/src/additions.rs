//! Many new things at once, in a few statements.

use net_model::{Link, Network, Node, Polling};

use crate::inventory::{NODE, POLLING, SNMP, put_network, snmp_values};
use crate::sql::{Arg, Transaction, args, joined};
use crate::{Fault, links};

/// Their IDs and names must be free.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Additions {
    pub nodes: Vec<Node>,
    pub networks: Vec<Network>,
    pub pollings: Vec<Polling>,
    pub links: Vec<Link>,
}

pub(crate) async fn add(transaction: &mut Transaction, new: &Additions) -> Result<(), Fault> {
    let rows: Vec<_> = new.nodes.iter().map(node_row).collect();
    let sql = format!("INSERT INTO nodes (id, {NODE}, {SNMP}) VALUES {{rows}}");
    transaction.bulk(&sql, &rows, |_| Ok(())).await?;

    for network in &new.networks {
        put_network(transaction, network).await?;
    }

    let rows: Vec<_> = new.pollings.iter().map(polling_row).collect();
    let sql = format!("INSERT INTO pollings (id, {POLLING}) VALUES {{rows}}");
    transaction.bulk(&sql, &rows, |_| Ok(())).await?;
    let rows: Vec<_> = new.pollings.iter().map(|it| args![it.id]).collect();
    let sql = "INSERT INTO series (polling) VALUES {rows}";
    transaction.bulk(sql, &rows, |_| Ok(())).await?;

    links::add(transaction, &new.links).await
}

fn node_row(node: &Node) -> [Arg<'_>; 15] {
    let own = args![
        node.id,
        &node.site,
        &node.name,
        &node.host,
        &node.mac,
        &node.icon,
        &node.description,
        node.x,
        node.y
    ];
    joined(own, snmp_values(&node.snmp))
}

fn polling_row(polling: &Polling) -> [Arg<'_>; 11] {
    args![
        polling.id,
        polling.node,
        &polling.name,
        polling.kind.as_str(),
        &polling.mode,
        &polling.params,
        polling.level.as_str(),
        polling.interval,
        polling.timeout,
        polling.retries,
        &polling.expect
    ]
}
