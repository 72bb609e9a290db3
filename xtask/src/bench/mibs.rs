//! A start with the vendors' MIBs added, beside snmptranslate loading the same files.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::measure::{cost, median, output, peak_megabytes, repeat, succeed};
use super::report::Report;
use super::workspace::Workspace;

const RUNS: usize = 5;
/// A vendor's, so that no answer comes from the built-in table.
const NAME: &str = "cpmCPUTotal5minRev";
const WORDS: &str = "optical receive power";

pub(super) fn measure(workspace: &Workspace) -> anyhow::Result<Report> {
    let archive = workspace.corpora()?.join("vendor-mibs.tar.xz");
    workspace.install_peers()?;
    let (server, scratch) = (workspace.network_mcp()?, workspace.scratch("mibs")?);
    succeed(
        Command::new("tar")
            .arg("-xf")
            .arg(archive)
            .arg("-C")
            .arg(&scratch),
    )?;
    let (files, data) = (scratch.join("vendor-mibs"), scratch.join("data"));

    let mut add = Command::new(&server);
    add.args(["mib", "add"])
        .arg(&files)
        .arg("--data-dir")
        .arg(&data);
    let (adding, _) = cost(|| output(&mut add))?;

    let vendors = fs::read_dir(&files)?.map(|entry| Ok(entry?.path()));
    let mut snmptranslate = Command::new("snmptranslate");
    snmptranslate
        .env("SNMP_PERSISTENT_DIR", scratch.join("net-snmp"))
        .arg("-M")
        .arg(env::join_paths(
            vendors.collect::<anyhow::Result<Vec<_>>>()?,
        )?)
        .args(["-m", "ALL", "-On", "-IR", NAME]);
    let runs = repeat(RUNS, |_| {
        let (peer, oid) = cost(|| output(&mut snmptranslate))?;
        Ok((start(&server, &data, oid.trim())?, peer))
    })?;
    let theirs = median(&runs, |(_, peer)| peer.wall_seconds);

    let mut report = Report::new("network-mcp");
    let mut timed = |measure, seconds: f64, most: Option<f64>| {
        let cells = [
            format!("{seconds:.2} s"),
            format!("snmptranslate {theirs:.2} s"),
            format!("{:.2}×", seconds / theirs),
            most.map_or(String::new(), |most| format!("≤ {most} s")),
        ];
        let is_met = most.is_none_or(|most| seconds <= most);
        report.row(
            [measure, &cells[0], &cells[1], &cells[2], &cells[3]],
            is_met,
        );
    };
    timed("`mib add`, once", adding.wall_seconds, None);
    timed(
        "Start, to a vendor's name resolved",
        median(&runs, |(it, _)| it.first_answer_seconds),
        Some(1.0),
    );
    timed(
        "A search of every description",
        median(&runs, |(it, _)| it.search_seconds),
        None,
    );
    report.memory(
        "Peak memory after both",
        median(&runs, |(it, _)| it.megabytes),
        150.0,
    );
    Ok(report)
}

struct Start {
    first_answer_seconds: f64,
    search_seconds: f64,
    megabytes: f64,
}

fn start(server: &Path, data: &Path, oid: &str) -> anyhow::Result<Start> {
    let started = Instant::now();
    let mut child = Command::new(server)
        .args(["stdio", "--data-dir"])
        .arg(data)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut input = child.stdin.take().context("stdin is piped")?;
    let mut lines = BufReader::new(child.stdout.take().context("stdout is piped")?).lines();
    let mut call = |tool: &str, arguments: Value| -> anyhow::Result<Value> {
        let params = json!({"name": tool, "arguments": arguments});
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": tool, "method": "tools/call", "params": params})
        )?;
        let response: Value = serde_json::from_str(&lines.next().context("the server ended")??)?;
        let text = response["result"]["content"][0]["text"].as_str();
        serde_json::from_str(text.unwrap_or_default()).with_context(|| response.to_string())
    };

    let tree = call("get_MIB_tree", json!({"root": NAME}))?;
    let first_answer_seconds = started.elapsed().as_secs_f64();
    let found = call("search_mib", json!({"query": WORDS}))?;
    let search_seconds = started.elapsed().as_secs_f64() - first_answer_seconds;
    let megabytes = peak_megabytes(child.id())?;
    drop(input);
    ensure!(child.wait()?.success(), "the server failed");
    ensure!(tree[0]["oid"] == oid, "{NAME} is {oid}, but gave {tree}");
    ensure!(found["total"].as_u64() > Some(0), "{WORDS} gave {found}");
    Ok(Start {
        first_answer_seconds,
        search_seconds,
        megabytes,
    })
}
