use serde_json::{Value, json};

use crate::fixture::{Client, Project};

async fn names(client: &mut Client, arguments: Value) -> String {
    let result = client.call("search_symbols", arguments).await;
    let results = result["results"]
        .as_array()
        .unwrap_or_else(|| panic!("{result}"));
    let names: Vec<_> = results
        .iter()
        .map(|it| it["full_name"].as_str().unwrap())
        .collect();
    names.join(" ")
}

/// Each case is a query, and all that it finds in `source`.
async fn check(source: &str, key: &str, cases: &[(&str, &str)]) {
    let project = Project::new(&[("a.proto", source)]);
    let mut client = project.client();
    for (given, expected) in cases {
        assert_eq!(
            names(&mut client, json!({ key: given })).await,
            *expected,
            "{given}"
        );
    }
}

#[tokio::test]
async fn a_name_is_found_in_any_case_style_and_in_other_forms_of_its_words() {
    let source = "message HTTPRetryPolicy { optional int32 max_attempts = 1; } enum State { IS_RUNNING = 0; } message Workflow { oneof trigger { bool cron = 1; } }";
    check(
        source,
        "query",
        &[
            ("http_retry_policy", "HTTPRetryPolicy"),
            ("httpretrypolicy", "HTTPRetryPolicy"),
            ("the policies for retries", "HTTPRetryPolicy"),
            ("MAX-ATTEMPTS", "HTTPRetryPolicy.max_attempts"),
            ("maxAttempt", "HTTPRetryPolicy.max_attempts"),
            ("policy attempts", "HTTPRetryPolicy.max_attempts"),
            ("run", "State.IS_RUNNING"),
            ("flow", "Workflow"),
            ("Ｗｏｒｋｆｌｏｗ", "Workflow"),
            ("trigger", "Workflow.cron"),
            ("RetryWorkflow", ""),
        ],
    )
    .await;
}

#[tokio::test]
async fn the_type_of_that_name_comes_first_then_names_then_comments() {
    let source = "// Has a user.\nmessage Team { optional int32 user = 1; }\nmessage UserGroupList {} message UserList {} message User {}";
    check(
        source,
        "query",
        &[("user", "User UserList UserGroupList Team.user Team")],
    )
    .await;
}

#[tokio::test]
async fn japanese_is_found_whatever_its_spelling() {
    let source = "// 本を貸し出します。\nmessage A {}\n// 返却の期限。\nmessage B {}\n// ﾕｰｻﾞの一覧。\nmessage C {}\n// ふりがな\nmessage D {}";
    check(
        source,
        "query",
        &[
            ("貸出", "A"),
            ("本を貸し出す", "A"),
            ("返却期限", "B"),
            ("ユーザー一覧", "C"),
            ("ふりがな", "D"),
            ("予約", ""),
        ],
    )
    .await;
}

#[tokio::test]
async fn orders_to_linters_are_neither_searched_nor_summarized() {
    let project = Project::new(&[(
        "a.proto",
        "// buf:lint:ignore COMMENTS\n// (-- api-linter: core::0140=disabled\n//  aip.dev/not-precedent: kept. --)\n\
         // Optional. A shelf, e.g. the\n// top one. It is wooden.\n// protolint:disable:next\nmessage A { // Or steel.\n}",
    )]);
    let mut client = project.client();
    let result = client
        .call("search_symbols", json!({"query": "steel"}))
        .await;
    assert_eq!(
        result["results"][0]["summary"],
        "Optional. A shelf, e.g. the top one."
    );
    assert_eq!(
        names(&mut client, json!({"query": "precedent ignore disable"})).await,
        ""
    );
}

const ROUTES: &str = r#"package p; import "google/api/annotations.proto"; message M {} service S {
    rpc Get(M) returns (M) { option (google.api.http) = {
        get: "/v1/{name=users/*}" additional_bindings { get: "/v1/orgs/{org}/" "users/{id}" } }; }
    rpc Me(M) returns (M) { option (google.api.http).get = "/v1/users/me"; }
    rpc Edit(M) returns (M) { option (google.api.http) = { post: "/v1/users/{id}" }; }
    rpc Ban(M) returns (M) { option (google.api.http) = { post: "/v1/{name=users/*}:ban" }; }
    rpc File(M) returns (M) { option (google.api.http) = { custom { kind: "HEAD" path: "/files/{path=**}" } }; }
}"#;

