//! The answers of `find_breaking_changes`. That its rules are buf's is shown in `tests/protobuf`.

mod cautions;

use serde_json::{Value, json};

use crate::fixture::Project;

pub(crate) const TOOL: &str = "find_breaking_changes";

const SHOP: &str = "syntax = 'proto3';
package shop;
option go_package = 'shop';
message Order {
  string id = 1;
  Item item = 2;
  State state = 3;
}
message Item {
  int32 count = 1;
  string title = 2;
}
enum State {
  OPEN = 0;
  PAID = 1;
}
service Shop {
  rpc Place(Order) returns (Order);
  rpc Stock(Item) returns (Item);
}
";

/// Each change as `RULE full_name`.
pub(crate) fn changes(result: &Value) -> Vec<String> {
    let changes = result["changes"].as_array();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    (changes.unwrap_or_else(|| panic!("{result}")).iter())
        .map(|it| format!("{} {}", text(&it["rule"]), text(&it["full_name"])))
        .collect()
}

#[track_caller]
pub(crate) fn assert_incomplete(result: &Value, warning: &str) {
    assert!(
        result["message"].as_str().unwrap().contains("incomplete"),
        "{result}"
    );
    assert_eq!(result["incomplete"], true);
    assert!(result["warnings"].to_string().contains(warning), "{result}");
}

async fn compare_files(files: &[(&str, &str)], level: &str) -> Value {
    let arguments = json!({"against_dir": "../old", "level": level});
    Project::new(files).client().call(TOOL, arguments).await
}

async fn compare(old: &str, new: &str, level: &str) -> Value {
    compare_files(&[("../old/shop.proto", old), ("shop.proto", new)], level).await
}

#[tokio::test]
async fn a_change_has_its_least_strict_level_its_place_and_the_rpcs_that_it_reaches() {
    let edited = (SHOP.replace("int32 count", "int64 count"))
        .replace("  PAID = 1;\n", "")
        .replace("'shop';", "'store';")
        .replace("string id", "optional string id");
    for level in ["wire", "json", "source"] {
        let result = compare(SHOP, &edited, level).await;
        insta::assert_snapshot!(level, serde_json::to_string_pretty(&result).unwrap());
    }
}

#[tokio::test]
async fn a_name_or_number_with_two_meanings_leaves_the_comparison_incomplete() {
    let earlier = SHOP.replace("title = 2;", "title = 2; reserved 3;");
    for added in ["bytes photo = 2;", "bytes photo = 3;", "bytes title = 4;"] {
        let edited = earlier.replace("reserved 3;", &format!("reserved 3; {added}"));
        assert_incomplete(
            &compare(&earlier, &edited, "json").await,
            "explains: shop.proto:11",
        );
    }
}

#[tokio::test]
async fn among_many_edited_files_only_their_own_reused_numbers_are_named() {
    let reused = "message M { optional bool a = 1; optional bool b = 1; }";
    let project = Project::new(&[("../old/same.proto", reused), ("same.proto", reused)]);
    for number in 0..40 {
        let (path, head) = (format!("{number}.proto"), format!("package p{number};"));
        project.write(&format!("../old/{path}"), &head);
        project.write(&path, head + if number == 7 { reused } else { " " });
    }
    let result = project
        .client()
        .call(TOOL, json!({"against_dir": "../old"}))
        .await;
    assert_incomplete(&result, "explains: 7.proto:1\"");
}

#[tokio::test]
async fn a_missing_import_is_named_only_if_a_type_that_is_compared_is_not_defined() {
    let (earlier, edited) = (
        "import 'a.proto'; message M {}",
        "import 'b.proto'; message M {}",
    );
    assert_eq!(
        compare(earlier, edited, "json").await["warnings"],
        Value::Null
    );

    let earlier = "import 'a.proto'; message M { optional A a = 1; }";
    let result = compare(earlier, &format!("{earlier} message N {{}}"), "json").await;
    assert_incomplete(&result, "import not found: a.proto");
}

#[tokio::test]
async fn the_next_page_skips_no_change_after_those_of_the_first_are_mended() {
    let edited = SHOP.replace("int32 count", "bytes count");
    let project = Project::new(&[
        ("../old/shop.proto", SHOP),
        ("shop.proto", &edited.replace("string id", "int32 id")),
    ]);
    let (mut client, mut arguments) = (
        project.client(),
        json!({"against_dir": "../old", "limit": 1}),
    );
    arguments["cursor"] = client.call(TOOL, arguments.clone()).await["next_cursor"].take();
    project.write("shop.proto", edited);
    assert_eq!(
        changes(&client.call(TOOL, arguments).await),
        ["FIELD_WIRE_JSON_COMPATIBLE_TYPE shop.Item.count"]
    );
}

