//! The line protocol, over in-memory pipes. `process` tests the real ones.

use std::future::pending;
use std::time::Duration;

use mcp_kit::testing::Outcome;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
use tokio::time::sleep;

use crate::support::{
    Fixture, assert_mentions, cancel, initialize, or_hang, padded_ping, ping, request, slow,
};

async fn answers(input: impl AsRef<[u8]>) -> Vec<Value> {
    let mut output = Vec::new();
    let server = Fixture::new().server;
    or_hang(server.serve_lines(input.as_ref(), &mut output, pending()))
        .await
        .unwrap();
    let lines = str::from_utf8(&output).unwrap().lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[tokio::test(start_paused = true)]
async fn a_slow_call_on_a_last_line_without_newline_or_initialize_is_answered() {
    let answers = answers(slow(1, "wait", "a", 20_000).to_string()).await;
    assert_eq!(answers.len(), 1);
    assert_eq!(Outcome::of(&answers[0]).text(), "a");
}

#[tokio::test]
async fn a_line_that_is_not_json_gets_a_parse_error_and_the_server_goes_on() {
    for junk in [
        &b"hello"[..],
        b"{\"jsonrpc\":",
        b"\"\xff\"",
        &[b'['; 10_000],
    ] {
        let answers = answers([junk, b"\n", ping(1).to_string().as_bytes()].concat()).await;
        assert_eq!(answers[0]["error"]["code"], -32700);
        assert_eq!(answers[0].get("id"), Some(&Value::Null));
        assert_eq!(answers[1]["result"], json!({}));
    }
}

#[tokio::test]
async fn json_that_is_no_request_is_refused_with_its_id_if_it_has_one() {
    for (line, id) in [
        (json!([ping(1)]), json!(null)),
        (json!({ "id": 7, "method": "ping" }), json!(7)),
        (
            json!({ "jsonrpc": "2.0", "id": true, "method": "ping" }),
            json!(null),
        ),
    ] {
        let answers = answers(line.to_string()).await;
        assert_eq!(
            (&answers[0]["error"]["code"], &answers[0]["id"]),
            (&json!(-32600), &id)
        );
    }
}

#[tokio::test]
async fn an_unknown_method_is_not_found() {
    let answers = answers(request(1, "tools/delete", json!({})).to_string()).await;
    assert_eq!(answers[0]["error"]["code"], -32601);
}

#[tokio::test]
async fn a_byte_order_mark_blank_lines_and_crlf_are_accepted() {
    let answers = answers(format!("\u{feff}{}\r\n\r\n\n", ping(1))).await;
    assert_eq!(
        answers,
        [json!({ "jsonrpc": "2.0", "id": 1, "result": {} })]
    );
}

#[tokio::test]
async fn a_line_of_16_mib_is_read_and_a_longer_one_is_refused_once() {
    const LIMIT: usize = 16 << 20;
    let lines = [
        padded_ping(1, LIMIT + 1),
        padded_ping(2, 2 * LIMIT + 100),
        padded_ping(3, LIMIT),
    ];
    let answers = answers(lines.join("\n") + "\n").await;
    assert_eq!(answers.len(), 3);
    for refusal in &answers[..2] {
        assert_mentions(refusal["error"]["message"].as_str().unwrap(), &["16 MiB"]);
    }
    assert_eq!(answers[2]["id"], 3);
}

#[tokio::test(start_paused = true)]
async fn requests_that_share_an_id_are_all_answered() {
    let answers = answers(format!(
        "{}\n{}\n",
        slow(1, "wait", "a", 50),
        slow(1, "wait", "b", 0)
    ))
    .await;
    let texts: Vec<_> = answers
        .iter()
        .flat_map(|answer| Outcome::of(answer).texts)
        .collect();
    assert_eq!(texts, ["a", "b"]);
}

#[tokio::test(start_paused = true)]
async fn the_end_of_input_does_not_wait_for_a_cancelled_call() {
    let answers = answers(format!("{}\n{}\n", slow(1, "wait", "a", 9_000), cancel(1))).await;
    assert!(answers.is_empty(), "{answers:?}");
}

#[tokio::test]
async fn initialize_gives_the_name_version_instructions_and_logging() {
    let set_level = request(2, "logging/setLevel", json!({ "level": "debug" }));
    let answers = answers(format!("{}\n{set_level}\n", initialize(1, "2024-11-05"))).await;
    let expected = json!({
        "protocolVersion": "2024-11-05",
        "capabilities": { "logging": {}, "tools": {} },
        "serverInfo": { "name": "fixture", "version": "1.2.3" },
        "instructions": "Call echo first.",
    });
    assert_eq!(
        (&answers[0]["result"], &answers[1]["result"]),
        (&expected, &json!({}))
    );
}

#[tokio::test(start_paused = true)]
async fn a_client_that_reads_late_loses_no_answer() {
    let input: String = (0..200).map(|id| format!("{}\n", ping(id))).collect();
    let (output, mut client) = duplex(64);
    let server = Fixture::new().server;
    let mut text = String::new();
    let read_late = async {
        sleep(Duration::from_secs(600)).await;
        client.read_to_string(&mut text).await.unwrap();
    };
    let (served, ()) = tokio::join!(
        server.serve_lines(input.as_bytes(), output, pending()),
        read_late
    );
    served.unwrap();
    assert_eq!(text.lines().count(), 200);
}

#[tokio::test(start_paused = true)]
async fn a_closed_output_ends_the_server_and_its_reads() {
    let fixture = Fixture::new();
    let (mut client, input) = duplex(1_000);
    let (output, _) = duplex(1_000);
    let lines = format!(
        "{}\n{}\n",
        slow(1, "wait", "a", 9_000),
        slow(2, "wait", "b", 10)
    );
    client.write_all(lines.as_bytes()).await.unwrap();
    or_hang(fixture.server.serve_lines(input, output, pending()))
        .await
        .unwrap();
    fixture.until("a gone").await;
    assert!(!fixture.saw("a finished"));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_never_reads_cannot_block_a_shutdown() {
    let input = ping(1).to_string();
    let (output, _unread) = duplex(1);
    let server = Fixture::new().server;
    let served = server.serve_lines(input.as_bytes(), output, sleep(Duration::from_secs(1)));
    assert!(or_hang(served).await.is_ok());
}
