//! Up to format 4 a switch could be a node and a network. Format 5 makes one device of them.

use net_model::*;
use net_store::Change;

use crate::examples::*;
use crate::formats::{collected, restore};
use crate::place::Place;

on_both!(
    the_two_halves_of_a_switch_become_one_device_that_has_all_of_both,
    only_a_node_and_a_network_that_are_one_box_are_merged,
    a_network_that_joins_a_node_later_brings_its_links_and_history,
);

/// The store of format 4 has the nodes 1 and 2 and the network 3, and `sql` changes that.
async fn upgraded(like: &Place, sql: &str) -> (Place, net_store::Store) {
    let old = restore(like, 4).await;
    old.run(sql).await;
    let store = old.open().await;
    (old, store)
}

async fn the_two_halves_of_a_switch_become_one_device_that_has_all_of_both(place: &Place) {
    let sql = "UPDATE nodes SET host = 'switch.test' WHERE id = 1;
        UPDATE links SET node_a = 2;
        INSERT INTO surveys (device, part, network, data) SELECT 3, part, 3, data FROM surveys WHERE part = 'interfaces';
        UPDATE surveys SET data = (SELECT data FROM surveys WHERE part = 'paths') WHERE node = 1 AND part = 'interfaces';
        INSERT INTO maintenance (device, network, starts, ends) VALUES (3, 3, 5, 6);
        INSERT INTO incidents SELECT 9, site, 3, 1, 'other', 'core', host, level, since, 0, '00000000000000ff' FROM incidents";
    let (old, store) = upgraded(place, sql).await;

    let (inventory, links) = store.load_with_links().await.unwrap();
    let [switch, _] = &inventory.devices[..] else {
        panic!("{:?}", inventory.devices)
    };
    let web = Device {
        host: "switch.test".to_owned(),
        ..node(1, "web")
    };
    assert_eq!(switch.listed_as(DeviceKind::Node), Some(web));
    assert_eq!(
        switch.listed_as(DeviceKind::Network),
        Some(network(3, "core"))
    );
    assert_eq!(links[0].ends.each_ref().map(|it| it.device.0), [2, 1]);
    assert_eq!(
        Vec::from_iter(store.collected().await.unwrap()),
        [(switch.id, collected())]
    );
    let windows = store.maintenance().await.unwrap();
    assert_eq!(
        Vec::from_iter(windows.iter().map(|it| it.device)),
        [switch.id; 2]
    );
    let [incident] = &store.incidents("tokyo").await.unwrap()[..] else {
        panic!("not one incident")
    };
    assert_eq!(
        (incident.device, incident.conditions.last()),
        (switch.id, Some(&ConditionId(0xff)))
    );
    assert_eq!(sample_times(&store, agent_series(switch.id.0)).await, [20]);

    commit(&store, [Change::RemoveDevice(switch.id)]).await;
    for table in [
        "ports",
        "links",
        "surveys",
        "maintenance",
        "series WHERE device <> 2",
    ] {
        assert_eq!(old.rows(table).await, 0, "{table}");
    }
    store.close().await;
    old.remove().await;
}

async fn only_a_node_and_a_network_that_are_one_box_are_merged(place: &Place) {
    // The ID, name, host and SNMP port of each, and for a network the device that it is then.
    let nodes = [
        (10, "named", "shared", 161),
        (11, "beside", "shared", 161),
        (12, "own-agent", "two-agents", 1161),
        (13, "alone", "PAIR", 161),
        (14, "same-id", "here", 161),
        (15, "outnumbered", "crowd", 161),
    ];
    let networks = [
        (20, "named", "shared", 1161, 10),
        (21, "third", "shared", 161, 21),
        (22, "other-agent", "two-agents", 161, 22),
        (23, "partner", "pair", 161, 13),
        (14, "same-id", "there", 161, !14),
        (25, "one", "crowd", 161, 25),
        (26, "another", "crowd", 161, 26),
        (27, "hub", "", 161, 27),
        (28, "second-hub", "", 161, 28),
    ];
    let columns = "id, site, name, host, description, x, y, snmp_profile, snmp_port, charset";
    let values = |id, name, host, port| {
        format!("{id}, 'lab', '{name}', '{host}', '', 0, 0, 'office', {port}, 'UTF-8'")
    };
    let mut sql = String::new();
    for (id, name, host, port) in nodes {
        let values = values(id, name, host, port);
        sql += &format!("INSERT INTO nodes ({columns}, mac, icon) VALUES ({values}, '', '');");
    }
    for (id, name, host, port, _) in networks {
        let values = values(id, name, host, port);
        sql += &format!("INSERT INTO networks ({columns}, error) VALUES ({values}, '');");
    }
    let (old, store) = upgraded(place, &sql).await;

    let devices = store.load().await.unwrap().devices;
    let device_listed = |kind, id, name| {
        let is_it = |it: &&Device| it.listing(kind) == Some((DeviceId(id), name));
        devices.iter().find(is_it).map(|it| it.id.0)
    };
    for (id, name, ..) in nodes {
        assert_eq!(device_listed(DeviceKind::Node, id, name), Some(id));
    }
    for (id, name, _, _, device) in networks {
        assert_eq!(
            device_listed(DeviceKind::Network, id, name),
            Some(device),
            "{name}"
        );
    }
    store.close().await;
    old.remove().await;
}

async fn a_network_that_joins_a_node_later_brings_its_links_and_history(place: &Place) {
    let (old, store) = upgraded(place, "UPDATE links SET node_a = 2").await;
    let switch = node(1, "web").with(network(3, "core"));
    let merge = Change::MergeDevice {
        network: DeviceId(3),
        node: switch.id,
    };
    commit(&store, [merge, Change::PutDevice(switch.clone())]).await;

    let (inventory, links) = store.load_with_links().await.unwrap();
    assert_eq!(
        (&inventory.devices[0], inventory.devices.len()),
        (&switch, 2)
    );
    assert_eq!(links[0].ends.each_ref().map(|it| it.device.0), [2, 1]);
    assert_eq!(
        sample_times(&store, SeriesKey::of_agent(switch.id).id().0).await,
        [20]
    );
    store.close().await;
    old.remove().await;
}
