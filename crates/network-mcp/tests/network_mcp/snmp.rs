//! The SNMP tools against simulated devices. `tests/network` at the root has the real agents.

use serde_json::{Value, json};

use crate::executable::{Machine, Process};
use crate::json::{assert_holds, merged};
use crate::simulated::Simulated;

const PASSWORD: &str = "a long password";

/// A monitor that knows a switch of 60 ports as the node `sw`.
struct Site {
    monitor: Process,
    device: Simulated,
    machine: Machine,
}

impl Site {
    fn new(flags: &[&str]) -> Site {
        let ports: String = (1..=60)
            .map(|port| format!("{{ name = 'p{port}' }},"))
            .collect();
        let spec = format!(
            "name = 'switch'\ninterface = [{ports}]\n[snmp]\ncommunity = 'reader'\nwrite_community = 'writer'\n\
             user = [{{ name = 'ops', auth = 'SHA-1', privacy = 'AES-128', password = '{PASSWORD}' }}]"
        );
        let device = Simulated::start(&spec);
        let machine = Machine::with_config(
            "[credentials.office]\nversion = 'v2c'\ncommunity = 'reader'\nnetworks = ['127.0.0.0/8']\n\
             [collection]\ninterface_interval = 0\ntable_interval = 0",
        );
        let mut site = Site {
            monitor: machine.stdio(flags),
            device,
            machine,
        };
        site.add("add_node", "sw", json!({ "community": "reader" }));
        site
    }

    fn add(&mut self, tool: &str, name: &str, login: Value) -> Value {
        let device = json!({ "name": name, "ip": "127.0.0.1", "snmp_port": self.device.port() });
        self.monitor.success(tool, merged(device, login))
    }

    /// The device's name, or the error.
    fn ask(&mut self, target: &str, more: Value) -> String {
        let arguments = json!({ "target": target, "mib_object_name": "sysName.0" });
        let outcome = self.monitor.call("snmpwalk", merged(arguments, more));
        if outcome.is_error {
            outcome.text().to_owned()
        } else {
            outcome.json()[0]["Value"].as_str().unwrap().to_owned()
        }
    }
}

fn walk(object: &str, more: Value) -> Value {
    merged(json!({ "target": "sw", "mib_object_name": object }), more)
}

#[test]
fn an_object_can_be_named_in_every_way_and_an_unknown_one_is_an_error() {
    let mut site = Site::new(&[]);
    for name in [
        "ifOperStatus.2",
        "IF-MIB::ifOperStatus.2",
        ".1.3.6.1.2.1.2.2.1.8.2",
        "1.3.6.1.2.1.2.2.1.8.2",
    ] {
        let rows = site.monitor.success("snmpwalk", walk(name, json!({})));
        assert_eq!(
            rows,
            json!([{ "Name": "ifOperStatus.2", "Value": "1(up)" }])
        );
    }
    let rows = site
        .monitor
        .success("snmpwalk", walk("sysName", json!({ "numeric": true })));
    assert_eq!(
        rows,
        json!([{ "Name": ".1.3.6.1.2.1.1.5.0", "Value": "switch" }])
    );
    assert_eq!(
        site.monitor
            .success("snmpwalk", walk("ifDescr.99", json!({}))),
        json!([])
    );
    site.monitor.assert_refuses(
        "snmpwalk",
        walk("ifDesc", json!({})),
        "did you mean `ifDescr`",
    );
}

