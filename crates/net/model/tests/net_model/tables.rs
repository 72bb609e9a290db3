use jiff::Timestamp;
use net_model::{
    BridgePort, Interface, InterfaceReading, InterfaceStatus, Learned, LinkSource,
    MAX_FORWARDING_ROWS, Mac, Peer, Shortfall, TableKind, Tables,
};
use net_text::Text;

fn day(number: i64) -> Timestamp {
    Timestamp::from_second(number * 86_400).unwrap()
}

/// Hosts by number, and peers by name, each with its `ifIndex`.
fn read(on: i64, hosts: &[(u32, u32)], peers: &[(&str, u32)]) -> Tables {
    let learned = |&(host, index): &(u32, u32)| {
        let [a, b, c, d] = host.to_be_bytes();
        Learned {
            mac: Mac([2, 0, a, b, c, d]),
            vlan: None,
            port: BridgePort::Interface(index),
            first_seen: day(on),
            last_seen: day(on),
        }
    };
    let peer = |&(name, index): &(&str, u32)| Peer {
        source: LinkSource::Lldp,
        if_index: Some(index),
        port: String::new(),
        name: name.to_owned(),
        macs: Vec::new(),
        addresses: Vec::new(),
        remote_port: "eth0".to_owned(),
        first_seen: day(on),
        last_seen: day(on),
    };
    Tables {
        first_read: day(on),
        read: day(on),
        forwarding: hosts.iter().map(learned).collect(),
        peers: peers.iter().map(peer).collect(),
        ..Tables::default()
    }
}

fn then(old: &Tables, mut new: Tables) -> Tables {
    let now = new.read;
    new.follow(old, |age| now - age, now);
    new
}

#[test]
fn a_host_is_remembered_on_each_port_for_thirty_days() {
    let seen = |tables: &Tables| {
        Vec::from_iter(
            tables
                .forwarding
                .iter()
                .map(|it| (it.first_seen, it.last_seen)),
        )
    };
    let tables = then(
        &read(0, &[(1, 1), (2, 2)], &[]),
        read(30, &[(1, 1), (2, 3)], &[]),
    );
    assert_eq!(
        seen(&tables),
        [(day(0), day(30)), (day(0), day(0)), (day(30), day(30))]
    );
    let tables = then(&tables, read(31, &[], &[]));
    assert_eq!(seen(&tables), [(day(0), day(30)), (day(30), day(30))]);
    assert_eq!(tables.first_read, day(0));
}

#[test]
fn a_full_table_drops_the_rows_seen_longest_ago() {
    let many: Vec<_> = (1..=MAX_FORWARDING_ROWS as u32)
        .map(|host| (host, 1))
        .collect();
    let tables = then(&read(0, &[(0, 1)], &[]), read(1, &many, &[]));
    assert!(tables.forwarding == read(1, &many, &[]).forwarding);
}

#[test]
fn a_silent_peer_is_kept_for_a_week_unless_it_moved_or_was_replaced() {
    let seen = |tables: &Tables| {
        Vec::from_iter(
            tables
                .peers
                .iter()
                .map(|it| (it.name.clone(), it.first_seen)),
        )
    };
    let old = read(
        0,
        &[],
        &[("stays", 1), ("moves", 2), ("replaced", 3), ("silent", 4)],
    );
    let current = [("stays", 1), ("moves", 5), ("new", 3)];
    let expected = [("stays", 0), ("moves", 7), ("new", 7), ("silent", 0)]
        .map(|(name, on)| (name.to_owned(), day(on)));
    let tables = then(&old, read(7, &[], &current));
    assert_eq!(seen(&tables), expected);
    assert_eq!(seen(&then(&tables, read(8, &[], &current))), expected[..3]);
}

#[test]
fn rows_follow_their_interface_to_its_new_index() {
    let mut tables = read(0, &[(1, 1), (2, 2), (3, 3)], &[("a", 1), ("b", 2)]);
    tables.renumber(&[(1, Some(2)), (2, None)].into());
    assert_eq!(tables, read(0, &[(1, 2), (3, 3)], &[("a", 2)]));
}

#[test]
fn a_row_that_a_cut_reading_missed_has_not_gone_and_is_not_new_later() {
    let cut = |on, hosts| Tables {
        shortfalls: vec![Shortfall {
            table: TableKind::Forwarding,
            reason: Text::default(),
            vlans: Vec::new(),
            last_whole: None,
        }],
        ..read(on, hosts, &[])
    };
    let current =
        |tables: &Tables| Vec::from_iter(tables.forwarding.iter().map(|it| tables.is_current(it)));
    let whole = then(&read(0, &[(1, 1)], &[]), read(1, &[(2, 2), (3, 3)], &[]));
    let twice_cut = then(&then(&whole, cut(2, &[])), cut(3, &[(2, 4)]));
    assert_eq!(current(&twice_cut), [false, false, true, true]);
    assert_eq!(current(&then(&twice_cut, read(4, &[], &[]))), [false; 4]);
    assert_eq!(
        then(&cut(0, &[]), read(1, &[(1, 1)], &[])).first_read,
        day(1)
    );
}

#[test]
fn a_port_stays_in_its_bundle_only_while_it_is_down() {
    let old = Tables {
        bundles: [(1, 9), (2, 9)].into(),
        ..Tables::default()
    };
    let ports =
        [(1, InterfaceStatus::Down), (2, InterfaceStatus::Up)].map(|(index, status)| Interface {
            index,
            status,
            ..Interface::default()
        });
    let mut new = Tables::default();
    new.keep_bundles(&old, &InterfaceReading::new(day(0), None, ports.into()));
    assert_eq!(new.bundles, [(1, 9)].into());
}

#[test]
fn a_reading_by_a_clock_that_is_ahead_loses_no_row_and_leaves_no_future_date() {
    let mut ahead = read(365, &[(2, 2)], &[]);
    ahead.follow(
        &read(0, &[(1, 1)], &[("a", 1)]),
        |age| day(0) - age,
        day(365),
    );
    let tables = then(&ahead, read(1, &[], &[]));
    assert_eq!((tables.forwarding.len(), tables.peers.len()), (2, 1));
    assert!(
        tables
            .forwarding
            .iter()
            .all(|it| it.first_seen.max(it.last_seen) < day(1))
    );
}
