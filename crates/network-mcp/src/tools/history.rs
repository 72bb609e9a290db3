//! `get_history`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use mcp_kit::{Call, Entry, Tool, ToolError, ToolResult};
use net_diagnose::history::{Bucket, Outage, Seconds, Spread};
use net_model::PollingKind;
use net_query::{HistoryRequest, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{pager, without_nulls};
use crate::twsnmp::local_time;

const MOST_OUTAGES: usize = 10;
const MOST_OTHERS: usize = 8;
/// The bytes for all buckets, and about what each takes by itself and for each measurement.
const BUCKET_BYTES: (usize, usize, usize) = (5200, 50, 55);

pub(super) fn tool() -> Tool<Query> {
    let description = "Gives a node's availability, outages and past values (round trip, loss, traffic) as min, mean and max.";
    Tool::reads("get_history", description, get_history)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Its name, ID or address.
    node: String,
    /// Its name or ID. Default: the ping.
    polling: Option<String>,
    /// Such as -7d, yesterday, last month or 2026-11. Default -24h.
    since: Option<String>,
    /// Default now.
    until: Option<String>,
    cursor: Option<String>,
}

#[derive(Serialize)]
struct Answer<'a> {
    node: &'a str,
    polling: &'a str,
    #[serde(rename = "type")]
    kind: PollingKind,
    since: String,
    until: String,
    availability: Option<f64>,
    coverage: f64,
    seconds: Seconds,
    polls: u64,
    failed_polls: u64,
    outage_count: usize,
    outages: &'a [Value],
    values: BTreeMap<&'a str, Value>,
    bucket_seconds: i64,
    buckets: Vec<Entry<&'a Bucket>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    other_pollings: &'a [Value],
    #[serde(skip_serializing_if = "is_zero")]
    more_pollings: i64,
}

#[derive(Serialize)]
struct BucketRow<'a> {
    time: String,
    #[serde(skip_serializing_if = "is_zero")]
    down_seconds: i64,
    #[serde(flatten)]
    values: BTreeMap<&'a str, Value>,
}

fn is_zero(number: &i64) -> bool {
    *number == 0
}

/// A whole number is written without a fraction.
fn brief(number: f64) -> Value {
    match net_diagnose::rounded(number) {
        whole if whole as i64 as f64 == whole => json!(whole as i64),
        number => json!(number),
    }
}

fn spreads(values: &BTreeMap<String, Spread>) -> BTreeMap<&str, Value> {
    let row = |it: &Spread| json!({ "min": brief(it.min), "mean": brief(it.mean()), "max": brief(it.max) });
    BTreeMap::from_iter(values.iter().map(|(name, it)| (name.as_str(), row(it))))
}

/// Gives the longest outages, in order of time.
fn outage_rows(outages: &[Outage], now: Timestamp) -> Vec<Value> {
    let end = |outage: &Outage| outage.from + SignedDuration::from_secs(outage.seconds);
    let mut chosen = outages.to_vec();
    chosen.sort_by_key(|outage| Reverse((end(outage) == now, outage.seconds, outage.from)));
    chosen.truncate(MOST_OUTAGES);
    chosen.sort_by_key(|outage| outage.from);
    let row = |outage: &Outage| {
        without_nulls(json!({
            "from": local_time(outage.from),
            "until": local_time(end(outage)),
            "seconds": outage.seconds,
            "ongoing": (end(outage) == now).then_some(true),
            "approximate": outage.approximate.then_some(true),
        }))
    };
    chosen.iter().map(row).collect()
}

fn most_buckets(measurements: usize) -> usize {
    let (room, bucket, measurement) = BUCKET_BYTES;
    (room / (bucket + measurements * measurement)).clamp(1, 100)
}

async fn get_history(query: Arc<Query>, call: Call, arguments: Arguments) -> ToolResult {
    let pager = pager(&call, None, arguments.cursor)?;
    let device = query.device(&arguments.node)?;
    let request = HistoryRequest {
        since: arguments.since.as_deref().or(Some("-24h")),
        until: arguments.until.as_deref(),
        polling: arguments.polling.as_deref(),
        most_pollings: 1 + MOST_OTHERS,
        most_detailed: 1,
        most_buckets,
    };
    let past = query.history(&device, request).await?;
    let [(polling, history), others @ ..] = &past.series[..] else {
        return Err(ToolError::new(format!(
            "{} has no polling, and so no history; add_polling adds one",
            device.name
        )));
    };
    let other_rows = Vec::from_iter(others.iter().map(|(other, history)| {
        json!({
            "polling": other.name,
            "availability": history.seconds.rounded_availability(),
            "coverage": history.seconds.coverage(),
        })
    }));
    let outages = outage_rows(&history.outages, past.now);
    pager.of(&history.buckets).object(
        |&bucket| BucketRow {
            time: local_time(bucket.start),
            down_seconds: bucket.down_seconds,
            values: spreads(&bucket.values),
        },
        |buckets| Answer {
            node: &device.name,
            polling: &polling.name,
            kind: polling.kind,
            since: local_time(past.window.start),
            until: local_time(past.window.end),
            availability: history.seconds.rounded_availability(),
            coverage: history.seconds.coverage(),
            seconds: history.seconds,
            polls: history.polls,
            failed_polls: history.failed_polls,
            outage_count: history.outages.len(),
            outages: &outages,
            values: spreads(&history.values),
            bucket_seconds: history.bucket_seconds,
            buckets,
            other_pollings: &other_rows,
            more_pollings: past.left_out as i64,
        },
    )
}
