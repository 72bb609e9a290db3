//! Changes to nodes, networks and pollings.

use std::collections::HashSet;

use net_model::{
    DeviceId, Event, Network, Node, Polling, PollingId, PollingStatus, Port, SnmpLogin,
    SnmpSettings,
};

use crate::journal::{Record, Stamp};
use crate::sql::{Arg, Row, Transaction, args};
use crate::{Additions, Fault, additions, events, statuses};

/// What all sites watch. Each list is in order of ID.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inventory {
    pub nodes: Vec<Node>,
    pub networks: Vec<Network>,
    pub pollings: Vec<(Polling, PollingStatus)>,
}

/// A `Put` adds or replaces. Removing what is not there does nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    PutNode(Node),
    /// With its pollings and their history. Its events stay.
    RemoveNode(DeviceId),
    /// Each IP address may be given once.
    PutAddresses {
        site: String,
        addresses: Vec<net_model::SeenAddress>,
    },
    /// Those that were last seen before that time.
    ForgetAddresses {
        site: String,
        before: jiff::Timestamp,
    },
    PutNetwork(Network),
    RemoveNetwork(DeviceId),
    /// Keeps its status and history.
    PutPolling(Polling),
    RemovePolling(PollingId),
    /// All the windows that the device is to have.
    PutMaintenance(net_model::DeviceId, Vec<net_model::Maintenance>),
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
    PutSurveys(Vec<crate::PackedSurvey>),
    ForgetSurvey(net_model::DeviceId),
}

pub(crate) const NODE: &str = "site, name, host, mac, icon, description, x, y";
pub(crate) const NETWORK: &str = "site, name, host, description, x, y, error";
pub(crate) const SNMP: &str = "snmp_mode, snmp_user, snmp_secret, snmp_profile, snmp_port, charset";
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
            Change::PutNode(node) => put_node(transaction, node).await?,
            Change::RemoveNode(id) => remove(transaction, "nodes", args![*id]).await?,
            Change::PutAddresses { site, addresses } => {
                crate::addresses::put(transaction, site, addresses).await?;
            }
            Change::ForgetAddresses { site, before } => {
                crate::addresses::forget(transaction, site, *before).await?;
            }
            Change::PutNetwork(network) => put_network(transaction, network).await?,
            Change::RemoveNetwork(id) => remove(transaction, "networks", args![*id]).await?,
            Change::PutPolling(polling) => put_polling(transaction, polling).await?,
            Change::RemovePolling(id) => remove(transaction, "pollings", args![*id]).await?,
            Change::PutMaintenance(device, windows) => {
                crate::maintenance::put(transaction, *device, windows).await?
            }
            Change::PutMark { site, job, reached } => {
                crate::marks::put(transaction, site, job, *reached).await?
            }
            Change::AddGap { site, gap } => crate::gaps::add(transaction, site, gap).await?,
            Change::PutStatus(id, status) => new_statuses.push(Record {
                polling: *id,
                status: status.clone(),
                stamp,
            }),
            Change::AddEvent(event) => new_events.push(event),
            Change::AddAll(new) => additions::add(transaction, new).await?,
            Change::PutSurveys(parts) => crate::surveys::put(transaction, parts).await?,
            Change::ForgetSurvey(device) => crate::surveys::forget(transaction, *device).await?,
        }
    }
    statuses::put(transaction, &new_statuses).await?;
    // Last, because their row of `usage` is locked until the commit.
    events::add(transaction, &new_events).await
}

/// Leaves only what `changes` puts. What was there already keeps its history.
pub(crate) async fn replace(
    transaction: &mut Transaction,
    changes: &[Change],
    stamp: Stamp,
) -> Result<(), Fault> {
    let kept: HashSet<_> = HashSet::from_iter(changes.iter().filter_map(|change| match change {
        Change::PutNode(it) => Some(("nodes", it.id.0)),
        Change::PutNetwork(it) => Some(("networks", it.id.0)),
        Change::PutPolling(it) => Some(("pollings", it.id.0)),
        _ => None,
    }));
    for table in ["pollings", "nodes", "networks"] {
        let sql = format!("SELECT id FROM {table}");
        for id in transaction.query(&sql, &[], Row::get::<i64>).await? {
            if !kept.contains(&(table, id.cast_unsigned())) {
                remove(transaction, table, args![id]).await?;
            }
        }
    }
    // A name may have passed from one device to another.
    let sql = "UPDATE nodes SET site = '', name = CAST(id AS TEXT);
               UPDATE networks SET site = '', name = CAST(id AS TEXT);
               DELETE FROM links";
    transaction.script(sql).await?;
    apply(transaction, changes, stamp).await
}

