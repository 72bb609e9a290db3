//! What `check_project` says. That it agrees with protoc is shown in `tests/protobuf`.

use serde_json::{Value, json};

use crate::fixture::{Client, Project, example_project};

const PROTO3: &str = "syntax = \"proto3\";\n";

/// Each file's text follows a `syntax` line.
fn project(files: &[(&str, &str)]) -> Project {
    let project = Project::new(&[]);
    for (path, text) in files {
        project.write(path, format!("{PROTO3}{text}"));
    }
    project
}

fn lines(result: &Value) -> Vec<String> {
    let line = |it: &Value| {
        let [file, severity, message] =
            ["file", "severity", "message"].map(|key| it[key].as_str().unwrap());
        format!(
            "{file}:{}:{}: {severity}: {message}",
            it["line"], it["column"]
        )
    };
    result["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

async fn check(project: &Project, arguments: Value) -> Value {
    project.client().call("check_project", arguments).await
}

async fn diagnose(files: &[(&str, &str)]) -> String {
    lines(&check(&project(files), json!({})).await).join("\n")
}

#[tokio::test]
async fn the_example_project_has_no_error() {
    let result = Client::of(&example_project())
        .call("check_project", json!({}))
        .await;
    assert_eq!(result["errors"], 0, "{result}");
}

#[tokio::test]
async fn every_mistake_is_listed_with_its_remedy() {
    let order = r#"package shop;
import "user.proto";
import "mony.proto";
"#;
    let cart = r#"package shop;
import "user.proto";
option java_pakage = "x";
option optimize_for = SPEEED;
message Cart {
  reserved 12 to 14;
  Money total = 1;
  Usr owner = 2;
  Timestamp created = 3;
  int count = 3;
  Tax tax = 4;
  Role role = 5;
  Nothing nothing = 6;
  string note = 11 [(secret) = true];
  string old = 13;
}
enum State {
  OPEN = 1;
  DONE = 1;
}
service Carts {
  rpc Cart(Cart) returns (User);
}
"#;
    let secret = r#"package shop;
import "google/protobuf/descriptor.proto";
extend google.protobuf.FieldOptions { bool secret = 5000; }"#;
    let files = [
        ("cart.proto", cart),
        ("money.proto", "package shop; message Money {}"),
        ("order.proto", order),
        ("secret.proto", secret),
        ("tax.proto", "package billing; message Tax {}"),
        (
            "user.proto",
            "package shop; message User { enum Role { GUEST = 0; } }",
        ),
    ];
    insta::assert_snapshot!(diagnose(&files).await);
}

#[tokio::test]
async fn errors_come_first_and_are_counted_over_all_pages() {
    let project = project(&[
        ("a.proto", "import \"google/protobuf/any.proto\";"),
        ("b.proto", "message B { X x = 1; Y y = 2; }"),
    ]);
    let mut client = project.client();
    let first = client.call("check_project", json!({"limit": 1})).await;
    let rest = client
        .call("check_project", json!({"cursor": first["next_cursor"]}))
        .await;
    for page in [&first, &rest] {
        assert_eq!(page["message"], "Checked 2 files: 2 errors, 1 warning");
        assert_eq!((&page["errors"], &page["total"]), (&json!(2), &json!(3)));
    }
    assert!(lines(&first)[0].starts_with("b.proto:2:13: error"));
    assert_eq!(
        lines(&rest)[1],
        "a.proto:2:8: warning: import \"google/protobuf/any.proto\" is unused; remove it"
    );
}

#[tokio::test]
async fn one_file_gets_its_share_of_the_whole_check() {
    let files = [
        ("a.proto", "import \"b.proto\"; message A { B b = 0; }"),
        ("b.proto", "import \"a.proto\"; message B {}"),
        ("c.proto", "message A {}"),
        ("d.proto", "import \"a.proto\";\nimport \"c.proto\";"),
    ];
    let project = project(&files);
    let whole = lines(&check(&project, json!({})).await);
    for (file, _) in files {
        let share: Vec<_> = whole
            .iter()
            .filter(|line| line.starts_with(file))
            .cloned()
            .collect();
        assert!(!share.is_empty());
        assert_eq!(lines(&check(&project, json!({"file": file})).await), share);
    }
    insta::assert_snapshot!(whole.join("\n"));
}

#[tokio::test]
async fn an_unknown_or_ambiguous_file_is_refused_with_candidates() {
    let project = project(&[
        ("a/user.proto", ""),
        ("b/user.proto", ""),
        ("order.proto", ""),
    ]);
    project.write(crate::fixture::CONFIG, "proto_files: ['**/*.proto']");
    let mut client = project.client();
    for (file, candidates) in [
        ("ordr.proto", "order.proto"),
        ("order", "order.proto"),
        ("user.proto", "a/user.proto, b/user.proto"),
    ] {
        let failure = client.failure("check_project", json!({"file": file})).await;
        assert!(failure.contains(candidates), "{failure}");
    }
}

#[tokio::test]
async fn an_edit_is_seen_by_the_next_check() {
    let project = project(&[("a.proto", "message A { int32 a = 0; }")]);
    let mut client = project.client();
    for (number, errors) in [(0, 1), (1, 0), (0, 1)] {
        project.write(
            "a.proto",
            format!("{PROTO3}message A {{ int32 a = {number}; }}"),
        );
        for arguments in [json!({}), json!({"file": "a.proto"})] {
            assert_eq!(
                client.call("check_project", arguments).await["errors"],
                errors
            );
        }
    }
}

#[tokio::test]
async fn a_missing_import_is_one_error_and_hides_only_what_it_could_explain() {
    let text = r#"import "rules/rules.proto";
message A {
  rules.Rule a = 1 [(rules.rules).string.min_len = 1];
  Rule b = 2 [(rules.rules) = { required: true }];
  A.Nested c = 2 [deprecated = 1];
  strng d = 4;
  google.protobuf.Duration e = 5;
}"#;
    insta::assert_snapshot!(diagnose(&[("a.proto", text)]).await);
}

#[tokio::test]
async fn a_syntax_error_has_no_follow_on_errors_in_its_file_or_its_importers() {
    let valid = "syntax = \"proto3\";\npackage p;\nmessage A {\n  enum E {\n    V = 0;\n    W = 1;\n  }\n  E e = 1;\n  int32 n = 2;\n  A a = 3;\n}\nmessage B {\n  A.E e = 1;\n}\n";
    let project = project(&[(
        "user.proto",
        "import \"a.proto\"; message U { p.A a = 1; p.A.E e = 2; p.B b = 3; }",
    )]);
    let mut client = project.client();
    for (before, after) in [
        ("syntax", "sytax"),
        ("package p", "pakage p"),
        ("message A", "mesage A"),
        ("enum E", "enm E"),
        ("V = 0", "V 0"),
        ("  }\n  E", "  E"),
        ("E e = 1;", "E e = 1"),
        ("  }\n  E", "  }}\n  E"),
    ] {
        project.write("a.proto", valid.replacen(before, after, 1));
        let whole = lines(&client.call("check_project", json!({})).await);
        assert!(
            matches!(&whole[..], [only] if only.starts_with("a.proto")),
            "{after}: {whole:#?}"
        );
        let importer = lines(
            &client
                .call("check_project", json!({"file": "user.proto"}))
                .await,
        );
        assert!(
            matches!(&importer[..], [only] if only.contains("a.proto, which has a syntax error")),
            "{importer:#?}"
        );
    }
}

#[tokio::test]
async fn a_syntax_error_does_not_hide_other_mistakes() {
    let text = "message A {\n  int32 a = 1\n  int32 b = 2;\n  int32 c = 2;\n  Absent d = 3;\n}";
    let result = check(&project(&[("a.proto", text)]), json!({})).await;
    let found = result["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["line"]);
    assert_eq!(found.collect::<Vec<_>>(), [4, 5, 6]);
}

#[tokio::test]
async fn copies_in_other_directories_coexist() {
    let user = "package p; message User {}";
    assert_eq!(
        diagnose(&[("v1/user.proto", user), ("vendor/v1/user.proto", user)]).await,
        ""
    );
}

#[tokio::test]
async fn a_byte_order_mark_and_crlf_move_nothing() {
    let text = format!("{PROTO3}message A {{\n  /* 名 */ int32 a = 0;\n}}\n");
    let project = Project::new(&[("a.proto", &text)]);
    let clean = lines(&check(&project, json!({})).await);
    assert!(clean[0].starts_with("a.proto:3:21: error"), "{clean:?}");
    project.write("a.proto", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(lines(&check(&project, json!({})).await), clean);
}

/// Comparing each with every other would outlast the call.
#[tokio::test]
async fn fifty_thousand_members_and_as_many_mistakes_are_checked_in_one_call() {
    const MEMBERS: usize = 50_000;
    let each =
        |line: &dyn Fn(usize) -> String| (20_000..20_000 + MEMBERS).map(line).collect::<String>();
    let fields = each(&|n| format!("reserved {0}; Absent{n} f{n} = {n};\n", n + MEMBERS));
    let values = each(&|n| format!("reserved {n}; V{n} = 0;\n"));
    let text = format!("message A {{\n{fields}}}\nenum E {{\n{values}}}");
    let result = check(&project(&[("a.proto", &text)]), json!({"limit": 1})).await;
    assert_eq!(result["errors"], 2 * MEMBERS - 1);
}