#[test]
fn a_node_or_a_network_lends_its_credentials() {
    let mut site = Site::new(&[]);
    let id = site.add(
        "add_node",
        "v3",
        json!({ "snmp_mode": "v3authpriv", "user": "ops", "password": PASSWORD }),
    )["ID"]
        .take();
    site.add("add_node", "by:profile", json!({ "credential": "office" }));
    site.add("add_network", "core", json!({ "community": "reader" }));
    for target in [
        "sw",
        &format!("sw:{}", site.device.port()),
        "v3",
        id.as_str().unwrap(),
        "by:profile",
        "core",
    ] {
        assert_eq!(site.ask(target, json!({})), "switch", "{target}");
    }
    // As TWSNMP's callers do, with the unused arguments empty.
    assert_eq!(
        site.ask(
            "v3",
            json!({ "snmpmode": "v3authpriv", "community": "", "user": "ops", "password": "" })
        ),
        "switch"
    );
    assert_eq!(site.ask("v3", json!({ "community": "reader" })), "switch");
    assert_eq!(
        site.ask("by:profile", json!({ "snmp_mode": "v2c" })),
        "switch"
    );
    assert_holds(
        site.ask("v3", json!({ "password": "another password" })),
        "wrong password",
    );
}

#[test]
fn stored_credentials_go_only_to_their_address_and_port_in_their_mode() {
    let mut site = Site::new(&[]);
    site.add(
        "add_node",
        "v3",
        json!({ "snmp_mode": "v3authpriv", "user": "ops", "password": PASSWORD }),
    );
    site.add("add_node", "profiled", json!({ "credential": "office" }));
    let other = Site::new(&[]);
    let (address, other_port) = (
        format!("127.0.0.1:{}", site.device.port()),
        format!("sw:{}", other.device.port()),
    );
    let cases = [
        (&*address, ""),
        (&other_port, ""),
        ("sw", "v1"),
        ("v3", "v2c"),
        ("v3", "v3auth"),
    ];
    for (target, mode) in cases {
        assert_holds(
            site.ask(target, json!({ "snmp_mode": mode })),
            "no SNMP credentials",
        );
    }
    assert_holds(
        site.ask("profiled", json!({ "snmp_mode": "v1" })),
        "is not for v1",
    );
    for requests in [site.device.take_requests(), other.device.take_requests()] {
        assert_eq!(
            (
                requests.get_bulk,
                requests.get_next,
                requests.rejected,
                requests.discoveries
            ),
            (0, 0, 0, 0)
        );
    }
    assert_eq!(
        site.ask(&other_port, json!({ "community": "reader" })),
        "switch"
    );
}

#[test]
fn arguments_that_do_not_fit_together_are_named() {
    let mut site = Site::new(&["--deny-target", "127.0.0.9"]);
    let cases = [
        (
            "sw",
            json!({ "credential": "office", "community": "reader" }),
            "`credential`",
        ),
        ("sw", json!({ "credential": "home" }), "office"),
        ("sw", json!({ "context": "vlan-1" }), "`context`"),
        (
            "sw",
            json!({ "user": "ops", "password": PASSWORD }),
            "`snmp_mode`",
        ),
        ("sw", json!({ "snmp_mode": "v3" }), "`snmp_mode`"),
        ("sw:0", json!({}), "`target`"),
        ("10.1.1", json!({}), "target not found"),
        (
            "127.0.0.9:1161",
            json!({ "community": "reader" }),
            "--deny-target",
        ),
    ];
    for (target, arguments, part) in cases {
        assert_holds(site.ask(target, arguments), part);
    }
}

#[test]
fn pages_of_a_walk_go_on_from_the_last_oid() {
    let mut site = Site::new(&[]);
    site.device.set_quirks("out_of_order = true").unwrap();
    let whole = site.monitor.success("snmpwalk", walk("ifDescr", json!({})));
    site.device.take_requests();
    let (mut rows, mut cursor) = (Vec::new(), Value::Null);
    for page in 1..=3 {
        let outcome = site.monitor.call(
            "snmpwalk",
            walk("ifDescr", json!({ "limit": 20, "cursor": cursor })),
        );
        rows.extend(outcome.json().as_array().unwrap().clone());
        assert_eq!(outcome.texts.len(), if page < 3 { 2 } else { 1 });
        cursor =
            serde_json::from_str::<Value>(outcome.texts.last().unwrap()).unwrap()["next_cursor"]
                .clone();
    }
    assert_eq!((rows.len(), Value::from(rows)), (60, whole));
    assert_eq!(site.device.take_requests().get_bulk, 3);
}

