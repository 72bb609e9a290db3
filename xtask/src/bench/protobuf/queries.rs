//! Each query tool on googleapis, in a server that has read the project.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::Report;
use super::session::Session;
use crate::bench::measure::{median, repeat};
use crate::bench::report::time;

pub(super) const QUERIES: usize = 21;
const BROKEN: &str = "google/pubsub/v1/pubsub.proto";

pub(super) fn measure(
    session: &mut Session,
    project: &Path,
    buf: (&str, f64),
    report: &mut Report,
) -> anyhow::Result<()> {
    let original = fs::read_to_string(project.join(BROKEN))?;
    fs::write(
        project.join(BROKEN),
        original.replace("bytes data = 1", "int64 data = 1"),
    )?;
    let rpc = "google.pubsub.v1.Subscriber.CreateSubscription";
    for (tool, what, mut arguments) in [
        (
            "get_schema",
            "one name",
            json!({"name": "google.pubsub.v1.Topic"}),
        ),
        ("get_schema", "everything", json!({})),
        ("list_services", "everything", json!({})),
        (
            "search_symbols",
            "three words",
            json!({"query": "dead letter topic"}),
        ),
        (
            "search_symbols",
            "the commonest word",
            json!({"query": "name"}),
        ),
        (
            "search_symbols",
            "a URL",
            json!({"query": "POST /v1/projects/p/topics/t:publish"}),
        ),
        (
            "search_symbols",
            "an option",
            json!({"option": "deprecated"}),
        ),
        ("describe_symbol", "an RPC", json!({"name": rpc})),
        ("describe_symbol", "the overview", json!({})),
        (
            "find_references",
            "`Timestamp`",
            json!({"name": "google.protobuf.Timestamp"}),
        ),
        (
            "find_references",
            "`Timestamp`, transitive",
            json!({"name": "google.protobuf.Timestamp", "transitive": true}),
        ),
        ("example_request", "an RPC", json!({"name": rpc})),
        ("check_project", "one file", json!({"file": BROKEN})),
        ("check_project", "everything", json!({})),
        ("find_breaking_changes", "one file edited", json!({})),
    ] {
        let times = repeat(QUERIES, |number| {
            // With the path spelled anew each time, no reply can be given again.
            arguments["project_path"] =
                format!("{}{}", project.display(), "/".repeat(number)).into();
            session.query(tool, &arguments)
        })?;
        let measure = format!("`{tool}`, {what} (first call {})", time(times[0]));
        report.against_peer(&measure, median(&times, |time| *time), buf, 200.0);
    }
    Ok(fs::write(project.join(BROKEN), original)?)
}
