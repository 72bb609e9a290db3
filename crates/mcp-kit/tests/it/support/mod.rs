//! What the tests share.

pub(crate) mod http;
pub(crate) mod lists;

use std::sync::Arc;
use std::time::Duration;

use mcp_kit::testing::{Outcome, TestClient};
use mcp_kit::{Server, ToolSettings};
use serde_json::{Value, json};

use crate::fixture::{self, Journal};

pub(crate) struct Fixture {
    pub(crate) server: Server,
    journal: Arc<Journal>,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        Self::with(&ToolSettings::default())
    }

    pub(crate) fn with(settings: &ToolSettings) -> Self {
        let journal = Arc::<Journal>::default();
        let server = fixture::registry()
            .build(Arc::clone(&journal), settings)
            .unwrap();
        Self { server, journal }
    }

    pub(crate) fn client(&self) -> TestClient {
        TestClient::connect(&self.server)
    }

    pub(crate) fn events(&self) -> Vec<String> {
        self.journal.borrow().clone()
    }

    pub(crate) fn saw(&self, event: &str) -> bool {
        self.events().iter().any(|seen| seen == event)
    }

    pub(crate) async fn until(&self, event: &str) {
        let mut journal = self.journal.subscribe();
        let seen = journal.wait_for(|events| events.iter().any(|seen| seen == event));
        or_hang(seen).await.unwrap();
    }
}

/// Fails a test that would otherwise never end.
pub(crate) async fn or_hang<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), future)
        .await
        .expect("it hangs")
}

/// Moves the clock on. It is not left paused, or it would jump whenever a socket is waited for.
pub(crate) async fn skip(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

pub(crate) fn request(id: u64, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

pub(crate) fn ping(id: u64) -> Value {
    request(id, "ping", json!({}))
}

/// A `ping` of exactly `bytes` bytes.
pub(crate) fn padded_ping(id: u64, bytes: usize) -> String {
    let ping = ping(id).to_string();
    " ".repeat(bytes - ping.len()) + &ping
}

pub(crate) fn initialize(id: u64, revision: &str) -> Value {
    let client = json!({ "name": "test", "version": "0" });
    request(
        id,
        "initialize",
        json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": client }),
    )
}

pub(crate) fn call(id: u64, tool: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({ "name": tool, "arguments": arguments }),
    )
}

/// A call of one of the fixture's tools that wait.
pub(crate) fn slow(id: u64, tool: &str, name: &str, millis: u64) -> Value {
    call(id, tool, json!({ "name": name, "millis": millis }))
}

pub(crate) fn cancel(id: u64) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } })
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text:?}");
    }
}

#[track_caller]
pub(crate) fn assert_fails(outcome: &Outcome, parts: &[&str]) {
    assert!(outcome.is_error, "{outcome:?}");
    assert_mentions(outcome.text(), parts);
}

pub(crate) fn size(outcome: &Outcome) -> usize {
    outcome.texts.iter().map(String::len).sum()
}