#[test]
fn a_walk_that_is_too_large_is_never_cut_silently() {
    let mut site = Site::new(&["--max-result-bytes", "1500"]);
    site.monitor.assert_refuses(
        "snmpwalk",
        walk("ifDescr", json!({})),
        "pass `limit` to page through its 60 rows",
    );
    let page = site
        .monitor
        .call("snmpwalk", walk("ifDescr", json!({ "limit": 100 })));
    assert_holds(&page.texts[1], "next_cursor");

    // Reading all of this would take minutes.
    site.device
        .set_quirks("delay_ms = 50\ntoo_big_above = 6")
        .unwrap();
    site.monitor
        .assert_refuses("snmpwalk", walk("mib-2", json!({})), "the result is over");
}

#[test]
fn a_walk_that_ends_early_is_an_error_with_the_rows_read() {
    let mut site = Site::new(&[]);
    site.device
        .set_quirks("cycle = ['1.3.6.1.2.1.2.2.1.2.1', '1.3.6.1.2.1.2.2.1.2.30']")
        .unwrap();
    let outcome = site.monitor.call("snmpwalk", walk("ifDescr", json!({})));
    assert!(outcome.is_error);
    assert_holds(
        outcome.text(),
        &format!(
            "sw (127.0.0.1:{}) returned .1.3.6.1.2.1.2.2.1.2.1 a second time",
            site.device.port()
        ),
    );
    assert_eq!(
        serde_json::from_str::<Vec<Value>>(&outcome.texts[1])
            .unwrap()
            .len(),
        30
    );

    let mut table = site
        .monitor
        .success("snmp_table", json!({ "target": "sw", "table": "ifTable" }));
    assert_holds(table["error"].as_str().unwrap(), "a second time");
    assert_eq!(
        (
            table["partial"].take(),
            table["rows"].as_array().unwrap().len()
        ),
        (json!(true), 30)
    );
}

#[test]
fn a_slow_walk_reports_its_progress() {
    let site = Site::new(&[]);
    site.device.set_quirks("delay_ms = 600").unwrap();
    let params = json!({ "name": "snmpwalk", "arguments": walk("ifDescr", json!({})), "_meta": { "progressToken": 1 } });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let output = site.machine.run(&["stdio"], &format!("{request}\n"));
    assert_holds(
        String::from_utf8(output.stdout).unwrap(),
        "values read, up to ifDescr.",
    );
}

#[test]
fn a_table_is_paged_without_reading_earlier_rows_again() {
    let mut site = Site::new(&[]);
    let page = |limit: u32, cursor: &Value| json!({ "target": "sw", "table": "ifXTable", "columns": ["ifName", "IF-MIB::ifHighSpeed"], "limit": limit, "cursor": cursor });
    let first = site.monitor.success("snmp_table", page(58, &Value::Null));
    site.device.take_requests();
    let expected = json!({
        "columns": ["ifIndex", "ifName", "ifHighSpeed"],
        "rows": [["59", "p59", "1000"], ["60", "p60", "1000"]],
    });
    assert_eq!(
        site.monitor
            .success("snmp_table", page(2, &first["next_cursor"])),
        expected
    );
    assert_eq!(site.device.take_requests().get_bulk, 2);
}

#[test]
fn a_table_keeps_rows_with_gaps_odd_indexes_or_the_wrong_order() {
    let mut site = Site::new(&[]);
    site.device.set_quirks("out_of_order = true").unwrap();
    for cell in ["4.2.10.0.0.7", "4.2.10.0.0.8", "4.9", "3.2.10.0.0.7"] {
        site.device
            .set_value(&format!("1.3.6.1.2.1.4.22.1.{cell}"), 3)
            .unwrap();
    }
    site.device
        .set_value("1.3.6.1.2.1.4.22.1.2.2.10.0.0.7", "\0\x1b!<M^")
        .unwrap();
    let columns = [
        "ipNetToMediaPhysAddress",
        "ipNetToMediaIfIndex",
        "ipNetToMediaType",
    ];
    let table = site.monitor.success(
        "snmp_table",
        json!({ "target": "sw", "table": "ipNetToMediaTable", "columns": columns }),
    );
    let rows = json!([
        ["2", "10.0.0.7", "00:1B:21:3C:4D:5E", "3(dynamic)"],
        ["2", "10.0.0.8", null, "3(dynamic)"],
        [".9", null, null, "3(dynamic)"],
    ]);
    assert_eq!(table["rows"], rows);
}

