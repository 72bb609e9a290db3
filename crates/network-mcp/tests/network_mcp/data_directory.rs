use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::executable::Machine;
use crate::json::assert_holds;

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn the_directory_and_all_in_it_are_private() {
    let machine = Machine::new();
    let _serve = machine.serve(&[]);
    assert_eq!(mode(machine.data_dir()), 0o700);
    for name in ["relay.sock", "network-mcp.db", "monitor.lock", "serve.lock"] {
        assert_eq!(mode(machine.data_dir().join(name)), 0o600, "{name}");
    }
}

#[test]
fn an_open_directory_is_closed_unless_it_holds_other_things() {
    let machine = Machine::with_config("");
    let open = |path: &Path| fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    open(&machine.data_dir());
    machine.output(&["stdio"]);
    assert_eq!(mode(machine.data_dir()), 0o700);

    open(machine.home.path());
    machine.stdio(&["--data-dir", "."]).log_line("chmod 700");
    assert_eq!(mode(machine.home.path()), 0o755);
}

#[test]
fn a_file_is_not_a_data_directory() {
    let machine = Machine::new();
    fs::write(machine.path("notes"), "").unwrap();
    let refusal = machine.refusal(&["stdio", "--data-dir", "notes"]);
    assert!(
        refusal.contains("notes") && refusal.contains("Not a directory"),
        "{refusal}"
    );
}

#[test]
fn a_second_serve_is_refused_by_name_until_the_first_is_killed() {
    let machine = Machine::new();
    let first = machine.serve(&[]);
    let refusal = machine.refusal(&["serve", "--listen", "127.0.0.1:0"]);
    assert_holds(
        &refusal,
        &format!("`network-mcp serve` (process {})", first.id()),
    );
    assert_eq!(machine.status()["monitor"]["pid"], first.id());

    first.signal("KILL");
    assert_eq!(machine.status()["monitor"], json!(null));
    let second = machine.serve(&[]);
    assert_eq!(machine.status()["monitor"]["pid"], second.id());
}

#[test]
fn a_signal_ends_either_command_with_status_0_and_keeps_the_nodes() {
    let machine = Machine::new();
    for signal in ["INT", "TERM"] {
        let mut stdio = machine.stdio(&[]);
        stdio.add_node(signal);
        assert!(stdio.signal(signal).success());
        assert!(machine.serve(&[]).signal(signal).success());
        assert!(!machine.data_dir().join("relay.sock").exists());
    }
    assert_eq!(machine.stdio(&[]).nodes(), ["INT", "TERM"]);
}

#[test]
fn a_path_too_long_for_a_socket_address_works() {
    let machine = Machine::new();
    let long = "directory-".repeat(20);
    let _serve = machine.serve(&["--data-dir", &long]);
    let mut stdio = machine.stdio(&["--data-dir", &long]);
    stdio.log_line("relaying to `network-mcp serve`");
    stdio.add_node("a");
    assert_eq!(
        mode(machine.home.path().join(long).join("relay.sock")),
        0o600
    );
}

#[test]
fn the_demo_leaves_nothing_behind() {
    let machine = Machine::new();
    let entries = || {
        fs::read_dir(&machine.home)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let demo = machine.serve(&["--demo"]);
    let [temporary] = &entries().collect::<Vec<_>>()[..] else {
        panic!("not one directory")
    };
    let mut stdio = machine.stdio(&["--data-dir", temporary.to_str().unwrap()]);
    assert!(stdio.nodes().len() > 2);
    assert!(stdio.close_input().success());
    assert!(demo.signal("TERM").success());
    assert_eq!(entries().count(), 0);
}
