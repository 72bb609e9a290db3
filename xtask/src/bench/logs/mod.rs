//! Syslog and traps over UDP, with storage: at a steady rate, in overload, and searched.

mod peers;
mod sender;

use std::fs;
use std::net::{Ipv4Addr, UdpSocket};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use net_model::Log;
use net_store::{Database, LogScan, Store};
use serde_json::json;

use self::sender::Sender;
use super::measure::{cpu_seconds_of, median, peak_megabytes, repeat};
use super::monitor::Monitor;
use super::report::Report;
use super::workspace::Workspace;

const SECONDS: u32 = 30;
/// The time for what has been sent to be written.
const SETTLING: Duration = Duration::from_secs(2);
/// Each is pinged every second.
const NODES: u32 = 100;
const FLOOD: u32 = 2_000_000;
const STORED_LINES: u32 = 10_000_000;
const WINDOW_LINES: u32 = 100_000;

struct Load {
    log: Log,
    rate: u32,
    sender: Sender,
}

impl Load {
    fn count(&self) -> u32 {
        self.rate * SECONDS
    }

    fn send(&self, port: u16) -> anyhow::Result<()> {
        let achieved = self.sender.send(port, self.count(), Some(self.rate))?;
        ensure!(
            achieved > 0.99 * f64::from(self.rate),
            "the sender reached only {achieved:.0} a second"
        );
        Ok(())
    }
}

struct Receiver {
    monitor: Monitor,
    /// The ports, indexed by [`Log`].
    ports: [u16; 2],
    directory: PathBuf,
}

impl Receiver {
    fn start(executable: &Path, directory: PathBuf) -> anyhow::Result<Receiver> {
        let ports = [free_port()?, free_port()?];
        let flags = [
            format!("--syslog=127.0.0.1:{}", ports[0]),
            format!("--trap=127.0.0.1:{}", ports[1]),
        ];
        let mut monitor = Monitor::start(Command::new(executable), &directory, &flags)?;
        monitor.status()?;
        Ok(Receiver {
            monitor,
            ports,
            directory,
        })
    }

    /// A figure of `get_status`'s `monitor`.
    fn count(&mut self, pointer: &str) -> anyhow::Result<f64> {
        let status = self.monitor.status()?;
        status["monitor"]
            .pointer(pointer)
            .and_then(|it| it.as_f64())
            .with_context(|| format!("no {pointer} in {status}"))
    }

    /// Ends the monitor, and counts the messages in its store.
    #[tokio::main(flavor = "current_thread")]
    async fn stored(self) -> anyhow::Result<u32> {
        self.monitor.finish()?;
        let (store, mut count) = (
            Store::open(&Database::sqlite(self.directory.join("network-mcp.db"))).await?,
            0,
        );
        for &log in Log::ALL {
            let deadline = tokio::time::Instant::now() + Duration::from_secs(600);
            let everything = LogScan {
                site: None,
                log,
                since: Timestamp::MIN,
                until: Timestamp::MAX,
                before: None,
                deadline,
            };
            store
                .scan(everything, |_, _| {
                    count += 1;
                    ControlFlow::Continue(())
                })
                .await?;
        }
        store.close().await;
        Ok(count)
    }
}

fn free_port() -> anyhow::Result<u16> {
    Ok(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?
        .local_addr()?
        .port())
}

pub(super) fn measure(workspace: &Workspace) -> anyhow::Result<Report> {
    let (peers, executable, scratch) = (
        workspace.install_peers()?,
        workspace.network_mcp()?,
        workspace.scratch("logs")?,
    );
    let start = |name: &str| Receiver::start(&executable, scratch.join(name));
    let loads = [(Log::Syslog, 50_000), (Log::Traps, 10_000)].map(|(log, rate)| Load {
        log,
        rate,
        sender: Sender::new(log),
    });
    let mut report = Report::new("network-mcp");
    for load in &loads {
        let peer = peers::run(&peers, &scratch, load)?;
        steady(start(load.log.as_str())?, load, &peer, &mut report)?;
    }
    overload(start("overload")?, &loads, &mut report)?;
    search(start("search")?, &loads[0].sender, &mut report)?;
    Ok(report)
}

