//! Scores a model on questions with known answers, by running `mcp-ask` as a user would.

mod demo;
mod questions;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};

use self::demo::Demo;
use self::questions::{Question, Subject};
use self::transcript::{Transcript, Usage};

const EXCERPT_CHARACTERS: usize = 160;
/// The status of `mcp-ask` when it answers at its iteration limit.
const ITERATION_LIMIT: i32 = 3;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The model to score
    #[arg(long, value_name = "NAME")]
    model: String,
    /// As for mcp-ask
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// As for mcp-ask
    #[arg(long, value_name = "URL")]
    llm_url: Option<String>,
    /// Take mcp-ask and both servers from this directory, in place of building them
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
    /// Further flags for mcp-ask, such as --context
    #[arg(last = true)]
    flags: Vec<String>,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .context("xtask is in a workspace")?;
    let executables = match &options.bin_dir {
        Some(directory) => directory.clone(),
        None => build(root)?,
    };
    let library = format!(
        "{} server --project {}",
        quoted(&executables.join("protobuf-mcp")),
        quoted(&root.join("examples/library"))
    );
    let office = Demo::start(&executables.join("network-mcp"))?;

    let questions = questions::all()?;
    let (mut right, mut total) = (0, Usage::default());
    println!("Result  Calls  Tokens in  Tokens out  Question");
    for (position, question) in questions.iter().enumerate() {
        let mut command = options.command(&executables);
        match question.subject {
            Subject::Library => command.args(["--stdio", &library]),
            Subject::Office => command.args(["--server", &office.url]),
        };
        let transcript = ask(command.arg(question.prompt()), position == 0)?;
        let mistake = mistake(question, &transcript);
        let verdict = if mistake.is_some() { "wrong" } else { "right" };
        println!("{}", row(verdict, transcript.usage, &question.text));
        match mistake {
            Some(mistake) => println!("{:38}{mistake}", ""),
            None => right += 1,
        }
        total += transcript.usage;
    }
    let asked = questions.len();
    let share = format!("{right} of {asked} right ({}%)", right * 100 / asked);
    println!("{}", row("total", total, &share));
    Ok(())
}

impl Options {
    fn command(&self, executables: &Path) -> Command {
        let mut command = Command::new(executables.join("mcp-ask"));
        command.args(["--json", "--model", &self.model]);
        for (flag, value) in [("--provider", &self.provider), ("--llm-url", &self.llm_url)] {
            if let Some(value) = value {
                command.args([flag, value]);
            }
        }
        command.args(&self.flags);
        command
    }
}

/// A debug build is enough, since the model takes nearly all of the time.
fn build(root: &Path) -> anyhow::Result<PathBuf> {
    let target = root.join("target");
    let status = Command::new(env!("CARGO"))
        .current_dir(root)
        .args(["build", "--workspace", "--locked"])
        .args(["--bin=mcp-ask", "--bin=network-mcp", "--bin=protobuf-mcp"])
        .arg("--target-dir")
        .arg(&target)
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "the build failed: {status}");
    Ok(target.join("debug"))
}

/// Quotes a path as one word of `--stdio`.
fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}

/// A run that fails counts against the model, unless the fault seems to be in the set-up.
fn ask(command: &mut Command, is_first: bool) -> anyhow::Result<Transcript> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let mut transcript = Transcript::parse(&String::from_utf8(output.stdout)?)?;
    if !matches!(output.status.code(), Some(0 | ITERATION_LIMIT)) {
        let error = transcript.error.get_or_insert_with(|| {
            let stderr = String::from_utf8_lossy(&output.stderr);
            format!("{} ({})", stderr.trim(), output.status)
        });
        ensure!(!is_first || transcript.usage.calls > 0, "{error}");
    }
    Ok(transcript)
}

fn mistake(question: &Question, transcript: &Transcript) -> Option<String> {
    if let Some(error) = &transcript.error {
        Some(format!("failed: {}", excerpt(error)))
    } else if !question.accepts(&transcript.answer) {
        let got = excerpt(&transcript.answer);
        Some(format!("expected: {}; got: {got}", question.answer))
    } else if !transcript.looked_it_up {
        Some("guessed: no tool gave a result".to_owned())
    } else {
        None
    }
}

fn excerpt(text: &str) -> String {
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    match line.char_indices().nth(EXCERPT_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

fn row(label: &str, usage: Usage, text: &str) -> String {
    format!(
        "{label:6}  {:5}  {:9}  {:10}  {text}",
        usage.calls, usage.input_tokens, usage.output_tokens
    )
}
