use mcp_kit::testing::Outcome;
use mcp_kit::{AccessSettings, HttpTransports};
use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::support::http::{Request, Response, any_port, get, listen, post};
use crate::support::{
    Fixture, assert_mentions, call, initialize, padded_ping, ping, request, skip, slow,
};

/// A request in the revision that has no handshake.
fn self_contained(method: &str, mut params: Value) -> Request {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "0" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    post("/mcp", request(1, method, params))
        .header("MCP-Protocol-Version", "2026-07-28")
        .header("Mcp-Method", method)
}

#[tokio::test]
async fn every_revision_with_a_handshake_is_spoken_without_a_session() {
    let listener = listen(&Fixture::new().server).await;
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let response = post("/mcp", initialize(1, revision))
            .send(listener.address())
            .await;
        assert!(!response.head.contains("mcp-session-id"));
        assert_eq!(response.json().await["result"]["protocolVersion"], revision);
        for message in [
            ping(2),
            request(3, "logging/setLevel", json!({ "level": "info" })),
        ] {
            let response = post("/mcp", message)
                .header("MCP-Protocol-Version", revision)
                .send(listener.address());
            assert_eq!(response.await.json().await["result"], json!({}));
        }
    }
}

#[tokio::test]
async fn the_2026_revision_discovers_and_calls_without_logging() {
    let listener = listen(&Fixture::new().server).await;
    let discovered = self_contained("server/discover", json!({}))
        .send(listener.address())
        .await
        .json()
        .await;
    assert_eq!(discovered["result"]["capabilities"], json!({ "tools": {} }));
    assert_mentions(
        &discovered["result"]["supportedVersions"].to_string(),
        &["2024-11-05", "2026-07-28"],
    );

    let called =
        self_contained("tools/call", json!({ "name": "inspect" })).header("Mcp-Name", "inspect");
    assert_eq!(
        called.send(listener.address()).await.outcome().await.json()["transport"],
        "Stream"
    );
}

#[tokio::test]
async fn a_call_with_null_arguments_knows_its_transport_and_peer() {
    let listener = listen(&Fixture::new().server).await;
    let response = post("/mcp", call(1, "inspect", json!(null)))
        .send(listener.address())
        .await;
    let expected = json!({ "transport": "Stream", "peer": "127.0.0.1", "selected": null });
    assert_eq!(response.outcome().await.json(), expected);
}

#[tokio::test]
async fn a_client_goes_on_after_a_restart_on_the_same_port() {
    let first = listen(&Fixture::new().server).await;
    let address = first.address();
    post("/mcp", initialize(1, "2025-06-18"))
        .send(address)
        .await;
    first.stop().await;

    let server = Fixture::new().server;
    let _second = server
        .listen(address, HttpTransports::Stream, &AccessSettings::default())
        .await
        .unwrap();
    let stale = post("/mcp", slow(2, "wait", "a", 0)).header("Mcp-Session-Id", "from-before");
    assert_eq!(stale.send(address).await.outcome().await.text(), "a");
}

#[tokio::test]
async fn a_body_that_is_not_json_gets_a_parse_error() {
    let listener = listen(&Fixture::new().server).await;
    let response = post("/mcp", "hello").send(listener.address()).await;
    assert_eq!(response.status, 400);
    assert_eq!(response.json().await["error"]["code"], -32700);
}

#[tokio::test]
async fn a_body_of_4_mib_is_read_and_a_longer_one_is_refused_however_it_is_sent() {
    const LIMIT: usize = 4 << 20;
    let listener = listen(&Fixture::new().server).await;
    assert_eq!(
        post("/mcp", padded_ping(1, LIMIT))
            .send(listener.address())
            .await
            .status,
        200
    );
    for request in [
        post("/mcp", padded_ping(1, LIMIT + 1)),
        post("/mcp", padded_ping(1, LIMIT + 1)).chunked(),
        post("/mcp", "").header("Content-Length", "1000000000"),
        post("/message?sessionId=0", padded_ping(1, LIMIT + 1)),
    ] {
        let response = request.send(listener.address()).await;
        assert_eq!(response.status, 413);
        assert_mentions(&response.text().await, &["4 MiB"]);
    }
}

#[tokio::test]
async fn a_body_that_never_comes_is_given_up() {
    let listener = listen(&Fixture::new().server).await;
    let request = post("/mcp", "")
        .header("Content-Length", "10")
        .header("Expect", "100-continue");
    let mut stream = request.start(listener.address()).await;
    assert_eq!(Response::read(&mut stream).await.status, 100);
    skip(30).await;
    assert_eq!(Response::read(stream).await.status, 408);
}

#[tokio::test]
async fn progress_turns_the_response_into_a_stream() {
    let fixture = Fixture::new();
    let listener = listen(&fixture.server).await;
    let mut request = slow(1, "wait", "a", 20_000);
    request["params"]["_meta"] = json!({ "progressToken": 5 });
    let stream = post("/mcp", request).start(listener.address()).await;
    fixture.until("a started").await;
    skip(1).await;
    let mut response = Response::read(stream).await;
    assert_eq!(
        response.message().await.unwrap()["params"]["progressToken"],
        5
    );
    skip(19).await;
    let mut last = Value::Null;
    while let Some(message) = response.message().await {
        last = message;
    }
    assert_eq!(Outcome::of(&last).text(), "a");
}

#[tokio::test]
async fn a_client_that_disconnects_cancels_its_read() {
    let fixture = Fixture::new();
    let listener = listen(&fixture.server).await;
    let stream = post("/mcp", slow(1, "wait", "a", 20_000))
        .start(listener.address())
        .await;
    fixture.until("a started").await;
    drop(stream);
    fixture.until("a gone").await;
    assert!(!fixture.saw("a finished"));
}

#[tokio::test]
async fn stopping_answers_running_calls_and_finishes_abandoned_writes() {
    let fixture = Fixture::new();
    let listener = listen(&fixture.server).await;
    let _idle = TcpStream::connect(listener.address()).await.unwrap();
    let waiting = post("/mcp", slow(1, "wait", "a", 100))
        .start(listener.address())
        .await;
    let abandoned = post("/mcp", slow(1, "write", "b", 300))
        .start(listener.address())
        .await;
    fixture.until("a started").await;
    fixture.until("b started").await;
    drop(abandoned);
    listener.stop().await;
    assert!(fixture.saw("b finished"));
    assert_eq!(Response::read(waiting).await.outcome().await.text(), "a");
}

#[tokio::test]
async fn the_transport_setting_chooses_the_routes() {
    let (server, access) = (Fixture::new().server, AccessSettings::default());
    for (transports, statuses) in [
        (HttpTransports::All, [200, 200]),
        (HttpTransports::Stream, [200, 404]),
        (HttpTransports::Sse, [404, 200]),
    ] {
        let listener = server
            .listen(any_port(), transports, &access)
            .await
            .unwrap()
            .unwrap();
        let stream = post("/mcp", ping(1)).send(listener.address()).await;
        let sse = get("/sse").send(listener.address()).await;
        assert_eq!([stream.status, sse.status], statuses);
    }
    assert!(
        server
            .listen(any_port(), HttpTransports::Off, &access)
            .await
            .unwrap()
            .is_none()
    );
}

#[tokio::test]
async fn a_port_in_use_is_an_error_that_names_it() {
    let server = Fixture::new().server;
    let first = listen(&server).await;
    let second = server
        .listen(
            first.address(),
            HttpTransports::All,
            &AccessSettings::default(),
        )
        .await;
    assert_mentions(
        &second.unwrap_err().to_string(),
        &["cannot listen", &first.address().to_string()],
    );
}
