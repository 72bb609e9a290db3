use std::fs;

use serde_json::json;

use crate::executable::Machine;
use crate::json::assert_holds;

const SAMPLE: &str = include_str!("../../../../examples/network-mcp.toml");

/// What follows the file's path in the refusal.
#[track_caller]
fn mistake(config: &str) -> String {
    let refusal = Machine::with_config(config).refusal(&["status"]);
    assert!(
        !refusal.contains("hunter") && !refusal.contains("12345678"),
        "{refusal}"
    );
    refusal
        .split_once("network-mcp.toml, ")
        .expect(&refusal)
        .1
        .trim_end()
        .to_owned()
}

#[test]
fn the_sample_is_valid_however_it_is_saved_and_with_its_optional_lines_too() {
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let utf_16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [SAMPLE.as_bytes(), windows.as_bytes(), &utf_16] {
        let machine = Machine::with_config(bytes);
        let walk =
            json!({ "target": "127.0.0.1", "mib_object_name": "system", "credential": "switches" });
        let failure = machine
            .stdio(&["--allow-target", "127.0.0.1"])
            .failure("snmpwalk", walk);
        assert!(
            failure.contains("`switches`") && failure.contains("networks"),
            "{failure}"
        );
    }
    // `mib add` reads the file, and opens neither the database nor a port.
    let machine = Machine::with_config(SAMPLE.replace("\n#", "\n").replace("\n ", "\n# "));
    let refusal = machine.refusal(&["mib", "add", "absent.mib"]);
    assert_holds(&refusal, "absent.mib");
}

#[test]
fn a_bad_rdap_server_or_arp_setting_is_named() {
    for (config, key) in [
        ("rdap = 'rdap.org'", "`rdap`: give a URL"),
        ("rdap = 'https://me:hunter2@rdap.org'", "`rdap`: give a URL"),
        ("[arp]\ndays = 0", "`arp.days`: give at least 1"),
        (
            "[collection]\ninterval = 5",
            "`collection.interval`: unknown key",
        ),
        ("[arp]\ninterval = 5", "`arp.interval`: unknown key"),
    ] {
        assert!(mistake(config).contains(key), "{config}");
    }
}

#[test]
fn every_flag_of_serve_is_a_key() {
    let help = Machine::new().output(&["serve", "--help"]);
    let flags = help
        .lines()
        .filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
    let keys: Vec<_> = flags
        .filter(|flag| !["demo", "default-token-file"].contains(flag))
        .map(|flag| flag.replace('-', "_"))
        .collect();
    assert_eq!(keys.len(), 22);
    for key in keys {
        let mistake = mistake(&format!("{key} = 1.5"));
        assert!(
            mistake.starts_with(&format!("line 1: `{key}`: expected")),
            "{mistake}"
        );
    }
}

#[test]
fn keys_take_effect_and_flags_override_them() {
    let config = "site = 'osaka'\ndeny_target = '127.0.0.2'\ntoolsets = ['core']\nread_only = true\nmax_result_bytes = 1_000";
    let machine = Machine::with_config(config);
    let mut stdio = machine.stdio(&[]);
    assert_eq!(machine.status()["site"], "osaka");
    assert_eq!(stdio.tools().len(), 6);
    stdio.assert_refuses("do_ping", json!({ "target": "127.0.0.2" }), "127.0.0.2/32");
    assert!(
        stdio
            .call("get_MIB_tree", json!({ "depth": 4 }))
            .texts
            .concat()
            .len()
            <= 1000
    );
    drop(stdio);

    let mut stdio = machine.stdio(&[
        "--site",
        "kyoto",
        "--deny-target",
        "127.0.0.0/30",
        "--toolsets",
        "core,logs",
    ]);
    assert_eq!(machine.status()["site"], "kyoto");
    assert!(stdio.tools().contains(&"search_event_log".to_owned()));
    stdio.assert_refuses("do_ping", json!({ "target": "127.0.0.2" }), "127.0.0.0/30");
}

