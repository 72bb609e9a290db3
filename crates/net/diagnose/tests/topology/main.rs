//! Links, causes and locations, from what devices say.

mod site;

use net_model::BridgePort;

use crate::site::Site;

/// core has sw1 and sw3; sw2 is behind sw1. No switch has learned the one above it.
fn office(monitor: &str) -> Site {
    let mut site = Site::default();
    site.learns("core", &format!("1:{monitor} 2:sw1,sw2,a,b,c 3:sw3,d 4:gw"))
        .learns("sw1", &format!("24:{monitor},gw,d 1:a 2:sw2,b,c"))
        .learns("sw2", &format!("24:{monitor},gw,a 1:b 2:c"))
        .learns("sw3", &format!("24:{monitor},gw 1:d"))
        .traces("core sw1 sw2 sw3 a b c d gw");
    site
}

#[test]
fn with_no_topology_no_cause_is_claimed() {
    assert_eq!(Site::default().traces("a b").blame("a b", ""), "");
}

#[test]
fn the_first_failed_router_is_the_cause_for_all_behind_it() {
    let mut site = Site::default();
    site.traces("r1 r1>r2 r1>r2>r3 r1>r2>r3>h r1>near");
    assert_eq!(site.blame("r2 r3 h near", ""), "h<r2 r3<r2");
}

#[test]
fn a_second_path_whether_traced_or_announced_clears_a_router_until_it_fails_too() {
    let traced = "r1 r1>r2 r1>spare r1>r2>r3 r1>r2>r3>h";
    let mut announced = Site::default();
    announced
        .traces(traced)
        .lldp("r1-r2 r2-r3 r1-spare spare-r3");
    let mut both_traced = Site::default();
    both_traced.traces(traced).traces("r1>spare>r3");
    for site in [&mut announced, &mut both_traced] {
        assert_eq!(site.blame("r2 h", ""), "");
        assert_eq!(site.blame("r2 r3 h", ""), "h<r3");
        assert_eq!(site.blame("r2 spare r3 h", "").matches('<').count(), 2);
    }
}

#[test]
fn a_hop_that_did_not_answer_is_no_way_round_its_router() {
    let mut site = Site::default();
    site.traces("r1>r2>r3>h1 r1>*>r3>h2 *>*>*>h3");
    assert_eq!(site.blame("r2 r3 h1 h2 h3", ""), "h1<r2 h2<r2 h3<r2 r3<r2");
}

#[test]
fn a_router_that_is_a_node_at_its_far_side_is_the_hop_before_its_hosts() {
    let mut site = Site::default();
    site.traces("r1 r1>r2' r1>_near>a' r1>_near>b'");
    assert_eq!(site.links(), "(monitor)=r1 r1=r2' r2'=a' r2'=b'");
    assert_eq!(site.blame("r2' a' b'", ""), "a'<r2' b'<r2'");
    site.traces("r1>rival'");
    assert_eq!(site.blame("r2' rival' a' b'", ""), "");
}

#[test]
fn a_host_whose_path_was_once_shorter_is_no_router() {
    let mut site = Site::default();
    site.traces("r1 r1>a' r1>_near>a' r1>_near>b'");
    assert_eq!(site.blame("a' b'", ""), "");
}

#[test]
fn forwarding_tables_alone_give_the_cables_between_switches() {
    assert_eq!(
        office("monitor").links(),
        "(monitor)=core/1 core/2=sw1/24 core/3=sw3/24 core/4=gw sw1/1=a sw1/2=sw2/24 sw2/1=b sw2/2=c sw3/1=d"
    );
}

#[test]
fn a_switch_cuts_off_its_hosts_whether_or_not_the_monitors_own_port_is_known() {
    for monitor in ["monitor", "_other"] {
        let mut site = office(monitor);
        assert_eq!(
            site.blame("sw1 sw2 a b c d", ""),
            "a<sw1 b<sw1 c<sw1 sw2<sw1",
            "{monitor}"
        );
        assert_eq!(site.blame("a b c", ""), "", "{monitor}");
    }
}

#[test]
fn a_switch_through_which_a_host_still_answers_is_no_cause() {
    assert_eq!(office("monitor").blame("sw1 sw2 b c", "a"), "b<sw2 c<sw2");
}

