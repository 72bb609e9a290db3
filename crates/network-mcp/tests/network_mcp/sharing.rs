//! Several processes and one monitor.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, UdpSocket};
use std::os::unix::net::{UnixListener, UnixStream};
use std::{fs, thread};

use mcp_kit::testing::Outcome;
use serde_json::{Value, json};

use crate::executable::{Machine, PATIENCE, Process, eventually};
use crate::json::{assert_holds, merged};

#[track_caller]
fn wait_until_holder(machine: &Machine, process: &Process) {
    eventually(|| (machine.status()["monitor"]["pid"] == process.id()).then_some(()));
}

/// An SNMP port that never answers, so a call to it stays in flight.
struct SilentAgent(UdpSocket);

impl SilentAgent {
    fn new() -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(socket)
    }

    fn arguments(&self) -> Value {
        json!({ "target": self.0.local_addr().unwrap(), "community": "c", "mib_object_name": "sysName.0" })
    }

    fn next_sender(&self) -> SocketAddr {
        self.0.recv_from(&mut [0; 1500]).unwrap().1
    }
}

#[test]
fn two_stdio_processes_share_a_monitor_and_the_second_goes_on_without_the_first() {
    let ends: [fn(Process); 2] = [
        |first| assert!(first.close_input().success()),
        |first| assert!(!first.signal("KILL").success()),
    ];
    for end in ends {
        let machine = Machine::new();
        let (mut first, mut second) = (machine.stdio(&[]), machine.stdio(&[]));
        first.add_node("a");
        second.add_node("b");
        assert_eq!(first.nodes(), ["a", "b"]);
        assert_eq!(machine.status()["monitor"]["pid"], first.id());

        end(first);
        second.add_node("c");
        assert_eq!(second.nodes(), ["a", "b", "c"]);
        assert_eq!(machine.status()["monitor"]["pid"], second.id());
    }
}

#[test]
fn stdio_hands_over_to_serve_and_takes_over_again_without_being_called() {
    let machine = Machine::new();
    let (mut first, mut second) = (machine.stdio(&[]), machine.stdio(&[]));
    first.add_node("a");

    let serve = machine.serve(&[]);
    assert_eq!(machine.status()["monitor"]["pid"], serve.id());
    second.add_node("b");
    assert!(second.close_input().success());
    assert_eq!(first.nodes(), ["a", "b"]);

    assert!(serve.signal("TERM").success());
    wait_until_holder(&machine, &first);
    assert_eq!(first.nodes(), ["a", "b"]);
}

#[test]
fn no_write_fails_or_is_lost_across_orderly_hand_overs() {
    let machine = Machine::new();
    let (first, mut writer) = (machine.stdio(&[]), machine.stdio(&[]));
    let mut names = Vec::new();
    thread::scope(|scope| {
        let changes = scope.spawn(|| {
            assert!(first.close_input().success());
            for _ in 0..2 {
                eventually(|| (machine.status()["monitor"]["command"] == "stdio").then_some(()));
                assert!(machine.serve(&[]).signal("TERM").success());
            }
        });
        while !changes.is_finished() {
            names.push(format!("{:05}", names.len()));
            writer.add_node(names.last().unwrap());
        }
    });
    let counts = machine.status()["counts"].take();
    let counts = counts.as_object().unwrap().values();
    let nodes: u64 = counts.filter_map(Value::as_u64).sum();
    assert_eq!(nodes, names.len() as u64);
}

#[test]
fn a_read_in_flight_is_sent_again_when_the_holder_is_killed() {
    let (machine, agent) = (Machine::new(), SilentAgent::new());
    let (first, mut second) = (machine.stdio(&[]), machine.stdio(&[]));
    second.begin_call("snmpwalk", agent.arguments());
    let first_sender = agent.next_sender();
    first.signal("KILL");

    while agent.next_sender() == first_sender {}
    let outcome = Outcome::of(&second.response());
    assert!(outcome.text().contains("no SNMP answer"), "{outcome:?}");
}

#[test]
fn a_write_in_flight_is_of_unknown_outcome_when_the_holder_is_killed() {
    let (machine, agent) = (Machine::new(), SilentAgent::new());
    let flags = ["--toolsets", "core,snmp-write"];
    let (first, mut second) = (machine.stdio(&flags), machine.stdio(&flags));
    let mut arguments = agent.arguments();
    (arguments["type"], arguments["value"]) = (json!("string"), json!("x"));
    second.begin_call("snmpset", arguments);
    agent.next_sender();
    first.signal("KILL");

    let outcome = Outcome::of(&second.response());
    assert!(
        outcome.is_error
            && outcome
                .text()
                .starts_with("the outcome of `snmpset` is unknown"),
        "{outcome:?}"
    );
    second.add_node("a");
}

#[test]
fn the_restrictions_of_either_process_apply() {
    let strict = [
        "--read-only",
        "--toolsets",
        "core,manage",
        "--max-result-bytes",
        "300",
        "--deny-target",
        "127.0.0.2",
    ];
    for (holder_flags, relay_flags) in [(&strict[..], &[][..]), (&[], &strict)] {
        let machine = Machine::new();
        let mut setup = machine.stdio(&[]);
        setup.success(
            "add_node",
            json!({ "name": "a", "ip": "127.0.0.1", "description": "d".repeat(250) }),
        );
        assert!(setup.close_input().success());

        let _serve = machine.serve(holder_flags);
        let mut relay = machine.stdio(relay_flags);
        let reading_core = [
            "do_ping",
            "get_MIB_tree",
            "get_network_list",
            "get_node_list",
            "get_polling_list",
            "snmpwalk",
        ];
        let mut tools = relay.tools();
        tools.sort();
        assert_eq!(tools, reading_core);
        for (tool, arguments, reason) in [
            (
                "add_node",
                json!({ "name": "b", "ip": "127.0.0.1" }),
                "--read-only",
            ),
            ("get_status", json!({}), "--toolsets"),
            ("get_node_list", json!({}), "--max-result-bytes"),
            ("do_ping", json!({ "target": "127.0.0.2" }), "--deny-target"),
        ] {
            relay.assert_refuses(tool, arguments, reason);
        }
    }
}

