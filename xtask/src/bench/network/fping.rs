//! The peer: fping only sends and receives, so it shows the least that a ping can cost.

use std::fs;
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::ensure;

use super::namespace::Namespace;
use crate::bench::measure::{cost, output};

/// Pings each address once, spread over `interval` as the monitor spreads them.
pub(super) fn cpu_seconds_per_ping(
    namespace: &Namespace,
    scratch: &Path,
    addresses: &[Ipv4Addr],
    interval: Duration,
) -> anyhow::Result<f64> {
    // Unpacked, because only this benchmark needs it, and installing would need root.
    let unpack = "apt-get download -qq fping && dpkg-deb --extract fping_*.deb fping";
    output(Command::new("sh").args(["-c", unpack]).current_dir(scratch))?;
    let list = scratch.join("addresses");
    fs::write(
        &list,
        addresses
            .iter()
            .map(|address| format!("{address}\n"))
            .collect::<String>(),
    )?;

    let gap_ms = interval.as_secs_f64() * 1e3 / addresses.len() as f64;
    let mut fping = namespace.command(scratch.join("fping/usr/bin/fping"));
    fping
        .args([
            "--alive",
            "--retry=0",
            &format!("--interval={gap_ms}"),
            "--file",
        ])
        .arg(list);
    let (cost, alive) = cost(|| output(&mut fping))?;
    ensure!(
        alive.lines().count() == addresses.len(),
        "fping did not reach every address"
    );
    Ok(cost.cpu_seconds / addresses.len() as f64)
}
