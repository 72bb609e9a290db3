use std::sync::Arc;

use mcp_kit::testing::TestClient;
use mcp_kit::{FailureFormat, ToolError, ToolSettings};
use serde_json::json;

use crate::fixture;
use crate::support::{Fixture, assert_fails, assert_mentions, size};

fn budget(max_result_bytes: usize) -> ToolSettings {
    ToolSettings {
        max_result_bytes,
        ..ToolSettings::default()
    }
}

fn json_failures(settings: &ToolSettings) -> TestClient {
    let registry = fixture::registry().failure_format(FailureFormat::Json);
    TestClient::connect(&registry.build(Arc::default(), settings).unwrap())
}

#[tokio::test]
async fn a_result_is_one_text_item_of_compact_utf8_json() {
    let outcome = Fixture::new()
        .client()
        .call("echo", json!({ "target": "東京" }))
        .await;
    assert_eq!(outcome.texts.len(), 1);
    assert!(
        outcome.text().starts_with(r#"{"target":"東京","ttl":64,"#),
        "{outcome:?}"
    );
}

#[tokio::test]
async fn by_default_50000_bytes_pass_and_longer_json_is_an_error() {
    let mut client = Fixture::new().client();
    let around = size(&client.call("echo", json!({ "target": "x" })).await) - 1;
    let of_size = |bytes: usize| json!({ "target": "x".repeat(bytes - around) });
    assert_eq!(size(&client.call("echo", of_size(50_000)).await), 50_000);
    assert_fails(
        &client.call("echo", of_size(50_001)).await,
        &["50001 bytes", "--max-result-bytes"],
    );
}

#[tokio::test]
async fn long_text_is_cut_at_a_line_and_says_so() {
    let text = "一行目です\n".repeat(100);
    let outcome = Fixture::with(&budget(300))
        .client()
        .call("wait", json!({ "name": text }))
        .await;
    assert!(!outcome.is_error && size(&outcome) <= 300);
    assert_mentions(
        outcome.text(),
        &["一行目です\n[cut: the text is 1600 bytes"],
    );
}

#[test]
fn a_budget_too_small_for_an_error_stops_the_start() {
    let error = fixture::registry()
        .build(Arc::default(), &budget(255))
        .err()
        .unwrap();
    assert_mentions(&error.to_string(), &["--max-result-bytes", "at least 256"]);
}

#[tokio::test]
async fn extra_fields_follow_the_message_in_both_formats() {
    let how = json!({ "how": "hint" });
    let text = Fixture::new().client().call("fail", how.clone()).await;
    assert!(text.is_error);
    assert_eq!(text.texts, ["no project\nhint: run onboarding"]);
    let json = json_failures(&ToolSettings::default())
        .call("fail", how)
        .await;
    assert_eq!(
        json.texts,
        [r#"{"success":false,"message":"no project","hint":"run onboarding"}"#]
    );
}

#[tokio::test(start_paused = true)]
async fn the_json_format_covers_every_kind_of_failure() {
    let mut client = json_failures(&ToolSettings {
        read_only: true,
        ..budget(256)
    });
    for (tool, arguments, cause) in [
        ("echo", json!({}), "`target`"),
        (
            "echo",
            json!({ "target": "x".repeat(300) }),
            "--max-result-bytes",
        ),
        ("echo", json!({ "\u{1}".repeat(64): 1 }), "unknown argument"),
        ("fail", json!({ "how": "panic" }), "panicked"),
        ("wait", json!({ "name": "a", "millis": 60_000 }), "25 s"),
        ("write", json!({ "name": "a" }), "--read-only"),
    ] {
        let outcome = client.call(tool, arguments).await;
        assert!(outcome.is_error && size(&outcome) <= 256, "{outcome:?}");
        assert_eq!(outcome.json()["success"], false);
        assert_mentions(outcome.json()["message"].as_str().unwrap(), &[cause]);
    }
}

#[tokio::test]
async fn a_panic_is_an_error_result_without_its_text_and_the_server_goes_on() {
    let mut client = Fixture::new().client();
    for how in ["panic", "blocking_panic"] {
        let outcome = client.call("fail", json!({ "how": how })).await;
        assert_fails(&outcome, &["`fail` panicked"]);
        assert!(!outcome.text().contains("private detail"));
    }
    assert_eq!(
        client.call("write", json!({ "name": "next" })).await.text(),
        "next"
    );
}

#[test]
fn a_converted_error_gives_each_of_its_causes_once() {
    #[derive(Debug, thiserror::Error)]
    enum Fault {
        #[error("cannot load")]
        Silent(#[source] std::io::Error),
        #[error("cannot load: {0}")]
        Quoting(#[source] std::io::Error),
    }
    for wrap in [Fault::Silent, Fault::Quoting] {
        let error = ToolError::from(wrap(std::io::Error::other("disk full")));
        assert_eq!(error.to_string(), "cannot load: disk full");
    }
}
