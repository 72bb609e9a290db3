use std::sync::Arc;

use net_mib::MibLibrary;
use net_model::InterfaceStatus::{Down, Up};
use net_model::{
    BridgePort, InterfaceReading, MAX_PEERS, Mac, Secret, SnmpLogin, SnmpMode, SnmpSettings,
    TableKind, Tables,
};
use net_probe::{Prober, TargetPolicy};
use net_sim::Value;

use crate::support::{BRIEF, Bench, PATIENT};

const LLDP: &str = "1.0.8802.1.1.2.1";
const CDP: &str = "1.3.6.1.4.1.9.9.23.1.2.1.1";
const MIB_2: &str = "1.3.6.1.2.1";
const BRIDGE: &str = "1.3.6.1.2.1.17";

pub(crate) fn client(bench: &Bench, mode: SnmpMode) -> (Prober, SnmpSettings) {
    let library = Arc::new(MibLibrary::built_in());
    let settings = SnmpSettings {
        login: Some(SnmpLogin::Own {
            mode,
            user: String::new(),
            secret: Secret::new("reader"),
        }),
        port: bench.access.port,
        ..SnmpSettings::default()
    };
    let prober = Prober::new(TargetPolicy::default(), Vec::new(), library);
    (prober, settings)
}

async fn collect(bench: &Bench, mode: SnmpMode) -> (InterfaceReading, Tables) {
    let (prober, settings) = client(bench, mode);
    let agent = prober.agent("127.0.0.1", &settings, PATIENT).await.unwrap();
    let interfaces = agent.interfaces(None).await.unwrap();
    let tables = agent.tables(&interfaces).await.unwrap();
    (interfaces, tables)
}

