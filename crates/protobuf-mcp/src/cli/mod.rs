//! The command line.

mod build;
mod call;
mod convert;
mod edit;
mod lint;
mod queries;
mod report;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgAction, CommandFactory, Parser, Subcommand};
use mcp_kit::{Server, ServerFlags, Settings};
use proto_index::{CONFIG_FILE, Environment, Projects};

use crate::{Workspace, tools};

const MAX_PARALLELISM: &str = "PROTOBUF_MCP_MAX_PARALLELISM";

#[derive(Parser)]
#[command(
    version,
    about,
    disable_version_flag = true,
    after_help = format!("Environment:\n  {MAX_PARALLELISM}  The most threads that parse files [default: one for each core]")
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print version
    #[arg(short, long, action = ArgAction::Version)]
    version: (),
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP on standard input and output, or over HTTP with --listen
    Server {
        /// The project to answer about until another is activated. Over HTTP, nothing outside it
        /// is read [default: the working directory]
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
        #[command(flatten)]
        allowed: call::AllowCall,
        #[command(flatten)]
        server: Box<ServerFlags>,
    },
    /// Write .protobuf-mcp.yml from the detected layout; never overwrites
    Init {
        /// The project's directory
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    #[command(flatten)]
    Query(queries::Query),
    /// Report what `buf lint` would; exits 1 on a finding or an error
    Lint(lint::Command),
    /// Write the FileDescriptorSet that protoc would; exits 1 on errors
    Build(build::Command),
    /// Convert a message between JSON and bytes; exits 1 on unknown fields or broken rules
    Convert(convert::Command),
    #[command(flatten)]
    Edit(edit::Command),
    /// Call an RPC on a running server; exits 1 on a status other than OK
    Call(call::Call),
    /// List how a running server's schema differs from the files; exits 1 on any difference
    Compare(call::Compare),
    /// Print version
    Version,
}

/// The command line, for man pages and shell completions.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command that this process's arguments name.
pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    // Below `error`, rmcp logs whole messages and h2 logs headers, and either may hold a token.
    mcp_kit::log_crates_to_stderr(|target| {
        target.starts_with("proto") || target.starts_with("mcp_kit")
    });
    match execute(command) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    cap_threads()?;
    match command {
        Command::Server {
            project,
            allowed,
            server,
        } => serve(project, allowed, &server.over(Settings::default()))?,
        Command::Init { dir } => init(&dir)?,
        Command::Query(query) => return query.run(),
        Command::Lint(lint) => return lint.run(),
        Command::Build(build) => return Ok(build.run()),
        Command::Edit(edit) => return Ok(edit.run()),
        Command::Call(call) => return Ok(call.run()),
        Command::Compare(compare) => return Ok(compare.run()),
        Command::Convert(convert) => return Ok(convert.run()),
        Command::Version => print!("{}", Cli::command().render_version()),
    }
    Ok(ExitCode::SUCCESS)
}

fn cap_threads() -> anyhow::Result<()> {
    let Some(value) = std::env::var_os(MAX_PARALLELISM).filter(|value| !value.is_empty()) else {
        return Ok(());
    };
    match value.to_string_lossy().trim().parse::<NonZero<usize>>() {
        Ok(cap) => {
            let threads = cap.min(std::thread::available_parallelism()?);
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads.get())
                .build_global()?;
        }
        Err(_) => tracing::warn!("{MAX_PARALLELISM} is ignored: {value:?} is not a number from 1"),
    }
    Ok(())
}

fn serve(
    project: Option<PathBuf>,
    allowed: call::AllowCall,
    settings: &Settings,
) -> anyhow::Result<()> {
    let environment = Environment::of_user();
    let mut workspace = match settings.listen {
        Some(_) => Workspace::confined(environment, project)?,
        None => Workspace::new(environment, project),
    };
    workspace.allowed_hosts = allowed.allow_call;
    let server = tools::server(workspace, &settings.tools)?;
    Ok(run_to_exit(server, async |server| {
        server.run(settings).await
    })??)
}

/// The last thing that the process does.
fn run_to_exit<T>(server: Server, work: impl AsyncFnOnce(&Server) -> T) -> std::io::Result<T> {
    // Every tool works on a blocking thread, so one is enough for the transports.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(work(&server));
    // A load that ran past its deadline is still going, and freeing an index only takes time.
    runtime.shutdown_background();
    std::mem::forget(server);
    Ok(outcome)
}

fn init(directory: &Path) -> anyhow::Result<()> {
    let project = Projects::new(Environment::of_user()).open(directory)?;
    project.write_config()?;
    let index = project.index()?;
    println!(
        "Wrote {}, which finds {} .proto files.",
        project.root().join(CONFIG_FILE).display(),
        index.files().len()
    );
    for warning in index.warnings() {
        eprint!("warning: {}", report::one_line(warning));
    }
    Ok(())
}
