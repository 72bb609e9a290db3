//! A switch's ports and their states.

use std::collections::BTreeMap;
use std::time::Duration;

use net_mib::Value;
use net_model::{Charset, Port, PortState, SnmpAccess};
use tokio::time::Instant;

use super::{DEFAULT_TIMEOUT, Problem, Session, Snmp, SnmpError};
use crate::Target;

const IF_DESCR: [u32; 10] = [1, 3, 6, 1, 2, 1, 2, 2, 1, 2];
const IF_OPER_STATUS: [u32; 10] = [1, 3, 6, 1, 2, 1, 2, 2, 1, 8];
const IF_NAME: [u32; 11] = [1, 3, 6, 1, 2, 1, 31, 1, 1, 1, 1];

/// Short enough for a tool call to wait for.
const TIME_LIMIT: Duration = Duration::from_secs(15);

/// Every interface, in order of index, named by its `ifName`, else its `ifDescr`, else its index.
pub async fn read_ports(
    snmp: &Snmp,
    target: Target,
    access: &SnmpAccess,
) -> Result<Vec<Port>, SnmpError> {
    let session = snmp
        .session(target, access, DEFAULT_TIMEOUT)
        .until(Instant::now() + TIME_LIMIT);
    let states = column(&session, &IF_OPER_STATUS).await?;
    let mut ports: BTreeMap<u32, Port> = states
        .iter()
        .map(|(index, status)| (*index, unnamed(*index, state(status))))
        .collect();
    for names in [&IF_NAME[..], &IF_DESCR] {
        for (index, name) in column(&session, names).await? {
            let port = ports
                .entry(index)
                .or_insert_with(|| unnamed(index, PortState::Unknown));
            if port.name.is_empty() {
                port.name = text(&name, access.charset);
            }
        }
        if !ports.is_empty() && ports.values().all(|port| !port.name.is_empty()) {
            break;
        }
    }
    for port in ports.values_mut().filter(|port| port.name.is_empty()) {
        port.name = port.index.to_string();
    }
    Ok(ports.into_values().collect())
}

/// Each value of a column of a table whose index is one number.
pub(super) async fn column(
    session: &Session<'_>,
    oid: &[u32],
) -> Result<Vec<(u32, Value)>, SnmpError> {
    let mut walk = session.walk_after(oid, oid);
    let mut cells = Vec::new();
    loop {
        match walk.next().await {
            Ok(Some(cell)) => {
                if let [index] = cell.oid[oid.len()..] {
                    cells.push((index, cell.value));
                }
            }
            Ok(None) => return Ok(cells),
            // An agent that goes round in circles has given all that it ever will.
            Err(error) if matches!(error.problem, Problem::Repeated(_)) => return Ok(cells),
            Err(error) => return Err(error),
        }
    }
}

fn unnamed(index: u32, state: PortState) -> Port {
    Port {
        index,
        name: String::new(),
        state,
    }
}

pub(crate) fn state(oper_status: &Value) -> PortState {
    match oper_status {
        Value::Integer(1) => PortState::Up,
        // down, testing, dormant, notPresent and lowerLayerDown: none of them passes packets.
        Value::Integer(2 | 3 | 5..=7) => PortState::Down,
        _ => PortState::Unknown,
    }
}

fn text(value: &Value, charset: Charset) -> String {
    match value {
        Value::OctetString(bytes) => charset
            .0
            .decode_without_bom_handling(bytes)
            .0
            .trim_end_matches('\0')
            .trim()
            .to_owned(),
        _ => String::new(),
    }
}
