//! The figures as a Markdown table, each against its target.

use std::fmt;

pub(super) struct Report {
    subject: &'static str,
    rows: Vec<String>,
    misses: usize,
}

pub(super) fn time(seconds: f64) -> String {
    if seconds < 1e-3 {
        format!("{:.0} µs", seconds * 1e6)
    } else if seconds < 1.0 {
        format!("{:.0} ms", seconds * 1e3)
    } else {
        format!("{seconds:.2} s")
    }
}

impl Report {
    pub(super) fn new(subject: &'static str) -> Report {
        Report {
            subject,
            rows: Vec::new(),
            misses: 0,
        }
    }

    /// The cells are the measure, our figure, what it is set against, their ratio and the target.
    pub(super) fn row(&mut self, cells: [&str; 5], met: bool) {
        self.misses += usize::from(!met);
        self.rows.push(format!(
            "| {} |{}",
            cells.join(" | "),
            if met { "" } else { " MISSED" }
        ));
    }

    /// `ours` is to be at most one part in `parts` of the peer's time.
    pub(super) fn against_peer(
        &mut self,
        measure: &str,
        ours: f64,
        (peer, theirs): (&str, f64),
        parts: f64,
    ) {
        let (peer, ratio) = (
            format!("{peer} {}", time(theirs)),
            match theirs / ours {
                ratio if ratio < 5.0 => format!("1/{ratio:.1}"),
                ratio => format!("1/{ratio:.0}"),
            },
        );
        self.row(
            [measure, &time(ours), &peer, &ratio, &format!("≤ 1/{parts}")],
            ours * parts <= theirs,
        );
    }

    pub(super) fn memory(&mut self, measure: &str, megabytes: f64, most: f64) {
        self.row(
            [
                measure,
                &format!("{megabytes:.0} MB"),
                "",
                "",
                &format!("≤ {most} MB"),
            ],
            megabytes <= most,
        );
    }

    /// A count that shows that the work was done. `tolerance` is a share of what is due.
    pub(super) fn count(&mut self, measure: &str, counted: f64, due: f64, tolerance: f64) {
        let ratio = counted / due;
        self.row(
            [
                measure,
                &counted.to_string(),
                &format!("{due:.0} due"),
                &format!("{ratio:.3}"),
                &format!("1 ± {tolerance}"),
            ],
            (ratio - 1.0).abs() <= tolerance,
        );
    }

    pub(super) fn time_growth(&mut self, measure: &str, seconds: [f64; 2], most: f64) {
        self.growth(measure, seconds.map(time), seconds[1] / seconds[0], most);
    }

    pub(super) fn memory_growth(&mut self, measure: &str, megabytes: [f64; 2], most: f64) {
        self.growth(
            measure,
            megabytes.map(|it| format!("{it:.0} MB")),
            megabytes[1] / megabytes[0],
            most,
        );
    }

    fn growth(&mut self, measure: &str, [small, large]: [String; 2], factor: f64, most: f64) {
        self.row(
            [
                measure,
                &large,
                &small,
                &format!("{factor:.1}×"),
                &format!("≤ {most}×"),
            ],
            factor <= most,
        );
    }

    pub(super) fn misses(&self) -> usize {
        self.misses
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            formatter,
            "| Measure | {} | Against | Ratio | Target |",
            self.subject
        )?;
        writeln!(formatter, "|---|---|---|---|---|")?;
        writeln!(formatter, "{}", self.rows.join("\n"))
    }
}
