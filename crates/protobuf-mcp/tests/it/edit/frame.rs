//! What every action has in common: its name, its verdict and its reply.

use insta::assert_snapshot;
use mcp_kit::testing::TestClient;
use mcp_kit::{ToolSettings, Transport};
use proto_index::Environment;
use protobuf_mcp::Workspace;
use serde_json::json;

use super::{TOOL, arguments, transcript};
use crate::fixture::{Client, Project};

#[tokio::test]
async fn only_an_exact_name_of_one_own_declaration_is_edited() {
    let files = [
        (
            "a/x.proto",
            "package a;\nmessage Item {\n  optional int32 item_id = 1;\n}\nmessage Twin {}\n",
        ),
        ("a/y.proto", "package a;\nmessage Twin {}\n"),
        (
            "b/x.proto",
            "package b;\nimport 'google/protobuf/any.proto';\nmessage Item {}\n",
        ),
        ("vendor/c/z.proto", "package c;\nmessage Theirs {}\n"),
        ("d/vendor/z.proto", "package d.vendor;\nmessage Ours {}\n"),
    ];
    let names = [
        "Item",
        "a.item",
        "Item.itemId",
        "Itme",
        "Twin",
        "a/y.proto:Twin",
        "a/x.proto:5",
        "a/x.proto:4",
        "Any",
        "Theirs",
        "Ours",
    ];
    assert_snapshot!(transcript(&files, &names.map(|name| ("remove", name, ""))).await);
}

#[tokio::test]
async fn a_broken_project_can_be_edited_and_mended_but_not_made_worse() {
    let files = [
        (
            "a.proto",
            "syntax = 'proto3';\nmessage A {\n  int32 a = 1;\n  int32 b = 1;\n  Gone c = 2;\n}\nmessage Used {}\nmessage Idle {}\n",
        ),
        (
            "b.proto",
            "syntax = 'proto3';\nimport 'a.proto';\nmessage B {\n  Used = 1 used;\n  int32 x = 2\n  int32 y = 3;\n}\nmessage C {\n  Used used = 1;\n}\n",
        ),
    ];
    let calls = [
        ("insert", "A", "option deprecated = true;"),
        ("rename", "A.c", "first"),
        ("insert", "A", "Gone d;"),
        ("replace", "A.c", "Lost c;"),
        ("replace", "A.c", "string c;"),
        ("remove", "A.b", ""),
        ("remove", "Idle", ""),
        ("remove", "Used", ""),
        ("rename", "Used", "Other"),
        ("insert", "B", "int32 z;"),
        ("replace", "B.x", "int64 x;"),
        (
            "replace",
            "B",
            "message B {\n  Used used = 1;\n  int32 x;\n  int32 y;\n}",
        ),
    ];
    assert_snapshot!(transcript(&files, &calls).await);
}

#[tokio::test]
async fn an_error_in_an_importer_counts_and_new_lint_findings_are_listed() {
    let files = [
        ("buf.yaml", "version: v2\n"),
        (
            "a/v1/a.proto",
            "syntax = 'proto3';\npackage a.v1;\nmessage A {\n  int32 Old = 1;\n}\n",
        ),
        (
            "a/v1/b/b.proto",
            "syntax = 'proto3';\npackage a.v1.b;\nimport 'a/v1/a.proto';\nimport 'c.proto';\nmessage B {\n  c.C c = 1;\n  A a = 2;\n}\n",
        ),
        ("c.proto", "syntax = 'proto3';\npackage c;\nmessage C {}\n"),
    ];
    let calls = [
        ("insert", "a.v1.A", "int32 New;"),
        ("insert", "a.proto", "message c {}"),
    ];
    assert_snapshot!(transcript(&files, &calls).await);
}

#[tokio::test]
async fn a_dry_run_gives_the_same_diff_and_writes_nothing() {
    let project = Project::new(&[("a.proto", "message A {}\n")]);
    let mut dry = arguments("insert", "A", "optional int32 a");
    dry["dry_run"] = true.into();
    let tried = project.client().call(TOOL, dry).await;
    assert_eq!(project.read("a.proto"), "message A {}\n");
    assert_eq!(
        tried["diff"],
        project.edit("insert", "A", "optional int32 a").await["diff"]
    );
    assert_eq!(
        project.read("a.proto"),
        "message A {\n  optional int32 a = 1;\n}\n"
    );
}

#[tokio::test]
async fn an_argument_that_the_action_would_ignore_is_refused() {
    let project = Project::new(&[("a.proto", "message A { optional int32 a = 1; }")]);
    for (action, text) in [("remove", "optional int32 a = 1;"), ("insert", "")] {
        assert!(
            project
                .refusal(action, "A", text)
                .await
                .starts_with("Beside name,")
        );
    }
}

#[tokio::test]
async fn the_reply_to_a_wide_rename_is_brief_and_says_what_it_leaves_out() {
    for (max_result_bytes, most) in [(50_000, 12_000), (2_000, 2_000)] {
        let project = Project::new(&[("base.proto", "message Base {}\n")]);
        for number in 0..300 {
            let text = format!(
                "import 'base.proto';\nmessage M{number} {{\n  optional Base base = 1;\n}}\n"
            );
            project.write(&format!("user{number}.proto"), text);
        }
        let settings = ToolSettings {
            max_result_bytes,
            ..ToolSettings::default()
        };
        let workspace = Workspace::new(Environment::default(), Some(project.root.clone()));
        let server = protobuf_mcp::server(workspace, &settings).unwrap();
        let mut client = Client(TestClient::connect_as(&server, Transport::Stdio));

        let result = client.call(TOOL, arguments("rename", "Base", "Root")).await;

        let shown = result["diff"].as_str().unwrap().matches("+++ ").count();
        let message = result["message"].as_str().unwrap();
        assert!(
            message.contains(&format!("leaves out {} of 301 files", 301 - shown)),
            "{message}"
        );
        assert!(message.contains("301 breaking changes ("), "{message}");
        assert!(result.to_string().len() <= most);
        assert!(project.read("user299.proto").contains("Root base"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn edits_of_one_server_at_once_lose_nothing() {
    let project = Project::new(&[("a.proto", "syntax = 'proto3';\nmessage A {}\n")]);
    let workspace = Workspace::new(Environment::default(), Some(project.root.clone()));
    let server = protobuf_mcp::server(workspace, &ToolSettings::default()).unwrap();
    let mut edits = tokio::task::JoinSet::new();
    for number in 0..16 {
        let mut client = Client(TestClient::connect_as(&server, Transport::Stdio));
        let arguments = arguments("insert", "A", &format!("int32 f{number}"));
        edits.spawn(async move { client.call(TOOL, arguments).await });
    }
    assert!(
        edits
            .join_all()
            .await
            .iter()
            .all(|it| it["success"] == true)
    );
    assert_eq!(project.read("a.proto").matches("int32").count(), 16);
    assert_eq!(
        project.client().call("check_project", json!({})).await["total"],
        0
    );
}
