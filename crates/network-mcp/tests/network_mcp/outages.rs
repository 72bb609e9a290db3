//! What the monitor makes of a simulated device that goes away and comes back, or tells too much.

use serde_json::{Value, json};

use crate::executable::{Machine, Process};
use crate::json::{merged, rows};
use crate::simulated::Simulated;

const SCENARIO: &str = "name = 'sw'\nuptime = 100000\ninterface = [{ name = 'p1', in_bps = 8000 }]
    [snmp]
    community = 'hunter2hunter2'
    write_community = 'other'
    values = { '1.3.6.1.4.1.8072.9.1.0' = 'trap2sink hunter2hunter2' }";

fn watch(machine: &Machine, device: &Simulated) -> Process {
    let mut monitor = machine.stdio(&[]);
    monitor.success("add_node", device.as_sw("hunter2hunter2"));
    monitor
}

fn await_all(monitor: &mut Process, state: &str) {
    let filters = json!({"type_filter": "snmp", "state_filter": state});
    monitor.await_answer("get_polling_list", filters, |it| rows(it).len() == 2);
}

#[test]
fn a_reboot_during_an_outage_is_logged_and_a_rate_that_is_not_yet_known_does_not_skip_repair() {
    let machine = Machine::new();
    let device = Simulated::start(SCENARIO);
    let mut monitor = watch(&machine, &device);
    for (mode, params, expect) in [("sysUpTime", "", ""), ("traffic", "1", "bps < 1e9")] {
        monitor.success("add_polling", json!({"node": "sw", "type": "snmp", "mode": mode, "params": params, "expect": expect, "interval": 1}));
    }
    await_all(&mut monitor, "normal");
    device.set_up(false).unwrap();
    await_all(&mut monitor, "low");
    device.reboot();
    device.set_up(true).unwrap();
    await_all(&mut monitor, "repair");
    let events = monitor.events(json!({"event_filter": "sysUpTime.*answers again.*restarted"}));
    assert_eq!(events.len(), 1);
}

/// Waits until the one `snmp` polling has such a result.
fn await_result(monitor: &mut Process, is_awaited: impl Fn(&Value) -> bool) -> Value {
    let filters = json!({"type_filter": "snmp"});
    monitor.await_answer("get_polling_list", filters, |it| {
        is_awaited(&it[0]["Result"])
    })[0]
        .take()
}

fn error_has(part: &str) -> impl Fn(&Value) -> bool {
    move |result| result["error"].as_str().is_some_and(|it| it.contains(part))
}

/// Adds the polling, and once it has passed, lets the agent fall silent and stops the monitor.
fn poll_until_a_power_cut(machine: &Machine, device: &Simulated, polling: Value) {
    let mut monitor = watch(machine, device);
    let common = json!({"node": "sw", "type": "snmp", "interval": 1, "timeout": 1, "retry": 0});
    monitor.success("add_polling", merged(polling, common));
    await_result(&mut monitor, |it| {
        it["rtt"].is_number() && it["error"].is_null()
    });
    device.set_up(false).unwrap();
    await_result(&mut monitor, error_has("no SNMP answer"));
    assert!(monitor.close_input().success());
}

#[test]
fn a_row_that_went_while_the_agent_and_the_monitor_were_down_fails_its_node() {
    let machine = Machine::new();
    let device = Simulated::start(SCENARIO);
    let neighbour = "1.3.6.1.2.1.14.10.1.6.10.0.0.2.0";
    device.set_value(neighbour, 8).unwrap();
    let expect = format!("oid_{} == 8", neighbour.replace('.', "_"));
    poll_until_a_power_cut(
        &machine,
        &device,
        json!({"mode": "get", "params": neighbour, "expect": expect}),
    );
    device.remove_value(neighbour).unwrap();
    device.set_up(true).unwrap();

    let mut monitor = machine.stdio(&[]);
    let row = await_result(&mut monitor, error_has("no longer has"));
    assert_eq!(row["State"], "low");
    assert_eq!(monitor.get("get_node_list")[0]["State"], "low");
    device.set_value(neighbour, 8).unwrap();
    let row = await_result(&mut monitor, |result| result["error"].is_null());
    assert_eq!(
        (&row["State"], &row["Result"]["missingKeys"]),
        (&json!("repair"), &Value::Null)
    );
}

#[test]
fn a_port_that_was_renumbered_while_the_monitor_was_down_is_followed_also_after_edits() {
    let machine = Machine::new();
    let scenario = SCENARIO.replace("8000 }", "8000 }, { name = 'p2', state = 'down' }");
    let device = Simulated::start(&scenario);
    poll_until_a_power_cut(
        &machine,
        &device,
        json!({"mode": "ifOperStatus", "params": "1"}),
    );
    device.swap_interfaces(1, 2);
    device.set_up(true).unwrap();

    let mut monitor = machine.stdio(&[]);
    for _ in 0..2 {
        let row = await_result(&mut monitor, |result| result["rtt"].is_number());
        let port = ["ifName", "ifIndex", "ifOperStatus"].map(|key| row["Result"][key].clone());
        assert_eq!(port, [json!("p1"), json!(2), json!(1)]);
        for level in ["off", "low"] {
            monitor.success("update_polling", json!({"id": row["ID"], "level": level}));
        }
        monitor.success("update_node", json!({"id": "sw", "community": "other"}));
    }

    let moved = Simulated::start(&format!("address = '127.0.0.2'\n{scenario}"));
    moved.swap_interfaces(1, 2);
    let address = moved.snmp_address().unwrap();
    let row = await_result(&mut monitor, |result| result["rtt"].is_number());
    monitor.success(
        "update_node",
        json!({"id": "sw", "ip": address.ip(), "snmp_port": address.port(), "community": "other"}),
    );
    monitor.success(
        "update_polling",
        json!({"id": row["ID"], "mode": "traffic"}),
    );
    let row = await_result(&mut monitor, |result| result["lastTime"].is_number());
    assert_eq!(row["Result"]["ifName"], "p1");
}

#[test]
fn a_daily_polling_of_a_fast_port_with_32_bit_counters_is_run_often_enough_for_a_rate() {
    let machine = Machine::new();
    let scenario = SCENARIO.replace(
        "in_bps = 8000",
        "in_bps = 900_000_000, speed_bps = 4_000_000_000",
    );
    let device = Simulated::start(&scenario);
    device.set_quirks("no_if_x_table = true").unwrap();
    let mut monitor = watch(&machine, &device);
    monitor.success(
        "add_polling",
        json!({"node": "sw", "type": "snmp", "mode": "traffic", "params": "1", "interval": 86400}),
    );
    let row = await_result(&mut monitor, |result| result["bps"].is_number());
    let rate = row["Result"]["bps"].as_f64().unwrap();
    assert!((6e8..12e8).contains(&rate), "{row}");
}

#[test]
fn a_stored_community_is_hidden_whatever_credentials_the_call_gives() {
    let machine = Machine::new();
    let device = Simulated::start(SCENARIO);
    let mut monitor = watch(&machine, &device);
    for mut arguments in [
        json!({"target": "sw"}),
        json!({"target": "sw", "snmp_mode": "v2c", "password": "not used"}),
        json!({"target": device.snmp_address(), "community": "other"}),
    ] {
        arguments["mib_object_name"] = Value::from(".1.3.6.1.4.1.8072.9");
        assert_eq!(
            monitor.success("snmpwalk", arguments)[0]["Value"],
            "<secret>"
        );
    }
}
