//! `ifTable` and `ifXTable` (RFC 2863).

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_mib::Value;
use net_model::counters::{Count, Uptimes, is_capped, link_speed, restarted};
use net_model::{
    Interface, InterfaceReading, InterfaceStatus, MAX_INTERFACES, MAX_INTERFACES_COUNTED,
};

use super::reader::{Cells, Reader, mac, number, octets};
use crate::snmp::{SYS_UP_TIME, SnmpError};

macro_rules! columns {
    ($entry:tt: $($name:ident = $column:literal),+) => {
        $(const $name: &[u32] = columns!($entry $column);)+
    };
    ([$($arc:literal),+] $column:literal) => { &[$($arc),+, $column] };
}

columns!([1, 3, 6, 1, 2, 1, 2, 2, 1]:
    INDEX = 1, DESCR = 2, TYPE = 3, SPEED = 5, PHYS_ADDRESS = 6, ADMIN_STATUS = 7, OPER_STATUS = 8, LAST_CHANGE = 9,
    IN_OCTETS = 10, IN_DISCARDS = 13, IN_ERRORS = 14, OUT_OCTETS = 16, OUT_DISCARDS = 19, OUT_ERRORS = 20);
columns!([1, 3, 6, 1, 2, 1, 31, 1, 1, 1]:
    NAME = 1, HC_IN_OCTETS = 6, HC_OUT_OCTETS = 10, HIGH_SPEED = 15, ALIAS = 18, DISCONTINUITY = 19);
const IF_X_TABLE: [u32; 9] = [1, 3, 6, 1, 2, 1, 31, 1, 1];

const CLOCKS: [&[u32]; 4] = [
    &SYS_UP_TIME,
    &[1, 3, 6, 1, 2, 1, 25, 1, 1, 0],    // hrSystemUptime
    &[1, 3, 6, 1, 6, 3, 10, 2, 1, 3, 0], // snmpEngineTime
    &[1, 3, 6, 1, 2, 1, 1, 2, 0],        // sysObjectID
];
const MICROSOFT: [u32; 7] = [1, 3, 6, 1, 4, 1, 311];

const SOFTWARE_LOOPBACK: u8 = 24;
const ADMIN_DOWN: u8 = 2;
/// A port with fewer bits a second than this often has none in the next interval.
const STEADY_TRAFFIC: u64 = 10_000;

/// Returns `None` if the agent restarted meanwhile, so that the rows may be of two lives.
pub(super) async fn read(
    reader: &Reader<'_>,
    previous: Option<&InterfaceReading>,
) -> Result<Option<InterfaceReading>, SnmpError> {
    let (clocks, began) = (reader.get(&CLOCKS).await?, Timestamp::now());
    let (uptime, host_uptime) = (number(&clocks[0]), number(&clocks[1]));
    let previous = previous.filter(|it| {
        let uptimes = Uptimes {
            agent: uptime,
            host: host_uptime,
        };
        let elapsed = began.duration_since(it.read).try_into().unwrap_or_default();
        uptimes.restart_since(it.uptimes(), elapsed).is_none()
    });
    let mut interfaces = list(reader, previous).await?;
    let unread = interfaces.len().saturating_sub(MAX_INTERFACES);
    interfaces.truncate(MAX_INTERFACES);
    interfaces.shrink_to_fit();
    // The octets come first, so that a slow agent does not lengthen the time between two counts.
    let counted = Timestamp::now();
    count(reader, &mut interfaces, previous).await?;
    describe(reader, &mut interfaces).await?;
    // With version 1, each object that is absent costs a request.
    if !reader.session.is_v1() || reader.has(&IF_X_TABLE).await? {
        extend(reader, &mut interfaces).await?;
    }
    name_the_rest(reader, &mut interfaces).await?;
    let taken = Duration::try_from(Timestamp::now().duration_since(began)).unwrap_or_default();
    if uptime
        .zip(number(&reader.get(&[SYS_UP_TIME]).await?[0]))
        .is_some_and(|(before, after)| restarted(before, after, taken))
    {
        return Ok(None);
    }
    Ok(Some(InterfaceReading {
        read: began,
        counted,
        uptime,
        host_uptime,
        booted: device_age(&clocks).map(|age| began - age),
        interfaces,
        unread,
    }))
}

