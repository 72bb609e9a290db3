//! Benchmarks. Each figure is a ratio to a peer, or to a smaller job, measured in the same run.

mod googleapis;
mod growth;
mod measure;
mod report;
mod session;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Context;

use self::measure::succeed;
use self::report::Report;

struct Places {
    server: PathBuf,
    peers: PathBuf,
    corpora: PathBuf,
    /// Empty at the start.
    scratch: PathBuf,
}

pub(crate) fn run() -> anyhow::Result<()> {
    let corpora = env::var_os("WIRELORE_CORPORA")
        .context("set WIRELORE_CORPORA to the folder that holds protos/googleapis.tar.xz")?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .context("xtask is in a workspace")?;
    let target = root.join("target");
    let places = Places {
        server: target.join("release/protobuf-mcp"),
        peers: target.join("peers"),
        corpora: corpora.into(),
        scratch: target.join("corpora/bench"),
    };
    succeed(&mut Command::new(root.join("scripts/install-peers")))?;
    let build = [
        "build",
        "--release",
        "--locked",
        "--bin",
        "protobuf-mcp",
        "--package",
        "protobuf-mcp",
        "--target-dir",
    ];
    succeed(
        Command::new(env!("CARGO"))
            .current_dir(root)
            .args(build)
            .arg(&target),
    )?;
    if places.scratch.exists() {
        fs::remove_dir_all(&places.scratch)?;
    }
    fs::create_dir_all(&places.scratch)?;

    let mut report = Report::default();
    googleapis::measure(&places, &mut report)?;
    growth::measure(&places, &mut report)?;
    report.finish()
}
