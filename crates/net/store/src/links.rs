//! Links between devices.

use net_model::{Link, LinkEnd};

use crate::Fault;
use crate::sql::{Arg, Row, Transaction, args, joined};

const COLUMNS: &str = "source, label, device_a, if_index_a, port_a, device_b, if_index_b, port_b";

pub(crate) async fn add(transaction: &mut Transaction, links: &[Link]) -> Result<(), Fault> {
    let rows = links.iter().map(row);
    let sql = format!("INSERT INTO links ({COLUMNS}) VALUES {{rows}}");
    transaction.execute_bulk(&sql, rows).await
}

fn row(link: &Link) -> [Arg<'_>; 8] {
    let ends = link
        .ends
        .iter()
        .flat_map(|it| args![it.device, it.if_index, &it.port]);
    joined(args![link.source.as_str(), &link.label], ends)
}

/// Loads the links, oldest first.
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

fn read_end(row: &mut Row) -> Result<LinkEnd, Fault> {
    Ok(LinkEnd {
        device: row.get()?,
        if_index: row.optional()?,
        port: row.get()?,
    })
}