#[test]
fn hosts_beyond_a_switchs_uplink_do_not_depend_on_it() {
    for monitor in ["monitor", "_other"] {
        let mut site = Site::default();
        site.learns("sw", &format!("24:{monitor},x,y 1:a"))
            .traces("sw a x y");
        assert_eq!(site.blame("sw a x", "y"), "a<sw", "{monitor}");
    }
}

#[test]
fn a_router_between_two_vlans_of_one_switch_cuts_off_the_other_vlan() {
    let mut site = Site::default();
    site.learns("sw", "1:monitor 2:gw 3:same 4:far1 5:far2")
        .traces("gw same gw>sw gw>far1 gw>far2");
    assert_eq!(
        site.blame("gw sw far1 far2", "same"),
        "far1<gw far2<gw sw<gw"
    );
    assert_eq!(
        site.blame("gw sw far1 far2 same", ""),
        "far1<sw far2<sw gw<sw same<sw"
    );
    assert_eq!(site.blame("gw far1", "far2"), "");
}

#[test]
fn on_an_imported_map_the_monitor_is_on_the_side_that_answers() {
    let mut site = Site::default();
    site.imports("a-b b-c c-d");
    assert_eq!(site.blame("b c d", "a"), "c<b d<b");
    assert_eq!(site.blame("a b c", "d"), "a<c b<c");
    assert_eq!(site.blame("a b c d", ""), "");
}

#[test]
fn a_cable_that_both_ends_announce_is_one_link_with_each_ends_own_name() {
    assert_eq!(
        Site::default().lldp("r1-r2").traces("r1 r1>r2").links(),
        "(monitor)=r1 r1/to r2=r2/to r1"
    );
}

#[test]
fn links_outlast_the_rows_that_an_outage_ages_out() {
    let mut site = office("monitor");
    site.minute = 600;
    site.learns("core", "1:monitor 3:sw3,d 4:gw");
    assert_eq!(site.blame("sw1 sw2 a b c", ""), "a<sw1 b<sw1 c<sw1 sw2<sw1");
}

