//! Projects as people keep them.

use serde_json::json;

use crate::fixture::{CONFIG, Project};

const CLEAN: &str = "syntax = \"proto3\";\npackage p;\n\n// 表示名\n// second\nmessage A {\n  string name = 1; /* one\n   * two */\n}\n";

/// `表示名`, whose first character ends in the byte of a backslash.
const SHIFT_JIS: &[u8] = b"\x95\x5c\x8e\xa6\x96\xbc";

fn in_shift_jis() -> Vec<u8> {
    let (before, after) = CLEAN.split_once("表示名").unwrap();
    [before.as_bytes(), SHIFT_JIS, after.as_bytes()].concat()
}

#[tokio::test]
async fn a_bom_crlf_or_utf16_gives_the_same_answer_as_the_clean_file() {
    let project = Project::new(&[("a.proto", CLEAN)]);
    let clean = project.schema().await;
    assert_eq!(clean.item("p.A")["description"], "表示名\n second");
    let windows = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    for bytes in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
    ] {
        project.write("a.proto", bytes);
        assert_eq!(project.schema().await, clean);
    }
}

#[tokio::test]
async fn shift_jis_keeps_the_declarations_and_with_the_encoding_key_the_comments_too() {
    let project = Project::new(&[("a.proto", CLEAN)]);
    let mut client = project.client();
    let clean = client.schema().await;

    project.write("a.proto", in_shift_jis());
    let garbled = client.schema().await;
    assert_eq!(garbled.item("p.A")["fields"], clean.item("p.A")["fields"]);
    garbled.assert_warns("a.proto: not valid UTF-8, so comments are garbled; set `encoding`");

    project.write(CONFIG, "proto_files: ['*.proto']\nencoding: Shift_JIS");
    assert_eq!(client.schema().await, clean);
}

#[tokio::test]
async fn lines_that_end_in_cr_alone_are_named_as_why_declarations_are_missing() {
    let project = Project::new(&[("a.proto", &CLEAN.replace('\n', "\r"))]);
    let schema = project.schema().await;
    schema.assert_warns("a.proto: lines end in CR alone");

    project.write("a.proto", "message A {}\rmessage B {}\r");
    project.schema().await.assert_clean(&["A", "B"]);
}

#[tokio::test]
async fn a_file_with_no_syntax_line_is_proto2() {
    let schema = Project::new(&[(
        "a.proto",
        "message A { required int32 a = 1; optional string b = 2 [default = 'x']; }",
    )])
    .schema()
    .await;
    schema.assert_clean(&["A"]);
    assert_eq!(
        (
            &schema.field("A.a")["required"],
            &schema.field("A.a")["optional"]
        ),
        (&json!(true), &json!(true))
    );
    assert_eq!(schema.field("A.b")["default"], "x");
}

#[tokio::test]
async fn without_its_dependency_a_project_has_full_answers_options_as_written_and_one_warning() {
    let source = r#"syntax = "proto3"; package p; import "rules/rules.proto"; import "other/dep.proto";
        message A {
          string id = 1 [(rules.rules).string = { in: ["a,b", "c;d"], min_len: 1; x < y: -2.5 > [p.ext]: ON; r: 1 r: 2 }];
          other.Thing thing = 2;
        }"#;
    let schema = Project::new(&[
        ("a.proto", source),
        ("b.proto", "import 'rules/rules.proto';"),
    ])
    .schema()
    .await;
    let value =
        json!({"in": ["a,b", "c;d"], "min_len": 1, "x": {"y": -2.5}, "[p.ext]": "ON", "r": [1, 2]});
    assert_eq!(
        schema.field("p.A.id")["options"],
        json!([{"name": "(rules.rules).string", "value": value}])
    );
    assert_eq!(schema.field("p.A.thing")["type_name"], "other.Thing");
    schema.assert_warns(
        "import not found: rules/rules.proto (in 2 files), other/dep.proto (in a.proto)",
    );
}

#[tokio::test]
async fn copies_under_node_modules_and_vendor_are_neither_listed_nor_complained_about() {
    let copy = "package p; import 'absent.proto'; message A { broken }";
    let project = Project::new(&[
        ("api/a.proto", "package p; message A {}"),
        ("node_modules/x/api/a.proto", copy),
        ("vendor/example.com/x/api/a.proto", copy),
        ("vendor/one/dep.proto", "package dep; message D {}"),
        ("vendor/two/dep.proto", "package dep; message D {}"),
    ]);
    for (path, settings) in [
        ("README", ""),
        ("buf.yaml", "version: v2"),
        (CONFIG, "proto_files:\n  - **/*.proto"),
    ] {
        project.write(path, settings);
        let schema = project.schema().await;
        schema.assert_clean(&["p.A", "dep.D"]);
        assert_eq!(schema.item("p.A")["file"], "api/a.proto");
    }
}

