//! Over HTTP, nothing outside `--project` is read.

use mcp_kit::Transport;
use proto_index::Environment;
use protobuf_mcp::Workspace;
use serde_json::json;

use crate::fixture::{CONFIG, Client, Project};

fn confined() -> (Project, Client) {
    let project = Project::new(&[
        ("api/a.proto", "message A {}"),
        ("../project-secret/s.proto", "enum Secret { S = 0; }"),
        ("../project-secret/settings", "password: hunter2"),
    ]);
    let workspace =
        Workspace::confined(Environment::default(), Some(project.root.clone())).unwrap();
    (project, Client::connect(workspace, Transport::Sse))
}

#[tokio::test]
async fn a_path_outside_is_refused_alike_whether_or_not_it_exists() {
    let (project, mut client) = confined();
    project.link("door", "../project-secret");
    let absolute = project.root.with_file_name("project-secret");
    for tool in [
        "activate_project",
        "onboarding",
        "list_services",
        "get_schema",
    ] {
        for path in [
            "..",
            "../absent",
            "door",
            "door/absent",
            "api/../../project-secret",
            absolute.to_str().unwrap(),
        ] {
            let message = client.failure(tool, json!({"project_path": path})).await;
            assert!(message.contains("it is outside"), "{message}");
        }
    }
    assert!(!absolute.join(CONFIG).exists());
    assert_eq!(
        client
            .call("activate_project", json!({"project_path": "api"}))
            .await["messages"],
        1
    );
}

#[tokio::test]
async fn neither_links_nor_the_config_nor_imports_lead_outside() {
    let (project, mut client) = confined();
    project.link("door", "../project-secret");
    project.link("s.proto", "../project-secret/s.proto");
    let absolute = project.root.with_file_name("project-secret/s.proto");
    let imports = format!(
        "import 's.proto'; import 'door/s.proto'; import '../project-secret/s.proto'; import {absolute:?};"
    );
    project.write(
        "api/a.proto",
        format!("{imports} message A {{ optional Secret s = 1; }}"),
    );
    for settings in [
        "",
        "proto_files: ['**/*.proto', '../*/*.proto', ../project-secret/s.proto]\nimport_paths: [., ../project-secret, door]",
    ] {
        project.write(CONFIG, settings);
        let schema = client.schema().await;
        assert_eq!(
            (schema.names(), &schema.field("A.s")["unresolved"]),
            (vec!["A"], &json!(true))
        );
        assert!(
            schema
                .warnings()
                .iter()
                .any(|warning| warning.contains("it is outside"))
        );
    }
}

#[tokio::test]
async fn a_config_that_is_a_link_to_outside_is_not_read() {
    let (project, mut client) = confined();
    project.link(CONFIG, "../project-secret/settings");
    let message = client.failure("get_schema", json!({})).await;
    assert!(
        message.contains("it is outside") && !message.contains("password"),
        "{message}"
    );
}

#[tokio::test]
async fn a_directory_swapped_for_a_link_after_loading_is_not_followed() {
    let (project, mut client) = confined();
    project.write("sub/s.proto", "message Inside {}");
    assert_eq!(client.schema().await.names(), ["A", "Inside"]);
    std::fs::remove_dir_all(project.root.join("sub")).unwrap();
    project.link("sub", "../project-secret");
    assert_eq!(client.schema().await.names(), ["A"]);
}
