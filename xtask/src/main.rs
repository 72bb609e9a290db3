//! Development tasks.

mod bench;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Measure protobuf-mcp beside protoc and buf; needs WIRELORE_CORPORA. Fails if a target is missed
    Bench,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench => bench::run(),
    }
}