#[tokio::test]
async fn a_url_finds_its_rpc_even_without_the_file_that_declares_the_option() {
    check(
        ROUTES,
        "query",
        &[
            ("GET /v1/users/42", "p.S.Get"),
            ("get https://api.example/v1/users/42/?view=full", "p.S.Get"),
            ("GET /v1/users/{user_id}", "p.S.Get"),
            ("GET /v1/orgs/1/users/2", "p.S.Get"),
            ("GET /v1/users/me", "p.S.Me p.S.Get"),
            ("POST /v1/users/42:ban", "p.S.Ban"),
            ("/v1/users/42", "p.S.Get p.S.Edit"),
            ("HEAD /files/a/b/c", "p.S.File"),
            ("POST /p.S/Ban", "p.S.Ban"),
            ("which RPC serves `POST /v1/users/42`?", "p.S.Edit"),
            ("curl -X GET 'http://localhost:8080/v1/users/42'", "p.S.Get"),
            ("ban as in /etc/hosts", "p.S.Ban"),
            ("GET /v1/users/42/posts", ""),
        ],
    )
    .await;
}

#[tokio::test]
async fn a_path_that_is_served_for_other_verbs_says_which() {
    let project = Project::new(&[("a.proto", ROUTES)]);
    let result = project
        .client()
        .call("search_symbols", json!({"query": "DELETE /v1/users/42"}))
        .await;
    assert_eq!(
        result["message"],
        "Found 0 symbols. That path is served only as GET /v1/{name=users/*}, POST /v1/users/{id}"
    );
}

#[tokio::test]
async fn an_option_is_matched_by_parts_of_its_name_and_by_its_value() {
    let source = r#"package p; import "google/protobuf/descriptor.proto";
        extend google.protobuf.FieldOptions { optional int32 unit = 5000; }
        option go_package = "x/y";
        message M {
            optional int32 old = 1 [deprecated = true];
            optional int32 kept = 2 [deprecated = false, (unit) = 3];
            required int32 label = 7;
            optional int32 a = 3 [(google.api.field_behavior) = REQUIRED];
            optional int32 b = 4 [(google.api.field_behavior) = OUTPUT_ONLY];
            optional string c = 5 [(buf.validate.field).string.min_len = 1];
            optional string d = 6 [(buf.validate.field) = {required: true, string: {min_len: 2}}];
        }"#;
    check(
        source,
        "option",
        &[
            ("deprecated", "p.M.old"),
            ("deprecated=false", "p.M.kept"),
            ("(p.unit)", "p.M.kept"),
            ("(google.api.field_behavior)", "p.M.a p.M.b"),
            ("field_behavior = OUTPUT_ONLY", "p.M.b"),
            ("required", "p.M.label p.M.a p.M.d"),
            ("buf.validate", "p.M.c p.M.d"),
            ("string.min_len=2", "p.M.d"),
            ("go_package", "a.proto"),
            ("valid", ""),
            ("()", ""),
        ],
    )
    .await;
}

#[tokio::test]
async fn filters_narrow_a_query_and_bad_ones_never_widen_it() {
    let project = Project::new(&[
        (
            "a.proto",
            "package shop.v1; message User { optional int32 user_id = 1; }",
        ),
        ("b.proto", "package shopping.v1; message User {}"),
    ]);
    let mut client = project.client();
    assert_eq!(
        names(&mut client, json!({"query": "user", "package": "shop"})).await,
        "shop.v1.User shop.v1.User.user_id"
    );
    assert_eq!(
        names(&mut client, json!({"query": "user", "kind": "field"})).await,
        "shop.v1.User.user_id"
    );
    assert_eq!(
        names(&mut client, json!({"package": "v1", "kind": "message"})).await,
        "shop.v1.User shopping.v1.User"
    );
    let many: Vec<_> = (0..33).map(|number| format!("w{number}")).collect();
    for (arguments, cause) in [
        (
            json!({"query": "user", "package": "shp.v1"}),
            "The nearest: shop.v1.",
        ),
        (json!({"query": "?!"}), "no word"),
        (json!({"query": many.join(" ")}), "more than 32 words"),
        (json!({"query": ""}), "`query`"),
    ] {
        let message = client.failure("search_symbols", arguments).await;
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn twenty_come_at_a_time_and_an_edit_is_seen_at_once() {
    let source: String = (0..25)
        .map(|number| format!("message Item{number} {{}}"))
        .collect();
    let project = Project::new(&[("a.proto", &source)]);
    let mut client = project.client();
    let first = client
        .call("search_symbols", json!({"query": "item"}))
        .await;
    assert_eq!((&first["count"], &first["total"]), (&json!(20), &json!(25)));
    let rest = json!({"query": "item", "cursor": first["next_cursor"]});
    assert_eq!(
        names(&mut client, rest).await,
        "Item20 Item21 Item22 Item23 Item24"
    );
    project.write("a.proto", "// An item.\nmessage Other {}");
    assert_eq!(names(&mut client, json!({"query": "item"})).await, "Other");
}
