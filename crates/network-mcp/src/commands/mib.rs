//! `mib add`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::ensure;
use indicatif::{ProgressBar, ProgressStyle};
use net_mib::{AddReport, MibLibrary, Progress};
use serde::Serialize;

pub(crate) fn add(mib_directory: &Path, path: &Path, json: bool) -> anyhow::Result<()> {
    // It draws on stderr, and only if that is a terminal.
    let style = ProgressStyle::with_template("{spinner} {msg} {bar:30} {pos}/{len}")?;
    let bar = ProgressBar::no_length().with_style(style);
    bar.enable_steady_tick(Duration::from_millis(100));
    let outcome = MibLibrary::add(mib_directory, path, |progress| {
        let (stage, done, total) = match progress {
            Progress::Reading { done, files } => ("Reading files", done, files),
            Progress::Compiling { done, modules } => ("Compiling modules", done, modules),
        };
        bar.set_message(stage);
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();

    let report = outcome?;
    let text = if json {
        serde_json::to_string(&JsonReport::new(&report))?
    } else {
        for_people(&report)
    };
    writeln!(io::stdout(), "{text}")?;
    ensure!(
        report.usable > 0,
        "no module in {} can be used yet",
        path.display()
    );
    Ok(())
}

fn for_people(report: &AddReport) -> String {
    let mut lines = Vec::new();
    for problem in &report.problems {
        let module =
            (problem.module.as_ref()).map_or(String::new(), |module| format!(" {module}:"));
        lines.push(format!(
            "{}:{module} {}",
            problem.file.display(),
            problem.problem
        ));
    }
    for file in &report.skipped {
        lines.push(format!(
            "{}: skipped, as it holds no MIB module",
            file.display()
        ));
    }
    lines.push(format!(
        "Modules: {} added, {} replaced, {} unchanged. Problems: {}. Names known: {}.",
        report.added,
        report.replaced,
        report.unchanged,
        report.problems.len(),
        report.names
    ));
    // File names and the compiler's quotations are other people's text.
    let plain = |line: &String| line.replace(char::is_control, "\u{FFFD}");
    lines.iter().map(plain).collect::<Vec<_>>().join("\n")
}

#[derive(Serialize)]
struct JsonReport<'a> {
    version: u32,
    added: usize,
    replaced: usize,
    unchanged: usize,
    names: usize,
    problems: Vec<JsonProblem<'a>>,
    skipped: Vec<Cow<'a, str>>,
}

#[derive(Serialize)]
struct JsonProblem<'a> {
    file: Cow<'a, str>,
    module: Option<&'a str>,
    problem: &'a str,
}

impl<'a> JsonReport<'a> {
    fn new(report: &'a AddReport) -> Self {
        let problems = report.problems.iter().map(|it| JsonProblem {
            file: it.file.to_string_lossy(),
            module: it.module.as_deref(),
            problem: &it.problem,
        });
        JsonReport {
            version: 1,
            added: report.added,
            replaced: report.replaced,
            unchanged: report.unchanged,
            names: report.names,
            problems: problems.collect(),
            skipped: report
                .skipped
                .iter()
                .map(|it| it.to_string_lossy())
                .collect(),
        }
    }
}
