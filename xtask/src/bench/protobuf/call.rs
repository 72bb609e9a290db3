//! One call to a grpcio server of temporal's API, beside `buf curl`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;

use super::googleapis::buf_executable;
use super::{Places, Report};
use crate::bench::measure::{cost, median, output, repeat, succeed};
use crate::bench::process::Process;

const ROUNDS: usize = 11;
const RPC: &str = "temporal.api.workflowservice.v1.WorkflowService/DescribeNamespace";
const SERVER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../tests/protobuf/grpc_server.py"
);

pub(super) fn measure(places: &Places, report: &mut Report) -> anyhow::Result<()> {
    let directory = places.scratch.join("call");
    fs::create_dir(&directory)?;
    let project = unpack_temporal(places, &directory)?;
    let buf = buf_executable(&places.peers)?;
    let run = |program, arguments: &[&str]| {
        output(Command::new(program).args(arguments).current_dir(&project))
    };
    run(&buf, &["build", "-o", "../schema.binpb"])?;
    let mut python = Command::new(places.peers.join("python/bin/python"));
    python.arg(SERVER).arg(directory.join("schema.binpb"));
    let mut server = Process::start("grpcio", &mut python)?;
    let address = server.read_line()?;
    let url = format!("http://{address}/{RPC}");

    for (size, letters) in [("a small request", 7), ("a request of 3 MB", 3_000_000)] {
        eprintln!("buf curl and protobuf-mcp call, {size}");
        let request = format!(r#"{{"namespace": "{}"}}"#, "a".repeat(letters));
        fs::write(directory.join("request.json"), request)?;
        let time = |program, arguments: &[&str]| {
            let arguments = [arguments, &["-d", "@../request.json"]].concat();
            let (cost, response) = cost(|| run(program, &arguments))?;
            ensure!(response.trim() == "{}", "the response is {response}");
            Ok(cost.wall_seconds)
        };
        let grpc = ["--protocol=grpc", "--http2-prior-knowledge"];
        let rounds = repeat(ROUNDS, |_| {
            Ok([
                time(&places.server, &["call", RPC, &address])?,
                time(&buf, &["curl", "--schema=.", grpc[0], grpc[1], &url])?,
            ])
        })?;
        let [ours, theirs] = [0, 1].map(|side| median(&rounds, |round| round[side]));
        let measure = format!("`call` in temporal, {size}, from process start");
        report.against_peer(&measure, ours, ("buf curl", theirs), 2.0);
    }
    Ok(())
}

/// temporal, in a form that buf reads without its registry.
pub(super) fn unpack_temporal(places: &Places, directory: &Path) -> anyhow::Result<PathBuf> {
    let archive = places.corpora.join("protos/temporal.tar.xz");
    succeed(
        Command::new("tar")
            .arg("-xf")
            .arg(archive)
            .current_dir(directory),
    )?;
    let project = directory.join("temporal");
    // They make buf fetch the dependencies, of which the project has copies.
    for name in ["buf.yaml", "buf.lock"] {
        fs::remove_file(project.join(name))?;
    }
    fs::remove_dir_all(project.join("google/protobuf"))?;
    Ok(project)
}
