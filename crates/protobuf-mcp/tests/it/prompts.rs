//! Prompts, the resource template and completion.

use mcp_kit::testing::TestClient;
use mcp_kit::{ToolSettings, Transport};
use proto_index::Environment;
use protobuf_mcp::Workspace;
use serde_json::{Value, json};

use crate::fixture::{Client, example_project};

fn completion(typed: &str) -> Value {
    json!({"ref": {"type": "ref/resource", "uri": "proto://symbol/{name}"}, "argument": {"name": "name", "value": typed}})
}

#[tokio::test]
async fn the_prompts_and_the_template_are_pinned() {
    let Client(mut client) = Client::of(&example_project());
    let mut results = Vec::new();
    for (method, params) in [
        ("prompts/list", json!({})),
        ("prompts/get", json!({"name": "onboarding"})),
        (
            "prompts/get",
            json!({"name": "review_schema_change", "arguments": {"against": "main", "name": "Bo\"ok"}}),
        ),
        (
            "prompts/get",
            json!({"name": "change_schema", "arguments": {"change": "Rename Book to Title.", "name": "Book"}}),
        ),
        (
            "prompts/get",
            json!({"name": "debug_rpc", "arguments": {"name": "GetBook", "address": "localhost:50051"}}),
        ),
        ("resources/templates/list", json!({})),
    ] {
        results.push(client.request(method, params).await["result"].take());
    }
    insta::assert_json_snapshot!("prompts", results);
}

#[tokio::test]
async fn a_resource_is_what_describe_symbol_says() {
    let mut client = Client::of(&example_project());
    let uri = "proto://symbol/library%2Fv1%2Floan.proto";
    let read = client
        .0
        .request("resources/read", json!({"uri": uri}))
        .await;
    let text = client
        .describe(json!({"name": "library/v1/loan.proto"}))
        .await;
    assert_eq!(
        read["result"]["contents"],
        json!([{"uri": uri, "mimeType": "text/plain", "text": text}])
    );
}

#[tokio::test]
async fn a_wrong_name_is_an_error_that_offers_the_right_one() {
    let Client(mut client) = Client::of(&example_project());
    for (method, params, code, hint) in [
        (
            "resources/read",
            json!({"uri": "proto://symbol/Bok"}),
            -32002,
            "library.v1.Book",
        ),
        (
            "resources/read",
            json!({"uri": "file:///a.proto"}),
            -32002,
            "no resource template",
        ),
        (
            "prompts/get",
            json!({"name": "onbording"}),
            -32602,
            "`onboarding`",
        ),
        (
            "prompts/get",
            json!({"name": "onboarding", "arguments": {"nmae": "A"}}),
            -32602,
            "`name`",
        ),
    ] {
        let error = client.request(method, params).await["error"].take();
        assert!(
            error["code"] == code && error["message"].as_str().unwrap().contains(hint),
            "{error}"
        );
    }
}

#[tokio::test]
async fn names_complete_from_the_project_that_the_connection_activated() {
    let mut client = Client::connect(
        Workspace::new(Environment::default(), None),
        Transport::Stdio,
    );
    let none = client
        .0
        .request("completion/complete", completion("loan"))
        .await;
    assert_eq!(none["result"]["completion"]["values"], json!([]));
    client
        .call(
            "activate_project",
            json!({"project_path": example_project()}),
        )
        .await;
    let some = client
        .0
        .request("completion/complete", completion("LoanService."))
        .await;
    let values = [
        "library.v1.LoanService.BorrowBook",
        "library.v1.LoanService.ReturnBook",
    ];
    assert_eq!(
        some["result"]["completion"],
        json!({"values": values, "total": 2, "hasMore": false})
    );
}

#[tokio::test]
async fn what_needs_a_tool_that_is_off_is_not_offered() {
    let settings = ToolSettings {
        toolsets: Some(vec!["core".into()]),
        ..ToolSettings::default()
    };
    let server = protobuf_mcp::server(
        Workspace::new(Environment::default(), Some(example_project())),
        &settings,
    );
    let mut client = TestClient::connect(&server.unwrap());
    assert_eq!(
        client.request("prompts/list", json!({})).await["result"]["prompts"],
        json!([])
    );
    let read = client
        .request("resources/read", json!({"uri": "proto://symbol/Book"}))
        .await;
    assert_eq!(read["error"]["code"], -32002);
}
