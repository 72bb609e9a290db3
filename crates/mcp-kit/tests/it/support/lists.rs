//! A server that pages whatever items a test gives it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use mcp_kit::testing::{Outcome, TestClient};
use mcp_kit::{Call, Paging, Registry, Tool, ToolResult, ToolSettings};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::size;

pub(crate) struct Shelf {
    items: Vec<Value>,
    built: AtomicUsize,
}

#[derive(Deserialize, JsonSchema)]
struct Query {
    /// Part of an item's name.
    name_filter: Option<String>,
    scope: Option<String>,
    /// Whether to use up the call's time first.
    #[serde(default)]
    late: bool,
    #[serde(flatten)]
    paging: Paging,
}

impl Shelf {
    fn matches(&self, query: &Query) -> Vec<usize> {
        let keeps = |index: &usize| match &query.name_filter {
            Some(part) => self.items[*index]["name"].as_str().unwrap().contains(part),
            None => true,
        };
        (0..self.items.len()).filter(keeps).collect()
    }

    fn build(&self, index: usize) -> &Value {
        self.built.fetch_add(1, Ordering::Relaxed);
        &self.items[index]
    }
}

async fn object(shelf: Arc<Shelf>, call: Call, query: Query) -> ToolResult {
    if query.late {
        tokio::time::sleep_until(call.deadline()).await;
    }
    let matches = shelf.matches(&query);
    let total = matches.len();
    call.pager(&query.paging, &query.scope)?.of(matches).object(
        |&index| shelf.build(index),
        |items| json!({ "count": items.len(), "total": total, "items": items }),
    )
}

async fn grouped(shelf: Arc<Shelf>, call: Call, query: Query) -> ToolResult {
    call.pager(&query.paging, ())?
        .of(shelf.matches(&query))
        .object(
            |&index| shelf.build(index),
            |items| {
                let (even, odd): (Vec<_>, Vec<_>) =
                    items.into_iter().partition(|item| item.source() % 2 == 0);
                json!({ "groups": { "even": even, "odd": odd } })
            },
        )
}

/// Examines one item a second.
async fn scan(shelf: Arc<Shelf>, call: Call, query: Query) -> ToolResult {
    let pager = call.pager(&query.paging, ())?;
    let mut next = pager.after::<usize>()?.map_or(0, |last| last + 1);
    let first = next;
    while next < shelf.items.len() && tokio::time::Instant::now() < call.deadline() {
        tokio::time::sleep(Duration::from_secs(1)).await;
        next += 1;
    }
    let found = shelf
        .matches(&query)
        .into_iter()
        .filter(|index| (first..next).contains(index));
    let mut listing = pager.of(found).keyed_by(|&index| index);
    if next < shelf.items.len() {
        listing = listing.partial(Some((next - 1).into()));
    }
    listing.object(
        |&index| shelf.build(index),
        |items| json!({ "items": items }),
    )
}

async fn array(shelf: Arc<Shelf>, call: Call, query: Query) -> ToolResult {
    let listing = call.pager(&query.paging, ())?.of(shelf.matches(&query));
    listing.array(|&index| shelf.build(index), &["name_filter"])
}

async fn log(shelf: Arc<Shelf>, call: Call, query: Query) -> ToolResult {
    let pager = call.pager(&query.paging, ())?;
    let newest_first = (0..pager.after()?.unwrap_or(shelf.items.len())).rev();
    let listing = pager.of(newest_first).keyed_by(|&index| index).reversed();
    listing.array(|&index| shelf.build(index), &[])
}

async fn broken_walk(shelf: Arc<Shelf>, call: Call, query: Query) -> ToolResult {
    let listing = call.pager(&query.paging, ())?.of(shelf.matches(&query));
    Err(listing.ended_early(|&index| shelf.build(index), "the device stopped answering"))
}

pub(crate) struct Lists {
    pub(crate) client: TestClient,
    shelf: Arc<Shelf>,
    budget: usize,
}

impl Lists {
    pub(crate) fn new(items: &[Value], budget: usize) -> Self {
        let shelf = Arc::new(Shelf {
            items: items.to_vec(),
            built: AtomicUsize::new(0),
        });
        let tools = [
            Tool::reads("object", "", object),
            Tool::reads("grouped", "", grouped),
            Tool::reads("scan", "", scan),
            Tool::reads("array", "", array),
            Tool::reads("log", "", log),
            Tool::reads("broken_walk", "", broken_walk),
        ];
        let settings = ToolSettings {
            max_result_bytes: budget,
            ..ToolSettings::default()
        };
        let server = Registry::new("lists", "0", "")
            .toolset("core", tools)
            .build(Arc::clone(&shelf), &settings);
        Self {
            client: TestClient::connect(&server.unwrap()),
            shelf,
            budget,
        }
    }

    /// How many items were built since this was last asked.
    pub(crate) fn take_built(&self) -> usize {
        self.shelf.built.swap(0, Ordering::Relaxed)
    }

    /// Calls a tool, and checks that the result is within the budget.
    pub(crate) async fn call(&mut self, tool: &str, arguments: Value) -> Outcome {
        let outcome = self.client.call(tool, arguments).await;
        assert!(
            self.budget == 0 || size(&outcome) <= self.budget,
            "{outcome:?}"
        );
        outcome
    }

    /// The first text item of every page, following the cursors to the end.
    pub(crate) async fn pages(&mut self, tool: &str, mut arguments: Value) -> Vec<Value> {
        let mut pages = Vec::new();
        loop {
            let outcome = self.call(tool, arguments.clone()).await;
            assert!(!outcome.is_error, "{outcome:?}");
            pages.push(outcome.json());
            let last_text: Value = serde_json::from_str(outcome.texts.last().unwrap()).unwrap();
            let Some(cursor) = last_text.get("next_cursor") else {
                return pages;
            };
            assert_ne!(arguments["cursor"], *cursor, "paging does not advance");
            arguments["cursor"] = cursor.clone();
        }
    }
}

pub(crate) fn named(count: usize) -> Vec<Value> {
    (0..count)
        .map(|index| json!({ "name": format!("item-{index}") }))
        .collect()
}

/// The elements of the array `key` of each of `objects`, end to end.
pub(crate) fn joined(objects: &[Value], key: &str) -> Vec<Value> {
    objects
        .iter()
        .flat_map(|object| object[key].as_array().unwrap().clone())
        .collect()
}

pub(crate) fn rows(arrays: &[Value]) -> Vec<Value> {
    arrays
        .iter()
        .flat_map(|array| array.as_array().unwrap().clone())
        .collect()
}
