//! One interval of a run that has settled, and the proof that its work was done.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Context;
use jiff::Timestamp;
use net_store::{Database, Store};
use serde_json::Value;

use super::fleet::{Host, INTERVAL, Kind};
use super::run::Run;
use crate::bench::measure::{cpu_seconds_of, peak_megabytes};
use crate::bench::monitor::Monitor;
use crate::bench::report::Report;

/// Every polling has had its first poll by then, and the journal its first fold.
const WARM_UP: Duration = Duration::from_secs(70);
/// A sample has the time at which its poll began, so the last polls must be let finish.
const LAST_POLLS: Duration = Duration::from_secs(5);
const LEAST_PERCENT_ON_TIME: f64 = 99.0;
/// The counts are not read at one instant, and some polls are under way at each end.
const COUNT_TOLERANCE: f64 = 0.02;
const SAMPLED_POLLINGS: usize = 1000;

/// The monitor's own, since it started.
pub(super) struct Counts {
    asked: Instant,
    polls: f64,
    late_polls: f64,
    dropped: f64,
    failed_nodes: f64,
}

impl Counts {
    pub(super) fn of(monitor: &mut Monitor) -> anyhow::Result<Counts> {
        let status = monitor.status()?;
        let count = |pointer: &str| {
            let count = status.pointer(pointer).and_then(Value::as_f64);
            count.with_context(|| format!("get_status has no {pointer}"))
        };
        Ok(Counts {
            asked: Instant::now(),
            polls: count("/monitor/polls")?,
            late_polls: count("/monitor/late_polls")?,
            dropped: count("/monitor/dropped")?,
            failed_nodes: count("/counts/low")?,
        })
    }

    /// Reports on the time since `earlier`.
    pub(super) fn report(
        &self,
        earlier: &Counts,
        name: &str,
        pollings: usize,
        report: &mut Report,
    ) {
        let polls = self.polls - earlier.polls;
        let on_time = 100.0 * (1.0 - (self.late_polls - earlier.late_polls) / polls);
        report.row(
            [
                &format!("{name}: polls started within 1 s"),
                &format!("{on_time:.2}%"),
                "",
                "",
                &format!("≥ {LEAST_PERCENT_ON_TIME}%"),
            ],
            on_time >= LEAST_PERCENT_ON_TIME,
        );
        let due = pollings as f64 * (self.asked - earlier.asked).div_duration_f64(INTERVAL);
        report.count(&format!("{name}: polls done"), polls, due, COUNT_TOLERANCE);
        report.row(
            [
                &format!("{name}: results dropped"),
                &self.dropped.to_string(),
                "",
                "",
                "0",
            ],
            self.dropped == 0.0,
        );
    }
}

/// A window is as long as the interval of both the pollings and the journal's fold, so it holds one of each.
pub(super) struct Window {
    start: Timestamp,
    counts: [Counts; 2],
    /// Echoes to live hosts and to dead ones, and connections to live ones.
    packets: [f64; 3],
    pub(super) cpu_seconds: f64,
    /// The peak since the monitor started.
    pub(super) peak_megabytes: f64,
}

impl Window {
    /// No tool is called while CPU time is counted.
    pub(super) fn observe(run: &mut Run) -> anyhow::Result<Window> {
        eprintln!("Polling {} nodes", run.stage.hosts.len());
        sleep(WARM_UP.saturating_sub(run.started.elapsed()));
        let pid = run.monitor.pid();
        let packets = || {
            run.stage
                .namespace
                .packets(["live_echoes", "dead_echoes", "connections"])
        };
        let first = Counts::of(&mut run.monitor)?;
        let (start, end) = (Timestamp::now(), Instant::now() + INTERVAL);
        let (cpu_before, before) = (cpu_seconds_of(pid)?, packets()?);
        sleep(end.saturating_duration_since(Instant::now()));
        let (cpu_after, after) = (cpu_seconds_of(pid)?, packets()?);
        Ok(Window {
            start,
            packets: std::array::from_fn(|counter| after[counter] - before[counter]),
            cpu_seconds: cpu_after - cpu_before,
            peak_megabytes: peak_megabytes(pid)?,
            counts: [first, Counts::of(&mut run.monitor)?],
        })
    }

    /// Ends the run, and sets what was counted and stored against what was due.
    pub(super) fn check(
        &self,
        Run { monitor, stage, .. }: Run,
        name: &str,
        report: &mut Report,
    ) -> anyhow::Result<()> {
        let [first, last] = &self.counts;
        sleep(LAST_POLLS.saturating_sub(last.asked.elapsed()));
        monitor.finish()?;
        let stored = Stored::read(&stage.data_directory, self.start)?;
        last.report(first, name, stage.hosts.len(), report);

        let hosts = |kind, is_dead| {
            let is_such = |host: &&Host| host.kind == kind && host.is_dead == is_dead;
            stage.hosts.iter().filter(is_such).count() as f64
        };
        let dead = stage.hosts.iter().filter(|host| host.is_dead).count() as f64;
        let [live_echoes, dead_echoes, connections] = self.packets;
        for (measure, counted, due, tolerance) in [
            (
                "echoes to live hosts",
                live_echoes,
                hosts(Kind::Ping, false),
                COUNT_TOLERANCE,
            ),
            (
                "echoes to dead hosts",
                dead_echoes,
                hosts(Kind::Ping, true) * stored.tries,
                COUNT_TOLERANCE,
            ),
            (
                "connections to live hosts",
                connections,
                hosts(Kind::Tcp, false),
                COUNT_TOLERANCE,
            ),
            ("nodes shown as failed", last.failed_nodes, dead, 0.0),
            (
                "samples stored, of some pollings",
                stored.samples,
                stored.pollings,
                COUNT_TOLERANCE,
            ),
        ] {
            if counted > 0.0 || due > 0.0 {
                report.count(&format!("{name}: {measure}"), counted, due, tolerance);
            }
        }
        Ok(())
    }
}

struct Stored {
    /// How many were looked at.
    pollings: f64,
    /// Theirs, in the window.
    samples: f64,
    /// The number of tries of a poll that fails.
    tries: f64,
}

impl Stored {
    #[tokio::main(flavor = "current_thread")]
    async fn read(data_directory: &Path, start: Timestamp) -> anyhow::Result<Stored> {
        let store = Store::open(&Database::sqlite(data_directory.join("network-mcp.db"))).await?;
        // Otherwise each read below would search the journal.
        store
            .maintain(Timestamp::now(), &Default::default())
            .await?;
        let pollings = store.load().await?.pollings;
        let (first, _) = pollings.first().context("no polling was stored")?;
        let mut stored = Stored {
            pollings: 0.0,
            samples: 0.0,
            tries: f64::from(first.retries) + 1.0,
        };
        for (polling, _) in pollings
            .iter()
            .step_by(pollings.len().div_ceil(SAMPLED_POLLINGS))
        {
            let samples = store
                .samples(polling.id, start..=start + INTERVAL, 100)
                .await?;
            stored.pollings += 1.0;
            stored.samples += samples.len() as f64;
        }
        store.close().await;
        Ok(stored)
    }
}
