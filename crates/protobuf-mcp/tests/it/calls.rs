//! Which servers offer the toolset `call`. The calls themselves are tested against real servers.

use mcp_kit::ToolSettings;
use mcp_kit::testing::TestClient;
use proto_index::Environment;
use protobuf_mcp::{Workspace, server};

use crate::fixture::example_project;

async fn offered(workspace: Workspace, settings: ToolSettings) -> Vec<&'static str> {
    let mut client = TestClient::connect(&server(workspace, &settings).unwrap());
    let tools = client.list_tools().await;
    let is_listed = |name: &&str| tools.iter().any(|it| it["name"] == *name);
    (["call_rpc", "compare_server"].into_iter().filter(is_listed)).collect()
}

#[tokio::test]
async fn calls_are_on_over_stdio_off_over_http_and_absent_when_read_only() {
    let stdio = || Workspace::new(Environment::default(), None);
    let http = || Workspace::confined(Environment::default(), Some(example_project())).unwrap();
    let (default, both) = (ToolSettings::default, ["call_rpc", "compare_server"]);
    assert_eq!(offered(stdio(), default()).await, both);
    assert!(offered(http(), default()).await.is_empty());
    let named = ToolSettings {
        toolsets: Some(vec!["call".into()]),
        ..default()
    };
    assert_eq!(offered(http(), named).await, both);
    let read_only = ToolSettings {
        read_only: true,
        ..default()
    };
    assert_eq!(offered(stdio(), read_only).await, ["compare_server"]);
}
