use std::process::Stdio;

use net_model::PollingId;
use net_store::{Change, Fault, Retention, Store};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::examples::*;
use crate::place::{Place, eventually};

on_both!(
    every_acknowledged_commit_survives_a_kill,
    lines_are_written_without_being_asked_for,
    closing_writes_the_queue_and_refuses_more,
    dropping_the_last_handle_writes_the_queue,
);

/// Holds a URL when the test has started itself again, as the process to be killed.
const VICTIM: &str = "WIRELORE_TEST_VICTIM";

/// Device N comes with an event, and after a sample in hour N, while compaction runs.
async fn write_until_killed(url: &str) {
    let store = Store::open(&url.parse().unwrap()).await.unwrap();
    let first = store.load().await.unwrap().devices.len() as i64 + 1;
    let writing = async {
        for number in first..first + 10_000 {
            let node = node(number as u64, &number.to_string());
            store.record(PollingId(1), passed(number * HOUR, 1));
            let changes = vec![
                Change::PutDevice(node),
                Change::AddEvent(event(number, "added")),
            ];
            commit(&store, changes).await;
            println!("\nacknowledged {number}");
        }
    };
    let mut retention = Retention::default();
    retention.samples.age = retention.rollups.age;
    let compacting = async {
        loop {
            store.maintain(at(399 * DAY), &retention).await.unwrap();
        }
    };
    tokio::select! { () = writing => {}, () = compacting => {} }
}

async fn every_acknowledged_commit_survives_a_kill(place: &Place) {
    if let Ok(url) = std::env::var(VICTIM) {
        return write_until_killed(&url).await;
    }
    let store = place.open().await;
    add_pollings(&store, 1).await;
    store.close().await;

    for commits in [1, 7, 20, 33] {
        let test = "durability::sqlite::every_acknowledged_commit_survives_a_kill";
        let mut victim = Command::new(std::env::current_exe().unwrap())
            .args([test, "--exact", "--nocapture"])
            .env(VICTIM, place.url())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines();
        let mut acknowledged: Vec<usize> = Vec::new();
        while let Some(line) = lines.next_line().await.unwrap() {
            if let Some(number) = line.strip_prefix("acknowledged ") {
                acknowledged.push(number.parse().unwrap());
                if acknowledged.len() == commits {
                    victim.kill().await.unwrap();
                }
            }
        }
        assert!(acknowledged.len() >= commits, "the victim ended by itself");
        let last = acknowledged.pop().unwrap();

        let store = place.open().await;
        // This waits for a commit that the server may still be finishing.
        commit(&store, [Change::AddEvent(event(0, "restarted"))]).await;
        let nodes = store.load().await.unwrap().devices.len();
        assert!(nodes >= last, "{nodes} of {last}");
        assert_eq!(
            place.rows("events WHERE text = 'added'").await,
            nodes as u64 - 1
        );
        let rollups = store
            .rollups(PollingId(1), at(0)..=at(nodes as i64 * HOUR))
            .await
            .unwrap();
        let polls = Vec::from_iter(rollups.iter().map(|rollup| rollup.values["rtt"].count));
        assert_eq!(polls, vec![1; nodes - 1]);
        store.close().await;
    }
    if let Place::Sqlite(_) = place {
        assert_eq!(place.texts("PRAGMA integrity_check").await, ["ok"]);
    }
}

async fn lines_are_written_without_being_asked_for(place: &Place) {
    let store = place.open().await;
    add_pollings(&store, 1).await;
    store.record(PollingId(1), passed(1, 1));
    store.log(event(1, "down"));
    eventually(async || place.rows("journal, events").await == 1).await;
}

async fn closing_writes_the_queue_and_refuses_more(place: &Place) {
    let store = place.open().await;
    store.log(event(1, "stopping"));
    store.clone().close().await;
    assert_eq!(place.rows("events").await, 1);

    store.log(event(2, "too late"));
    assert_eq!(store.health().dropped, 1);
    let change = Change::PutDevice(node(1, "web"));
    assert_eq!(refusal(&store, [change]).await.fault, Fault::Closed);
    assert_eq!(store.load().await.unwrap_err().fault, Fault::Closed);
    store.close().await;
}

async fn dropping_the_last_handle_writes_the_queue(place: &Place) {
    place.open().await.log(event(1, "stopping"));
    eventually(async || place.rows("events").await == 1).await;
}
