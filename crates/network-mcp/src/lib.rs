//! The `network-mcp` executable: its command line, its tools and their wire types.
//!
//! Measuring is left to `net-probe`, and the protocol to `mcp-kit`.

mod cli;
mod tools;
mod twsnmp;

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;

/// Runs the command that this process's arguments name.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    mcp_kit::log_to_stderr();
    match serve(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn serve(cli: Cli) -> Result<(), Box<dyn Error>> {
    let (settings, policy) = cli.into_settings();
    let server = tools::server(policy, &settings.tools)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(server.run(&settings));
    // A name look-up that was given up on cannot be interrupted, and must not hold up the exit.
    runtime.shutdown_background();
    Ok(served?)
}
