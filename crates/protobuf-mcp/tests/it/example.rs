use serde_json::{Value, json};

use crate::fixture::Project;

async fn example(source: &str) -> Value {
    Project::new(&[("a.proto", source)])
        .client()
        .call("example_request", json!({"name": "M"}))
        .await
}

#[tokio::test]
async fn each_field_has_its_json_form_and_what_a_client_must_not_send_is_left_out() {
    let result = example(
        r#"syntax = "proto3"; import "google/protobuf/wrappers.proto"; import "google/protobuf/duration.proto";
        enum E { E_UNSPECIFIED = 0; OLD = 1 [deprecated = true]; NEW = 2; }
        message M {
          uint64 big_number = 1; google.protobuf.Int64Value wrapped = 2; google.protobuf.Duration wait = 3 [json_name = "TTL"];
          map<bool, E> flags = 4; repeated bytes blobs = 5;
          oneof choice { M again = 6; float first = 7; float second = 8; }
          string made = 9 [(google.api.field_behavior) = OUTPUT_ONLY]; string old = 10 [deprecated = true]; Gone gone = 11;
        }"#,
    )
    .await;
    let expected = json!({"bigNumber": "1", "wrapped": "1", "TTL": "60s", "flags": {"true": "NEW"}, "blobs": ["Ynl0ZXM="], "first": 1.5});
    assert_eq!(result["json"], expected);
    assert_eq!(
        result["warnings"],
        json!(["fields of types that were not found are left out: Gone"])
    );
}

#[tokio::test]
async fn a_missing_import_is_named_only_if_the_example_lacks_something() {
    for (field, warnings) in [("int32", 0), ("gone.Type", 2)] {
        let result = example(&format!(
            "import 'gone.proto'; message M {{ optional {field} a = 1; }}"
        ))
        .await;
        assert_eq!(
            result["warnings"].as_array().map_or(0, Vec::len),
            warnings,
            "{result}"
        );
    }
}

#[tokio::test]
async fn ids_that_must_differ_do_so_in_more_than_case_and_dates_exist() {
    let result = with_rules(
        r#"message M {
          string from = 1 [(buf.validate.field).string.uuid = true]; string to = 2 [(buf.validate.field).string.uuid = true];
          string day = 3 [(buf.validate.field).string.pattern = "^\\d{4}-\\d{2}-\\d{2}$"];
          option (buf.validate.message).cel_expression = "this.from != this.to";
        }"#,
    )
    .await;
    let [from, to] = ["from", "to"].map(|it| result["json"][it].as_str().unwrap());
    assert!(!from.eq_ignore_ascii_case(to), "{result}");
    assert_eq!(result["json"]["day"], "2025-01-01");
}

#[tokio::test]
async fn types_that_branch_without_end_give_a_small_example() {
    let level = |n: usize| {
        format!(
            "message L{n} {{ optional L{0} a = 1; optional L{0} b = 2; required int32 id = 3; }}",
            n + 1
        )
    };
    let levels: String = (0..60).map(level).collect();
    let result = example(&format!(
        "message M {{ optional L0 top = 1; }} {levels} message L60 {{}}"
    ))
    .await;
    assert!(result.to_string().len() < 1_000, "{result}");
    assert_eq!(result["json"]["top"]["b"]["id"], 1);
    assert!(result["message"].as_str().unwrap().contains("left out"));
}

#[tokio::test]
async fn what_has_no_request_is_refused_by_its_kind() {
    assert_eq!(
        example("enum M { A = 0; }").await["message"],
        "`M` is not a message or an RPC, but of the kind enum. Name one of those."
    );
}

const IMPORTS: &str = r#"syntax = "proto3"; import "buf/validate/validate.proto"; import "validate/validate.proto";
    import "google/api/field_behavior.proto"; import "google/protobuf/any.proto"; import "google/protobuf/field_mask.proto";"#;

async fn with_rules(declarations: &str) -> Value {
    example(&format!("{IMPORTS} {declarations}")).await
}