fn steady(
    mut receiver: Receiver,
    load: &Load,
    peer: &peers::PeerRun,
    report: &mut Report,
) -> anyhow::Result<()> {
    eprintln!("Sending {} to network-mcp", load.log);
    let addresses: Vec<_> = (1..=NODES)
        .map(|last| Ipv4Addr::from_bits(Ipv4Addr::LOCALHOST.to_bits() - 1 + last))
        .collect();
    receiver.monitor.add_nodes(&addresses)?;
    receiver
        .monitor
        .update_every_polling(json!({"interval": 1}))?;
    // An edit polls at once, and the turn just after that is passed over.
    sleep(SETTLING);
    let (cpu_before, polls_before) = (
        cpu_seconds_of(receiver.monitor.pid())?,
        receiver.count("/polls")?,
    );
    load.send(receiver.ports[load.log as usize])?;
    let polls = receiver.count("/polls")? - polls_before;
    sleep(SETTLING);
    let cpu_seconds = cpu_seconds_of(receiver.monitor.pid())? - cpu_before;
    let (late, stored) = (receiver.count("/late_polls")?, receiver.stored()?);

    let measure = |what: &str| format!("{}, {} a second: {what}", load.log, load.rate);
    let lost = [stored, peer.stored].map(|stored| i64::from(load.count()) - i64::from(stored));
    report.row(
        [
            &measure("lost"),
            &lost[0].to_string(),
            &format!("{} {}", peer.name, lost[1]),
            "",
            "0",
        ],
        lost[0] == 0,
    );
    let [ours, theirs] = [(cpu_seconds, stored), (peer.cpu_seconds, peer.stored)]
        .map(|(cpu, count)| cpu * 1e6 / f64::from(count));
    let target = if load.log == Log::Syslog {
        "≤ 3×"
    } else {
        ""
    };
    let cells = [
        measure("CPU for each"),
        format!("{ours:.1} µs"),
        format!("{} {theirs:.1} µs", peer.name),
        format!("{:.2}×", ours / theirs),
    ];
    report.row(
        [&cells[0], &cells[1], &cells[2], &cells[3], target],
        target.is_empty() || ours <= 3.0 * theirs,
    );
    let is_on_time = late == 0.0 && polls >= 0.98 * f64::from(NODES * SECONDS);
    report.row(
        [
            &measure("polls late"),
            &format!("{late} of {polls}"),
            "",
            "",
            "0",
        ],
        is_on_time,
    );
    Ok(())
}

fn overload(mut receiver: Receiver, loads: &[Load; 2], report: &mut Report) -> anyhow::Result<()> {
    eprintln!("Flooding both receivers");
    thread::scope(|scope| {
        let floods = [0, 1]
            .map(|at| scope.spawn(move || loads[at].sender.send(receiver.ports[at], FLOOD, None)));
        floods
            .into_iter()
            .try_for_each(|flood| flood.join().expect("a sender does not panic").map(drop))
    })?;
    sleep(SETTLING);
    report.memory(
        "Both flooded: peak memory",
        peak_megabytes(receiver.monitor.pid())?,
        150.0,
    );
    let dropped = receiver.count("/dropped")?;
    let missing = f64::from(2 * FLOOD - receiver.stored()?);
    report.row(
        [
            "Both flooded: reported as dropped",
            &dropped.to_string(),
            &format!("{missing} not stored"),
            "",
            "equal",
        ],
        dropped == missing,
    );
    Ok(())
}

fn search(mut receiver: Receiver, sender: &Sender, report: &mut Report) -> anyhow::Result<()> {
    eprintln!("Storing {STORED_LINES} lines");
    let mut marks = vec![Timestamp::now()];
    // In steps that a receive buffer holds, each read before the next is sent.
    for sent in (1..=STORED_LINES).step_by(5_000).map(|first| first + 4_999) {
        sender.send(receiver.ports[0], 5_000, None)?;
        while receiver.count("/syslog/received")? + receiver.count("/dropped")? < f64::from(sent) {}
        marks.extend((sent % WINDOW_LINES == 0).then(Timestamp::now));
    }
    ensure!(
        receiver.count("/dropped")? == 0.0,
        "lines were dropped; raise net.core.rmem_max"
    );
    let mut seconds = |tool: &str, [since, until]: [Timestamp; 2], filter: &str| {
        let arguments = json!({"start_time": since.to_string(), "end_time": until.to_string(), "message_filter": filter});
        let times = repeat(3, |_| {
            let start = Instant::now();
            receiver
                .monitor
                .call(tool, &arguments)
                .map(|_| start.elapsed().as_secs_f64())
        })?;
        anyhow::Ok(median(&times, |time| *time))
    };
    let (middle, absent) = (
        [marks[marks.len() / 2], marks[marks.len() / 2 + 1]],
        r"Accepted \w+ for root",
    );
    let full_scan = (
        "a full scan",
        seconds("search_syslog", [marks[0], Timestamp::now()], absent)?,
    );
    report.against_peer(
        "10 million lines: a search of 100,000",
        seconds("search_syslog", middle, absent)?,
        full_scan,
        20.0,
    );
    let summary = format!("{:.0} ms", seconds("get_syslog_summary", middle, "")? * 1e3);
    report.row(
        [
            "10 million lines: a summary of 100,000",
            &summary,
            "",
            "",
            "",
        ],
        true,
    );
    receiver.monitor.finish()?;
    let bytes = fs::metadata(receiver.directory.join("network-mcp.db"))?.len() as f64
        / f64::from(STORED_LINES);
    report.row(
        [
            "10 million lines: disk for each",
            &format!("{bytes:.0} bytes"),
            "",
            "",
            "",
        ],
        true,
    );
    Ok(())
}
