//! Order, time limits, progress and cancellation, on a paused clock.

use std::time::Duration;

use mcp_kit::Transport;
use mcp_kit::testing::{Outcome, TestClient};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::support::{Fixture, assert_fails, call, cancel, ping, slow};

/// Sends the requests without waiting, and returns the responses in the order they came.
async fn pipe(client: &mut TestClient, requests: &[Value]) -> Vec<Value> {
    for request in requests {
        client.send(request.clone()).await;
    }
    let mut responses = Vec::new();
    for _ in requests {
        responses.push(client.receive().await);
    }
    responses
}

fn ids(responses: &[Value]) -> Vec<u64> {
    responses
        .iter()
        .map(|response| response["id"].as_u64().unwrap())
        .collect()
}

#[tokio::test(start_paused = true)]
async fn a_slow_read_holds_up_neither_ping_nor_another_read() {
    let requests = [
        slow(1, "wait", "a", 9_000),
        ping(2),
        slow(3, "wait", "b", 10),
    ];
    assert_eq!(
        ids(&pipe(&mut Fixture::new().client(), &requests).await),
        [2, 3, 1]
    );
}

#[tokio::test(start_paused = true)]
async fn a_call_sent_after_a_barrier_sees_its_effect_and_ping_does_not_wait() {
    let requests = [
        slow(1, "select", "a", 9_000),
        call(2, "inspect", json!({})),
        ping(3),
    ];
    let responses = pipe(&mut Fixture::new().client(), &requests).await;
    assert_eq!(ids(&responses), [3, 1, 2]);
    assert_eq!(Outcome::of(&responses[2]).json()["selected"], "a");
}

#[tokio::test(start_paused = true)]
async fn a_writer_runs_after_earlier_calls_and_before_later_ones() {
    let fixture = Fixture::new();
    let requests = [
        slow(1, "wait", "a", 300),
        slow(2, "write", "b", 200),
        slow(3, "wait", "c", 0),
    ];
    pipe(&mut fixture.client(), &requests).await;
    let in_turn = ["a", "b", "c"]
        .map(|name| ["started", "finished", "gone"].map(|event| format!("{name} {event}")));
    assert_eq!(fixture.events(), in_turn.concat());
}

#[tokio::test(start_paused = true)]
async fn a_barrier_holds_up_no_other_connection() {
    let fixture = Fixture::new();
    let busy = fixture.client();
    busy.send(slow(1, "write", "a", 9_000)).await;
    fixture.until("a started").await;
    fixture.client().call("write", json!({ "name": "b" })).await;
    assert!(fixture.saw("b finished") && !fixture.saw("a finished"));
}

#[tokio::test]
async fn connection_state_is_private_and_absent_when_stateless() {
    let fixture = Fixture::new();
    let (mut first, mut second) = (fixture.client(), fixture.client());
    first.call("select", json!({ "name": "a" })).await;
    assert_eq!(
        first.call("inspect", json!({})).await.json()["selected"],
        "a"
    );
    assert_eq!(
        second.call("inspect", json!({})).await.json()["selected"],
        json!(null)
    );

    let mut stateless = TestClient::connect_as(&fixture.server, Transport::Stream);
    assert_fails(
        &stateless.call("select", json!({ "name": "a" })).await,
        &["no connection"],
    );
}

#[tokio::test(start_paused = true)]
async fn a_call_ends_at_25_seconds_and_its_tool_is_dropped() {
    let fixture = Fixture::new();
    let mut client = fixture.client();
    assert!(
        !client
            .call("wait", json!({ "name": "a", "millis": 24_900 }))
            .await
            .is_error
    );

    let start = Instant::now();
    let outcome = client
        .call("wait", json!({ "name": "b", "millis": 25_100 }))
        .await;
    assert_eq!(start.elapsed().as_secs(), 25);
    assert_fails(&outcome, &["`wait`", "25 s"]);
    fixture.until("b gone").await;
    assert!(!fixture.saw("b finished"));
}

#[tokio::test(start_paused = true)]
async fn a_call_whose_turn_never_comes_is_refused_in_time_and_not_run() {
    let fixture = Fixture::new();
    let requests = [slow(1, "write", "a", 60_000), slow(2, "write", "b", 0)];
    let responses = pipe(&mut fixture.client(), &requests).await;
    assert_fails(
        &Outcome::of(&responses[0]),
        &["was not run", "send it again"],
    );
    assert_fails(
        &Outcome::of(&responses[1]),
        &["check whether it took effect"],
    );
    assert!(!fixture.saw("b started"));
}

#[tokio::test(start_paused = true)]
async fn a_long_call_sends_growing_progress_only_if_given_a_token() {
    let mut client = Fixture::new().client();
    let mut request = slow(1, "wait", "a", 2_500);
    assert_eq!(
        ids(&pipe(&mut client, std::slice::from_ref(&request)).await),
        [1]
    );

    request["params"]["_meta"] = json!({ "progressToken": "t" });
    client.send(request).await;
    for progress in [1.0, 2.0] {
        let notice = client.receive().await;
        assert_eq!(notice["method"], "notifications/progress");
        assert_eq!(
            notice["params"],
            json!({ "progressToken": "t", "progress": progress, "message": "waiting for a" })
        );
    }
    assert_eq!(client.receive().await["id"], 1);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_read_is_dropped_and_never_answered() {
    let fixture = Fixture::new();
    let mut client = fixture.client();
    client.send(slow(1, "wait", "a", 9_000)).await;
    fixture.until("a started").await;
    client.send(cancel(1)).await;
    assert_eq!(
        ids(&pipe(&mut client, &[slow(2, "write", "b", 20_000)]).await),
        [2]
    );
    assert!(fixture.saw("a gone") && !fixture.saw("a finished"));
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_writer_finishes_if_it_has_started_and_otherwise_never_starts() {
    let fixture = Fixture::new();
    let mut client = fixture.client();
    client.send(slow(1, "write", "a", 9_000)).await;
    client.send(slow(2, "write", "b", 0)).await;
    fixture.until("a started").await;
    client.send(cancel(1)).await;
    client.send(cancel(2)).await;
    assert_eq!(
        ids(&pipe(&mut client, &[slow(3, "wait", "c", 0)]).await),
        [3]
    );
    assert_eq!(
        fixture.events()[..4],
        ["a started", "a finished", "a gone", "c started"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_connection_runs_at_most_64_calls_at_once() {
    let fixture = Fixture::new();
    let mut client = fixture.client();
    for id in 0..70 {
        client.send(slow(id, "wait", "a", 9_000)).await;
    }
    sleep(Duration::from_secs(1)).await;
    assert_eq!(fixture.events().len(), 64);
    for _ in 0..70 {
        assert!(!Outcome::of(&client.receive().await).is_error);
    }
}
