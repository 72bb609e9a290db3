//! What the monitor makes of a simulated device that goes away and comes back, or tells too much.

use net_sim::Device;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::executable::{Machine, Process, eventually};

const SCENARIO: &str = "name = 'sw'\nuptime = 100000\ninterface = [{ name = 'p1', in_bps = 8000 }]
    [snmp]
    community = 'hunter2hunter2'
    write_community = 'other'
    values = { '1.3.6.1.4.1.8072.9.1.0' = 'trap2sink hunter2hunter2' }";

fn watch(machine: &Machine, device: &Device) -> Process {
    let address = device.snmp_address().unwrap();
    let mut monitor = machine.stdio(&[]);
    monitor.success("add_node", json!({"name": "sw", "ip": address.ip(), "snmp_port": address.port(), "community": "hunter2hunter2"}));
    monitor
}

fn await_all(monitor: &mut Process, state: &str) {
    let filters = json!({"type_filter": "snmp", "state_filter": state});
    eventually(|| {
        (monitor
            .success("get_polling_list", filters.clone())
            .as_array()
            .unwrap()
            .len()
            == 2)
            .then_some(())
    });
}

#[test]
fn a_reboot_during_an_outage_is_logged_and_a_rate_that_is_not_yet_known_does_not_skip_repair() {
    let (runtime, machine) = (Runtime::new().unwrap(), Machine::new());
    let device = runtime.block_on(Device::start(SCENARIO)).unwrap();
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
    let events = monitor.success(
        "search_event_log",
        json!({"event_filter": "sysUpTime.*answers again.*restarted"}),
    );
    assert_eq!(events.as_array().unwrap().len(), 1);
}

#[test]
fn a_stored_community_is_hidden_whatever_credentials_the_call_gives() {
    let (runtime, machine) = (Runtime::new().unwrap(), Machine::new());
    let device = runtime.block_on(Device::start(SCENARIO)).unwrap();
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