/// The device's age, from the values of `CLOCKS`. Each of them can start late or wrap, so the
/// longest is the best.
fn device_age(clocks: &[Option<Value>]) -> Option<SignedDuration> {
    const WRAP: i64 = 1 << 32;
    const DAY: i64 = 8_640_000;
    let [agent, host, engine] = [0, 1, 2].map(|at| number::<u32>(&clocks[at]).map(i64::from));
    let is_windows =
        matches!(&clocks[3], Some(Value::ObjectIdentifier(id)) if id.starts_with(&MICROSOFT));
    let host = host.map(|ticks| if is_windows { ticks / 10 } else { ticks });
    // The engine counts seconds. It is believed only for how often `sysUpTime` has wrapped.
    let unwrapped = agent.zip(engine).and_then(|(ticks, seconds)| {
        let unwrapped = ticks + (seconds * 100 - ticks + DAY) / WRAP * WRAP;
        ((unwrapped - seconds * 100).abs() < DAY).then_some(unwrapped)
    });
    Some(SignedDuration::from_millis(
        agent.max(host).max(unwrapped)? * 10,
    ))
}

/// Lists the interfaces in order of index, with nothing known but their status.
async fn list(
    reader: &Reader<'_>,
    previous: Option<&InterfaceReading>,
) -> Result<Vec<Interface>, SnmpError> {
    let mut listed = BTreeMap::new();
    for column in [OPER_STATUS, INDEX, DESCR] {
        for (index, value) in reader.column(column, MAX_INTERFACES_COUNTED).await? {
            if let [index] = index[..] {
                let status = status_of(Some(&value).filter(|_| column == OPER_STATUS));
                listed.entry(index).or_insert(status);
            }
        }
        // A row may lack its status, so `ifIndex` is asked at first, and when a row has gone.
        let has_all =
            |it: &InterfaceReading| (it.interfaces.iter()).all(|it| listed.contains_key(&it.index));
        if !listed.is_empty() && (column == INDEX || previous.is_some_and(has_all)) {
            break;
        }
    }
    let interface = |(index, status)| Interface {
        index,
        status,
        ..Interface::default()
    };
    Ok(listed.into_iter().map(interface).collect())
}

fn status_of(value: Option<&Value>) -> InterfaceStatus {
    match value {
        Some(Value::Integer(1)) => InterfaceStatus::Up,
        // down, testing, dormant, notPresent and lowerLayerDown: none of them passes packets.
        Some(Value::Integer(2 | 3 | 5..=7)) => InterfaceStatus::Down,
        _ => InterfaceStatus::Unknown,
    }
}

/// Some agents send a Counter32 or a Gauge32 as an INTEGER, which is then negative half of the time.
fn unsigned<T: TryFrom<i128> + From<u32>>(value: &Option<Value>) -> Option<T> {
    match value {
        Some(Value::Integer(number)) => Some(number.cast_unsigned().into()),
        _ => number(value),
    }
}

async fn describe(reader: &Reader<'_>, interfaces: &mut [Interface]) -> Result<(), SnmpError> {
    // The status is read again, beside the time of its change.
    let columns = [
        OPER_STATUS,
        LAST_CHANGE,
        ADMIN_STATUS,
        TYPE,
        SPEED,
        PHYS_ADDRESS,
        IN_ERRORS,
        OUT_ERRORS,
        IN_DISCARDS,
        OUT_DISCARDS,
    ];
    let put = |it: &mut Interface, row: &Cells<10>| {
        let [
            status,
            changed,
            admin,
            kind,
            speed,
            address,
            in_errors,
            out_errors,
            in_discards,
            out_discards,
        ] = row;
        it.mac = mac(octets(address));
        it.kind = number(kind);
        it.status = status_of(status.as_ref());
        it.is_disabled = number(admin) == Some(ADMIN_DOWN);
        it.is_loopback = number(kind) == Some(SOFTWARE_LOOPBACK);
        it.speed_bps = link_speed(unsigned(speed), None);
        it.has_capped_speed = is_capped(unsigned(speed));
        it.counters.errors = [in_errors, out_errors].map(unsigned);
        it.counters.discards = [in_discards, out_discards].map(unsigned);
        it.counters.last_change = number(changed);
    };
    fill(reader, interfaces, columns, put).await
}

