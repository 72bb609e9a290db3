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

#[tokio::test]
async fn grpcurl_is_not_given_the_two_types_that_it_reads_in_its_own_way() {
    let result = example(
        r#"syntax = "proto3"; import "google/protobuf/any.proto"; import "google/protobuf/field_mask.proto";
        message R { int32 id = 1; google.protobuf.FieldMask mask = 2; repeated google.protobuf.Any details = 3; }
        service S { rpc M(R) returns (R); }"#,
    )
    .await;
    assert_eq!(
        result["json"],
        json!({"id": 1, "mask": "", "details": [{}]})
    );
    assert_eq!(
        result["grpcurl"],
        r#"grpcurl -plaintext -import-path . -proto a.proto -d '{"id":1}' localhost:8080 S/M"#
    );
}
