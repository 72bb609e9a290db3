//! One minute of polling, and its rows in the report.

use jiff::Timestamp;

use super::{INTERVAL, TRIES};
use crate::bench::report::Report;

const MOST_MEGABYTES: f64 = 150.0;
const LEAST_PERCENT_ON_TIME: f64 = 99.0;
/// The counts are not read at one instant, and some polls are under way at each end.
const COUNT_TOLERANCE: f64 = 0.02;

pub(super) struct Reading {
    pub(super) time: Timestamp,
    pub(super) failed_nodes: f64,
    /// This and the rest are since the monitor started.
    pub(super) peak_megabytes: f64,
    pub(super) polls: f64,
    pub(super) late_polls: f64,
    /// The echoes to even addresses, and to odd ones.
    pub(super) echoes: [f64; 2],
    pub(super) cpu_seconds: f64,
}

pub(super) struct Phase {
    pub(super) live_nodes: u32,
    /// The dead nodes are those with odd addresses, or none.
    pub(super) dead_nodes: u32,
    pub(super) readings: [Reading; 2],
}

impl Phase {
    pub(super) fn report(
        &self,
        sample_times: &[Timestamp],
        fping_cpu_seconds: f64,
        report: &mut Report,
    ) {
        let [start, end] = &self.readings;
        let name = format!("{} alive, {} dead", self.live_nodes, self.dead_nodes);
        report.memory(
            &format!("{name}: peak memory"),
            end.peak_megabytes,
            MOST_MEGABYTES,
        );
        let mut row = |measure: &str, [ours, against, ratio, target]: [&str; 4], met| {
            report.row(
                [&format!("{name}: {measure}"), ours, against, ratio, target],
                met,
            );
        };

        let polls = end.polls - start.polls;
        let on_time = 100.0 * (1.0 - (end.late_polls - start.late_polls) / polls);
        let cells = [
            &format!("{on_time:.2}%"),
            "",
            "",
            &format!("≥ {LEAST_PERCENT_ON_TIME}%"),
        ];
        row(
            "polls started within 1 s",
            cells,
            on_time >= LEAST_PERCENT_ON_TIME,
        );

        let rounds = end.time.duration_since(start.time).as_secs_f64() / INTERVAL.as_secs_f64();
        let due = f64::from(self.live_nodes + self.dead_nodes) * rounds;
        let odd_tries = if self.dead_nodes > 0 {
            TRIES.into()
        } else {
            1.0
        };
        let samples = sample_times
            .iter()
            .filter(|time| (start.time..end.time).contains(time))
            .count();
        for (measure, counted, due) in [
            ("polls done", polls, due),
            (
                "echoes to even addresses",
                end.echoes[0] - start.echoes[0],
                due / 2.0,
            ),
            (
                "echoes to odd addresses",
                end.echoes[1] - start.echoes[1],
                due / 2.0 * odd_tries,
            ),
            ("samples stored", samples as f64, due),
        ] {
            let ratio = counted / due;
            let cells = [
                &counted.to_string(),
                &format!("{due:.0} due"),
                &format!("{ratio:.3}"),
                &format!("1 ± {COUNT_TOLERANCE}"),
            ];
            row(
                measure,
                cells.map(String::as_str),
                (ratio - 1.0).abs() <= COUNT_TOLERANCE,
            );
        }

        let cells = [
            &end.failed_nodes.to_string(),
            "",
            "",
            &self.dead_nodes.to_string(),
        ];
        row(
            "nodes shown as failed",
            cells,
            end.failed_nodes == f64::from(self.dead_nodes),
        );

        let (ours, theirs) = (
            (end.cpu_seconds - start.cpu_seconds) / polls * 1e6,
            fping_cpu_seconds * 1e6,
        );
        row(
            "CPU per poll",
            [
                &format!("{ours:.0} µs"),
                &format!("fping {theirs:.0} µs"),
                &format!("{:.1}×", ours / theirs),
                "",
            ],
            true,
        );
    }
}