#[test]
fn a_wrong_table_or_column_is_named() {
    let mut site = Site::new(&[]);
    site.monitor.assert_refuses(
        "snmp_table",
        json!({ "target": "sw", "table": "system" }),
        "not a known table",
    );
    let wrong = json!({ "target": "sw", "table": "ifTable", "columns": ["ifName"] });
    site.monitor.assert_refuses(
        "snmp_table",
        wrong,
        "`ifName` is not one of ifIndex, ifDescr",
    );
}

#[test]
fn snmpset_is_off_until_its_toolset_is_named() {
    let shut_down = walk(
        "ifAdminStatus.2",
        json!({ "community": "writer", "value": "down" }),
    );
    let mut site = Site::new(&[]);
    site.monitor
        .assert_refuses("snmpset", shut_down.clone(), "snmp-write");

    let mut site = Site::new(&["--toolsets", "core,logs,snmp-write"]);
    assert_eq!(
        site.monitor.success("snmpset", shut_down),
        json!([{ "Name": "ifAdminStatus.2", "Value": "2(down)" }])
    );
    assert_eq!(
        site.monitor
            .success("snmpwalk", walk("ifOperStatus.2", json!({})))[0]["Value"],
        "2(down)"
    );
    let events = site
        .monitor
        .success("search_event_log", json!({ "event_filter": "snmpset" }));
    assert_eq!(events[0]["Node"], "sw");
}

#[test]
fn a_value_that_does_not_fit_its_type_is_not_sent() {
    let mut site = Site::new(&["--toolsets", "core,snmp-write"]);
    let cases = [
        ("integer", "2147483648"),
        ("integer", ""),
        ("gauge32", "-1"),
        ("counter64", "1.5"),
        ("hex", "0:1B"),
        ("hex", "東"),
        ("ipaddress", "::1"),
        ("oid", "nowhere"),
        ("bits", "2000000000"),
    ];
    for (kind, value) in cases {
        let arguments = walk("sysName.0", json!({ "type": kind, "value": value }));
        site.monitor
            .assert_refuses("snmpset", arguments, "invalid argument `value`");
    }
    site.monitor.assert_refuses(
        "snmpset",
        walk("ifAdminStatus.1", json!({ "value": "off" })),
        "up, down, testing",
    );
    site.monitor.assert_refuses(
        "snmpset",
        walk("ifAdminStatus", json!({ "value": "1" })),
        "index",
    );
    assert_eq!(site.device.take_requests().set, 0);
}

#[test]
fn snmpset_sends_the_types_that_snmpd_cannot_take() {
    let mut site = Site::new(&["--toolsets", "core,snmp-write"]);
    let cases = [
        (
            "counter64",
            "18446744073709551615",
            net_sim::Value::Counter64(0),
            net_sim::Value::Counter64(u64::MAX),
        ),
        (
            "opaque",
            "9f01",
            net_sim::Value::Opaque(vec![].into()),
            net_sim::Value::Opaque(vec![0x9f, 1].into()),
        ),
    ];
    for (kind, value, before, after) in cases {
        site.device.set_value("1.3.9.1.0", before).unwrap();
        site.monitor.success(
            "snmpset",
            walk(
                "1.3.9.1.0",
                json!({ "community": "writer", "type": kind, "value": value }),
            ),
        );
        assert_eq!(site.device.value("1.3.9.1.0").unwrap(), after);
    }
}
