//! googleapis as one buf module, beside `buf lint` and `buf lsp serve`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::json;

use super::buf_lsp::BufLsp;
use super::session::Session;
use super::{Places, Report};
use crate::bench::measure::{cost, median, repeat};
use crate::bench::report::time;

const ROUNDS: usize = 3;
const EDITS: usize = 5;
const QUERIES_IN_A_TURN: usize = 100;
const TURNS: usize = 11;
/// No editor or agent asks again sooner. Without it, the time depends on whether a server has gone to sleep yet.
const PAUSE: Duration = Duration::from_millis(1);

const FILE: &str = "google/pubsub/v1/pubsub.proto";

pub(super) fn measure(
    places: &Places,
    buf: &Path,
    project: &Path,
    report: &mut Report,
) -> anyhow::Result<()> {
    // Without it, buf lsp takes a file's own directory for the whole project.
    fs::write(project.join("buf.yaml"), "version: v2\n")?;
    lint(&places.server, buf, project, report)?;

    eprintln!("buf lsp and protobuf-mcp");
    let text = fs::read_to_string(project.join(FILE))?;
    let mut theirs = BufLsp::open(buf, project, FILE, &text)?;
    let mut ours = Session::start(&places.server, project)?;
    queries(&mut ours, &mut theirs, &text, report)?;

    edits(&mut ours, &mut theirs, &project.join(FILE), &text, report)?;
    fs::write(project.join(FILE), text)?;
    fs::remove_file(project.join("buf.yaml"))?;
    ours.finish().map(drop)
}

fn lint(server: &Path, buf: &Path, project: &Path, report: &mut Report) -> anyhow::Result<()> {
    // Each prints a line for a finding, and fails if there is one.
    let run = |program| {
        let (cost, output) = cost(|| {
            Ok(Command::new(program)
                .arg("lint")
                .current_dir(project)
                .output()?)
        })?;
        let findings = output.stdout.iter().filter(|byte| **byte == b'\n').count();
        anyhow::Ok((cost.cpu_seconds, findings as f64))
    };
    let rounds = repeat(ROUNDS, |round| {
        eprintln!(
            "buf lint and protobuf-mcp lint, round {} of {ROUNDS}",
            round + 1
        );
        Ok([run(server)?, run(buf)?])
    })?;
    let [ours, theirs] = [0, 1].map(|side| median(&rounds, |round| round[side].0));
    report.against_peer(
        "`lint`, from process start, CPU",
        ours,
        ("buf lint", theirs),
        15.0,
    );
    report.count("`lint`, findings", rounds[0][0].1, rounds[0][1].1, 0.0);
    Ok(())
}

fn queries(
    ours: &mut Session,
    theirs: &mut BufLsp,
    text: &str,
    report: &mut Report,
) -> anyhow::Result<()> {
    let line = text.lines().position(|line| line == "message Topic {");
    let line = line.context("the file has no Topic")?;
    let mut compare = |pause: Duration, query: &mut dyn FnMut() -> anyhow::Result<f64>| {
        let turn = |query: &mut dyn FnMut() -> anyhow::Result<f64>| {
            let times = repeat(QUERIES_IN_A_TURN, |_| {
                sleep(pause);
                query()
            })?;
            anyhow::Ok(median(&times, |time| *time))
        };
        let mut references = || theirs.references(line, "message ".len());
        let turns = repeat(TURNS, |_| Ok([turn(query)?, turn(&mut references)?]))?;
        anyhow::Ok([0, 1].map(|side| median(&turns, |turn| turn[side])))
    };
    let name = "google.pubsub.v1.Topic";
    let references = json!({"name": name});
    for (tool, arguments) in [
        ("find_references", &references),
        ("check_project", &json!({"file": "google/type/date.proto"})),
    ] {
        let [ours, theirs] = compare(PAUSE, &mut || ours.query(tool, arguments))?;
        let measure = format!("`{tool}`, a small answer, repeated");
        report.against_peer(&measure, ours, ("buf lsp", theirs), 1.0);
    }
    let unpaused = compare(Duration::ZERO, &mut || {
        ours.query("find_references", &references)
    })?;
    // With a new limit each time, no reply can be given again.
    let mut limits = 100..;
    let unrepeated = compare(PAUSE, &mut || {
        ours.query(
            "find_references",
            &json!({"name": name, "limit": limits.next()}),
        )
    })?;
    for (how, [ours, theirs]) in [
        ("repeated with no pause", unpaused),
        ("not repeated", unrepeated),
    ] {
        let (measure, peer, ratio) = (
            format!("`find_references`, a small answer, {how}"),
            format!("buf lsp {}", time(theirs)),
            format!("{:.1}×", ours / theirs),
        );
        report.row([&measure, &time(ours), &peer, &ratio, ""], true);
    }
    Ok(())
}

fn edits(
    ours: &mut Session,
    theirs: &mut BufLsp,
    path: &Path,
    text: &str,
    report: &mut Report,
) -> anyhow::Result<()> {
    let first_check = ours.call("check_project", &json!({}))?.0;
    let rounds = repeat(EDITS, |round| {
        let with_use = |word: &str| format!("{text}\nmessage Edited {{ {word} a = 1; }}\n");
        let mut edit = |word: &str, import: &str, arguments| {
            let word = format!("{word}{round}");
            fs::write(path, with_use(&word) + import)?;
            let (seconds, answer) = ours.call("check_project", &arguments)?;
            ensure!(answer.contains(&word), "check_project gave {answer}");
            Ok(seconds)
        };
        let import = "import 'google/type/date.proto';";
        let with_import = edit("Missing", import, json!({"file": FILE}))?;
        edit("Unknown", "", json!({}))?;
        let alone = edit("Absent", "", json!({"file": FILE}))?;
        let whole = edit("Lacking", "", json!({}))?;
        let word = format!("Absent{round}");
        let buf = theirs.edit(&with_use(&word), &word)?;
        Ok([alone, whole, with_import, buf])
    })?;
    let [alone, whole, import, buf] = [0, 1, 2, 3].map(|it| median(&rounds, |round| round[it]));
    let buf = ("buf lsp", buf);
    report.against_peer("Edit a file, then its diagnostics", alone, buf, 50.0);
    report.against_peer("The same, with a new import", import, buf, 50.0);
    let measure = "Edit a file, then check and lint everything";
    report.against_peer(measure, whole, ("the first time", first_check), 5.0);
    Ok(())
}
