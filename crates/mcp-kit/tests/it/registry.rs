use std::sync::Arc;

use mcp_kit::{Call, NoArguments, Registry, Reply, Tool, ToolResult, ToolSettings};
use serde_json::{Value, json};

use crate::fixture;
use crate::support::{Fixture, assert_fails, assert_mentions};

fn toolsets(names: &[&str]) -> ToolSettings {
    ToolSettings {
        toolsets: Some(names.iter().map(ToString::to_string).collect()),
        ..ToolSettings::default()
    }
}

async fn listed(fixture: &Fixture) -> String {
    let tools = fixture.client().list_tools().await;
    let names: Vec<_> = tools
        .iter()
        .map(|tool| tool["name"].as_str().unwrap())
        .collect();
    names.join(" ")
}

#[tokio::test]
async fn the_default_toolsets_are_listed_in_registry_order() {
    assert_eq!(
        listed(&Fixture::new()).await,
        "echo wait select inspect fail write"
    );
}

#[tokio::test]
async fn toolsets_replace_the_defaults_and_other_tools_are_refused() {
    let fixture = Fixture::with(&toolsets(&["danger", "manage"]));
    assert_eq!(listed(&fixture).await, "write erase");
    assert_fails(
        &fixture.client().call("Echo", json!({})).await,
        &["`core`", "--toolsets"],
    );
}

#[test]
fn an_unknown_toolset_is_an_error_that_lists_the_valid_ones() {
    let built = fixture::registry().build(Arc::default(), &toolsets(&["core", "admin"]));
    assert_mentions(
        &built.err().unwrap().to_string(),
        &["`admin`", "core, manage, danger"],
    );
}

#[tokio::test]
async fn read_only_hides_and_refuses_writers() {
    let fixture = Fixture::with(&ToolSettings {
        read_only: true,
        ..toolsets(&["core", "manage", "danger"])
    });
    assert_eq!(listed(&fixture).await, "echo wait select inspect fail");
    let outcome = fixture.client().call("write", json!({ "name": "a" })).await;
    assert_fails(&outcome, &["`write`", "--read-only"]);
    assert!(fixture.events().is_empty());
}

#[tokio::test]
async fn annotations_say_whether_a_tool_reads_or_writes() {
    let tools = Fixture::with(&toolsets(&["core", "manage", "danger"]))
        .client()
        .list_tools()
        .await;
    let of = |name: &str| &tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"];
    let writer = |destructive| json!({ "readOnlyHint": false, "destructiveHint": destructive, "openWorldHint": false });
    assert_eq!(
        *of("echo"),
        json!({ "readOnlyHint": true, "openWorldHint": true })
    );
    assert_eq!(
        *of("select"),
        json!({ "readOnlyHint": true, "openWorldHint": false })
    );
    assert_eq!((of("write"), of("erase")), (&writer(false), &writer(true)));
}

#[tokio::test]
async fn an_alias_calls_its_tool() {
    let outcome = Fixture::new()
        .client()
        .call("Echo", json!({ "target": "a" }))
        .await;
    assert_eq!(outcome.json()["target"], "a");
}

#[tokio::test]
async fn an_unknown_tool_is_a_protocol_error_with_the_nearest_name() {
    let response = Fixture::new()
        .client()
        .request("tools/call", json!({ "name": "inspekt" }))
        .await;
    assert_eq!(response["error"]["code"], -32602);
    assert_mentions(
        response["error"]["message"].as_str().unwrap(),
        &["did you mean `inspect`"],
    );
}

#[test]
fn a_wrong_declaration_stops_the_start_even_if_the_tool_is_off() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Untyped {
        anything: Value,
    }
    async fn untyped(_: Arc<()>, _: Call, args: Untyped) -> ToolResult {
        Reply::json(&args.anything)
    }
    async fn plain(_: Arc<()>, _: Call, _: NoArguments) -> ToolResult {
        Ok(Reply::text("ok"))
    }

    for (tool, problem) in [
        (Tool::reads("a", "", untyped), "argument `anything` must be"),
        (Tool::reads("a", "", plain).alias("a"), "`a` is taken"),
        (
            Tool::reads("a", "", plain).zero_is_absent(&["size"]),
            "no argument `size`",
        ),
        (
            Tool::reads("a", "", plain).destructive(),
            "only a tool that writes",
        ),
    ] {
        let registry = Registry::new("test", "0", "").optional_toolset("extra", [tool]);
        let error = registry
            .build(Arc::new(()), &ToolSettings::default())
            .err()
            .unwrap();
        assert_mentions(&error.to_string(), &["tool `a`", problem]);
    }
}
