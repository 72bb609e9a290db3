//! The commands `call` and `compare`. They run the engine themselves, so that a tool's limits on
//! time and size do not apply.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, anyhow, ensure};
use clap::Args;
use proto_call::{Address, AllowedHost, CallError, Code, Ending, Headers, Limits, Request};
use proto_index::{Environment, Index, Projects};
use serde_json::{Value, json};

use super::convert;
use super::queries::{Common, FAILED, unless_closed};
use super::report::one_line;
use crate::tools::{Answer, Drift, Protocol, method, timeout};

const MOST_BYTES: usize = 256 << 20;

#[derive(Args)]
pub(super) struct AllowCall {
    /// Let calls go to this host or host:port, besides loopback (may be repeated)
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    pub(super) allow_call: Vec<AllowedHost>,
}

#[derive(Args)]
pub(super) struct Call {
    /// An RPC, as Service.Method
    name: String,
    #[command(flatten)]
    server: Server,
    /// The request as JSON, an array for a client stream; @FILE reads a file, and @- standard input [default: {}]
    #[arg(short, long, value_name = "JSON", allow_hyphen_values = true)]
    data: Option<String>,
    #[arg(long, value_enum, default_value_t, help = "How to send it")]
    protocol: Protocol,
    /// Cut a stream after this many responses
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    limit: usize,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub(super) struct Compare {
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Server {
    /// host:port, or an http:// or https:// URL
    address: String,
    /// Send "name: value"; @FILE reads one from each line (may be repeated)
    #[arg(short = 'H', long, value_name = "HEADER", allow_hyphen_values = true)]
    header: Vec<String>,
    /// Give up after this many seconds [default: 10]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    #[command(flatten)]
    allowed: AllowCall,
    // clap's own error would repeat the words of a header that was not quoted.
    #[arg(hide = true)]
    stray: Vec<String>,
}

struct Target {
    index: Arc<Index>,
    address: Address,
    headers: Headers,
    deadline: Instant,
}

impl Server {
    fn target(&self, common: &Common) -> anyhow::Result<Target> {
        // The value of `-H name: value` would be taken for the next argument, and shown in its error.
        let is_split = self
            .header
            .iter()
            .any(|it| it.split_once(':').is_some_and(|it| it.1.is_empty()));
        ensure!(
            self.stray.is_empty() && !is_split,
            "too many arguments; put each header in quotes after -H, and the request after -d"
        );
        let address = Address::judge(&self.address, &self.allowed.allow_call)?;
        let mut lines = Vec::new();
        for header in &self.header {
            match header.starts_with('@') {
                true => lines.extend(text(header)?.lines().map(str::to_owned)),
                false => lines.push(header.clone()),
            }
        }
        lines.retain(|it| !it.trim().is_empty());
        let headers = Headers::parse(&lines)?;
        let timeout = timeout(self.timeout, &headers).map_err(|it| anyhow!("{it}"))?;
        let project = Projects::new(Environment::of_user()).open(&common.project)?;
        let index = project.index()?;
        // The process is about to end, and freeing an index only takes time.
        std::mem::forget(project);
        Ok(Target {
            index,
            address,
            headers,
            deadline: Instant::now() + timeout,
        })
    }
}

/// An argument, or what it names after `@`.
fn text(argument: &str) -> anyhow::Result<String> {
    let Some(path) = argument.strip_prefix('@') else {
        return Ok(argument.to_owned());
    };
    let mut bytes = Vec::new();
    match path {
        "-" => io::stdin().read_to_end(&mut bytes),
        _ => File::open(path).and_then(|mut it| it.read_to_end(&mut bytes)),
    }
    .with_context(|| format!("Cannot read {path}"))?;
    let text = convert::text(&bytes).map_err(|_| anyhow!("{path} is not text in UTF-8"))?;
    Ok(text.into_owned())
}

impl Call {
    pub(super) fn run(&self) -> ExitCode {
        self.call().unwrap_or_else(|error| self.common.fail(&error))
    }

    fn call(&self) -> anyhow::Result<ExitCode> {
        let inputs = self.server.header.iter().chain(&self.data);
        ensure!(
            inputs.filter(|it| *it == "@-").count() < 2,
            "standard input can be read only once; give the request or the headers in a file"
        );
        let json = self.data.as_deref().map(text).transpose()?;
        let target = self.server.target(&self.common)?;
        let request = Request {
            method: method(&target.index, &self.name).map_err(|it| anyhow!("{it}"))?,
            address: &target.address,
            protocol: self.protocol.into(),
            headers: &target.headers,
            json: json.as_deref(),
            limits: Limits {
                deadline: target.deadline,
                messages: self.limit.max(1),
                bytes: MOST_BYTES,
            },
        };
        let interruption = async {
            match mcp_kit::shutdown_signal() {
                Ok(signal) => signal.await,
                Err(_) => std::future::pending().await,
            }
        };
        let outcome = match proto_call::call(&target.index, &request, interruption) {
            Err(error @ CallError::Unreachable(_)) if self.common.json => {
                let (message, status) = (error.to_string(), Code::UNAVAILABLE.to_string());
                let result = json!({"success": false, "message": message, "status": status});
                unless_closed(writeln!(io::stdout(), "{result}"))?;
                return Ok(ExitCode::from(FAILED));
            }
            outcome => outcome?,
        };
        let answer = Answer::new(&target.index, outcome);
        let it = &answer.outcome;
        unless_closed(match self.common.json {
            true => writeln!(io::stdout(), "{}", answer.json()),
            false => {
                let labelled = |label, values: &[Value]| -> Vec<_> {
                    values.iter().map(|it| format!("{label}: {it}")).collect()
                };
                let notes = [
                    labelled("detail", &it.details),
                    labelled("unknown field", &it.unknown),
                ];
                let responses = it.responses.iter().map(|it| format!("{it:#}\n"));
                print(responses, notes.concat(), &it.warnings, &it.message)
            }
        })?;
        Ok(match it.ending {
            Ending::Succeeded => ExitCode::SUCCESS,
            Ending::Failed => ExitCode::FAILURE,
            Ending::Cut | Ending::Broken => ExitCode::from(FAILED),
        })
    }
}

impl Compare {
    pub(super) fn run(&self) -> ExitCode {
        (self.compare()).unwrap_or_else(|error| self.common.fail(&error))
    }

    fn compare(&self) -> anyhow::Result<ExitCode> {
        let it = self.server.target(&self.common)?;
        let comparison = proto_call::compare(&it.index, &it.address, &it.headers, it.deadline)?;
        let drift = Drift::new(&it.index, &comparison, usize::MAX);
        let rows = drift.differences.iter().zip(&comparison.differences);
        let lines = rows.map(|(row, difference)| {
            let place = difference.place;
            let place = place.map(|it| format!("{}:{}: ", it.file().path(), it.line()));
            let (kind, name, message) = (row.kind, row.full_name, &row.message);
            one_line(&format!(
                "{}{kind} {name}: {message}",
                place.unwrap_or_default()
            ))
        });
        unless_closed(match self.common.json {
            true => writeln!(io::stdout(), "{}", serde_json::to_string(&drift)?),
            false => print(lines, Vec::new(), &drift.warnings, &drift.message),
        })?;
        Ok(match drift.total {
            0 if drift.incomplete => ExitCode::from(FAILED),
            0 => ExitCode::SUCCESS,
            _ => ExitCode::FAILURE,
        })
    }
}

fn print(
    body: impl Iterator<Item = String>,
    notes: Vec<String>,
    warnings: &[String],
    message: &str,
) -> io::Result<()> {
    unless_closed(io::stdout().write_all(body.collect::<String>().as_bytes()))?;
    let warnings = warnings.iter().map(|it| format!("warning: {it}"));
    let remarks = warnings.chain(notes).chain([message.to_owned()]);
    io::stderr().write_all(
        remarks
            .map(|it| one_line(&it))
            .collect::<String>()
            .as_bytes(),
    )
}
