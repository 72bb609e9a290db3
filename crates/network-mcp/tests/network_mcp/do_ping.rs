use serde_json::{Value, json};

use crate::json::assert_holds;
use crate::request;

/// Whether the call failed, and its text.
fn call(flags: &[&str], arguments: Value) -> (bool, String) {
    let result = request(
        flags,
        "tools/call",
        json!({ "name": "do_ping", "arguments": arguments }),
    );
    (
        result["isError"] == true,
        result["content"][0]["text"].as_str().unwrap().to_owned(),
    )
}

#[track_caller]
fn failure(flags: &[&str], arguments: Value) -> String {
    let (is_error, text) = call(flags, arguments);
    assert!(is_error, "{text}");
    text
}

#[test]
fn a_denied_address_is_refused_in_either_notation() {
    let flags = [
        "--allow-target",
        "127.0.0.0/8",
        "--deny-target",
        "::1,127.0.0.0/30",
    ];
    for target in ["127.0.0.2", " 127.0.0.2 ", "::ffff:127.0.0.2"] {
        assert_eq!(
            failure(&flags, json!({ "target": target })),
            "127.0.0.2 is refused by the rule --deny-target 127.0.0.0/30"
        );
    }
}

#[test]
fn an_allow_rule_refuses_other_addresses() {
    assert_eq!(
        failure(
            &["--allow-target", "127.0.0.1"],
            json!({ "target": "127.0.0.2" })
        ),
        "127.0.0.2 is refused because it is outside every --allow-target rule"
    );
}

#[test]
fn a_value_out_of_range_is_an_error_that_names_the_argument() {
    for (name, value) in [
        ("size", 1501),
        ("size", -1),
        ("ttl", 256),
        ("timeout", 11),
        ("count", 21),
        ("count", 0),
    ] {
        let text = failure(&[], json!({ "target": "127.0.0.1", name: value }));
        assert_holds(&text, &format!("`{name}`"));
    }
}

#[test]
fn an_empty_target_is_a_missing_one() {
    assert!(failure(&[], json!({ "target": "" })).contains("`target`"));
}

#[test]
fn a_url_is_not_a_target() {
    let text = failure(&[], json!({ "target": "http://127.0.0.1/" }));
    assert!(
        text.starts_with("target ip not found: expected an IP address"),
        "{text}"
    );
}

#[test]
fn a_malformed_address_is_the_result_error_and_not_a_failed_call() {
    let arguments = json!({ "target": "127.0.0.256", "size": 0, "ttl": 0, "timeout": "" });
    let (is_error, text) = call(&[], arguments);
    assert!(!is_error, "{text}");
    let result: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        (&result["Result"], &result["Size"]),
        (&json!("error"), &json!(64))
    );
    assert_eq!(
        result["Error"],
        r#""127.0.0.256" is not a valid IPv4 address"#
    );
}
