use mcp_kit::testing::Outcome;
use serde_json::{Value, json};

use crate::support::{Fixture, assert_fails};

async fn echo(mut arguments: Value) -> Outcome {
    arguments
        .as_object_mut()
        .unwrap()
        .entry("target")
        .or_insert("host".into());
    Fixture::new().client().call("echo", arguments).await
}

async fn check_read_as(name: &str, given: Value, expected: Value) {
    assert_eq!(
        echo(json!({ name: given })).await.json()[name],
        expected,
        "{name}: {given}"
    );
}

#[tokio::test]
async fn a_schema_is_flat_and_its_descriptions_repeat_required_range_and_default() {
    let tools = Fixture::new().client().list_tools().await;
    let expected = json!({
        "type": "object",
        "properties": {
            "target": { "type": "string", "description": "Whom to ask (required)." },
            "ttl": {
                "type": "integer", "minimum": 1, "maximum": 255, "default": 64,
                "description": "Hop limit (1 to 255; default 64).",
            },
            "count": { "type": "integer", "minimum": 0, "description": "(at least 0)." },
            "ratio": { "type": "number" },
            "numeric": { "type": "boolean" },
            "mode": { "type": "string", "enum": ["expire", "verify"], "description": "What to check." },
            "clear": { "type": "array", "items": { "type": "string", "enum": ["icon", "description"] } },
            "value": { "type": "string" },
            "address": { "type": "string" },
        },
        "required": ["target"],
    });
    assert_eq!(tools[0]["inputSchema"], expected);
}

#[tokio::test]
async fn a_tool_without_arguments_still_has_properties_and_refuses_any() {
    let mut client = Fixture::new().client();
    let tools = client.list_tools().await;
    let inspect = tools.iter().find(|tool| tool["name"] == "inspect").unwrap();
    assert_eq!(
        inspect["inputSchema"],
        json!({ "type": "object", "properties": {} })
    );
    assert_fails(
        &client.call("inspect", json!({ "all": true })).await,
        &["`all`", "takes none"],
    );
}

#[tokio::test]
async fn the_arguments_object_may_be_null_or_missing() {
    let mut client = Fixture::new().client();
    for params in [
        json!({ "name": "inspect" }),
        json!({ "name": "inspect", "arguments": null }),
    ] {
        assert!(!Outcome::of(&client.request("tools/call", params).await).is_error);
    }
}

#[tokio::test]
async fn numbers_and_booleans_may_be_spelled_as_models_spell_them() {
    for three in [json!(3), json!("3"), json!(3.0), json!("3.0"), json!(" 3 ")] {
        check_read_as("ttl", three, json!(3)).await;
    }
    check_read_as("ratio", json!("0.5"), json!(0.5)).await;
    check_read_as("ratio", json!(2), json!(2.0)).await;
    check_read_as("numeric", json!("true"), json!(true)).await;
    check_read_as("numeric", json!("False"), json!(false)).await;
}

#[tokio::test]
async fn null_and_the_empty_string_mean_absent() {
    for absent in [json!(null), json!("")] {
        check_read_as("ttl", absent.clone(), json!(64)).await;
        check_read_as("mode", absent.clone(), json!(null)).await;
        check_read_as("clear", absent.clone(), json!([])).await;
        let outcome = echo(json!({ "target": absent })).await;
        assert_fails(
            &outcome,
            &["missing required argument `target`", "Whom to ask"],
        );
    }
}

#[tokio::test]
async fn zero_is_absent_and_the_empty_string_a_value_only_where_declared() {
    for zero in [json!(0), json!("0"), json!(0.0)] {
        check_read_as("ttl", zero.clone(), json!(64)).await;
        check_read_as("count", zero, json!(0)).await;
    }
    check_read_as("value", json!(""), json!("")).await;
}

#[tokio::test]
async fn both_ends_of_a_range_are_valid_and_nothing_else_is() {
    check_read_as("ttl", json!(1), json!(1)).await;
    check_read_as("ttl", json!(255), json!(255)).await;
    for wrong in [
        json!(256),
        json!(-1),
        json!(2.5),
        json!(1e300),
        json!("NaN"),
        json!(true),
        json!([3]),
    ] {
        assert_fails(
            &echo(json!({ "ttl": wrong })).await,
            &["`ttl`", "a whole number (1 to 255)"],
        );
    }
}

#[tokio::test]
async fn a_wrong_value_names_the_argument_and_the_remedy() {
    for (arguments, parts) in [
        (json!({ "target": 5 }), ["`target`", "a string"]),
        (json!({ "numeric": "yes" }), ["`numeric`", "true or false"]),
        (
            json!({ "mode": "verfy" }),
            ["`mode`", "did you mean `verify`"],
        ),
        (json!({ "mode": "zzz" }), ["`mode`", "expire, verify"]),
        (json!({ "clear": "icon" }), ["`clear`", "an array"]),
        (
            json!({ "clear": ["icon", "descr"] }),
            ["`clear`", "item 2, did you mean `description`"],
        ),
        (json!({ "address": "10.0." }), ["`address`", "IP address"]),
        (json!({ "count": 1u64 << 40 }), ["`count`", "u32"]),
    ] {
        assert_fails(&echo(arguments).await, &parts);
    }
}

#[tokio::test]
async fn an_unknown_argument_is_refused_with_the_nearest_name() {
    assert_fails(
        &echo(json!({ "Targt": "x" })).await,
        &["`Targt`", "did you mean `target`"],
    );
    assert_fails(
        &echo(json!({ "zzz": null })).await,
        &["`zzz`", "target, ttl"],
    );
    let outcome = echo(json!({ "語".repeat(100_000): 1 })).await;
    assert_fails(&outcome, &["target, ttl"]);
    assert!(outcome.text().len() < 300);
}

#[tokio::test]
async fn an_argument_alias_works_unless_it_contradicts_the_argument() {
    assert_eq!(echo(json!({ "hops": 7 })).await.json()["ttl"], 7);
    assert_eq!(echo(json!({ "hops": 7, "ttl": 0 })).await.json()["ttl"], 7);
    assert_eq!(
        echo(json!({ "hops": 7, "ttl": "7" })).await.json()["ttl"],
        7
    );
    assert_fails(
        &echo(json!({ "hops": 7, "ttl": 8 })).await,
        &["`ttl`", "two names"],
    );
}

#[tokio::test]
async fn an_error_does_not_repeat_the_value() {
    for name in ["ttl", "numeric", "mode", "clear", "password"] {
        let outcome = echo(json!({ name: "hunter2" })).await;
        assert_fails(&outcome, &[name]);
        assert!(!outcome.text().contains("hunter2"), "{outcome:?}");
    }
}