#[tokio::test]
async fn grpcurl_gets_its_own_forms_of_two_types_and_the_body_is_printed_once() {
    let result = example(
        r#"syntax = "proto3"; import "google/protobuf/any.proto"; import "google/protobuf/field_mask.proto";
        message R { string page_title = 1; google.protobuf.FieldMask update_mask = 2; repeated google.protobuf.Any details = 3; }
        service S { rpc M(R) returns (R); }"#,
    )
    .await;
    assert_eq!(
        result["json"],
        json!({"pageTitle": "page_title", "updateMask": "pageTitle", "details": [{}]})
    );
    assert_eq!(
        result["grpcurl"],
        r#"jq 'del(.details[0]) | .updateMask={"paths":["page_title"]}' request.json | grpcurl -plaintext -import-path . -proto a.proto -d @ localhost:8080 S/M"#
    );
}

#[tokio::test]
async fn the_commands_are_those_for_the_protocols_that_the_build_files_name() {
    let schema = (
        "api/v1/a.proto",
        "message R {} service S { rpc M(R) returns (R); }",
    );
    let (connect, twirp) = (Some("/S/M"), Some("/twirp/S/M"));
    for (file, text, curl, has_grpcurl) in [
        ("README", "connectrpc", None, true),
        (
            "go.mod",
            "google.golang.org/grpc v1\nconnectrpc.com/connect v1 // indirect",
            None,
            true,
        ),
        ("other/go.mod", "connectrpc.com/connect v1", None, true),
        (
            "package.json",
            r#"{"dependencies": {"@connectrpc/connect": "2"}}"#,
            connect,
            false,
        ),
        (
            "api/buf.gen.yaml",
            "plugins: [{local: protoc-gen-connect-go}, {local: protoc-gen-go-grpc}]",
            connect,
            true,
        ),
        (
            "buf.gen.go.yaml",
            "plugins:\n- remote: buf.build/connectrpc/go\n# - remote: buf.build/grpc/go",
            connect,
            false,
        ),
        ("go.mod", "github.com/twitchtv/twirp v8", twirp, false),
    ] {
        let project = Project::new(&[schema, (file, text)]);
        let result = project
            .client()
            .call("example_request", json!({"name": "M"}))
            .await;
        let path = result["curl"]
            .as_str()
            .and_then(|it| Some(it.split_once(":8080")?.1.trim_end_matches('\'')));
        assert_eq!(
            (path, result["grpcurl"].is_string()),
            (curl, has_grpcurl),
            "{file}: {text}"
        );
    }
}

#[tokio::test]
async fn a_mask_names_a_field_that_the_request_may_change() {
    let book = "message Author { string nick = 1; }
        message Book { string name = 1; string made = 2 [(google.api.field_behavior) = OUTPUT_ONLY]; int32 page_count = 3; }";
    for (request, fields, paths) in [
        (
            "UpdateBookRequest",
            "Author by = 1; Book book = 2; Mask update_mask = 3 [(google.api.field_behavior) = REQUIRED];",
            "pageCount",
        ),
        (
            "Change",
            "Mask update_mask = 1 [(buf.validate.field).required = true]; Book it = 2; bool validate_only = 3;",
            "pageCount",
        ),
        (
            "UpdateUserRequest",
            "string id = 1; string full_name = 2; Author idol = 3; Mask mask = 4;",
            "fullName",
        ),
        (
            "GetRequest",
            "string id = 1; Mask read_mask = 2 [(google.api.field_behavior) = REQUIRED];",
            "name",
        ),
        ("GetRequest", "string id = 1; Mask read_mask = 2;", ""),
    ] {
        let fields = fields.replace("Mask ", "google.protobuf.FieldMask ");
        let result = with_rules(&format!("{book} message {request} {{ {fields} }} service S {{ rpc M({request}) returns (Book); }}")).await;
        let mut json = result["json"].as_object().unwrap().iter();
        let mask = json.find(|(name, _)| name.to_lowercase().ends_with("mask"));
        assert_eq!(mask.unwrap().1, paths, "{fields}");
    }
}

