//! rsyslog and snmptrapd, each writing what it receives to a file.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, ensure};
use net_model::Log;

use super::{Load, SETTLING, free_port};
use crate::bench::measure::cpu_seconds_of;

pub(super) struct PeerRun {
    pub(super) name: &'static str,
    pub(super) stored: u32,
    pub(super) cpu_seconds: f64,
}

pub(super) fn run(peers: &Path, scratch: &Path, load: &Load) -> anyhow::Result<PeerRun> {
    let (port, written, config) = (
        free_port()?,
        scratch.join("peer.log"),
        scratch.join("peer.conf"),
    );
    let (name, mut command, mark) = match load.log {
        Log::Syslog => {
            let input = format!(
                r#"input(type="imudp" address="127.0.0.1" port="{port}" rcvbufSize="16m" ruleset="in")"#
            );
            let output = format!(
                r#"ruleset(name="in") {{ action(type="omfile" file="{}") }}"#,
                written.display()
            );
            fs::write(
                &config,
                format!(
                    "global(net.enableDNS=\"off\")\nmodule(load=\"imudp\")\n{input}\n{output}\n"
                ),
            )?;
            let architectures = fs::read_dir(peers.join("rsyslog/usr/lib"))?.flatten();
            let modules = architectures
                .map(|it| it.path().join("rsyslog"))
                .find(|it| it.join("imudp.so").exists());
            let mut command = Command::new(peers.join("bin/rsyslogd"));
            command
                .args(["-n", "-iNONE", "-f"])
                .arg(&config)
                .arg("-M")
                .arg(modules.context("rsyslog has no modules")?);
            ("rsyslog", command, " host")
        }
        Log::Traps => {
            fs::write(
                &config,
                "disableAuthorization yes\n[snmp] serverRecvBuf 16777216\n",
            )?;
            let mut command = Command::new(peers.join("bin/snmptrapd"));
            command
                .args(["-f", "-n", "-C", "-m", "", "-c"])
                .arg(&config)
                .arg("-Lf")
                .arg(&written);
            command
                .arg(format!("udp:127.0.0.1:{port}"))
                .env("SNMP_PERSISTENT_DIR", scratch);
            ("snmptrapd", command, "Timeticks")
        }
    };
    eprintln!("Sending to {name}");
    let mut child = command.stdin(Stdio::null()).spawn()?;
    sleep(Duration::from_secs(1));
    let measured = load.send(port).and_then(|()| {
        sleep(SETTLING);
        cpu_seconds_of(child.id())
    });
    child.kill()?;
    child.wait()?;
    let cpu_seconds = measured?;
    let stored = fs::read_to_string(&written)?
        .lines()
        .filter(|line| line.contains(mark))
        .count() as u32;
    fs::remove_file(written)?;
    ensure!(stored > 0, "{name} wrote nothing");
    Ok(PeerRun {
        name,
        stored,
        cpu_seconds,
    })
}
