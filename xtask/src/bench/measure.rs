//! What a child process costs.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) wall_seconds: f64,
    /// User and system time, on all cores.
    pub(super) cpu_seconds: f64,
}

pub(super) fn succeed(command: &mut Command) -> anyhow::Result<()> {
    let program = command.get_program().to_owned();
    let status = command
        .status()
        .with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(status.success(), "{} failed: {status}", program.display());
    Ok(())
}

/// Counts the CPU time of the children that `work` starts and waits for.
pub(super) fn cost<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<(Cost, T)> {
    let cpu_seconds = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        anyhow::Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
    };
    let (start, cpu_before) = (Instant::now(), cpu_seconds()?);
    let result = work()?;
    Ok((
        Cost {
            wall_seconds: start.elapsed().as_secs_f64(),
            cpu_seconds: cpu_seconds()? - cpu_before,
        },
        result,
    ))
}

pub(super) fn repeat<T>(
    times: usize,
    run: impl FnMut(usize) -> anyhow::Result<T>,
) -> anyhow::Result<Vec<T>> {
    (0..times).map(run).collect()
}

pub(super) fn median<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> f64 {
    let mut figures: Vec<f64> = runs.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
