use serde_json::json;

use crate::fixture::Project;

const SCHEMA: &str =
    r#"syntax = "proto3"; package p; message M {} service S { rpc Get(M) returns (M); }"#;
const IMPORT: &str = "from s_pb2 import M\n";

#[tokio::test]
async fn an_answer_about_source_is_never_repeated_after_an_edit() {
    let project = Project::new(&[("s.proto", SCHEMA), ("app.py", IMPORT)]);
    let mut client = project.client();
    for line in 2..6 {
        project.write("app.py", format!("{IMPORT}{}M()\n", "\n".repeat(line - 2)));
        let result = client
            .call("find_references", json!({"name": "M", "code": true}))
            .await;
        assert_eq!(
            result["usages"],
            json!([{"file": "app.py", "line": line, "role": "use", "text": "M()"}])
        );
        assert_eq!(
            result["message"],
            "Found 1 reference to p.M, and 1 usage in 1 source file, found by naming, not by a compiler"
        );
    }
}

#[tokio::test]
async fn one_cursor_goes_through_references_and_usages() {
    let project = Project::new(&[
        ("s.proto", SCHEMA),
        ("app.py", format!("{IMPORT}M()\nM()\n").as_str()),
    ]);
    let mut client = project.client();
    let mut arguments = json!({"name": "M", "code": true, "limit": 2});
    let first = client.call("find_references", arguments.clone()).await;
    arguments["cursor"] = first["next_cursor"].clone();
    let second = client.call("find_references", arguments).await;
    assert_eq!(first["total"], 3);
    assert_eq!(first["references"][0]["full_name"], "p.S.Get");
    assert_eq!(first["usages"][0]["line"], 2);
    assert_eq!(second["references"], json!([]));
    assert_eq!(second["usages"][0]["line"], 3);
    assert_eq!(second.get("next_cursor"), None);
}

#[tokio::test]
async fn no_source_does_not_read_as_no_usage() {
    let project = Project::new(&[("s.proto", SCHEMA), ("app.rb", "P::M.new\n")]);
    let mut client = project.client();
    let result = client
        .call("find_references", json!({"name": "M", "code": true}))
        .await;
    assert_eq!(result["incomplete"], true);
    let warning = |position: usize| result["warnings"][position].as_str().unwrap();
    assert!(warning(0).starts_with("app.rb was not searched"));
    assert!(warning(1).starts_with("no source was searched"));

    let result = client.call("find_references", json!({"name": "M"})).await;
    assert_eq!(
        result["message"],
        "Found 1 reference to p.M; source not searched (code=true)"
    );
    assert_eq!(result.get("usages"), None);
}
