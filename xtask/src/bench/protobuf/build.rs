//! `build` beside protoc, on googleapis and on a small project. Both must write the same bytes.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::ensure;

use super::{Places, Report, googleapis};
use crate::bench::measure::{cost, median, output, repeat};

const ROUNDS: usize = 3;

/// Runs a command and prints its peak memory in KiB, which only its parent can learn after its exit.
const PEAK: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

pub(super) fn measure(places: &Places, report: &mut Report) -> anyhow::Result<()> {
    let scratch = places.scratch.join("build");
    fs::create_dir(&scratch)?;
    let large = googleapis::unpack(places, &scratch)?;
    let python = places.peers.join("python/bin/python");
    let [mut ours, mut protoc] = commands(places, &large, &[])?;
    let cpu = compare(&mut ours, &mut protoc, &scratch)?;
    report.against_peer(
        "`build` of googleapis with source info, CPU",
        cpu[0],
        ("protoc", cpu[1]),
        6.0,
    );

    let peak = |command: &Command| {
        let mut parent = Command::new(&python);
        parent.args(["-c", PEAK]).arg(command.get_program());
        let kibibytes = output(parent.args(command.get_args()).current_dir(&large))?;
        anyhow::Ok(kibibytes.trim().parse::<f64>()? * 1024.0 / 1e6)
    };
    let (ours, theirs) = (peak(&ours)?, peak(&protoc)?);
    report.row(
        [
            "`build` of googleapis with source info, peak memory",
            &format!("{ours:.0} MB"),
            &format!("protoc {theirs:.0} MB"),
            &format!("1/{:.1}", theirs / ours),
            "≤ 1/2",
        ],
        ours * 2.0 <= theirs,
    );

    let archive = places.corpora.join("protos/temporal.tar.xz");
    output(
        Command::new("tar")
            .arg("-xf")
            .arg(archive)
            .arg("-C")
            .arg(&scratch),
    )?;
    let [mut ours, mut protoc] = commands(places, &scratch.join("temporal"), &["temporal"])?;
    let cpu = compare(&mut ours, &mut protoc, &scratch)?;
    report.against_peer(
        "`build` of temporal with source info, CPU",
        cpu[0],
        ("protoc", cpu[1]),
        2.0,
    );
    Ok(())
}

/// Ours and protoc's, for the files below `directories`. Each writes beside the project.
fn commands(places: &Places, project: &Path, directories: &[&str]) -> anyhow::Result<[Command; 2]> {
    let mut find = Command::new("find");
    let files = output(
        find.args(directories)
            .args(["-name", "*.proto"])
            .current_dir(project),
    )?;
    let mut ours = Command::new(&places.server);
    ours.args(["build", "-o../ours.binpb"]);
    let mut protoc = Command::new(places.peers.join("python/bin/python"));
    protoc.args(["-m", "grpc_tools.protoc", "-I.", "-o../protoc.binpb"]);
    Ok([ours, protoc].map(|mut command| {
        command.arg("--include_source_info").args(files.lines());
        command.current_dir(project).stderr(Stdio::null());
        command
    }))
}

/// The median CPU time of each, taken in turns.
fn compare(ours: &mut Command, protoc: &mut Command, scratch: &Path) -> anyhow::Result<[f64; 2]> {
    let cpu = |command: &mut Command| anyhow::Ok(cost(|| output(command))?.0.cpu_seconds);
    let rounds = repeat(ROUNDS, |_| Ok([cpu(ours)?, cpu(protoc)?]))?;
    ensure!(
        fs::read(scratch.join("ours.binpb"))? == fs::read(scratch.join("protoc.binpb"))?,
        "build and protoc wrote different sets"
    );
    Ok([0, 1].map(|side| median(&rounds, |round| round[side])))
}
