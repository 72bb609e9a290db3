//! `network-mcp`, driven over stdio.

use std::io::{BufRead, BufReader, Write};
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

/// Few enough to fit in one result.
const PAGE: usize = 100;

pub(super) struct Monitor {
    child: Child,
    output: BufReader<ChildStdout>,
    /// The time from writing each request to reading its answer, which leaves out the benchmark's
    /// own parsing.
    pub(super) waited: Duration,
}

impl Monitor {
    pub(super) fn start(
        mut executable: Command,
        data_directory: &Path,
        flags: &[String],
    ) -> anyhow::Result<Monitor> {
        executable
            .args(["stdio", "--data-dir"])
            .arg(data_directory)
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = executable.spawn()?;
        let output = BufReader::new(child.stdout.take().context("stdout is piped")?);
        Ok(Monitor {
            child,
            output,
            waited: Duration::ZERO,
        })
    }

    pub(super) fn pid(&self) -> u32 {
        self.child.id()
    }

    pub(super) fn request(&mut self, method: &str, params: &Value) -> anyhow::Result<Value> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let start = Instant::now();
        self.child
            .stdin
            .as_ref()
            .context("stdin is piped")?
            .write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        ensure!(
            self.output.read_line(&mut line)? > 0,
            "the monitor ended during {method} {params}"
        );
        self.waited += start.elapsed();
        Ok(serde_json::from_str(&line)?)
    }

    /// The result, and the item after it that holds a cursor, or null.
    pub(super) fn call(&mut self, tool: &str, arguments: &Value) -> anyhow::Result<(Value, Value)> {
        let response =
            self.request("tools/call", &json!({"name": tool, "arguments": arguments}))?;
        let result = &response["result"];
        if !result.is_object() || result["isError"] == true {
            bail!("{tool} {arguments} gave {response}");
        }
        let item = |position: usize| {
            let text = result["content"][position]["text"]
                .as_str()
                .unwrap_or("null");
            // One tool answers in CSV.
            serde_json::from_str(text).unwrap_or_else(|_| text.into())
        };
        Ok((item(0), item(1)))
    }

    pub(super) fn status(&mut self) -> anyhow::Result<Value> {
        Ok(self.call("get_status", &json!({}))?.0)
    }

    /// Each node comes with a ping polling.
    pub(super) fn add_nodes(&mut self, addresses: &[Ipv4Addr]) -> anyhow::Result<()> {
        addresses.iter().try_for_each(|address| {
            self.call(
                "add_node",
                &json!({"name": format!("host {address}"), "ip": address}),
            )
            .map(drop)
        })
    }

    pub(super) fn update_every_polling(&mut self, mut changes: Value) -> anyhow::Result<()> {
        let mut cursor = Value::Null;
        loop {
            let (page, more) = self.call(
                "get_polling_list",
                &json!({"limit": PAGE, "cursor": cursor}),
            )?;
            for polling in page.as_array().context("pollings are a list")? {
                changes["id"] = polling["ID"].clone();
                self.call("update_polling", &changes)?;
            }
            cursor = more["next_cursor"].clone();
            if cursor.is_null() {
                return Ok(());
            }
        }
    }

    pub(super) fn finish(mut self) -> anyhow::Result<()> {
        ensure!(self.child.wait()?.success(), "the monitor failed");
        Ok(())
    }
}