#[tokio::test]
async fn a_tree_of_links_with_a_loop_gives_each_real_file_once() {
    let project = Project::new(&[
        ("src/money.proto", "package m; message Money {}"),
        (
            "app/order.proto",
            "import 'acme/money.proto'; message Order { optional m.Money total = 1; }",
        ),
    ]);
    project.link("include/acme", "../src");
    project.link("include/loop", "..");
    project.link("include/itself", "itself");
    project.link("src/sibling", "../app");
    project.link("app/sibling", "../src");
    project.link("alias.proto", "app/order.proto");
    for (path, settings) in [
        ("README", ""),
        (
            CONFIG,
            "proto_files: ['**/*.proto']\nimport_paths: [include]",
        ),
    ] {
        project.write(path, settings);
        let schema = project.schema().await;
        schema.assert_clean(&["Order", "m.Money"]);
        assert_eq!(
            (
                &schema.item("m.Money")["file"],
                &schema.item("m.Money")["path"]
            ),
            (&json!("acme/money.proto"), &json!("src/money.proto"))
        );
    }
}

#[tokio::test]
async fn a_file_with_two_names_is_one_file() {
    let project = Project::new(&[
        (
            CONFIG,
            "proto_files: ['proto/**/*.proto', '**/*.proto']\nimport_paths: ['.', 'proto']",
        ),
        ("proto/shared.proto", "message Shared {}"),
        (
            "proto/a.proto",
            "import 'proto/shared.proto'; message A { optional Shared s = 1; }",
        ),
        (
            "proto/b.proto",
            "import 'proto/shared.proto'; import 'shared.proto'; message B { optional Shared s = 1; }",
        ),
    ]);
    let schema = project.schema().await;
    schema.assert_clean(&["A", "B", "Shared"]);
    assert_eq!(
        (
            &schema.item("Shared")["file"],
            schema.item("Shared").get("path")
        ),
        (&json!("proto/shared.proto"), None)
    );
    assert_eq!(
        (&schema.item("A")["file"], &schema.item("A")["path"]),
        (&json!("a.proto"), &json!("proto/a.proto"))
    );
}

#[tokio::test]
async fn a_missing_brace_or_semicolon_does_not_hide_later_services() {
    let whole = "package p;\nmessage A {\n  optional int32 a = 1;\n}\nmessage B {\n}\nservice S {\n  rpc M(A) returns (B);\n}\n";
    for (broken, warning) in [
        (
            whole.replacen("1;\n}", "1;\n", 1),
            "a.proto:2:11: syntax error: this `{` has no closing `}`",
        ),
        (
            whole.replacen("1;", "1", 1),
            "a.proto:4:1: syntax error: expected `;`, found `}`",
        ),
    ] {
        let schema = Project::new(&[("a.proto", &broken)]).schema().await;
        assert_eq!(schema.names(), ["p.A", "p.B", "p.S"]);
        assert_eq!(schema.item("p.S")["methods"][0]["output_type"], "p.B");
        schema.assert_warns(warning);
    }
}

#[tokio::test]
async fn a_comment_after_an_rpcs_braces_describes_that_rpc() {
    let source = "message M {}\nservice S {\n  rpc A(M) returns (M) {} // first\n  rpc B(M) returns (M) {}\n}";
    let result = Project::new(&[("a.proto", source)])
        .client()
        .call("list_services", json!({}))
        .await;
    let methods = &result["services"][0]["methods"];
    assert_eq!(
        (&methods[0]["description"], &methods[1]["description"]),
        (&json!("first"), &json!(""))
    );
}

#[tokio::test]
async fn field_presence_set_on_the_file_is_inherited_by_optional() {
    let source = "edition = '2023'; option features.field_presence = IMPLICIT;
        message A { message B { int32 inherited = 1; int32 own = 2 [features.field_presence = EXPLICIT]; A message = 3; } }";
    let schema = Project::new(&[("a.proto", source)]).schema().await;
    assert_eq!(
        ["inherited", "own", "message"]
            .map(|name| schema.field(&format!("A.B.{name}"))["optional"].clone()),
        [false, true, true]
    );
}

#[tokio::test]
async fn a_type_resolves_as_a_map_value_in_a_stream_and_by_its_qualified_name() {
    let source = "syntax = 'proto3'; package p.v1; message T {} message A { map<string, T> by_name = 1; v1.T partly = 2; .p.v1.T fully = 3; }
        service S { rpc M(stream T) returns (stream p.v1.T); }";
    let schema = Project::new(&[("a.proto", source)]).schema().await;
    let method = &schema.item("p.v1.S")["methods"][0];
    let names = [
        &schema.field("p.v1.A.by_name")["map"]["value"],
        &schema.field("p.v1.A.partly")["type_name"],
        &schema.field("p.v1.A.fully")["type_name"],
        &method["input_type"],
        &method["output_type"],
    ];
    assert_eq!(names, ["p.v1.T"; 5]);
}

#[tokio::test]
async fn a_later_edition_is_read_with_a_warning() {
    let schema = Project::new(&[("a.proto", "edition = '2026'; message A { int32 a = 1; }")])
        .schema()
        .await;
    assert_eq!(schema.field("A.a")["optional"], true);
    schema.assert_warns("a.proto: an edition after 2024 is read with the features of 2024");
}

#[tokio::test]
async fn an_import_cycle_still_answers() {
    let project = Project::new(&[
        (
            "a.proto",
            "import public 'b.proto'; message A { optional B b = 1; }",
        ),
        (
            "b.proto",
            "import public 'a.proto'; import 'b.proto'; message B { optional A a = 1; }",
        ),
    ]);
    project.schema().await.assert_clean(&["A", "B"]);
}
