use serde_json::{Value, json};

use crate::fixture::Project;

const TYPES: &str = r#"package p; import "google/protobuf/descriptor.proto";
    message T { extensions 10 to 20; optional E e = 1 [default = B]; } enum E { A = 0; B = 1; }
    extend google.protobuf.MessageOptions { optional T note = 5000; }"#;
const USERS: &str = r#"package p.q; import "forward.proto"; import "gone.proto";
    message U { option (note).e = B; optional .p.T whole = 1; map<string, p.T> keyed = 2; optional gone.G gone = 3; }
    message Shadow { message T {} optional T inner = 1; }
    message Outer { repeated U u = 1; optional Outer again = 2; }
    extend T { optional int32 more = 10; }
    service S { rpc Watch(Shadow) returns (stream T); rpc Echo(Outer) returns (Outer); rpc Other(Shadow) returns (Shadow); }"#;

async fn check(arguments: Value, expected: &[&str]) {
    let project = Project::new(&[
        ("types.proto", TYPES),
        ("forward.proto", r#"import public "types.proto";"#),
        ("users.proto", USERS),
    ]);
    let result = project.client().call("find_references", arguments).await;
    let line = |it: &Value| {
        let via = it["via"].as_array().into_iter().flatten();
        let words = [&it["kind"], &it["full_name"], &it["side"]]
            .into_iter()
            .chain(via);
        words
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let found: Vec<_> = result["references"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    assert_eq!(found, expected);
}

#[tokio::test]
async fn every_use_of_a_type_counts_and_a_namesake_does_not() {
    let expected = [
        "extension p.note",
        "field p.q.U.whole",
        "map_value p.q.U.keyed",
        "extends p.q.more",
        "method p.q.S.Watch response",
    ];
    check(json!({"name": "p.T"}), &expected).await;
}

#[tokio::test]
async fn an_option_and_what_its_values_name_have_uses_too() {
    check(json!({"name": "(p.note)"}), &["option p.q.U"]).await;
    check(json!({"name": "T.e"}), &["option p.q.U"]).await;
    check(json!({"name": "E.B"}), &["option p.T.e", "option p.q.U"]).await;
    check(json!({"name": "E.A"}), &[]).await;
}

#[tokio::test]
async fn a_file_has_importers() {
    check(json!({"name": "types.proto"}), &["import forward.proto"]).await;
}

#[tokio::test]
async fn what_the_project_lacks_is_found_as_written() {
    check(json!({"name": "gone.G"}), &["field p.q.U.gone"]).await;
    check(json!({"name": "gone.proto"}), &["import users.proto"]).await;
}

#[tokio::test]
async fn each_affected_rpc_comes_once_with_its_shortest_chain() {
    let expected = [
        "method p.q.S.Watch response p.T p.E",
        "method p.q.S.Echo both p.q.Outer p.q.U p.T p.E",
    ];
    check(json!({"name": "p.E", "transitive": true}), &expected).await;
}

#[tokio::test]
async fn a_use_is_on_the_line_of_the_name() {
    let text = "message T { extensions 1; }\nextend T {\noptional bool on = 1; }\nservice S { rpc Get(T)\nreturns (U); } message U {}";
    let project = Project::new(&[("a.proto", text)]);
    let mut client = project.client();
    for (name, expected) in [("T", &[2, 4][..]), ("U", &[5])] {
        let result = client.call("find_references", json!({"name": name})).await;
        let rows = result["references"].as_array().unwrap().iter();
        assert_eq!(Vec::from_iter(rows.map(|it| it["line"].clone())), expected);
    }
}

#[tokio::test]
async fn a_name_that_protoc_finds_hidden_is_an_error_and_still_a_use() {
    let text = "syntax = 'proto3'; message Get {} service S { rpc Get(Get) returns (.Get); }";
    let project = Project::new(&[("a.proto", text)]);
    let mut client = project.client();
    let checked = client.call("check_project", json!({})).await;
    assert_eq!(checked["diagnostics"][0]["rule"], "TYPE_NOT_ALLOWED");
    let result = client
        .call("find_references", json!({"name": ".Get"}))
        .await;
    assert_eq!(result["references"][0]["side"], "both");
}

#[tokio::test]
async fn the_option_of_a_oneof_is_looked_up_from_inside_its_message() {
    let text = "syntax = 'proto3'; import 'google/protobuf/descriptor.proto';
        extend google.protobuf.MessageOptions { bool mark = 5000; }
        message M {
          extend google.protobuf.OneofOptions { bool mark = 5000; }
          oneof choice { option (mark) = true; bool on = 1; }
        }";
    let project = Project::new(&[("a.proto", text)]);
    let mut client = project.client();
    assert_eq!(client.call("check_project", json!({})).await["total"], 0);
    for (name, uses) in [(".M.mark", 1), (".mark", 0)] {
        let result = client.call("find_references", json!({"name": name})).await;
        assert_eq!(result["total"], uses, "{name}");
    }
}
