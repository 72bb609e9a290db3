use serde_json::json;

use crate::{request, run};

#[test]
fn every_help_text_is_pinned() {
    for (name, arguments) in [
        ("help", &["--help"][..]),
        ("help_serve", &["serve", "--help"]),
        ("help_stdio", &["stdio", "--help"]),
    ] {
        insta::assert_snapshot!(name, String::from_utf8(run(arguments, "").stdout).unwrap());
    }
}

#[test]
fn every_tool_schema_is_pinned() {
    let listing = request(&[], "tools/list", json!({}));
    let tools = listing["tools"].as_array().unwrap();
    let names: Vec<_> = tools
        .iter()
        .map(|tool| tool["name"].as_str().unwrap())
        .collect();
    assert_eq!(names, ["do_ping"]);
    for (name, tool) in names.into_iter().zip(tools) {
        insta::assert_json_snapshot!(name, tool);
    }
}

#[test]
fn the_read_only_core_toolset_has_do_ping_and_is_listed_in_under_9_kb() {
    let listing = request(
        &["--toolsets", "core", "--read-only"],
        "tools/list",
        json!({}),
    );
    assert_eq!(listing["tools"][0]["name"], "do_ping");
    assert!(listing.to_string().len() < 9_000);
}

#[test]
fn a_bad_flag_value_stops_the_start_and_names_the_flag() {
    for (flag, value) in [
        ("--allow-target", "localhost"),
        ("--deny-target", "127.0.0.0/33"),
        ("--toolsets", "cor"),
    ] {
        let output = run(&["stdio", flag, value], "");
        assert!(!output.status.success());
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(flag),
            "{output:?}"
        );
    }
}
