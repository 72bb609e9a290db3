//! The neighbours that a device has heard by LLDP (IEEE 802.1AB) and by CDP.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

use jiff::Timestamp;
use net_mib::Value;
use net_model::{
    Interface, InterfaceReading, LinkSource, MAX_PEERS, Mac, Peer, global_unicast_from,
};

use super::forwarding::BridgePorts;
use super::identity::CHASSIS_ID_IS_MAC;
use super::reader::{Cells, Reader, mac, number, octets, typed_address_in_index};
use crate::snmp::SnmpError;

/// Where an edition of the LLDP MIB has its objects.
struct LldpMib {
    local_port_entry: &'static [u32],
    remote_entry: &'static [u32],
    /// The columns of the chassis ID's subtype and value, the port ID's, the port's description,
    /// and the name.
    remote_columns: [u32; 6],
    /// `lldpRemManAddrIfSubtype`, whose index holds the address.
    management_addresses: &'static [u32],
}

/// LLDP-MIB, and LLDP-V2-MIB, which is all that Palo Alto's firewalls have.
const LLDP_MIBS: [LldpMib; 2] = [
    LldpMib {
        local_port_entry: &[1, 0, 8802, 1, 1, 2, 1, 3, 7, 1],
        remote_entry: &[1, 0, 8802, 1, 1, 2, 1, 4, 1, 1],
        remote_columns: [4, 5, 6, 7, 8, 9],
        management_addresses: &[1, 0, 8802, 1, 1, 2, 1, 4, 2, 1, 3],
    },
    LldpMib {
        local_port_entry: &[1, 3, 111, 2, 802, 1, 1, 13, 1, 3, 7, 1],
        remote_entry: &[1, 3, 111, 2, 802, 1, 1, 13, 1, 4, 1, 1],
        remote_columns: [5, 6, 7, 8, 9, 10],
        management_addresses: &[1, 3, 111, 2, 802, 1, 1, 13, 1, 4, 2, 1, 3],
    },
];
const CDP_CACHE_ENTRY: [u32; 13] = [1, 3, 6, 1, 4, 1, 9, 9, 23, 1, 2, 1, 1];

const CHASSIS_ID_IS_ADDRESS: u8 = 5;
const PORT_ID_IS_MAC: u8 = 3;
const PORT_ID_IS_ADDRESS: u8 = 4;
const PORT_ID_IS_LOCAL: u8 = 7;
/// The upper bound of `LldpPortNumber`.
const LAST_PORT_NUMBER: u32 = 4096;

/// A row's index, with 0 for LLDP's time mark, which can change from one request to the next.
type Key = Vec<u32>;
type Rows<const N: usize> = BTreeMap<Key, Cells<N>>;

fn key(index: &[u32]) -> Key {
    let mut key = index.to_vec();
    if key.len() >= 3 {
        key[0] = 0;
    }
    key
}

/// Because of the time mark, the columns are walked.
async fn table<const N: usize>(
    reader: &Reader<'_>,
    entry: &[u32],
    columns: [u32; N],
) -> Result<Rows<N>, SnmpError> {
    let mut rows = Rows::new();
    if !reader.has(entry).await? {
        return Ok(rows);
    }
    for (position, column) in columns.into_iter().enumerate() {
        for (index, value) in reader
            .column(&[entry, &[column]].concat(), MAX_PEERS)
            .await?
        {
            rows.entry(key(&index)).or_insert([const { None }; N])[position] = Some(value);
        }
    }
    Ok(rows)
}

/// Some agents keep a row of blanks or zeros for each port that has no neighbour.
fn names_someone(peer: &Peer) -> bool {
    let is_nameless = peer.name.chars().all(|it| "0:-. ".contains(it));
    !(is_nameless && peer.macs.is_empty() && peer.addresses.is_empty())
}

pub(super) async fn lldp(
    reader: &Reader<'_>,
    interfaces: &InterfaceReading,
    bridge_ports: Option<&BridgePorts>,
    now: Timestamp,
) -> Result<Vec<Peer>, SnmpError> {
    for mib in &LLDP_MIBS {
        let remote = table(reader, mib.remote_entry, mib.remote_columns).await?;
        if remote.is_empty() {
            continue;
        }
        let mut addresses = management_addresses(reader, mib, &remote).await?;
        let ports = LocalPorts {
            reader,
            interfaces,
            by_name: interfaces.by_unique_name(),
            bridge_ports,
        };
        let local = ports.of_rows(mib, &Vec::from_iter(remote.keys())).await?;
        let peers = remote.iter().zip(local).map(|((key, row), local)| {
            let addresses = addresses.remove(key).unwrap_or_default();
            lldp_peer(reader, row, local, addresses, now)
        });
        return Ok(peers.filter(names_someone).collect());
    }
    Ok(Vec::new())
}

