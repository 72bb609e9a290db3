use serde_json::json;

use crate::fixture::Project;

const MEMO: &str = r#"syntax = "proto3"; package memos.api.v1;
option java_package = "com.example.notes"; option csharp_namespace = "Notes.Wire";
service MemoService { rpc CreateMemo(Memo) returns (Memo); rpc Watch(Memo) returns (stream Memo); }
message Memo {
  int64 create_time = 1;
  repeated string tags = 2;
  string type = 3;
  string uid = 4 [json_name = "identifier"];
  oneof body { string plain_text = 5; }
  message Property { bool has_link = 1; }
  enum State { UNKNOWN = 0; ARCHIVED = 1; }
}
message User { string nick_name = 1; }
enum Visibility { VISIBILITY_UNSPECIFIED = 0; VISIBILITY_PUBLIC = 1; }"#;

fn memos() -> Project {
    Project::new(&[("api/v1/memo_service.proto", MEMO)])
}

#[tokio::test]
async fn a_generated_name_finds_its_symbol() {
    let project = memos();
    let mut client = project.client();
    for (symbol, spellings) in [
        (
            "MemoService",
            "MemoServiceClient UnimplementedMemoServiceServer RegisterMemoServiceServer \
             *v1pb.MemoServiceClient apiv1connect.NewMemoServiceHandler MemoService_ServiceDesc \
             add_MemoServiceServicer_to_server MemoServiceGrpc.MemoServiceBlockingStub \
             memo_service_client::MemoServiceClient MemoService.MemoServiceBase",
        ),
        (
            "MemoService.CreateMemo",
            "create_memo CreateMemoAsync MemoService_CreateMemo_FullMethodName \
             MemoServiceCreateMemoProcedure _MemoService_CreateMemo_Handler \
             MemoServiceClient.CreateMemo() getCreateMemoMethod",
        ),
        ("MemoService.Watch", "MemoService_WatchServer"),
        (
            "Memo",
            "MemoSchema []*v1.Memo &v1.Memo{} Memo.Builder MemoOrBuilder apiv1.Memo memo_service_pb2.Memo \
             com.example.notes.MemoServiceOuterClass.Memo Notes.Wire.Memo \
             isMemo_Body Memo_Body Memo.BodyCase Memo::BodyCase Memo.BodyOneofCase getBodyCase body_case",
        ),
        (
            "Memo.Property",
            "Memo_Property Memo$Property Memo.Types.Property Memo_PropertySchema",
        ),
        (
            "Memo.create_time",
            "createTime Memo.createTime GetCreateTime Memo.Builder.setCreateTime \
             CREATE_TIME_FIELD_NUMBER kCreateTimeFieldNumber",
        ),
        ("Memo.tags", "getTagsList addAllTags tags_size"),
        ("Memo.type", "r#type Type_"),
        ("Memo.uid", "identifier"),
        (
            "Memo.plain_text",
            "Memo_PlainText *v1.Memo_PlainText_ Memo.BodyCase.PLAIN_TEXT Memo::kPlainText",
        ),
        ("Memo.Property.has_link", "hasLink getHasLink"),
        ("Memo.State.ARCHIVED", "Memo_ARCHIVED"),
        ("Visibility", "Visibility_name"),
        (
            "Visibility.VISIBILITY_PUBLIC",
            "Visibility_VISIBILITY_PUBLIC Visibility::Public Visibility.PUBLIC",
        ),
    ] {
        for name in spellings.split_whitespace() {
            let text = client.describe(json!({"name": name})).await;
            let head = format!("// memos.api.v1.{symbol},");
            assert!(text.starts_with(&head), "{name}: {text}");
        }
    }
    for name in [
        "gen/api/v1/memo_service_grpc.pb.go",
        "api.v1.memo_service_pb2",
        "memo_service_pb.ts",
        "v1pb.File_api_v1_memo_service_proto",
        "file_api_v1_memo_service",
    ] {
        let text = client.describe(json!({"name": name})).await;
        assert!(text.starts_with("// file api/v1/memo_service"), "{name}");
    }
}

#[tokio::test]
async fn a_wrong_qualifier_or_affix_finds_nothing() {
    let project = memos();
    let mut client = project.client();
    for name in [
        "User.createTime",
        "v2.Memo",
        "User_Property",
        "UserClient",
        "isUser_Body",
        "User.BodyCase",
        "File_api_v2_memo_service_proto",
    ] {
        let message = client.failure("describe_symbol", json!({"name": name}));
        assert!(message.await.starts_with("Nothing is named"), "{name}");
    }
}

#[tokio::test]
async fn a_declared_name_wins_over_a_generated_one() {
    let project = memos();
    project.write("b.proto", "package b; message MemoServiceClient {}");
    let name = json!({"name": "MemoServiceClient"});
    let text = project.client().describe(name).await;
    assert!(text.starts_with("// b.MemoServiceClient,"), "{text}");
}

#[tokio::test]
async fn a_search_takes_a_generated_name() {
    let project = memos();
    let query = json!({"query": "UnimplementedMemoServiceServer"});
    let found = project.client().call("search_symbols", query).await;
    assert_eq!(found["results"][0]["full_name"], "memos.api.v1.MemoService");
}

#[tokio::test]
async fn copies_are_counted_and_those_that_differ_are_named() {
    let project = Project::new(&[]);
    let write = |copy: u32, inner: &str| {
        let text = format!("package p; /* {copy} */ message M {{ enum E {{ {inner} }} }}");
        project.write(&format!("v{copy:02}/m{copy}.proto"), text);
    };
    (1..=19).for_each(|copy| write(copy, "A = 0;"));
    let mut client = project.client();
    let text = client.describe(json!({"name": "M"})).await;
    assert!(text.contains("declared 19 times, all alike"), "{text}");
    assert!(text.contains("v04/m4.proto:1, and 15 more"), "{text}");

    write(17, "A = 0; B = 1;");
    let text = client.describe(json!({"name": "M"})).await;
    assert!(text.contains("19 times; 1 copy differs"), "{text}");
    assert!(text.contains("different at v17/m17.proto:1\n"), "{text}");
}
