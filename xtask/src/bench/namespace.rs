//! A network namespace with only loopback, where nftables counts and drops packets.

use std::env;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::bench::measure::output;

const RULES: &str = "table ip bench {
    counter even {}
    counter odd {}
    chain odd_hosts {}
    chain input {
        type filter hook input priority 0
        icmp type echo-request ip daddr & 0.0.0.1 == 0.0.0.0 counter name even
        icmp type echo-request ip daddr & 0.0.0.1 == 0.0.0.1 counter name odd jump odd_hosts
    }
}";

/// The namespace is held by a process that reads a pipe from this one, so it cannot outlive the benchmark.
pub(super) struct Namespace {
    holder: Child,
}

impl Namespace {
    pub(super) fn create() -> anyhow::Result<Namespace> {
        let mut unshare = Command::new("unshare");
        unshare
            .args(["-rn", "sh", "-c", "echo entered; exec cat"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut namespace = Namespace {
            holder: unshare.spawn().context("cannot run unshare")?,
        };
        // Until this line arrives, the holder may still be in the machine's own network.
        let mut line = String::new();
        BufReader::new(namespace.holder.stdout.take().context("stdout is piped")?)
            .read_line(&mut line)?;
        ensure!(
            line == "entered\n",
            "this suite needs `unshare -rn` to work"
        );
        output(namespace.command("ip").args(["link", "set", "lo", "up"]))?;

        Ok(namespace)
    }

    /// nsenter does not fork here, so the child's ID is that of `program`.
    pub(super) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("nsenter");
        command
            .arg(format!("--target={}", self.holder.id()))
            .args(["--user", "--net", "--preserve-credentials"])
            .arg(program);
        // Debian leaves sbin out of an ordinary user's PATH.
        let mut path = env::var_os("PATH").unwrap_or_default();
        path.push(":/usr/sbin:/sbin");
        command.env("PATH", path);
        command
    }

    pub(super) fn nft(&self, rules: &str) -> anyhow::Result<()> {
        output(self.command("nft").arg(rules)).map(drop)
    }

    pub(super) fn count_echoes(&self) -> anyhow::Result<()> {
        self.nft(RULES)
    }

    pub(super) fn drop_odd_addresses(&self) -> anyhow::Result<()> {
        self.nft("add rule ip bench odd_hosts drop")
    }

    /// The echo requests so far, to even addresses and to odd ones.
    pub(super) fn echoes(&self) -> anyhow::Result<[f64; 2]> {
        self.packets(["even", "odd"])
    }

    /// What the counters with these names have counted so far.
    pub(super) fn packets<const N: usize>(&self, names: [&str; N]) -> anyhow::Result<[f64; N]> {
        let listing: Value = serde_json::from_str(&output(
            self.command("nft").args(["--json", "list counters"]),
        )?)?;
        let packets = |name: &str| {
            let mut counters = listing["nftables"]
                .as_array()?
                .iter()
                .map(|item| &item["counter"]);
            counters.find(|counter| counter["name"] == name)?["packets"].as_f64()
        };
        let mut counts = [0.0; N];
        for (count, name) in counts.iter_mut().zip(names) {
            *count = packets(name).with_context(|| format!("nft lists no counter {name}"))?;
        }
        Ok(counts)
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.holder.wait();
    }
}
