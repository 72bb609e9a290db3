//! Which project a call is about.

use mcp_kit::testing::TestClient;
use mcp_kit::{ToolSettings, Transport};
use proto_index::Environment;
use protobuf_mcp::Workspace;
use serde_json::json;

use crate::fixture::{Client, Project, Schema};

const NO_PROJECT: &str = "No project activated. Use activate_project first.";

fn without_default(transport: Transport) -> Client {
    Client::connect(Workspace::new(Environment::default(), None), transport)
}

#[tokio::test]
async fn the_calls_own_path_beats_the_active_project_which_beats_the_default() {
    let [default, active, own] = ["Default", "Active", "Own"]
        .map(|name| Project::new(&[("a.proto", &format!("message {name} {{}}"))]));
    let mut client = default.client();
    client.schema().await.assert_clean(&["Default"]);
    client
        .call("activate_project", json!({"project_path": active.root}))
        .await;
    Schema(
        client
            .call("get_schema", json!({"project_path": own.root}))
            .await,
    )
    .assert_clean(&["Own"]);
    client.schema().await.assert_clean(&["Active"]);
}

#[tokio::test]
async fn a_failed_activation_names_its_cause_and_leaves_the_earlier_project_active() {
    let project = Project::new(&[("a.proto", "message A {}"), ("../empty/README", "")]);
    let mut client = without_default(Transport::Stdio);
    assert_eq!(client.failure("get_schema", json!({})).await, NO_PROJECT);
    client
        .call("activate_project", json!({"project_path": project.root}))
        .await;
    for (path, cause) in [
        ("absent", "absent: it does not exist"),
        ("a.proto", "it is not a directory"),
        ("../empty", "run onboarding"),
    ] {
        let message = client
            .failure(
                "activate_project",
                json!({"project_path": project.root.join(path)}),
            )
            .await;
        assert!(message.contains(cause), "{message}");
        client.schema().await.assert_clean(&["A"]);
    }
}

#[tokio::test]
async fn one_connections_project_is_not_anothers() {
    let project = Project::new(&[("a.proto", "message A {}")]);
    let server = protobuf_mcp::server(
        Workspace::new(Environment::default(), None),
        &ToolSettings::default(),
    )
    .unwrap();
    let [mut first, mut second] =
        [(); 2].map(|()| Client(TestClient::connect_as(&server, Transport::Sse)));
    first
        .call("activate_project", json!({"project_path": project.root}))
        .await;
    first.schema().await.assert_clean(&["A"]);
    assert_eq!(second.failure("get_schema", json!({})).await, NO_PROJECT);
}

#[tokio::test]
async fn on_the_stateless_transport_activation_only_checks_and_says_to_pass_the_path() {
    let project = Project::new(&[("a.proto", "message A {}")]);
    let mut client = without_default(Transport::Stream);
    let result = client
        .call("activate_project", json!({"project_path": project.root}))
        .await;
    assert_eq!(result["messages"], 1);
    assert!(
        result["message"]
            .as_str()
            .unwrap()
            .contains("pass project_path")
    );
    assert_eq!(client.failure("get_schema", json!({})).await, NO_PROJECT);
}
