//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use url::Url;

use crate::agent::ports::Arguments;
use crate::http;
use crate::mcp::{Server, USUAL_URL};
use crate::model::{Choice, Provider};

const EXAMPLES: &str = "Examples:
  mcp-ask \"Test the do_ping tool on 127.0.0.1\"
  mcp-ask --stdio \"protobuf-mcp server\" \"How do I call UserService.Get?\"
  mcp-ask --call do_ping --args '{\"target\": \"127.0.0.1\"}'

Exit status: 0 answered, 1 failed, 2 wrong usage, 3 answered at the iteration limit, 130 Ctrl-C.";

/// A mistake in the command line that clap cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct WrongUsage(pub(crate) &'static str);

#[derive(clap::Parser)]
#[command(version, about, after_help = EXAMPLES)]
pub(crate) struct Cli {
    /// Answer this and exit. Without it, chat
    #[arg(value_name = "QUESTION", conflicts_with_all = ["list_tools", "call"])]
    words: Vec<String>,
    /// Print the transcript as JSON Lines, in place of the answer
    #[arg(long)]
    pub(crate) json: bool,
    /// Run tools that write without asking
    #[arg(long, short)]
    pub(crate) yes: bool,

    /// A server's URL, for Streamable HTTP or HTTP+SSE (may be repeated) [default: http://127.0.0.1:8089/mcp]
    #[arg(long, value_name = "URL", value_parser = http::parse_url, help_heading = "Servers")]
    server: Vec<Url>,
    /// A server's command line, run without a shell (may be repeated)
    #[arg(long, value_name = "CMD", help_heading = "Servers")]
    stdio: Vec<String>,
    /// A JSON file of servers, under "mcpServers" (may be repeated)
    #[arg(long, value_name = "FILE", help_heading = "Servers")]
    config: Vec<PathBuf>,
    /// Send the token in this file to the one server that has a URL
    #[arg(long, value_name = "FILE", help_heading = "Servers")]
    token_file: Option<PathBuf>,
    /// Offer only these tools, separated by commas
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        help_heading = "Servers"
    )]
    pub(crate) tools: Option<Vec<String>>,

    /// The API that the model is behind
    #[arg(long, default_value = "ollama", help_heading = "Model")]
    provider: Provider,
    /// The API's address [default: OLLAMA_HOST, OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or the usual one]
    #[arg(long, value_name = "URL", help_heading = "Model")]
    llm_url: Option<String>,
    /// The model's name
    #[arg(
        long,
        value_name = "NAME",
        default_value = "qwen3",
        help_heading = "Model"
    )]
    model: String,
    /// The most turns of the model for one question
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = between(1, 10_000), help_heading = "Model")]
    pub(crate) max_iterations: usize,
    /// The context size in tokens [default: as much as the prompt needs and the model has]
    #[arg(long, value_name = "N", value_parser = between(1, 100_000_000), help_heading = "Model")]
    context: Option<usize>,
    /// The longest silence from the model
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds, help_heading = "Model")]
    timeout: Duration,
    /// The system prompt, in place of the built-in one
    #[arg(long, value_name = "TEXT", help_heading = "Model")]
    pub(crate) system: Option<String>,

    /// List the tools
    #[arg(long, conflicts_with = "call", help_heading = "Without a model")]
    pub(crate) list_tools: bool,
    /// Call this tool and print its text
    #[arg(long, value_name = "NAME", help_heading = "Without a model")]
    pub(crate) call: Option<String>,
    /// The call's arguments, as a JSON object
    // clap waives `requires` when something that conflicts with `call` is given.
    #[arg(long, value_name = "JSON", requires = "call", conflicts_with_all = ["words", "list_tools"], value_parser = arguments, help_heading = "Without a model")]
    pub(crate) args: Option<Arguments>,
}

impl Cli {
    /// `None` for a chat.
    pub(crate) fn question(&self) -> Result<Option<String>> {
        let question = self.words.join(" ");
        anyhow::ensure!(
            self.words.is_empty() || !question.trim().is_empty(),
            WrongUsage("the question is empty")
        );
        Ok((!self.words.is_empty()).then_some(question))
    }

    pub(crate) fn servers(&self) -> Result<Vec<Server>> {
        let mut servers: Vec<Server> = self.server.iter().cloned().map(Server::at).collect();
        for command_line in &self.stdio {
            servers.push(Server::run_by(command_line)?);
        }
        for file in &self.config {
            servers.extend(Server::all_in(file)?);
        }
        if servers.is_empty() {
            servers.push(Server::at(USUAL_URL.parse()?));
        }
        if let Some(file) = &self.token_file {
            Server::give_token(&mut servers, file)?;
        }
        Ok(servers)
    }

    pub(crate) fn model(&self) -> Choice {
        Choice {
            provider: self.provider,
            url: self.llm_url.clone(),
            name: self.model.clone(),
            context: self.context,
            silence: self.timeout,
        }
    }
}

fn between(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

fn seconds(text: &str) -> Result<Duration> {
    let duration = text
        .parse()
        .ok()
        .and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration
        .filter(|it| !it.is_zero())
        .context("give a number of seconds above 0")
}

fn arguments(text: &str) -> Result<Arguments, String> {
    serde_json::from_str(text).map_err(|error| {
        format!(r#"{error}; give a JSON object, such as '{{"target": "127.0.0.1"}}'"#)
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn help_is_pinned() {
        insta::assert_snapshot!(super::Cli::command().render_long_help());
    }
}