/// Reads `columns` for each of these interfaces.
async fn fill<'a, const N: usize>(
    reader: &Reader<'_>,
    interfaces: impl IntoIterator<Item = &'a mut Interface>,
    columns: [&[u32]; N],
    put: impl Fn(&mut Interface, &Cells<N>),
) -> Result<(), SnmpError> {
    let interfaces = Vec::from_iter(interfaces);
    let indexes: Vec<_> = interfaces.iter().map(|it| [it.index]).collect();
    let rows = reader.rows(columns, &indexes).await?;
    for (interface, row) in interfaces.into_iter().zip(rows) {
        put(interface, &row);
    }
    Ok(())
}

async fn extend(reader: &Reader<'_>, interfaces: &mut [Interface]) -> Result<(), SnmpError> {
    let columns = [NAME, ALIAS, HIGH_SPEED, DISCONTINUITY];
    let put = |it: &mut Interface, [name, alias, speed, discontinuity]: &Cells<4>| {
        it.name = reader.text(name);
        it.alias = reader.text(alias);
        it.speed_bps = link_speed(it.speed_bps, number(speed));
        it.counters.discontinuity = number(discontinuity);
    };
    fill(reader, interfaces, columns, put).await
}

async fn name_the_rest(reader: &Reader<'_>, interfaces: &mut [Interface]) -> Result<(), SnmpError> {
    let put = |it: &mut Interface, [description]: &Cells<1>| {
        it.name = reader.text(description);
        if it.name.is_empty() {
            it.name = it.index.to_string();
        }
    };
    let nameless = interfaces.iter_mut().filter(|it| it.name.is_empty());
    fill(reader, nameless, [DESCR], put).await
}

async fn count(
    reader: &Reader<'_>,
    interfaces: &mut [Interface],
    previous: Option<&InterfaceReading>,
) -> Result<(), SnmpError> {
    let old = |it: &Interface| previous?.interface(it.index);
    let before = |it: &Interface, way| old(it)?.counters.count(way);
    let choose = |it: &mut Interface, way, wide, narrow| {
        let count = Count::choose(wide, narrow, before(it, way));
        it.counters.set_count(way, count);
    };
    // Version 1 has no Counter64.
    if !reader.session.is_v1() {
        let put = |it: &mut Interface, row: &Cells<2>| {
            for (way, wide) in row.iter().enumerate() {
                // Any other type in this column wraps at 32 bits.
                if let Some(Value::Counter64(wide)) = *wide {
                    choose(it, way, Some(wide), None);
                }
            }
        };
        fill(reader, &mut *interfaces, [HC_IN_OCTETS, HC_OUT_OCTETS], put).await?;
    }
    let is_in_doubt = |it: &Interface| {
        let may_be_busy = it.status != InterfaceStatus::Down;
        let rates = old(it).map_or([None; 2], |old| [old.in_bps, old.out_bps]);
        (0..2).any(|way| {
            let was_busy = rates[way] >= Some(STEADY_TRAFFIC);
            Count::needs_twin(
                it.counters.octets[way],
                before(it, way),
                may_be_busy,
                was_busy,
            )
        })
    };
    let put = |it: &mut Interface, row: &Cells<2>| {
        for (way, narrow) in row.iter().enumerate() {
            choose(it, way, it.counters.octets[way], unsigned(narrow));
        }
    };
    let in_doubt = interfaces.iter_mut().filter(|it| is_in_doubt(it));
    fill(reader, in_doubt, [IN_OCTETS, OUT_OCTETS], put).await
}

/// `ifInOctets` and `ifOutOctets` of each of these interfaces.
pub(super) async fn narrow_octets(
    reader: &Reader<'_>,
    indexes: &[u32],
) -> Result<Vec<[Option<u64>; 2]>, SnmpError> {
    let indexes: Vec<_> = indexes.iter().map(|index| [*index]).collect();
    let rows = reader.rows([IN_OCTETS, OUT_OCTETS], &indexes).await?;
    Ok(rows
        .iter()
        .map(|row| row.each_ref().map(unsigned))
        .collect())
}