#[tokio::test]
async fn a_bom_and_crlf_change_nothing() {
    let edited = SHOP.replace("title", "name");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let expected = compare(SHOP, &edited, "source").await;
    assert_eq!(expected["total"], 2);
    assert_eq!(compare(SHOP, &windows(&edited), "source").await, expected);
    assert_eq!(compare(&windows(SHOP), &edited, "source").await, expected);
}

#[tokio::test]
async fn a_deleted_rpc_is_a_warning_at_the_levels_that_allow_it() {
    let edited = SHOP.replace("  rpc Stock(Item) returns (Item);\n", "");
    let result = compare(SHOP, &edited, "json").await;
    assert_eq!(
        result["message"],
        "Found 0 breaking changes at level json against ../old, and 1 more at level source"
    );
    assert!(
        result["warnings"][0]
            .as_str()
            .unwrap()
            .ends_with(": shop.Shop.Stock")
    );

    let result = compare(SHOP, &edited, "source").await;
    assert_eq!(result["changes"][0]["affects"], json!(["shop.Shop.Stock"]));
    assert_eq!(result["warnings"], Value::Null);
}

#[tokio::test]
async fn changes_are_paged_and_a_long_list_of_rpcs_is_cut() {
    let methods: String = (0..9)
        .map(|n| format!("rpc R{n}(M) returns (M);"))
        .collect();
    let schema = |kind| {
        format!(
            "message M {{ optional {kind} a = 1; optional {kind} b = 2; }} service S {{ {methods} }}"
        )
    };
    let project = Project::new(&[
        ("../old/a.proto", &schema("int32")),
        ("a.proto", &schema("float")),
    ]);
    let mut client = project.client();
    let first = client
        .call(TOOL, json!({"against_dir": "../old", "limit": 1}))
        .await;
    assert_eq!((&first["count"], &first["total"]), (&json!(1), &json!(2)));
    assert_eq!(
        first["changes"][0]["affects"],
        json!(["S.R0", "S.R1", "S.R2", "S.R3", "S.R4"])
    );
    assert_eq!(first["changes"][0]["affects_total"], 9);
    let second = client
        .call(
            TOOL,
            json!({"against_dir": "../old", "cursor": first["next_cursor"]}),
        )
        .await;
    assert_eq!(changes(&second), ["FIELD_WIRE_JSON_COMPATIBLE_TYPE M.b"]);
}

#[tokio::test]
async fn a_syntax_error_hides_only_the_declaration_that_it_is_in() {
    let edited = SHOP
        .replace("Item item = 2;", "Item item =")
        .replace("  string title = 2;\n", "");
    let result = compare(SHOP, &edited, "source").await;
    assert_eq!(changes(&result), ["FIELD_NO_DELETE shop.Item.title"]);
    assert_incomplete(&result, "shop.proto:7:3: syntax error");
}

#[tokio::test]
async fn no_syntax_error_in_either_version_is_taken_for_a_change() {
    let project = Project::new(&[]);
    let user =
        "syntax = 'proto3'; import 'shop.proto'; message U { shop.State s = 1; shop.Item i = 2; }";
    project.write("user.proto", user);
    project.write("../old/user.proto", user);
    let mut client = project.client();
    let places = SHOP
        .match_indices([' ', '\n', ';', '{', '}'])
        .map(|(at, _)| at);
    let mut broken_versions = 0;
    for (at, junk) in
        places.flat_map(|at| ["", "}", "{", "/*", "'", "\n<<<<<<< HEAD\n"].map(|junk| (at, junk)))
    {
        let broken = format!("{}{junk}{}", &SHOP[..at], &SHOP[at + 1..]);
        for (old, new) in [(SHOP, broken.as_str()), (&broken, SHOP)] {
            project.write("../old/shop.proto", old);
            project.write("shop.proto", new);
            let result = client
                .call(TOOL, json!({"against_dir": "../old", "level": "source"}))
                .await;
            if result["warnings"].to_string().contains("syntax error") {
                assert_eq!(changes(&result), [""; 0], "{broken}");
                assert_incomplete(&result, "only partly compared");
                broken_versions += 1;
            }
        }
    }
    assert!(broken_versions > 500, "{broken_versions}");
}

