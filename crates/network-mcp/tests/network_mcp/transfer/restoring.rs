//! `restore`, and what people do to a store's files by hand.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::executable::{Machine, Process, eventually};
use crate::json::{assert_holds, column};

impl Machine {
    fn store_file(&self, suffix: &str) -> PathBuf {
        self.data_dir().join(format!("network-mcp.db{suffix}"))
    }

    fn nodes_in(&self, file: &str) -> Vec<String> {
        let export = self.output(&["export", "--database", &format!("sqlite:{file}")]);
        let export: Value = serde_json::from_str(&export).unwrap();
        let mut names = column(&export["nodes"], "name");
        names.sort_unstable();
        names.into_iter().map(str::to_owned).collect()
    }
}

/// `copy.db` has the node `early`, and the running monitor has `late` too.
fn backed_up() -> (Machine, Process) {
    let machine = Machine::new();
    let mut stdio = machine.stdio(&[]);
    stdio.add_node("early");
    machine.output(&["backup", "copy.db"]);
    stdio.add_node("late");
    (machine, stdio)
}

/// Checks that the monitor refuses a change and says why. Returns the file that it names.
fn rescued(machine: &Machine, stdio: &mut Process) -> String {
    let refusal = stdio.failure("add_node", json!({ "name": "lost", "ip": "127.0.0.1" }));
    assert_holds(&refusal, "deleted or replaced");
    eventually(|| {
        let trouble = machine.status()["trouble"].to_string();
        let (_, rest) = trouble.split_once("could save in ")?;
        Some(rest.split_once(';')?.0.to_owned())
    })
}

#[test]
fn a_restore_reaches_an_open_client_and_keeps_what_it_replaces() {
    let (machine, mut stdio) = backed_up();
    let report = machine.output(&["restore", "copy.db", "--json"]);
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(stdio.nodes(), ["early"]);
    stdio.add_node("next");
    stdio.close_input();
    assert_eq!(machine.stdio(&[]).nodes(), ["early", "next"]);
    let kept = report["kept"].as_str().unwrap();
    assert_eq!(machine.nodes_in(kept), ["early", "late"]);
}

#[test]
fn the_command_that_a_backup_prints_restores_it_beside_an_open_client() {
    for flags in [&[][..], &["--database", "sqlite:elsewhere.db"]] {
        let machine = Machine::new();
        let mut stdio = machine.stdio(flags);
        stdio.add_node("early");
        let output = machine.output(&["backup", "copy.db"]);
        stdio.add_node("late");
        let (_, command) = output.split_once("run `network-mcp ").unwrap();
        machine.output(&Vec::from_iter(
            command.split('`').next().unwrap().split(' '),
        ));
        assert_eq!(stdio.nodes(), ["early"]);
    }
}

#[test]
fn a_restore_refuses_a_running_serve_and_any_file_that_is_not_a_whole_backup() {
    let (machine, mut stdio) = backed_up();
    let mut bytes = fs::read(machine.path("copy.db")).unwrap();
    fs::write(machine.path("cut.db"), &bytes[..bytes.len() / 2]).unwrap();
    let length = bytes.len();
    bytes[length / 2..][..8192].fill(0xff);
    fs::write(machine.path("garbled.db"), bytes).unwrap();
    machine.write_file("empty.db", "");
    for (file, cause) in [
        ("cut.db", "is damaged"),
        ("garbled.db", "is damaged"),
        ("empty.db", "is not a backup"),
        ("missing.db", "cannot read"),
    ] {
        let refusal = machine.refusal(&["restore", file]);
        assert_holds(&refusal, cause);
    }
    let _serve = machine.serve(&[]);
    assert_holds(machine.refusal(&["restore", "copy.db"]), "stop it");
    assert_eq!(stdio.nodes(), ["early", "late"]);
}

#[test]
fn a_restore_upgrades_an_old_backup_and_leaves_its_file_alone() {
    let (machine, manifest) = (Machine::new(), env!("CARGO_MANIFEST_DIR"));
    let original = fs::read(format!("{manifest}/../net/store/tests/formats/1.sqlite")).unwrap();
    let backup = machine.path("old.db");
    fs::write(&backup, &original).unwrap();
    let output = machine.output(&["restore", "old.db"]);
    assert_holds(&output, "upgraded from format 1");
    assert!(fs::read(backup).unwrap() == original);
    let store = machine.store_file("").display().to_string();
    assert_eq!(machine.nodes_in(&store), machine.nodes_in("old.db"));
}