fn set(bench: &Bench, root: &str, values: impl IntoIterator<Item = (&'static str, Value)>) {
    for (rest, value) in values {
        bench.set(&format!("{root}.{rest}"), value);
    }
}

fn set_numbers(bench: &Bench, root: &str, numbers: &[(&'static str, i32)]) {
    set(bench, root, numbers.iter().map(|it| (it.0, it.1.into())));
}

fn bytes(bytes: &[u8]) -> Value {
    Value::OctetString(bytes.to_vec().into())
}

#[tokio::test]
async fn every_interface_is_read_of_any_kind_of_agent() {
    for (mode, quirks, are_wide) in [
        (SnmpMode::V2c, "", true),
        (
            SnmpMode::V2c,
            "out_of_order = true, trailing_nul = true, too_big_above = 5",
            true,
        ),
        (
            SnmpMode::V2c,
            "no_if_x_table = true, no_uptime = true",
            false,
        ),
        (SnmpMode::V2c, "bulk = 'end', fill_get_to = 1", true),
        (SnmpMode::V2c, "false_end = '1.3.6.1.2.1.2.2.1.8.3'", true),
        (SnmpMode::V2c, "failing = '1.3.6.1.2.1.2.2.1.8.3'", true),
        (SnmpMode::V2c, "counter64 = 'counter32'", false),
        (SnmpMode::V1, "refuse_get_above = 1", false),
        (SnmpMode::V1, "", false),
        (SnmpMode::V1, "no_if_x_table = true", false),
    ] {
        let (reading, _) = collect(&Bench::switch(quirks).await, mode).await;
        assert_eq!(reading.interfaces.len(), 60, "{quirks}");
        for (it, index) in reading.interfaces.iter().zip(1..) {
            assert_eq!(
                (it.index, &it.name, it.speed_bps),
                (index, &format!("p{index}"), Some(1_000_000_000))
            );
            assert_eq!(
                (it.counters.octets, it.counters.are_wide),
                ([Some(0); 2], [are_wide; 2]),
                "{quirks}"
            );
        }
    }
}

#[tokio::test]
async fn a_peer_is_on_the_interface_that_its_lldp_port_stands_for() {
    let bench = Bench::switch("").await;
    set(&bench, BRIDGE, [("1.4.1.2.2", 20.into())]);
    set(
        &bench,
        LLDP,
        [
            ("3.7.1.2.1", 5.into()),
            ("3.7.1.3.1", bytes(b"p10")),
            ("4.1.1.4.77.1.1", 4.into()),
            ("4.1.1.5.77.1.1", bytes(&[2, 0, 0, 0, 0, 1])),
            ("4.1.1.6.77.1.1", 3.into()),
            ("4.1.1.7.77.1.1", bytes(&[2, 0, 0, 0, 0, 2])),
            ("4.1.1.8.77.1.1", bytes(b"eth0")),
            ("4.1.1.9.77.1.1", bytes(b"server")),
            ("4.2.1.3.77.1.1.1.4.10.0.0.9", 2.into()),
            ("4.1.1.4.0.2.1", 7.into()),
            ("4.1.1.5.0.2.1", bytes(b"phone")),
            ("4.1.1.6.0.2.1", 5.into()),
            ("4.1.1.7.0.2.1", bytes(b"wan\0\0junk")),
            ("4.1.1.5.0.3.1", bytes(b"third")),
        ],
    );
    set(
        &bench,
        CDP,
        [
            ("4.4.1", bytes(&[10, 0, 0, 8])),
            ("6.4.1", bytes(b"core(SSI123)")),
            ("7.4.1", bytes(b"Eth1/1")),
        ],
    );
    let (_, tables) = collect(&bench, SnmpMode::V2c).await;
    let peers = tables.peers.iter().map(|it| {
        format!(
            "{} {} {} {} {} {:?}",
            it.source,
            it.port,
            it.name,
            it.remote_port,
            it.macs.len(),
            it.addresses
        )
    });
    assert_eq!(
        Vec::from_iter(peers),
        [
            "lldp p10 server eth0 2 [10.0.0.9]",
            "lldp p20 phone wan 0 []",
            "lldp p3 third  0 []",
            "cdp p4 core Eth1/1 0 [10.0.0.8]",
        ]
    );
}

#[tokio::test]
async fn only_hosts_are_learned_and_a_bridge_port_is_not_taken_for_an_interface() {
    let bench = Bench::switch("").await;
    set_numbers(
        &bench,
        BRIDGE,
        &[
            ("1.4.1.2.1", 11),
            ("4.3.1.2.2.0.0.0.0.1", 1),
            ("4.3.1.2.2.0.0.0.0.2", 2),
            ("4.3.1.2.2.0.0.0.0.3", 0),
            ("4.3.1.2.2.0.0.0.0.4", 1),
            ("4.3.1.3.2.0.0.0.0.4", 4),
            ("4.3.1.2.2.0.0.0.0.5", 1),
            ("4.3.1.3.2.0.0.0.0.5", 2),
            ("4.3.1.2.1.0.94.0.0.1", 1),
        ],
    );
    let (_, tables) = collect(&bench, SnmpMode::V2c).await;
    assert_eq!(
        Vec::from_iter(tables.forwarding.iter().map(|it| (it.mac, it.port))),
        [
            (Mac([2, 0, 0, 0, 0, 1]), BridgePort::Interface(11)),
            (Mac([2, 0, 0, 0, 0, 2]), BridgePort::Unmapped(2)),
        ]
    );
}

#[tokio::test]
async fn an_identity_has_roles_and_only_addresses_that_others_can_use() {
    let bench = Bench::new("location = 'rack 2'", "").await;
    set(
        &bench,
        "1.3.6.1.2.1",
        [
            ("4.1.0", 1.into()),
            ("17.1.1.0", bytes(&[2, 0, 0, 0, 0, 7])),
            ("43.5.1.1.1.1", 1.into()),
            ("4.20.1.2.10.0.0.1", 1.into()),
            ("4.20.1.2.127.0.0.1", 1.into()),
            ("4.34.1.4.1.4.10.0.0.255", 3.into()),
            (
                "4.34.1.4.2.16.32.1.13.184.0.0.0.0.0.0.0.0.0.0.0.1",
                1.into(),
            ),
        ],
    );
    let (prober, settings) = client(&bench, SnmpMode::V1);
    let read = |timeout| prober.read_identity("127.0.0.1", &settings, timeout);
    let it = read(PATIENT).await.unwrap();
    assert_eq!(
        (&*it.name, &*it.location, it.routes, it.bridges, it.prints),
        ("switch", "rack 2", true, true, true)
    );
    assert_eq!(it.macs, [Mac([2, 0, 0, 0, 0, 7])]);
    assert_eq!(format!("{:?}", it.addresses), "[10.0.0.1, 2001:db8::1]");

    bench.device.set_up(false).unwrap();
    let error = read(BRIEF).await.unwrap_err();
    assert!(error.to_string().contains("no SNMP answer"), "{error}");
}

#[tokio::test]
async fn a_counter64_stuck_at_zero_gives_way_in_its_direction_alone() {
    let bench = Bench::new("interface = [{ name = 'a', in_octets = 7 }]", "").await;
    let counters = [("31.1.1.1.6.1", 0), ("31.1.1.1.10.1", 9)];
    set(
        &bench,
        MIB_2,
        counters.map(|(oid, count)| (oid, Value::Counter64(count))),
    );
    let counters = collect(&bench, SnmpMode::V2c).await.0.interfaces[0].counters;
    assert_eq!(
        (counters.octets, counters.are_wide),
        ([Some(7), Some(9)], [false, true])
    );
}

#[tokio::test]
async fn a_device_is_as_old_as_its_longest_clock_says() {
    const DAY: u32 = 8_640_000;
    let windows = Value::ObjectIdentifier("1.3.6.1.4.1.311.1.1.3.1.2".parse().unwrap());
    let host = ("2.1.25.1.1.0", Value::TimeTicks(40 * DAY));
    let engine = ("6.3.10.2.1.3.0", Value::Integer(42_949_673 + 86_400));
    for (values, days) in [
        (vec![host.clone()], 40),
        (vec![host, ("2.1.1.2.0", windows)], 4),
        (vec![engine], 498),
    ] {
        let bench = Bench::new("uptime = 86400", "").await;
        set(&bench, "1.3.6.1", values);
        let (reading, _) = collect(&bench, SnmpMode::V2c).await;
        let age = reading.read.duration_since(reading.booted.unwrap());
        assert_eq!(age.as_hours() / 24, days);
    }
}

/// As `port name`, for LLDP rows with these indexes and names under `column`.
async fn heard(column: &str, rows: &[(&str, &str)]) -> Vec<String> {
    let bench = Bench::switch("").await;
    for (index, name) in rows {
        let oid = format!("{column}.{index}");
        bench.set(&oid, bytes(name.as_bytes()));
    }
    let (_, tables) = collect(&bench, SnmpMode::V2c).await;
    Vec::from_iter(
        tables
            .peers
            .iter()
            .map(|it| format!("{} {}", it.port, it.name)),
    )
}

#[tokio::test]
async fn neighbours_are_read_whatever_their_index_and_blank_rows_are_none() {
    let (names, devices) = (format!("{LLDP}.4.1.1.9"), format!("{CDP}.6"));
    let names_of_v2 = "1.3.111.2.802.1.1.13.1.4.1.1.10";
    for (column, [a, b, blank], expected) in [
        (&*names, ["1", "2", "3"], [" a", " b"]),
        (&names, ["4.1", "5.1", "6.1"], ["p4 a", "p5 b"]),
        (&names, ["0.4", "0.5", "0.6"], ["p4 a", "p5 b"]),
        (&names, ["700.4", "900.5", "0.6"], ["p4 a", "p5 b"]),
        (&names, ["51234.1", "51299.1", "51300.1"], ["p1 a", "p1 b"]),
        (&names, ["0.4.1", "9", "0.6.1"], ["p4 a", " b"]),
        (
            names_of_v2,
            ["9.4.1.1", "7.5.1.2", "0.6.1.3"],
            ["p4 a", "p5 b"],
        ),
        (&devices, ["4.1", "5.1", "6.1"], ["p4 a", "p5 b"]),
        (&devices, ["1", "2", "3"], [" a", " b"]),
    ] {
        let rows = [(a, "a"), (b, "b"), (blank, "")];
        let zeros = [(a, "a"), (b, "b"), (blank, "00:00:00:00:00:00")];
        assert_eq!(heard(column, &zeros).await, expected, "{column}.{a}");
        assert_eq!(heard(column, &rows).await, expected, "{column}.{a}");
    }
}

#[tokio::test]
async fn bundles_are_read_from_each_mib_and_a_vlan_is_none() {
    let bench = Bench::switch("").await;

    set_numbers(
        &bench,
        "1.2.840.10006.300.43.1.2.1.1.13",
        &[("1", 50), ("2", 50), ("3", 0), ("4", 4), ("20", 3)],
    );
    set_numbers(&bench, "1.3.6.1.4.1.9.9.98.1.1.1.1.8", &[("5", 51)]);
    // 52 has a bundle's type, 53 learns an address, 54 is a VLAN, and 55 is a unit of port 12.
    set_numbers(
        &bench,
        MIB_2,
        &[("2.2.1.3.52", 161), ("2.2.1.3.53", 53), ("2.2.1.3.54", 53)],
    );
    set_numbers(
        &bench,
        BRIDGE,
        &[("1.4.1.2.1", 53), ("4.3.1.2.2.0.0.0.0.1", 1)],
    );
    let stack = [
        "0.52", "52.6", "52.7", "53.8", "53.9", "54.10", "54.11", "55.12", "6.0",
    ];
    set_numbers(
        &bench,
        "1.3.6.1.2.1.31.1.2.1.3",
        &stack.map(|index| (index, 1)),
    );
    let (_, tables) = collect(&bench, SnmpMode::V2c).await;
    assert_eq!(
        Vec::from_iter(tables.bundles),
        [
            (1, 50),
            (2, 50),
            (5, 51),
            (6, 52),
            (7, 52),
            (8, 53),
            (9, 53),
            (55, 12)
        ]
    );
}

#[tokio::test]
async fn a_table_is_said_to_be_cut_only_beyond_its_limit() {
    let bench = Bench::switch("").await;
    let add = |row| bench.set(&format!("{CDP}.6.1.{row}"), bytes(b"a"));
    (0..MAX_PEERS).for_each(add);
    assert_eq!(collect(&bench, SnmpMode::V2c).await.1.shortfalls, []);
    add(MAX_PEERS);
    let (_, tables) = collect(&bench, SnmpMode::V2c).await;
    assert_eq!(
        tables.shortfall(TableKind::Cdp).unwrap().reason.to_string(),
        "it was cut at the limit of 4096 rows"
    );
}

#[tokio::test]
async fn ports_are_named_by_ifname_else_ifdescr_as_clean_text() {
    let interfaces = "interface = [{ name = 'Gi1', description = 'one' }, { name = '', description = 'ポート', state = 'down' }]";
    for (quirks, first) in [
        ("trailing_nul = true, out_of_order = true", "Gi1"),
        ("no_if_x_table = true", "one"),
    ] {
        let bench = Bench::quirky(interfaces, quirks).await;
        let ports = collect(&bench, SnmpMode::V2c).await.0.interfaces;
        let ports: Vec<_> = ports
            .iter()
            .map(|port| (port.index, port.name.as_str(), port.status))
            .collect();
        assert_eq!(ports, [(1, first, Up), (2, "ポート", Down)]);
    }
}

#[tokio::test]
async fn an_agent_that_repeats_its_last_name_still_gives_its_ports() {
    let last = "'1.3.6.1.2.1.31.1.1.1.1.60'";
    let bench = Bench::switch(&format!("cycle = [{last}, {last}]")).await;
    let ports = collect(&bench, SnmpMode::V2c).await.0.interfaces;
    assert_eq!(ports[59].name, "p60");
}
