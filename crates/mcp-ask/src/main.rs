//! A terminal agent that puts a local model in front of any MCP server.
//!
//! `agent` is the loop. It knows `model`, `mcp` and `terminal` only as the traits in
//! `agent::ports`, and `run` puts them together.

mod agent;
mod cli;
mod http;
mod mcp;
mod model;
mod run;
mod signals;
mod terminal;

fn main() -> std::process::ExitCode {
    run::main(clap::Parser::parse())
}
