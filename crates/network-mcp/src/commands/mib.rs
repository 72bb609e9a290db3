//! `mib add`.

use std::path::PathBuf;

use anyhow::ensure;
use clap::Subcommand;
use indicatif::ProgressStyle;
use net_mib::{AddReport, MibLibrary, Progress};
use serde_json::{Value, json};

use super::terminal::{print_json, print_lines, spinner};
use crate::cli::DirectoryFlag;

#[derive(Subcommand)]
pub(crate) enum MibCommand {
    /// Add a MIB file, or a folder of them; a running monitor sees them at once
    Add {
        /// A file or a folder
        path: PathBuf,
        #[command(flatten)]
        directory: DirectoryFlag,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

pub(super) fn run(command: MibCommand) -> anyhow::Result<()> {
    let MibCommand::Add {
        path,
        directory,
        json,
    } = command;
    let directory = directory.config()?.directory;
    directory.prepare()?;
    let style = ProgressStyle::with_template("{spinner} {msg} {bar:30} {pos}/{len}")?;
    let bar = spinner("Reading files");
    bar.set_style(style);
    let outcome = MibLibrary::add(&directory.mibs(), &path, |progress| {
        let (stage, done, total) = match progress {
            Progress::Reading { done, files } => ("Reading files", done, files),
            Progress::Compiling { done, modules } => ("Compiling modules", done, modules),
        };
        bar.set_message(stage);
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    drop(bar);

    let report = outcome?;
    if json {
        print_json(&as_json(&report))?;
    } else {
        print_lines(for_people(&report))?;
    }
    ensure!(
        report.usable > 0,
        "no module in {} can be used yet",
        path.display()
    );
    Ok(())
}

fn for_people(report: &AddReport) -> Vec<String> {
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
    lines
}

fn as_json(report: &AddReport) -> Value {
    let problems = report.problems.iter().map(|it| {
        json!({ "file": it.file.to_string_lossy(), "module": it.module, "problem": it.problem })
    });
    json!({
        "added": report.added,
        "replaced": report.replaced,
        "unchanged": report.unchanged,
        "names": report.names,
        "problems": Value::from_iter(problems),
        "skipped": Value::from_iter(report.skipped.iter().map(|it| it.to_string_lossy())),
    })
}