fn lldp_peer(
    reader: &Reader<'_>,
    [chassis_kind, chassis, port_kind, port, description, name]: &Cells<6>,
    (if_index, local_port): LocalPort,
    addresses: Vec<IpAddr>,
    now: Timestamp,
) -> Peer {
    let mut peer = Peer {
        source: LinkSource::Lldp,
        if_index,
        port: local_port,
        name: reader.text(name),
        macs: Vec::new(),
        addresses,
        remote_port: port_name(reader, port_kind, port, description),
        first_seen: now,
        last_seen: now,
    };
    match number(chassis_kind) {
        Some(CHASSIS_ID_IS_MAC) => peer.macs.extend(mac(octets(chassis))),
        Some(CHASSIS_ID_IS_ADDRESS) => peer
            .addresses
            .extend(octets(chassis).get(1..).and_then(global_unicast_from)),
        _ => {
            let (name, mac) = device_id(reader, chassis);
            peer.macs.extend(mac);
            if peer.name.is_empty() {
                peer.name = name;
            }
        }
    }
    peer.macs
        .extend(mac(octets(port)).filter(|_| number(port_kind) == Some(PORT_ID_IS_MAC)));
    peer.macs.dedup();
    peer.addresses.dedup();
    peer
}

/// An ID of no stated kind, as a name, and as a MAC address if it is one. A name can have six letters too.
fn device_id(reader: &Reader<'_>, id: &Option<Value>) -> (String, Option<Mac>) {
    let is_text = str::from_utf8(octets(id)).is_ok_and(|text| !text.contains(char::is_control));
    let mac = mac(octets(id)).filter(|_| !is_text || octets(id).len() != 6);
    let name = mac
        .filter(|_| !is_text)
        .map_or_else(|| reader.text(id), |mac| mac.to_string());
    (name, mac)
}

async fn management_addresses(
    reader: &Reader<'_>,
    mib: &LldpMib,
    remote: &Rows<6>,
) -> Result<HashMap<Key, Vec<IpAddr>>, SnmpError> {
    let mut addresses = HashMap::<_, Vec<_>>::new();
    // A neighbour often has an address of each family.
    for (index, _) in reader
        .column(mib.management_addresses, 4 * MAX_PEERS)
        .await?
    {
        let found = (1..=4).find_map(|length| {
            let (row, address) = index.split_at_checked(length)?;
            let row = Some(key(row)).filter(|row| remote.contains_key(row))?;
            Some((row, typed_address_in_index(address)?))
        });
        if let Some((row, address)) = found {
            addresses.entry(row).or_default().push(address);
        }
    }
    Ok(addresses)
}

/// Returns the port's ID where that is a name, else its description.
fn port_name(
    reader: &Reader<'_>,
    kind: &Option<Value>,
    id: &Option<Value>,
    description: &Option<Value>,
) -> String {
    let (id, is_name) = match number(kind) {
        Some(PORT_ID_IS_MAC) => (
            mac(octets(id)).map(|it| it.to_string()).unwrap_or_default(),
            false,
        ),
        Some(PORT_ID_IS_ADDRESS) => (String::new(), false),
        kind => {
            let id = reader.text(id);
            let is_number = kind == Some(PORT_ID_IS_LOCAL) && id.parse::<u32>().is_ok();
            let is_name = !id.is_empty() && !is_number;
            (id, is_name)
        }
    };
    Some(reader.text(description))
        .filter(|text| !is_name && !text.is_empty())
        .unwrap_or(id)
}

/// The `ifIndex` and the name of the port that heard a neighbour, as far as they are known.
type LocalPort = (Option<u32>, String);

struct LocalPorts<'a> {
    reader: &'a Reader<'a>,
    interfaces: &'a InterfaceReading,
    by_name: HashMap<&'a str, &'a Interface>,
    bridge_ports: Option<&'a BridgePorts>,
}

