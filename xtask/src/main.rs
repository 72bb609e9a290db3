//! Development tasks.

mod bench;
mod mibs;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Measure release builds beside their peers. Fails if a target is missed
    Bench(bench::Options),
    /// Generate net-mib's built-in table
    Mibs,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(options),
        Task::Mibs => mibs::run(),
    }
}
