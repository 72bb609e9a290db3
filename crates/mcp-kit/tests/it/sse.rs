use mcp_kit::testing::Outcome;
use serde_json::json;

use crate::support::http::{SseClient, get, listen, post};
use crate::support::{
    Fixture, assert_mentions, call, cancel, initialize, or_hang, ping, skip, slow,
};

#[tokio::test]
async fn each_stream_is_a_connection_with_its_own_state_and_order() {
    let listener = listen(&Fixture::new().server).await;
    let mut first = SseClient::connect(listener.address()).await;
    let mut second = SseClient::connect(listener.address()).await;
    assert!(first.endpoint.starts_with("/message?sessionId="));
    assert_eq!(
        first.ask(initialize(1, "2024-11-05")).await["result"]["protocolVersion"],
        "2024-11-05"
    );

    first.send(slow(2, "select", "a", 50)).await;
    assert_eq!(first.ask(call(3, "inspect", json!({}))).await["id"], 2);
    let seen = Outcome::of(&first.stream.message().await.unwrap()).json();
    assert_eq!(
        seen,
        json!({ "transport": "Sse", "peer": "127.0.0.1", "selected": "a" })
    );
    let unseen = Outcome::of(&second.ask(call(1, "inspect", json!({}))).await).json();
    assert_eq!(unseen["selected"], json!(null));
}

#[tokio::test]
async fn an_idle_stream_gets_a_comment_every_15_seconds_and_stays_open() {
    let listener = listen(&Fixture::new().server).await;
    let mut client = SseClient::connect(listener.address()).await;
    for _ in 0..20 {
        skip(15).await;
        assert_eq!(client.stream.event().await.unwrap(), ": keep-alive");
    }
    assert_eq!(client.ask(ping(1)).await["id"], 1);
}

#[tokio::test]
async fn a_bad_post_is_refused_and_the_stream_goes_on() {
    let listener = listen(&Fixture::new().server).await;
    let mut client = SseClient::connect(listener.address()).await;
    let junk = post(&client.endpoint, "hello")
        .send(listener.address())
        .await;
    assert_eq!(junk.status, 400);
    assert_eq!(junk.json().await["error"]["code"], -32700);
    assert_eq!(
        post("/message?sessionId=0", ping(1))
            .send(listener.address())
            .await
            .status,
        404
    );
    assert_eq!(
        post("/message", ping(1))
            .send(listener.address())
            .await
            .status,
        400
    );
    assert_eq!(client.ask(ping(2)).await["id"], 2);
}

#[tokio::test]
async fn the_257th_stream_is_refused_until_one_closes() {
    let listener = listen(&Fixture::new().server).await;
    let mut clients = Vec::new();
    for _ in 0..256 {
        clients.push(SseClient::connect(listener.address()).await);
    }
    let refused = get("/sse").send(listener.address()).await;
    assert_eq!(refused.status, 503);
    assert_mentions(&refused.text().await, &["256"]);
    assert_eq!(clients[255].ask(ping(1)).await["id"], 1);

    clients.pop();
    or_hang(async { while get("/sse").send(listener.address()).await.status != 200 {} }).await;
}

#[tokio::test]
async fn a_read_is_cancelled_by_a_notification_or_by_closing_the_stream() {
    let fixture = Fixture::new();
    let listener = listen(&fixture.server).await;
    let client = SseClient::connect(listener.address()).await;
    client.send(slow(1, "wait", "a", 20_000)).await;
    client.send(slow(2, "wait", "b", 20_000)).await;
    fixture.until("a started").await;
    fixture.until("b started").await;

    client.send(cancel(1)).await;
    fixture.until("a gone").await;
    assert!(!fixture.saw("b gone"));
    drop(client);
    fixture.until("b gone").await;
    assert!(!fixture.saw("a finished") && !fixture.saw("b finished"));
}

#[tokio::test]
async fn stopping_ends_a_stream_after_its_last_answer() {
    let listener = listen(&Fixture::new().server).await;
    let mut client = SseClient::connect(listener.address()).await;
    client.send(slow(1, "wait", "a", 100)).await;
    listener.stop().await;
    assert_eq!(
        Outcome::of(&client.stream.message().await.unwrap()).text(),
        "a"
    );
    assert_eq!(client.stream.message().await, None);
}
