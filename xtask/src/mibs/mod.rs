//! Generates net-mib's built-in table. `docs/network/mibs.md` credits the sources.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, anyhow, ensure};

const PYSMI: &str = "pysnmp-pysmi==6.0.1";
/// pysmi does not carry net-snmp's own modules. Debian's `libsnmp-base` puts them here.
const NET_SNMP: &str = "/usr/share/snmp/mibs";

pub(crate) fn run() -> anyhow::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut files = vec![include_bytes!("cdp.mib").to_vec()];
    for directory in [NET_SNMP.into(), pysmi_modules(&root)?] {
        let context = || format!("reading {}; run scripts/install-peers", directory.display());
        for entry in fs::read_dir(&directory).with_context(context)? {
            let path = entry?.path();
            if path.is_file() {
                files.push(fs::read(path)?);
            }
        }
    }

    let modules: Vec<&str> = lines(include_str!("modules.txt"))
        .flat_map(str::split_whitespace)
        .collect();
    let mut summaries = HashMap::new();
    for line in lines(include_str!("summaries.txt")) {
        let (name, summary) = line.split_once(' ').context(line)?;
        ensure!(
            summaries.insert(name, summary).is_none(),
            "{name} has two summaries"
        );
    }

    let table = net_mib::standard_table(&files, &modules, &summaries)
        .map_err(|errors| anyhow!(errors.join("\n")))?;
    fs::write(root.join("crates/net/mib/data/standard.table"), &table)?;
    println!(
        "{} modules, {} summaries, {} bytes",
        modules.len(),
        summaries.len(),
        table.len()
    );
    Ok(())
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    (text.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Installed apart from the peers, because snmpsim needs another package of the same name.
fn pysmi_modules(root: &Path) -> anyhow::Result<PathBuf> {
    let package = root.join("target/peers").join(PYSMI.replace("==", "-"));
    if !package.exists() {
        let status = Command::new(root.join("target/peers/python/bin/python"))
            .args([
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-deps",
                "--no-compile",
                PYSMI,
                "--target",
            ])
            .arg(&package)
            .status()
            .context("starting pip; run scripts/install-peers")?;
        ensure!(status.success(), "pip could not install {PYSMI}");
    }
    Ok(package.join("pysmi/mibs/asn1"))
}
