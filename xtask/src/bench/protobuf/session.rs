//! A release build of `protobuf-mcp`, driven over stdio.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::bench::measure::{Cost, cost, peak_megabytes};

pub(super) struct Session {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Session {
    pub(super) fn start(server: &Path, project: &Path) -> anyhow::Result<Session> {
        let mut command = Command::new(server);
        command
            .args(["server", "--project"])
            .arg(project)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let output = BufReader::new(child.stdout.take().context("stdout is piped")?);
        Ok(Session { child, output })
    }

    /// The seconds until the answer has arrived. One that is empty or has warnings is an error,
    /// since it may have been quick for the wrong reason.
    pub(super) fn query(&mut self, tool: &str, arguments: &Value) -> anyhow::Result<f64> {
        let (seconds, text) = self.call(tool, arguments)?;
        let is_sound = match serde_json::from_str::<Value>(&text) {
            Ok(result) if tool == "check_project" => result["errors"] == 0,
            Ok(result) => result["count"] != 0 && result["warnings"].is_null(),
            Err(_) => !text.contains("// warning:"),
        };
        ensure!(is_sound, "{tool} {arguments} gave {text}");
        Ok(seconds)
    }

    /// The seconds that a successful call took, and its text.
    pub(super) fn call(&mut self, tool: &str, arguments: &Value) -> anyhow::Result<(f64, String)> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        let request = format!("{request}\n");
        let mut line = String::new();
        let start = Instant::now();
        self.child
            .stdin
            .as_ref()
            .context("stdin is piped")?
            .write_all(request.as_bytes())?;
        self.output.read_line(&mut line)?;
        let seconds = start.elapsed().as_secs_f64();

        let response: Value = serde_json::from_str(&line)?;
        let result = &response["result"];
        let text = result["content"][0]["text"]
            .as_str()
            .filter(|_| result["isError"] != true);
        let text = text.with_context(|| format!("{tool} {arguments} gave {response}"))?;
        Ok((seconds, text.to_owned()))
    }

    /// Ends the server, and returns the most memory that it held, in MB.
    pub(super) fn finish(mut self) -> anyhow::Result<f64> {
        let megabytes = peak_megabytes(self.child.id())?;
        ensure!(self.child.wait()?.success(), "the server failed");
        Ok(megabytes)
    }
}

/// The time from process start to exit, with one query between, and the peak memory in MB.
pub(super) fn first_answer(
    server: &Path,
    project: &Path,
    tool: &str,
    arguments: &Value,
) -> anyhow::Result<(Cost, f64)> {
    cost(|| {
        let mut session = Session::start(server, project)?;
        session.query(tool, arguments)?;
        session.finish()
    })
}
