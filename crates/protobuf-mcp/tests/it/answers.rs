//! What the tools say of the example project, and how they filter and page.

use serde_json::{Value, json};

use crate::fixture::{Client, Project, Schema, example_project};

#[tokio::test]
async fn every_tools_schema_is_pinned() {
    let tools = Client::of(&example_project()).0.list_tools().await;
    assert!(serde_json::to_string(&tools).unwrap().len() < 11_000);
    insta::assert_json_snapshot!("tools", tools);
}

#[tokio::test]
async fn the_answers_about_the_example_project_are_pinned() {
    let mut client = Client::of(&example_project());
    insta::assert_json_snapshot!(
        "list_services",
        client.call("list_services", json!({})).await
    );
    insta::assert_json_snapshot!(
        "get_schema",
        client.call("get_schema", json!({"name": "v1.Book"})).await
    );
}

#[tokio::test]
async fn activation_counts_the_projects_own_files_and_types() {
    let root = example_project();
    let expected = json!({
        "success": true, "message": "Project activated successfully", "project_root": root,
        "proto_files": 3, "services": 2, "messages": 9, "enums": 3,
    });
    assert_eq!(
        Client::of(&root)
            .call("activate_project", json!({"project_path": root}))
            .await,
        expected
    );
}

#[tokio::test]
async fn a_name_is_a_substring_in_any_case_and_exact_matches_come_first() {
    let project = Project::new(&[
        (
            "a.proto",
            "package a; message UserList {} message SuperUser { message USER {} } message User { map<int32, int32> user = 1; }",
        ),
        (
            "b.proto",
            "message Other {} message User {} enum UserKind { K = 0; } service Users {}",
        ),
    ]);
    let mut client = project.client();
    let mut names = async |arguments| {
        Schema(client.call("get_schema", arguments).await)
            .names()
            .join(" ")
    };
    assert_eq!(
        names(json!({"name": "User"})).await,
        "User a.User a.SuperUser.USER a.UserList a.SuperUser Users UserKind"
    );
    assert_eq!(names(json!({"name": ".A.user"})).await, "a.User a.UserList");
    assert_eq!(
        names(json!({"name": "user", "type": "enum"})).await,
        "UserKind"
    );
    assert_eq!(names(json!({"name": "users", "limit": 1})).await, "Users");
    assert_eq!(names(json!({"name": "Other\nUser"})).await, "");
}

#[tokio::test]
async fn no_match_still_has_all_three_lists() {
    let result = Client::of(&example_project())
        .call("get_schema", json!({"name": "存在しない"}))
        .await;
    let expected = json!({
        "success": true, "message": "Retrieved schema information: 0 messages, 0 services, 0 enums",
        "schema": {"messages": [], "services": [], "enums": []}, "count": 0, "total": 0,
    });
    assert_eq!(result, expected);
}

#[tokio::test]
async fn a_wrong_type_is_refused_and_does_not_widen_the_query() {
    let message = Client::of(&example_project())
        .failure("get_schema", json!({"type": "mesage"}))
        .await;
    assert!(
        message.contains("`type`") && message.contains("message"),
        "{message}"
    );
}

async fn pages(client: &mut Client, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    while pages.len() < 100 {
        let outcome = client.0.call(tool, arguments.clone()).await;
        assert!(!outcome.is_error && outcome.text().len() <= 50_000);
        let page = outcome.json();
        arguments["cursor"] = page["next_cursor"].clone();
        pages.push(page);
        if arguments["cursor"].is_null() {
            return pages;
        }
    }
    panic!("the cursor never ends");
}

#[tokio::test]
async fn pages_hold_every_item_once_while_the_totals_cover_all() {
    let source: String = (0..1000)
        .map(|n| format!("message M{n} {{ optional int32 a = 1; }} service S{n} {{}}\n"))
        .collect();
    let project = Project::new(&[("a.proto", &source)]);
    let mut client = project.client();

    let mut names = Vec::new();
    for page in pages(&mut client, "get_schema", json!({})).await {
        assert_eq!(
            page["message"],
            "Retrieved schema information: 1000 messages, 1000 services, 0 enums"
        );
        let page = Schema(page);
        assert_eq!(
            (&page.0["count"], &page.0["total"]),
            (&json!(page.names().len()), &json!(2000))
        );
        names.extend(page.names().into_iter().map(str::to_owned));
    }
    let expected = ["M", "S"]
        .iter()
        .flat_map(|kind| (0..1000).map(move |n| format!("{kind}{n}")));
    assert_eq!(names, expected.collect::<Vec<_>>());

    let pages = pages(&mut client, "list_services", json!({"limit": 400})).await;
    assert_eq!(
        pages
            .iter()
            .map(|page| page["count"].clone())
            .collect::<Value>(),
        json!([400, 400, 200])
    );
    assert_eq!(pages[2]["message"], "Found 1000 services");
}

#[tokio::test]
async fn an_enum_too_large_for_a_page_says_so_and_goes_on_in_the_next() {
    let values: String = (0..3000).map(|n| format!("VALUE_{n} = {n};")).collect();
    let project = Project::new(&[("a.proto", &format!("enum Large {{ {values} }}"))]);
    let mut numbers = Vec::new();
    for page in pages(&mut project.client(), "get_schema", json!({})).await {
        let part = &page["schema"]["enums"][0];
        assert!(part["truncated"].as_str().unwrap().ends_with("of 3000"));
        numbers.extend(
            part["values"]
                .as_array()
                .unwrap()
                .iter()
                .map(|value| value["number"].as_i64().unwrap()),
        );
    }
    assert_eq!(numbers, (0..3000).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_type_that_is_not_imported_is_shown_as_written_with_a_warning_on_its_page_only() {
    let project = Project::new(&[
        (
            "a.proto",
            "syntax = 'proto3'; message A {} message B { p.Hidden hidden = 1 [(typo) = 1]; }",
        ),
        ("p.proto", "package p; message Hidden {}"),
    ]);
    let schema = project.schema().await;
    assert_eq!(
        (
            &schema.field("B.hidden")["type_name"],
            &schema.field("B.hidden")["unresolved"]
        ),
        (&json!("p.Hidden"), &json!(true))
    );
    schema.assert_warns("shown as written: p.Hidden (in a.proto), (typo) (in a.proto)");
    Schema(
        project
            .client()
            .call("get_schema", json!({"limit": 1}))
            .await,
    )
    .assert_clean(&["A"]);
}