#[test]
fn a_relayed_client_cannot_aim_the_monitor_at_what_its_own_policy_refuses() {
    let machine = Machine::new();
    let all = "core,diagnose,manage,snmp-write";
    let mut holder = machine.stdio(&["--toolsets", all]);
    holder.success("add_node", json!({ "name": "far", "ip": "127.0.0.2" }));
    holder.add_node("near");
    let polling = holder.success(
        "add_polling",
        json!({ "node": "near", "type": "http", "params": "http://127.0.0.1:1/" }),
    );
    let mut relay = machine.stdio(&["--toolsets", all, "--allow-target", "127.0.0.1"]);
    let snmp = |more| merged(json!({ "target": "far", "community": "c" }), more);
    for (tool, arguments) in [
        ("do_ping", json!({ "target": "far" })),
        ("snmpwalk", snmp(json!({ "mib_object_name": "system" }))),
        ("snmp_table", snmp(json!({ "table": "ifTable" }))),
        (
            "snmpset",
            snmp(json!({ "mib_object_name": "sysName.0", "type": "string", "value": "x" })),
        ),
        ("add_node", json!({ "name": "b", "ip": "127.0.0.2" })),
        ("update_node", json!({ "id": "near", "ip": "127.0.0.2" })),
        (
            "add_network",
            json!({ "name": "b", "ip": "127.0.0.2", "community": "c" }),
        ),
        (
            "add_polling",
            json!({ "node": "far", "type": "tcp", "params": "1" }),
        ),
    ] {
        let failure = relay.failure(tool, arguments);
        assert!(
            failure.contains("outside every --allow-target"),
            "{tool}: {failure}"
        );
    }
    let url = "http://127.0.0.2:1/";
    for (tool, arguments) in [
        (
            "add_polling",
            json!({ "node": "near", "type": "http", "params": url }),
        ),
        (
            "update_polling",
            json!({ "id": polling["ID"], "params": url }),
        ),
    ] {
        relay.assert_refuses(tool, arguments, "target rules of its own");
    }
    assert_eq!(relay.nodes(), ["far", "near"]);
}

#[test]
fn a_flag_that_the_holder_cannot_honour_is_refused() {
    let machine = Machine::new();
    let _serve = machine.serve(&["--site", "osaka"]);
    for command in ["stdio", "status"] {
        for (flag, value) in [
            ("--site", "kyoto"),
            ("--database", "postgres://me:hunter22@127.0.0.1:1/db"),
        ] {
            let refusal = machine.refusal(&[command, flag, value]);
            assert!(
                refusal.contains("site `osaka`") && refusal.contains(flag),
                "{refusal}"
            );
        }
        machine.output(&[command, "--site", "osaka"]);
    }
}

#[test]
fn stdio_does_not_take_over_with_other_nodes_than_its_client_has_seen() {
    let machine = Machine::new();
    let serve = machine.serve(&["--site", "osaka"]);
    let mut stdio = machine.stdio(&[]);
    stdio.add_node("a");
    assert!(serve.signal("TERM").success());
    let failure = stdio.failure("get_node_list", json!({}));
    assert!(
        failure.contains("no monitor runs") && failure.contains("site `osaka`"),
        "{failure}"
    );

    let _serve = machine.serve(&["--site", "osaka"]);
    assert_eq!(stdio.nodes(), ["a"]);
}

#[cfg(target_os = "linux")]
#[test]
fn stdio_opens_no_tcp_port_even_if_the_config_names_one() {
    let listens = |process: &Process| {
        let tables = ["tcp", "tcp6"]
            .map(|name| fs::read_to_string(format!("/proc/net/{name}")).unwrap_or_default())
            .concat();
        let sockets: Vec<_> = tables
            .lines()
            .filter_map(|row| row.split_whitespace().nth(9))
            .map(|inode| format!("socket:[{inode}]"))
            .collect();
        let files = fs::read_dir(format!("/proc/{}/fd", process.id())).unwrap();
        files
            .filter_map(|file| fs::read_link(file.ok()?.path()).ok())
            .any(|file| sockets.contains(&file.display().to_string()))
    };
    let machine = Machine::with_config("listen = '127.0.0.1:0'");
    assert!(!listens(&machine.stdio(&[])));
    let serve = machine.serve(&[]);
    eventually(|| listens(&serve).then_some(()));
}

#[test]
fn a_holder_of_another_protocol_is_refused_with_what_to_do() {
    let machine = Machine::new();
    let _serve = machine.serve(&[]);
    let path = machine.data_dir().join("relay.sock");
    let mut greeting = String::new();
    let mut holder = BufReader::new(UnixStream::connect(&path).unwrap());
    holder.read_line(&mut greeting).unwrap();
    let mut greeting: Value = serde_json::from_str(&greeting).unwrap();
    greeting["protocol"] = json!(2);

    for greeting in [greeting, json!({ "unknown": "form" })] {
        fs::remove_file(&path).unwrap();
        let other = UnixListener::bind(&path).unwrap();
        thread::spawn(move || writeln!(other.accept().unwrap().0, "{greeting}"));
        let error = machine.refusal(&["status"]);
        assert_holds(&error, "restart the older of the two");
    }
}
