//! `buf lsp serve`, driven over stdio as an editor would, with one file open.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

pub(super) struct BufLsp {
    child: Child,
    output: BufReader<ChildStdout>,
    uri: String,
    version: u32,
}

impl BufLsp {
    pub(super) fn open(
        buf: &Path,
        project: &Path,
        file: &str,
        text: &str,
    ) -> anyhow::Result<BufLsp> {
        let mut child = Command::new(buf)
            .args(["lsp", "serve"])
            .current_dir(project)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let root = format!("file://{}", project.display());
        let mut server = BufLsp {
            output: BufReader::new(child.stdout.take().context("stdout is piped")?),
            child,
            uri: format!("{root}/{file}"),
            version: 1,
        };
        let hello = json!({"processId": null, "rootUri": root, "capabilities": {}});
        server.request("initialize", hello)?;
        server.send(json!({"method": "initialized", "params": {}}))?;
        let document =
            json!({"uri": server.uri, "languageId": "proto", "version": 1, "text": text});
        server.send(
            json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
        )?;
        Ok(server)
    }

    /// The seconds that it takes to list the uses of the name at this place, counted from 0.
    pub(super) fn references(&mut self, line: usize, character: usize) -> anyhow::Result<f64> {
        let query = json!({
            "textDocument": {"uri": self.uri},
            "position": {"line": line, "character": character},
            "context": {"includeDeclaration": false},
        });
        let (seconds, answer) = self.request("textDocument/references", query)?;
        ensure!(answer["result"][0].is_object(), "buf lsp gave {answer}");
        Ok(seconds)
    }

    /// How many files a rename of the name at this place would change.
    pub(super) fn rename(
        &mut self,
        line: usize,
        character: usize,
        new_name: &str,
    ) -> anyhow::Result<usize> {
        let query = json!({
            "textDocument": {"uri": self.uri},
            "position": {"line": line, "character": character},
            "newName": new_name,
        });
        let (_, answer) = self.request("textDocument/rename", query)?;
        let changes = answer["result"]["changes"].as_object();
        Ok(changes
            .with_context(|| format!("buf lsp gave {answer}"))?
            .len())
    }

    /// The seconds from an edit until the diagnostics that hold `word`.
    pub(super) fn edit(&mut self, text: &str, word: &str) -> anyhow::Result<f64> {
        self.version += 1;
        let document = json!({"uri": self.uri, "version": self.version});
        let change = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        let start = self.send(json!({"method": "textDocument/didChange", "params": change}))?;
        let (end, diagnostics) =
            self.receive(|it| it["params"]["version"] == document["version"])?;
        ensure!(
            diagnostics.to_string().contains(word),
            "buf lsp gave {diagnostics}"
        );
        Ok((end - start).as_secs_f64())
    }

    fn request(&mut self, method: &str, params: Value) -> anyhow::Result<(f64, Value)> {
        let start = self.send(json!({"id": 1, "method": method, "params": params}))?;
        let (end, answer) = self.receive(|it| it["id"] == 1 && it["method"].is_null())?;
        Ok(((end - start).as_secs_f64(), answer))
    }

    /// Returns when the writing began. As for our own server, encoding and decoding are not timed.
    fn send(&mut self, mut message: Value) -> anyhow::Result<Instant> {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let mut input = self.child.stdin.as_ref().context("stdin is piped")?;
        let start = Instant::now();
        input.write_all(frame.as_bytes())?;
        Ok(start)
    }

    /// The next message that `is_awaited`, and when it had arrived.
    fn receive(&mut self, is_awaited: impl Fn(&Value) -> bool) -> anyhow::Result<(Instant, Value)> {
        loop {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                ensure!(self.output.read_line(&mut head)? > 0, "buf lsp has ended");
            }
            let length = head
                .lines()
                .find_map(|it| it.strip_prefix("Content-Length: "));
            let mut body = vec![0; length.context("no Content-Length")?.parse()?];
            self.output.read_exact(&mut body)?;
            let (arrived, message) = (Instant::now(), serde_json::from_slice(&body)?);
            if is_awaited(&message) {
                return Ok((arrived, message));
            }
        }
    }
}

impl Drop for BufLsp {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