impl LocalPorts<'_> {
    /// An index should be a time mark, a port and a serial number. Some agents leave out the first
    /// or the last of those, and MikroTik's gives only the serial number.
    async fn of_rows(&self, mib: &LldpMib, keys: &[&Key]) -> Result<Vec<LocalPort>, SnmpError> {
        let (whole, pairs): (Vec<_>, Vec<_>) = (keys.iter().copied())
            .filter(|key| key.len() > 1)
            .partition(|key| key.len() > 2);
        let mut whole = self.at_arc(mib, &whole, 1).await?.into_iter();
        let mut pairs = self.of_pairs(mib, &pairs).await?.into_iter();
        let ports = keys.iter().map(|key| match key.len() {
            0 | 1 => None,
            2 => pairs.next(),
            _ => whole.next(),
        });
        Ok(ports.map(Option::unwrap_or_default).collect())
    }

    /// Either arc of an index of two may be the port.
    async fn of_pairs(&self, mib: &LldpMib, keys: &[&Key]) -> Result<Vec<LocalPort>, SnmpError> {
        let is_known = |(index, _): &LocalPort| index.is_some();
        let first = self.at_arc(mib, keys, 0).await?;
        if first.iter().all(is_known) {
            return Ok(first);
        }
        // Serial numbers repeat from port to port, and time marks are seldom the numbers of ports.
        let is_port_first = first.iter().filter(|it| is_known(it)).count() * 2 > keys.len();
        let is_serial = keys.iter().zip(&first).all(|(key, (index, name))| {
            let is_listed = index.is_some() || *name != key[0].to_string();
            let may_be_port = keys.len() > 1 && (1..=LAST_PORT_NUMBER).contains(&key[0]);
            key[0] != 0 && key[1] <= 1 && (is_listed || may_be_port)
        });
        match is_port_first || is_serial {
            true => Ok(first),
            false => self.at_arc(mib, keys, 1).await,
        }
    }

    async fn at_arc(
        &self,
        mib: &LldpMib,
        keys: &[&Key],
        arc: usize,
    ) -> Result<Vec<LocalPort>, SnmpError> {
        let numbers: Vec<_> = keys.iter().map(|key| [key[arc]]).collect();
        let columns = [2, 3, 4].map(|column| [mib.local_port_entry, &[column]].concat());
        let columns = columns.each_ref().map(Vec::as_slice);
        let rows = self.reader.rows(columns, &numbers).await?;
        let ports = numbers.iter().zip(&rows);
        Ok(ports.map(|([port], row)| self.find(*port, row)).collect())
    }

    /// LLDP's number for a port should be the bridge's, is often the `ifIndex`, and may be neither.
    fn find(&self, port: u32, [kind, id, description]: &Cells<3>) -> LocalPort {
        let named = |value| self.by_name.get(&*self.reader.text(value)).copied();
        let by_mac = || {
            let mac = mac(octets(id)).filter(|_| number(kind) == Some(PORT_ID_IS_MAC))?;
            let mut owners = self
                .interfaces
                .interfaces
                .iter()
                .filter(|it| it.mac == Some(mac));
            owners.next().filter(|_| owners.next().is_none())
        };
        let by_own_number = || {
            let is_own =
                number(kind) == Some(PORT_ID_IS_LOCAL) && self.reader.text(id).parse() == Ok(port);
            self.interfaces.interface(port).filter(|_| is_own)
        };
        let found = named(id)
            .or_else(by_mac)
            .or_else(|| named(description))
            .or_else(by_own_number)
            .or_else(|| self.interfaces.interface(*self.bridge_ports?.get(&port)?))
            .or_else(|| self.interfaces.interface(port));
        match found {
            Some(interface) => (Some(interface.index), interface.name.clone()),
            None => match port_name(self.reader, kind, id, description) {
                name if name.is_empty() && port != 0 => (None, port.to_string()),
                name => (None, name),
            },
        }
    }
}

pub(super) async fn cdp(
    reader: &Reader<'_>,
    interfaces: &InterfaceReading,
    now: Timestamp,
) -> Result<Vec<Peer>, SnmpError> {
    let rows = table(reader, &CDP_CACHE_ENTRY, [6, 4, 7]).await?;
    let peers = rows.iter().map(|(key, [device, ip, port])| {
        // Small switches name themselves by their MAC address.
        let (name, mac) = device_id(reader, device);
        let if_index = key.last_chunk().map(|[index, _]| *index);
        let local_name = |index: u32| {
            let interface = interfaces.interface(index);
            interface.map_or_else(|| index.to_string(), |it| it.name.clone())
        };
        Peer {
            source: LinkSource::Cdp,
            if_index,
            port: if_index.map(local_name).unwrap_or_default(),
            name: without_serial_number(&name).to_owned(),
            macs: Vec::from_iter(mac),
            addresses: Vec::from_iter(global_unicast_from(octets(ip))),
            remote_port: reader.text(port),
            first_seen: now,
            last_seen: now,
        }
    });
    Ok(peers.filter(names_someone).collect())
}

/// NX-OS announces `name(SERIAL)`.
fn without_serial_number(name: &str) -> &str {
    match name
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('))
    {
        Some((name, _)) if !name.is_empty() => name,
        _ => name,
    }
}
