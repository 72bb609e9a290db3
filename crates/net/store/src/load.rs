//! Reading nodes, networks and pollings: all, or some by ID.

use std::collections::HashMap;

use net_model::{
    DeviceId, Network, Node, Polling, PollingStatus, Port, Secret, SnmpLogin, SnmpSettings,
};

use crate::inventory::{NETWORK, NODE, POLLING, SNMP};
use crate::journal::{self, Stamp};
use crate::sql::{Row, Transaction};
use crate::{Fault, Inventory, statuses};

/// The rows whose `key` is among `ids`, or with `None` all of them.
pub(crate) async fn select<T: Send>(
    transaction: &mut Transaction,
    sql: &str,
    key: &str,
    ids: Option<&[u64]>,
    read: fn(&mut Row) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let Some(ids) = ids else {
        return transaction.query(sql, &[], read).await;
    };
    let ids: Vec<_> = ids.iter().map(|id| [id.cast_signed().into()]).collect();
    transaction
        .bulk(&format!("{sql} WHERE {key} IN ({{rows}})"), &ids, read)
        .await
}

// The databases would order IDs as signed numbers, so each of these sorts them itself.

pub(crate) async fn nodes(
    transaction: &mut Transaction,
    ids: Option<&[u64]>,
) -> Result<Vec<Node>, Fault> {
    let sql = format!("SELECT id, {NODE}, {SNMP} FROM nodes");
    let mut nodes = select(transaction, &sql, "id", ids, read_node).await?;
    nodes.sort_unstable_by_key(|node| node.id);
    Ok(nodes)
}

pub(crate) async fn networks(
    transaction: &mut Transaction,
    ids: Option<&[u64]>,
) -> Result<Vec<Network>, Fault> {
    let sql = format!("SELECT id, {NETWORK}, {SNMP} FROM networks");
    let mut networks = select(transaction, &sql, "id", ids, read_network).await?;
    let sql = "SELECT network, if_index, name, state FROM ports";
    let mut ports: HashMap<DeviceId, Vec<Port>> = HashMap::new();
    for (network, port) in select(transaction, sql, "network", ids, read_port).await? {
        ports.entry(network).or_default().push(port);
    }
    for network in &mut networks {
        network.ports = ports.remove(&network.id).unwrap_or_default();
        network.ports.sort_unstable_by_key(|port| port.index);
    }
    networks.sort_unstable_by_key(|network| network.id);
    Ok(networks)
}

pub(crate) async fn pollings(
    transaction: &mut Transaction,
    ids: &[u64],
) -> Result<Vec<Polling>, Fault> {
    select(
        transaction,
        &format!("SELECT id, {POLLING} FROM pollings"),
        "id",
        Some(ids),
        read_polling,
    )
    .await
}

/// With the stamp of each polling's status.
pub(crate) async fn all(transaction: &mut Transaction) -> Result<(Inventory, Vec<Stamp>), Fault> {
    let status = statuses::COLUMNS;
    let sql = format!(
        "SELECT pollings.id, {POLLING}, series.id, {status} FROM pollings
         JOIN series ON series.polling = pollings.id LEFT JOIN statuses ON statuses.polling = pollings.id"
    );
    let read = |row: &mut Row| {
        let (polling, series) = (read_polling(row)?, row.get::<i64>()?);
        let (status, stamp) = statuses::read(row, polling.id)?;
        Ok((polling, status, stamp, series))
    };
    let mut rows: Vec<(Polling, PollingStatus, Stamp, i64)> =
        transaction.query(&sql, &[], read).await?;
    rows.sort_unstable_by_key(|(polling, ..)| polling.id);
    for blob in journal::unfolded(transaction, &(i64::MIN..=i64::MAX)).await? {
        // Folding reports a bad row. It must not keep the monitor from starting.
        for entry in journal::entries(&blob).unwrap_or_default() {
            let Ok(stored) = entry.read().map(|it| it.stored) else {
                continue;
            };
            if let Ok(place) =
                rows.binary_search_by_key(&stored.polling, |(polling, ..)| polling.id)
                && let (_, status, stamp, series) = &mut rows[place]
                && *series == entry.series
                && stored.stamp >= *stamp
                && let Ok(newer) = stored.status()
            {
                (*status, *stamp) = (newer, stored.stamp);
            }
        }
    }
    let (pollings, stamps) = rows
        .into_iter()
        .map(|(polling, status, stamp, _)| ((polling, status), stamp))
        .unzip();
    let inventory = Inventory {
        nodes: nodes(transaction, None).await?,
        networks: networks(transaction, None).await?,
        pollings,
    };
    Ok((inventory, stamps))
}

fn read_node(row: &mut Row) -> Result<Node, Fault> {
    Ok(Node {
        id: row.get()?,
        site: row.get()?,
        name: row.get()?,
        host: row.get()?,
        mac: row.get()?,
        icon: row.get()?,
        description: row.get()?,
        x: row.get()?,
        y: row.get()?,
        snmp: read_snmp(row)?,
    })
}

fn read_network(row: &mut Row) -> Result<Network, Fault> {
    Ok(Network {
        id: row.get()?,
        site: row.get()?,
        name: row.get()?,
        host: row.get()?,
        description: row.get()?,
        x: row.get()?,
        y: row.get()?,
        error: row.get()?,
        snmp: read_snmp(row)?,
        ports: Vec::new(),
    })
}

fn read_port(row: &mut Row) -> Result<(DeviceId, Port), Fault> {
    Ok((
        row.get()?,
        Port {
            index: row.get()?,
            name: row.get()?,
            state: row.word()?,
        },
    ))
}

fn read_polling(row: &mut Row) -> Result<Polling, Fault> {
    let polling = Polling {
        id: row.get()?,
        node: row.get()?,
        name: row.get()?,
        kind: row.word()?,
        mode: row.get()?,
        params: row.get()?,
        level: row.word()?,
        interval: row.get()?,
        timeout: row.get()?,
        retries: row.get()?,
        expect: row.get()?,
    };
    Ok(polling.without_token_in_name())
}

fn read_snmp(row: &mut Row) -> Result<SnmpSettings, Fault> {
    let mode: Option<String> = row.optional()?;
    let user: String = row.optional()?.unwrap_or_default();
    let secret = Secret::new(row.optional::<String>()?.unwrap_or_default());
    let profile = row.optional()?.map(SnmpLogin::Profile);
    let login = match mode {
        Some(mode) => Some(SnmpLogin::Own {
            mode: mode.parse()?,
            user,
            secret,
        }),
        None => profile,
    };
    Ok(SnmpSettings {
        login,
        port: row.get()?,
        charset: row.word()?,
    })
}
