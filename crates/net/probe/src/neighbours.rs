//! A device's neighbour table, from IP-MIB (RFC 4293).

use std::time::Duration;

use net_mib::Value;
use net_model::SnmpSettings;
use net_system::Neighbour;
use net_text::{Text, ToText};
use tokio::time::Instant;

use crate::Prober;
use crate::snmp::{DEFAULT_TIMEOUT, Problem, Row, Session, SnmpError};

const TIME_LIMIT: Duration = Duration::from_secs(120);

struct Table {
    /// The columns of the physical address and of the entry's type.
    columns: [[u32; 10]; 2],
    /// How many arcs of the index come before the octets of the IP address.
    arcs_before_address: usize,
}

/// Indexed by the interface, and the address's type and length.
const IP_NET_TO_PHYSICAL: Table = Table {
    columns: [
        [1, 3, 6, 1, 2, 1, 4, 35, 1, 4],
        [1, 3, 6, 1, 2, 1, 4, 35, 1, 6],
    ],
    arcs_before_address: 3,
};
/// Deprecated, and for IPv4 only, yet all that many devices have.
const IP_NET_TO_MEDIA: Table = Table {
    columns: [
        [1, 3, 6, 1, 2, 1, 4, 22, 1, 2],
        [1, 3, 6, 1, 2, 1, 4, 22, 1, 4],
    ],
    arcs_before_address: 1,
};
/// The type of an entry that an agent has yet to remove.
const INVALID: Value = Value::Integer(2);

impl Prober {
    /// Adds a device's neighbours to `found`. Those that were read before a failure stay there.
    pub async fn read_neighbours(
        &self,
        host: &str,
        settings: &SnmpSettings,
        found: &mut Vec<Neighbour>,
    ) -> Result<(), Text> {
        let (target, access) = self.find_agent(host, settings, DEFAULT_TIMEOUT).await?;
        let session = self
            .snmp()
            .session(target, &access, DEFAULT_TIMEOUT)
            .until(Instant::now() + TIME_LIMIT);
        let mut refusal = Ok(());
        // Some devices have the newer table for IPv6 alone.
        for table in [IP_NET_TO_PHYSICAL, IP_NET_TO_MEDIA] {
            let before = found.len();
            if let Err(error) = table.read(&session, found).await {
                match error.problem {
                    Problem::Repeated(_) => {}
                    Problem::Refused { .. } if found.len() == before => {}
                    Problem::Refused { .. } => refusal = Err(error.to_text()),
                    _ => return Err(error.to_text()),
                }
            }
            if found.iter().any(|neighbour| neighbour.ip.is_ipv4()) {
                break;
            }
        }
        refusal
    }
}

impl Table {
    async fn read(
        &self,
        session: &Session<'_>,
        found: &mut Vec<Neighbour>,
    ) -> Result<(), SnmpError> {
        let mut rows = session.walk_table(&self.columns, &[]);
        while let Some(row) = rows.next().await? {
            found.extend(self.neighbour(&row));
        }
        Ok(())
    }

    fn neighbour(&self, row: &Row) -> Option<Neighbour> {
        let [Some(Value::OctetString(mac)), kind] = &row.cells[..] else {
            return None;
        };
        let arcs = row.index.get(self.arcs_before_address..)?.iter();
        let ip: Option<Vec<u8>> = arcs.map(|arc| (*arc).try_into().ok()).collect();
        Neighbour::new(&ip?, mac, Duration::ZERO).filter(|_| *kind != Some(INVALID))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address_in(table: &Table, index: &[u32], mac: &[u8], kind: i32) -> Option<String> {
        let cells = [Value::OctetString(mac.to_vec()), Value::Integer(kind)];
        let row = Row {
            index: index.to_vec(),
            cells: cells.map(Some).into(),
        };
        Some(table.neighbour(&row)?.ip.to_string())
    }

    #[test]
    fn only_a_valid_entry_with_a_hosts_addresses_is_a_neighbour() {
        let (mac, dynamic) = ([0, 1, 2, 3, 4, 5], 3);
        let media = |index, mac, kind| address_in(&IP_NET_TO_MEDIA, index, mac, kind);
        assert_eq!(media(&[7, 10, 0, 0, 1], &mac, dynamic).unwrap(), "10.0.0.1");
        assert_eq!(media(&[7, 10, 0, 0, 1], &mac, 2), None);
        assert_eq!(media(&[7, 10, 0, 0, 1], &[], dynamic), None);
        assert_eq!(media(&[7, 10, 0, 0, 1], &[0; 6], dynamic), None);
        assert_eq!(media(&[7, 10, 0, 0, 255], &[255; 6], dynamic), None);
        assert_eq!(media(&[7, 10, 0, 0, 256], &mac, dynamic), None);
        assert_eq!(media(&[7, 169, 254, 0, 1], &mac, dynamic), None);
        assert_eq!(address_in(&IP_NET_TO_PHYSICAL, &[7], &mac, dynamic), None);
    }
}