async fn remove(transaction: &mut Transaction, table: &str, id: [Arg<'_>; 1]) -> Result<(), Fault> {
    let sql = format!("DELETE FROM {table} WHERE id = $1");
    transaction.execute(&sql, &id).await.map(drop)
}

/// `values` are the ID, then the columns.
async fn put(
    transaction: &mut Transaction,
    table: &str,
    columns: &str,
    values: &[Arg<'_>],
) -> Result<(), Fault> {
    let places: Vec<_> = (2..=values.len())
        .map(|number| format!("${number}"))
        .collect();
    let places = places.join(", ");
    let sql = format!(
        "INSERT INTO {table} (id, {columns}) VALUES ($1, {places})
         ON CONFLICT (id) DO UPDATE SET ({columns}) = ({places})"
    );
    transaction.execute(&sql, values).await.map(drop)
}

/// The unique index has the last word. This check comes first to say whose name it is.
async fn check_name(
    transaction: &mut Transaction,
    kind: &'static str,
    id: Arg<'_>,
    site: &str,
    name: &str,
) -> Result<(), Fault> {
    let sql = format!("SELECT id FROM {kind}s WHERE id <> $1 AND site = $2 AND name = $3");
    match transaction.integer(&sql, &args![id, site, name]).await? {
        Some(_) => Err(Fault::NameTaken {
            kind,
            name: name.to_owned(),
            site: site.to_owned(),
        }),
        None => Ok(()),
    }
}

async fn put_node(transaction: &mut Transaction, node: &Node) -> Result<(), Fault> {
    let Node {
        id,
        site,
        name,
        host,
        mac,
        icon,
        description,
        x,
        y,
        snmp,
    } = node;
    check_name(transaction, "node", (*id).into(), site, name).await?;
    let mut values = Vec::from(args![*id, site, name, host, mac, icon, description, *x, *y]);
    values.extend(snmp_values(snmp));
    put(transaction, "nodes", &format!("{NODE}, {SNMP}"), &values).await
}

pub(crate) async fn put_network(
    transaction: &mut Transaction,
    network: &Network,
) -> Result<(), Fault> {
    let Network {
        id,
        site,
        name,
        host,
        description,
        x,
        y,
        snmp,
        ports,
        error,
    } = network;
    check_name(transaction, "network", (*id).into(), site, name).await?;
    let mut values = Vec::from(args![*id, site, name, host, description, *x, *y, error]);
    values.extend(snmp_values(snmp));
    put(
        transaction,
        "networks",
        &format!("{NETWORK}, {SNMP}"),
        &values,
    )
    .await?;

    let add_series = "INSERT INTO series (network) SELECT $1
                      WHERE NOT EXISTS (SELECT 1 FROM series WHERE network = $1)";
    transaction.execute(add_series, &args![*id]).await?;

    transaction
        .execute("DELETE FROM ports WHERE network = $1", &args![*id])
        .await?;
    let ports: Vec<_> = ports
        .iter()
        .map(|Port { index, name, state }| args![*id, *index, name, state.as_str()])
        .collect();
    let sql = "INSERT INTO ports (network, if_index, name, state) VALUES {rows}";
    transaction.bulk(sql, &ports, |_| Ok(())).await.map(drop)
}

async fn put_polling(transaction: &mut Transaction, polling: &Polling) -> Result<(), Fault> {
    let Polling {
        id,
        node,
        name,
        kind,
        mode,
        params,
        level,
        interval,
        timeout,
        retries,
        expect,
    } = polling;
    let find_node = "SELECT id FROM nodes WHERE id = $1";
    if transaction
        .integer(find_node, &args![*node])
        .await?
        .is_none()
    {
        return Err(Fault::NoSuchNode(*node));
    }
    let (kind, level) = (kind.as_str(), level.as_str());
    let values = args![
        *id, *node, name, kind, mode, params, level, *interval, *timeout, *retries, expect
    ];
    put(transaction, "pollings", POLLING, &values).await?;
    // ON CONFLICT would use up a number, and the gaps would leave lanes half empty.
    let add_series = "INSERT INTO series (polling) SELECT $1
                      WHERE NOT EXISTS (SELECT 1 FROM series WHERE polling = $1)";
    transaction.execute(add_series, &args![*id]).await.map(drop)
}

pub(crate) fn snmp_values(snmp: &SnmpSettings) -> [Arg<'_>; 6] {
    let (mut mode_word, mut user_name, mut secret_text, mut profile) = (None, None, None, None);
    match &snmp.login {
        Some(SnmpLogin::Own { mode, user, secret }) => {
            mode_word = Some(mode.as_str());
            user_name = Some(user.as_str());
            secret_text = Some(secret.expose());
        }
        Some(SnmpLogin::Profile(name)) => profile = Some(name.as_str()),
        None => {}
    }
    args![
        mode_word,
        user_name,
        secret_text,
        profile,
        snmp.port,
        snmp.charset.name()
    ]
}