fn places(site: &mut Site, name: &str) -> String {
    let (mac, topology) = (site.mac(name), site.topology());
    let places = topology
        .locate(mac)
        .into_iter()
        .map(|it| format!("{}/{}", it.switch.name, it.port));
    places.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_edge_port_comes_first_also_after_it_has_forgotten_the_host() {
    let mut site = office("monitor");
    assert_eq!(places(&mut site, "b"), "sw2/1 sw1/2 core/2");
    site.minute = 600;
    site.learns("sw2", "24:monitor")
        .learns("core", "1:monitor 2:sw1,sw2,b");
    assert!(places(&mut site, "b").starts_with("sw2/1 "));
}

#[test]
fn a_move_is_told_once_and_sleep_is_no_move() {
    let mut site = office("monitor");
    let mut told = Vec::new();
    for (switch, table) in [
        ("sw3", "24:monitor,gw 1:d 7:b"),
        ("sw2", "24:monitor,gw,a 2:c"),
        ("sw3", "24:monitor,gw 1:d"),
        ("sw3", "24:monitor,gw 1:d 7:b"),
        ("sw3", "24:monitor,gw 1:d 8:b"),
    ] {
        let earlier = site.topology();
        site.minute += 5;
        let later = site.learns(switch, table).topology();
        told.extend(later.moves_since(&earlier).map(|it| {
            format!(
                "{}: {}/{} to {}",
                site.minute, it.from.switch.name, it.from.port, it.to.port
            )
        }));
    }
    assert_eq!(told, ["10: sw2/1 to 7", "25: sw3/7 to 8"]);
    assert!(places(&mut site, "b").starts_with("sw3/8 sw2/1 "));
}

#[test]
fn a_bundle_to_a_switch_is_an_uplink_and_one_to_a_server_is_its_port() {
    let mut site = Site::default();
    site.learns("core", "1:monitor 90:pc 91:server")
        .learns("sw", "5:pc,_phone");
    site.tables("core").bundles = [(11, 90), (12, 90), (13, 91), (14, 91)].into();
    for (port, name) in [(11, "sw"), (12, "sw"), (13, "server"), (14, "server")] {
        site.hears("core", port, name);
    }
    assert_eq!(places(&mut site, "pc"), "sw/5 core/90");
    let server = site.mac("server");
    assert_eq!(
        site.topology().edge_port(server).unwrap().1.to_string(),
        "91"
    );
    assert_eq!(
        site.links(),
        "(monitor)=core/1 core/11=sw core/12=sw core/13=server core/14=server sw/5=pc"
    );
    assert_eq!(site.blame("sw pc", ""), "pc<sw");
}

#[test]
fn a_borrowed_address_or_name_links_no_monitored_device() {
    let mut site = Site::default();
    let (address, mac) = (site.ip("router"), site.mac("router"));
    let identity = &mut site.tables("router").identity;
    (identity.name, identity.macs) = ("router".to_owned(), vec![mac]);
    site.hears("sw", 1, "_phone").addresses = vec![address];
    let by_cdp = site.hears("sw", 2, "_camera");
    (by_cdp.addresses, by_cdp.macs) = (vec![address], vec![]);
    site.hears("sw", 3, "_twin").name = "Router".to_owned();
    let itself = site.hears("sw", 4, "router");
    (itself.addresses, itself.macs) = (vec![address], vec![]);
    assert_eq!(
        site.links(),
        "router=sw/4 sw/1=_phone sw/2=_camera sw/3=Router"
    );
}

#[test]
fn neighbours_with_one_default_address_are_not_one_device() {
    let mut site = Site::default();
    for (port, name) in [(1, "_a"), (2, "_b")] {
        site.hears("sw", port, name).addresses = vec![[192, 168, 1, 1].into()];
    }
    assert_eq!(site.links(), "sw/1=_a sw/2=_b");
}

#[test]
fn a_neighbour_that_speaks_lldp_and_cdp_is_one_link_on_each_port() {
    let mut site = Site::default();
    // A Nexus has a chassis ID for each port.
    for (port, chassis) in [(1, "_x"), (2, "_y")] {
        site.hears("sw", port, chassis).name = "_a".to_owned();
        let by_cdp = site.hears("sw", port, "_a");
        by_cdp.source = net_model::LinkSource::Cdp;
        (by_cdp.addresses, by_cdp.macs) = (vec![[192, 0, 2, 2].into()], vec![]);
    }
    assert_eq!(site.links(), "sw/1=_a sw/2=_a");
}

#[test]
fn a_trunk_whose_bundle_has_no_known_members_is_an_uplink_and_a_servers_is_not() {
    let mut site = Site::default();
    site.learns("core", "1:monitor 90:pc 91:server,_vm")
        .learns("sw", "5:pc,_phone,_tablet 80:server,_vm,monitor");
    for switch in ["core", "sw"] {
        for row in &mut site.tables(switch).forwarding {
            if let BridgePort::Interface(number @ 80..) = row.port {
                row.port = BridgePort::Unmapped(number);
            }
        }
    }
    for port in [11, 12] {
        site.hears("core", port, "sw");
    }
    let (pc, server, topology) = (site.mac("pc"), site.mac("server"), site.topology());
    let places = Vec::from_iter(
        topology
            .locate(pc)
            .into_iter()
            .map(|it| (it.port.to_string(), it.is_uplink)),
    );
    assert_eq!(
        places,
        [("5".to_owned(), false), ("bridge port 90".to_owned(), true)]
    );
    assert_eq!(
        topology
            .locate(server)
            .iter()
            .filter(|it| it.is_uplink && it.switch.name == "core")
            .count(),
        0
    );
}

#[test]
fn a_namesake_is_told_by_its_chassis_its_domain_or_its_address() {
    let (own, other) = ([192, 0, 2, 9].into(), [192, 0, 2, 77].into());
    for (own_name, name, address, has_other_mac, is_linked) in [
        ("MikroTik", "MikroTik", own, true, false),
        ("Switch", "Switch", other, false, false),
        ("gw.corp.example", "gw.isp.example", other, false, false),
        ("gw.corp.example", "GW.corp.example", other, false, true),
        ("gw", "gw.corp.example", own, false, true),
    ] {
        let mut site = Site::default();
        let mac = site.mac("router");
        let identity = &mut site.tables("router").identity;
        identity.name = own_name.to_owned();
        (identity.macs, identity.addresses) = (vec![mac], vec![own]);
        let peer = site.hears("sw", 1, "_heard");
        (peer.name, peer.addresses) = (name.to_owned(), vec![address]);
        peer.macs.retain(|_| has_other_mac);
        assert_eq!(site.links().contains("router"), is_linked, "{name}");
    }
}