#[tokio::test]
async fn a_rule_that_is_not_met_or_not_understood_is_named() {
    let result = with_rules(
        r#"message M {
          int32 a = 1 [(buf.validate.field).int32 = {gt: 5, lt: 6}];
          optional string b = 2 [(buf.validate.field).string = {min_len: 2, max_len: 0}];
          string c = 3 [(buf.validate.field).string.(absent.rule) = true];
          string d = 4 [(buf.validate.field).cel = {id: "open", expression: "(this"}];
        }"#,
    )
    .await;
    assert_eq!(
        result["message"],
        "An example of M. It breaks 1 validation rule, for which no value was found. 2 validation rules could not be checked"
    );
    assert_eq!(result["json"], json!({"a": 1, "c": "c", "d": "d"}));
    assert_eq!(
        result["violations"],
        json!([
            {"field": "a", "rule": "int32.gt_lt", "message": "must be above 5 and below 6"},
            {"field": "c", "rule": "string.absent.rule", "message": "is not a known rule", "undecided": true},
            {"field": "d", "rule": "open", "message": "is not valid CEL", "undecided": true},
        ])
    );
    assert_eq!(
        result["warnings"].as_array().unwrap().last().unwrap(),
        "optional fields whose rules no value was found for are left out: M.b (string.max_len)"
    );
}

#[tokio::test]
async fn an_expression_that_is_too_deep_to_evaluate_is_named() {
    let field = |terms| {
        format!(
            r#"int32 a{terms} = {terms} [(buf.validate.field).cel = {{id: "sum", expression: "this{} == 500"}}];"#,
            " + 1".repeat(terms)
        )
    };
    let result = with_rules(&format!("message M {{ {} {} }}", field(38), field(90))).await;
    assert_eq!(result["json"]["a38"], 462);
    assert_eq!(
        result["violations"],
        json!([{"field": "a90", "rule": "sum", "message": "is nested too deeply", "undecided": true}])
    );
}

#[tokio::test]
async fn stated_examples_come_first_and_cel_may_name_an_enum_value() {
    let result = with_rules(
        r#"package p; enum E { ZERO = 0; ONE = 1; TWO = 2; }
        message M {
          string a = 1 [(buf.validate.field).string = {min_len: 2, example: ["x", "Kyoto"]}];
          E b = 2 [(buf.validate.field).cel_expression = "this == p.E.TWO"];
        }"#,
    )
    .await;
    assert_eq!(result["json"], json!({"a": "Kyoto", "b": "TWO"}));
}

#[tokio::test]
async fn the_rules_of_protoc_gen_validate_are_met() {
    let result = with_rules(
        r#"message Off { option (validate.disabled) = true; string a = 1 [(validate.rules).string.len = 5]; }
        message Inner { uint32 port = 1 [(validate.rules).uint32 = {gte: 1024, lte: 65535}]; }
        message M {
          repeated string to = 1 [(validate.rules).repeated = {min_items: 2, items: {string: {email: true}}}];
          Inner inner = 2 [deprecated = true, (validate.rules).message.required = true];
          oneof way { option (validate.required) = true; string code = 3 [deprecated = true, (validate.rules).string.pattern = "^[0-9]{3}$"]; }
          Off off = 4;
        }"#,
    )
    .await;
    let expected = json!({"to": ["user@example.com", "user2@example.com"], "inner": {"port": 1024}, "code": "123", "off": {"a": "a"}});
    assert_eq!(result["json"], expected);
}

#[tokio::test]
async fn rules_that_ask_for_ever_more_end_in_violations() {
    let level = |n: usize| {
        format!(
            r#"message L{n} {{ option (buf.validate.message).cel_expression = "has(this.b) && size(this.a) < 0";
              repeated L{0} a = 1 [(buf.validate.field).repeated.min_items = 200]; L{0} b = 2; }}"#,
            n + 1
        )
    };
    let levels: String = (0..40).map(level).collect();
    let result = with_rules(&format!(
        "message M {{ L0 top = 1 [(buf.validate.field).required = true]; }} {levels} message L40 {{}}"
    ))
    .await;
    assert_eq!(
        result["violations"].as_array().unwrap().len(),
        10,
        "{result}"
    );
}