#[test]
fn an_incident_that_was_told_before_the_upgrade_is_not_counted_as_told_to_nobody() {
    let (machine, manifest) = (Machine::new(), env!("CARGO_MANIFEST_DIR"));
    let backup = format!("{manifest}/../net/store/tests/formats/6.sqlite");
    fs::copy(backup, machine.path("old.db")).unwrap();
    machine.output(&["restore", "old.db"]);
    // No device is at this site, so nothing is polled.
    let found = machine.stdio(&["--site", "nagoya"]).get("get_alerts");
    assert_eq!(found["alerts"][0]["told_before_upgrade"], true, "{found}");
    assert_eq!(found["told_nobody"], 0);
}

#[test]
fn an_empty_file_is_no_new_store_and_a_restore_replaces_it() {
    let (machine, stdio) = backed_up();
    stdio.close_input();
    fs::write(machine.store_file(""), "").unwrap();
    assert_holds(machine.refusal(&["stdio"]), "is an empty file");
    machine.output(&["restore", "copy.db"]);
    assert_eq!(machine.stdio(&[]).nodes(), ["early"]);
}

#[test]
fn a_store_that_is_deleted_under_its_monitor_is_back_at_the_next_start() {
    let (machine, mut stdio) = backed_up();
    for suffix in ["-shm", "-wal", ""] {
        fs::remove_file(machine.store_file(suffix)).unwrap();
    }
    rescued(&machine, &mut stdio);
    stdio.signal("KILL");
    assert_eq!(machine.stdio(&[]).nodes(), ["early", "late"]);
}

#[test]
fn a_store_that_is_replaced_under_its_monitor_is_saved_and_the_new_one_is_unharmed() {
    let by_renaming = |from, to| fs::rename(from, to).unwrap();
    let in_place = |from, to| assert!(fs::copy(from, to).unwrap() > 0);
    for replace in [by_renaming as fn(PathBuf, PathBuf), in_place] {
        let (machine, mut stdio) = backed_up();
        replace(machine.path("copy.db"), machine.store_file(""));
        let saved = rescued(&machine, &mut stdio);
        stdio.close_input();
        assert_eq!(machine.stdio(&[]).nodes(), ["early"]);
        assert_eq!(machine.nodes_in(&saved), ["early", "late"]);
    }
}

#[test]
fn a_plain_copy_from_an_earlier_run_is_noticed_too() {
    let (machine, stdio) = backed_up();
    stdio.close_input();
    let earlier = fs::read(machine.store_file("")).unwrap();
    let mut stdio = machine.stdio(&[]);
    stdio.add_node("latest");
    eventually(|| (fs::read(machine.store_file("")).unwrap() != earlier).then_some(()));
    stdio.add_node("more");
    fs::write(machine.store_file(""), earlier).unwrap();
    rescued(&machine, &mut stdio);
    stdio.close_input();
    assert_eq!(machine.stdio(&[]).nodes(), ["early", "late"]);
}

#[test]
fn a_deleted_log_or_data_directory_costs_nothing() {
    let log = |machine: &Machine| fs::remove_file(machine.store_file("-wal")).unwrap();
    let directory = |machine: &Machine| {
        let gone = machine.path("gone");
        fs::rename(machine.data_dir(), &gone).unwrap();
        fs::remove_dir_all(gone).unwrap();
    };
    for delete in [log as fn(&Machine), directory] {
        let (machine, mut stdio) = backed_up();
        delete(&machine);
        stdio.add_node("next");
        stdio.signal("KILL");
        assert_eq!(machine.stdio(&[]).nodes(), ["early", "late", "next"]);
    }
}

#[test]
fn a_restore_brings_back_no_token_that_was_removed() {
    let machine = Machine::new();
    let mut stdio = machine.stdio(&[]);
    stdio.add_node("early");
    let add = |name| machine.output(&["token", "add", name, "--role", "admin"]);
    add("left");
    add("stays");
    machine.output(&["backup", "copy.db"]);
    machine.output(&["token", "remove", "left"]);
    add("joined");
    for store in [&["--database", "sqlite:elsewhere.db"][..], &[]] {
        let said = machine.output(&[&["restore", "copy.db"], store].concat());
        assert_holds(&said, "not the backup's");
        let list = machine.output(&[&["token", "list", "--json"], store].concat());
        let list: Value = serde_json::from_str(&list).unwrap();
        assert_eq!(column(&list["tokens"], "name"), ["stays", "joined"]);
    }
}
