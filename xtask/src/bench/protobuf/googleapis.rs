//! `google/` and `grafeas/` of googleapis, with no config, beside protoc and buf.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Context;
use serde_json::json;

use super::queries::QUERIES;
use super::session::{Session, first_answer};
use super::{Places, Report, brevity, buf_module, queries};
use crate::bench::measure::{cost, median, repeat, succeed};

const ROUNDS: usize = 3;
const NAME: &str = "google.pubsub.v1.Topic";

/// Nearly every service imports it, so an edit to it reaches as far as one can.
const EDITED: &str = "google/api/annotations.proto";

pub(super) fn measure(places: &Places, report: &mut Report) -> anyhow::Result<()> {
    let project = unpack(places, &places.scratch)?;
    let files = Command::new("find")
        .current_dir(&project)
        .args(["-name", "*.proto"])
        .output()?
        .stdout;
    let files = String::from_utf8(files)?;

    let mut protoc = Command::new(places.peers.join("python/bin/python"));
    protoc.args([
        "-m",
        "grpc_tools.protoc",
        "-I.",
        "--include_source_info",
        "--include_imports",
        "-o/dev/null",
    ]);
    // It warns of every unused import.
    protoc
        .args(files.lines())
        .current_dir(&project)
        .stderr(Stdio::null());
    let buf_program = buf_executable(&places.peers)?;
    let mut buf = Command::new(&buf_program);
    buf.args(["build", "-o", "/dev/null"]).current_dir(&project);

    // In turns, so that a busy moment on the machine does not fall on one of them alone.
    let rounds = repeat(ROUNDS, |round| {
        eprintln!(
            "protoc, buf and protobuf-mcp on {} files, round {} of {ROUNDS}",
            files.lines().count(),
            round + 1
        );
        let (protoc, buf) = (
            cost(|| succeed(&mut protoc))?.0,
            cost(|| succeed(&mut buf))?.0,
        );
        let ours = |tool, arguments| first_answer(&places.server, &project, tool, &arguments);
        let checked = ours("check_project", json!({}))?.0;
        Ok((
            protoc,
            buf,
            checked,
            ours("get_schema", json!({"name": NAME}))?,
        ))
    })?;
    let protoc_cpu = ("protoc", median(&rounds, |(protoc, ..)| protoc.cpu_seconds));
    let buf_wall = (
        "buf build",
        median(&rounds, |(_, buf, ..)| buf.wall_seconds),
    );
    report.against_peer(
        "Start to first answer, CPU",
        median(&rounds, |(.., ours)| ours.0.cpu_seconds),
        protoc_cpu,
        20.0,
    );
    report.memory(
        "Start to first answer, peak memory",
        median(&rounds, |(.., ours)| ours.1),
        150.0,
    );

    report.against_peer(
        "Start to a full `check_project`, CPU",
        median(&rounds, |(.., checked, _)| checked.cpu_seconds),
        protoc_cpu,
        5.0,
    );

    buf_module::measure(places, &buf_program, &project, report)?;

    commit(&project)?;
    let mut session = Session::start(&places.server, &project)?;
    session.query("get_schema", &json!({"name": NAME}))?;
    queries::measure(&mut session, &project, buf_wall, report)?;
    brevity::measure(&mut session, &project, report)?;

    let original = fs::read_to_string(project.join(EDITED))?;
    for (measure, is_new_file) in [
        ("Edit one file, then query", false),
        ("Add one file, then query", true),
    ] {
        let times = repeat(QUERIES, |number| {
            let name = format!(
                "Benchmark{}{number}",
                if is_new_file { "Added" } else { "Edited" }
            );
            let path = if is_new_file {
                format!("google/api/{name}.proto")
            } else {
                EDITED.to_owned()
            };
            fs::write(
                project.join(path),
                format!("{original}\nmessage {name} {{ HttpRule rule = 1; }}\n"),
            )?;
            session.query("get_schema", &json!({"name": name}))
        })?;
        report.against_peer(measure, median(&times, |time| *time), buf_wall, 50.0);
    }
    let peak = format!("{:.0} MB", session.finish()?);
    report.row(["Peak memory after all of these", &peak, "", "", ""], true);
    Ok(())
}

pub(super) fn unpack(places: &Places, directory: &Path) -> anyhow::Result<PathBuf> {
    let archive = places.corpora.join("protos/googleapis.tar.xz");
    succeed(
        Command::new("tar")
            .arg("-xf")
            .arg(archive)
            .arg("-C")
            .arg(directory)
            .args(["googleapis/google", "googleapis/grafeas"]),
    )?;
    Ok(directory.join("googleapis"))
}

fn commit(project: &Path) -> anyhow::Result<()> {
    for arguments in [
        &["init", "--quiet"][..],
        &["add", "."],
        &["commit", "--quiet", "--message=Start"],
    ] {
        // A repack in the background would disturb what is measured next.
        let settings = [
            "-c",
            "user.name=bench",
            "-c",
            "user.email=bench@example.invalid",
            "-c",
            "gc.auto=0",
            "-c",
            "commit.gpgSign=false",
        ];
        succeed(
            Command::new("git")
                .args(settings)
                .args(arguments)
                .current_dir(project),
        )?;
    }
    Ok(())
}

/// The native program, without the Node.js script that npm puts before it.
pub(super) fn buf_executable(peers: &Path) -> anyhow::Result<PathBuf> {
    let packages = fs::read_dir(peers.join("node/node_modules/@bufbuild"))?.flatten();
    let mut native =
        packages.filter(|package| package.file_name().to_string_lossy().starts_with("buf-"));
    Ok(native
        .next()
        .context("buf has no package for this platform")?
        .path()
        .join("bin/buf"))
}