#[test]
fn listener_keys_take_effect_with_paths_relative_to_the_file() {
    let machine = Machine::with_config("web = 'off'\nlisten = 'localhost:0'\ntoken_file = 'token'");
    let token = machine.data_dir().join("token");
    assert_holds(machine.refusal(&["serve"]), token.to_str().unwrap());
    fs::write(token, "a-token-for-these-tests-only").unwrap();
    let line = machine
        .start(&["serve"])
        .log_line("listening on http://127.0.0.1:");
    assert!(!line.ends_with(":8089"), "{line}");
}

#[test]
fn the_data_dir_key_moves_the_store_unless_the_flag_is_given() {
    let machine = Machine::with_config("data_dir = 'elsewhere'");
    let elsewhere = machine.data_dir().join("elsewhere");
    machine.stdio(&[]).add_node("a");
    assert_eq!(
        machine
            .stdio(&["--data-dir", elsewhere.to_str().unwrap()])
            .nodes(),
        ["a"]
    );
    assert!(
        machine
            .stdio(&["--data-dir", machine.data_dir().to_str().unwrap()])
            .nodes()
            .is_empty()
    );

    fs::write(elsewhere.join("network-mcp.toml"), "read_only = true").unwrap();
    assert_holds(machine.refusal(&["stdio"]), "has a network-mcp.toml too");
}

#[test]
fn a_mistake_is_named_with_its_line_and_never_its_value() {
    let profile = |keys: &str| format!("[credentials.a]\nnetworks = ['10.0.0.0/8']\n{keys}");
    let v3 = |keys: &str| profile(&format!("version = 'v3'\nuser = 'u'\n{keys}"));
    let mistakes = [
        "\n\ndeny-targets = ['10.0.0.1']".to_owned(),
        "deny_target = ['10.0.0.1', 'hunter22']".to_owned(),
        "allow_target = []".to_owned(),
        "read_only = 'yes'".to_owned(),
        "max_result_bytes = -1".to_owned(),
        "transport = 'stdio'".to_owned(),
        "token_file = 't'\nno_auth = true".to_owned(),
        "database = 'mysql://me:hunter22@127.0.0.1/db'".to_owned(),
        "[retention]\nsite = 'a'".to_owned(),
        "[retention]\nevents_days = 1".to_owned(),
        "[retention]\nevent_days = 0".to_owned(),
        "[credentials]\ncommunity = 'hunter22'".to_owned(),
        "[credentials.a]\nversion = 'v2c'\ncommunity = 'hunter22'".to_owned(),
        profile("community = hunter22"),
        profile("community = \"hunter22"),
        profile("community = \"hunter\\22\""),
        profile("community = 'hunter22'\ncommunity = 'hunter23'"),
        profile("community = 'hunter22'"),
        profile("version = 'v2c'\ncomunity = 'hunter22'"),
        profile("version = 'v2c'\ncommunity = 12345678"),
        profile("version = 'v2c'"),
        profile("version = 'v1'\ncommunity = 'hunter22'\nauth_password = 'hunter22'"),
        profile("version = 'v3'"),
        v3("community = 'hunter22'"),
        v3("auth_protocol = 'hunter22'\nauth_password = 'SHA-256'"),
        v3("auth_protocol = 'SHA-256'"),
        v3("auth_password = 'hunter22'"),
        v3("auth_protocol = 'SHA'\nauth_password = 'hunter2'"),
        v3("privacy_protocol = 'AES'\nprivacy_password = 'hunter22'"),
    ];
    insta::assert_snapshot!(
        "mistakes",
        mistakes.map(|config| mistake(&config)).join("\n")
    );
}

#[test]
fn the_password_of_a_database_is_never_printed() {
    for url in [
        "postgres://me:hunter22@127.0.0.1:1/db",
        "postgres://me@127.0.0.1:1/db?password=hunter22",
        "postgres://me:hunter22@127.0.0.1:port/db",
        "me:hunter22@127.0.0.1/db",
    ] {
        let refusal = Machine::new().refusal(&["stdio", "--database", url]);
        assert!(
            refusal.contains("database") && !refusal.contains("hunter"),
            "{refusal}"
        );
    }
}