#[tokio::test]
async fn types_of_a_missing_dependency_are_compared_by_name() {
    let schema = |b| {
        format!("syntax = 'proto3'; import 'dep.proto'; message M {{ dep.Kind a = 1; {b} b = 2; }}")
    };
    let (old, new) = (schema("dep.Money"), schema("dep.Price"));
    let dependency = "syntax = 'proto3'; package dep; enum Kind { A = 0; } message Money {}";
    let files = [
        ("a.proto", new.as_str()),
        ("../old/a.proto", &old),
        ("../old/.protobuf-mcp.yml", "proto_files: [a.proto]"),
        ("../old/dep.proto", dependency),
    ];
    for files in [&files[..2], &files] {
        let result = compare_files(files, "source").await;
        assert_eq!(changes(&result), ["FIELD_SAME_TYPE M.b"]);
        assert_incomplete(&result, "compared by name only: dep.Kind");
    }
}

#[tokio::test]
async fn a_type_that_is_deleted_but_still_used_is_not_passed_as_harmless() {
    let edited = SHOP.replace("message Item", "message Article");
    let result = compare(SHOP, &edited, "wire").await;
    assert_incomplete(&result, "compared by name only: Item");
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_not_taken_for_deleted() {
    let project = Project::new(&[
        ("../old/shop.proto", SHOP),
        ("../old/buf.yaml", ""),
        ("buf.yaml", ""),
    ]);
    let file = std::fs::File::create(project.root.join("shop.proto")).unwrap();
    file.set_len(proto_index::MAX_FILE_BYTES + 1).unwrap();
    let result = project
        .client()
        .call(TOOL, json!({"against_dir": "../old", "level": "source"}))
        .await;
    assert_eq!(result["total"], 0);
    assert_incomplete(&result, "not compared: shop.proto");
}

#[tokio::test]
async fn copies_of_a_name_are_each_compared_with_their_own_earlier_version() {
    let files = [
        (
            "../old/a/x.proto",
            "message Request { optional int32 a = 1; }",
        ),
        (
            "../old/b/x.proto",
            "message Request { optional string b = 1; }",
        ),
        ("a/x.proto", ""),
        (
            "b/x.proto",
            "message Request { optional string b = 1; optional int32 c = 2; }",
        ),
    ];
    assert_eq!(
        changes(&compare_files(&files, "source").await),
        ["MESSAGE_NO_DELETE Request"]
    );
}

#[tokio::test]
async fn one_version_may_lie_within_the_other() {
    let edited = SHOP.replace("  string title = 2;\n", "");
    let expected = ["FIELD_NO_DELETE shop.Item.title"];
    let project = Project::new(&[("old/shop.proto", SHOP), ("shop.proto", &edited)]);
    let arguments = json!({"against_dir": "old", "level": "source"});
    assert_eq!(
        changes(&project.client().call(TOOL, arguments).await),
        expected
    );

    let project = Project::new(&[("../shop.proto", SHOP), ("shop.proto", &edited)]);
    let arguments = json!({"against_dir": "..", "level": "source"});
    assert_eq!(
        changes(&project.client().call(TOOL, arguments).await),
        expected
    );
}

#[tokio::test]
async fn an_earlier_version_that_cannot_serve_is_refused_with_the_cause() {
    let project = Project::new(&[
        ("shop.proto", SHOP),
        ("../bad/buf.yaml", "["),
        ("../empty/README", ""),
    ]);
    let mut client = project.client();
    for (arguments, cause) in [
        (json!({"against_dir": "absent"}), "does not exist"),
        (json!({"against_dir": "shop.proto"}), "not a directory"),
        (json!({"against_dir": "."}), "the project itself"),
        (json!({"against_dir": "../bad"}), "In the earlier version"),
        (
            json!({"against_dir": "../empty", "against": "main"}),
            "not both",
        ),
        (json!({"level": "package"}), "source"),
    ] {
        let message = client.failure(TOOL, arguments).await;
        assert!(message.contains(cause), "{message}");
    }
    let result = client.call(TOOL, json!({"against_dir": "../empty"})).await;
    assert_incomplete(&result, "no .proto file");
}
