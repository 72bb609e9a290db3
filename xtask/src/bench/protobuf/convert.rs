//! `convert` beside `buf convert`, in both directions. Both must give the same message.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use serde_json::{Value, json};

use super::{Places, Report, call, googleapis};
use crate::bench::measure::{cost, median, repeat};

const ROUNDS: usize = 5;
const HISTORY: &str = "temporal.api.history.v1.History";

pub(super) fn measure(places: &Places, report: &mut Report) -> anyhow::Result<()> {
    let scratch = places.scratch.join("convert");
    fs::create_dir(&scratch)?;
    let temporal = call::unpack_temporal(places, &scratch)?;
    let large = googleapis::unpack(places, &scratch)?;
    let topic = json!({"name": "projects/a/topics/b", "labels": {"team": "本"}});
    for (what, project, name, message) in [
        ("one event in temporal", &temporal, HISTORY, history(1)),
        (
            "40,000 events in temporal",
            &temporal,
            HISTORY,
            history(40_000),
        ),
        (
            "a topic in googleapis",
            &large,
            "google.pubsub.v1.Topic",
            topic,
        ),
    ] {
        let (json, binary) = (scratch.join("message.json"), scratch.join("message.binpb"));
        fs::write(&json, message.to_string())?;
        let (seconds, [ours, theirs]) = compare(places, project, name, &json, ["binary", "binpb"])?;
        ensure!(ours.len() == theirs.len(), "the bytes of {what} differ");
        let measure = format!("`convert` to bytes, {what}");
        report.against_peer(&measure, seconds[0], ("buf convert", seconds[1]), 2.0);

        fs::write(&binary, ours)?;
        let (seconds, printed) = compare(places, project, name, &binary, ["json", "json"])?;
        for text in printed {
            ensure!(
                serde_json::from_slice::<Value>(&text)? == message,
                "the JSON of {what} differs"
            );
        }
        let measure = format!("`convert` to JSON, {what}");
        report.against_peer(&measure, seconds[0], ("buf convert", seconds[1]), 2.0);
    }
    Ok(())
}

fn history(events: usize) -> Value {
    let events = (1..=events).map(|id| {
        json!({
            "eventId": id.to_string(),
            "eventTime": "2025-01-31T09:00:00.123Z",
            "eventType": "EVENT_TYPE_ACTIVITY_TASK_SCHEDULED",
            "activityTaskScheduledEventAttributes": {
                "activityId": format!("activity-{id}"),
                "activityType": {"name": "ChargeCard"},
                "taskQueue": {"name": "payments", "kind": "TASK_QUEUE_KIND_NORMAL"},
                "input": {"payloads": [{"metadata": {"encoding": "anNvbi9wbGFpbg=="}, "data": "eyJ5ZW4iOjEwMH0="}]},
                "startToCloseTimeout": "30s",
            },
        })
    });
    json!({"events": events.collect::<Value>()})
}

/// The time from process start and the output, of ours and then of buf's. `forms` are their words
/// for the output's form.
fn compare(
    places: &Places,
    project: &Path,
    name: &str,
    input: &Path,
    forms: [&str; 2],
) -> anyhow::Result<([f64; 2], [Vec<u8>; 2])> {
    let mut ours = Command::new(&places.server);
    ours.args(["convert", name, "--to", forms[0]]).arg(input);
    let mut buf = Command::new(googleapis::buf_executable(&places.peers)?);
    let to = format!("--to=-#format={}", forms[1]);
    buf.args(["convert", "--type", name, &to, "--from"])
        .arg(input);
    let mut printed = [Vec::new(), Vec::new()];
    let mut run = |side: usize, command: &mut Command| {
        let (cost, done) = cost(|| Ok(command.current_dir(project).output()?))?;
        ensure!(
            done.status.success(),
            "{command:?} failed: {}",
            String::from_utf8_lossy(&done.stderr)
        );
        printed[side] = done.stdout;
        Ok(cost.wall_seconds)
    };
    let rounds = repeat(ROUNDS, |_| Ok([run(0, &mut ours)?, run(1, &mut buf)?]))?;
    Ok(([0, 1].map(|side| median(&rounds, |it| it[side])), printed))
}
