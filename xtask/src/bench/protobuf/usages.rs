//! `refs --code` beside ripgrep's search for the bare name, in 20,000 files of real Go.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;

use super::{Places, Report};
use crate::bench::measure::{cost, median, output, repeat};
use crate::bench::report::time;
use crate::bench::workspace::unpack;

const ROUNDS: usize = 7;
const FILES: usize = 20_000;

/// An RPC whose name only it has, one whose name many methods have, one whose name is in
/// thousands of files, and a field.
const SYMBOLS: [(&str, &str); 4] = [
    ("Lease.LeaseGrant", "LeaseGrant"),
    ("KV.Range", "Range"),
    ("Maintenance.Status", "Status"),
    ("PutRequest.prev_kv", "PrevKv"),
];

pub(super) fn measure(places: &Places, report: &mut Report) -> anyhow::Result<()> {
    let ripgrep = unpack(&places.scratch, "ripgrep")?.join("usr/bin/rg");
    let project = places.scratch.join("usages");
    fs::create_dir(&project)?;
    let mut tar = Command::new("tar");
    tar.arg("-xf")
        .arg(places.corpora.join("protos/etcd.tar.xz"));
    output(tar.arg("-C").arg(&project))?;
    // The application is one among others, as in a company's repository.
    let sources = places.peers.join("sources");
    let mut files = copy_go(&sources.join("etcd"), &project.join("0"))?;
    while files < FILES {
        files += copy_go(
            &sources.join("containerd"),
            &project.join(files.to_string()),
        )?;
    }
    for (symbol, word) in SYMBOLS {
        let mut ours = Command::new(&places.server);
        ours.args(["refs", "--code", symbol]).current_dir(&project);
        let mut theirs = Command::new(&ripgrep);
        theirs
            .args(["--line-number", word, "."])
            .current_dir(&project);
        let seconds = |command: &mut Command| {
            let (cost, lines) = cost(|| output(command))?;
            ensure!(lines.contains(".go:"), "{command:?} found nothing");
            anyhow::Ok(cost.wall_seconds)
        };
        let rounds = repeat(ROUNDS, |_| Ok([seconds(&mut ours)?, seconds(&mut theirs)?]))?;
        let [ours, theirs] = [0, 1].map(|side| median(&rounds, |round| round[side]));
        report.row(
            [
                &format!("Usages of `{symbol}` in 20,000 source files, from process start"),
                &time(ours),
                &format!("ripgrep {}", time(theirs)),
                &format!("{:.1}×", ours / theirs),
                "≤ 2×",
            ],
            ours <= theirs * 2.0,
        );
    }
    Ok(())
}

/// Copies the Go files below a folder, and counts them.
fn copy_go(from: &Path, to: &Path) -> anyhow::Result<usize> {
    fs::create_dir(to)?;
    let mut count = 0;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (path, copy) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            count += copy_go(&path, &copy)?;
        } else if entry.file_type()?.is_file() && path.extension().is_some_and(|it| it == "go") {
            fs::copy(path, copy)?;
            count += 1;
        }
    }
    Ok(count)
}
