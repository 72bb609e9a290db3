//! The fixture as a real process: its pipes, logs, signals and exit status.

use std::net::SocketAddr;
use std::process::Stdio;

use mcp_kit::testing::Outcome;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, Command};

use crate::support::http::{Response, SseClient, post};
use crate::support::{assert_mentions, call, or_hang, slow};

struct Process {
    child: Child,
    stdin: Option<ChildStdin>,
    stderr: BufReader<ChildStderr>,
    log: String,
}

struct Exit {
    code: Option<i32>,
    answers: Vec<Value>,
    log: String,
}

impl Process {
    fn start(flags: &[&str], log_level: &str) -> Self {
        let mut child = Command::new(env!("CARGO_BIN_EXE_mcp-kit-test-server"))
            .args(flags)
            .env("RUST_LOG", log_level)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let (stdin, stderr) = (
            child.stdin.take(),
            BufReader::new(child.stderr.take().unwrap()),
        );
        Self {
            child,
            stdin,
            stderr,
            log: String::new(),
        }
    }

    async fn write(&mut self, text: &str) {
        self.stdin
            .as_mut()
            .unwrap()
            .write_all(text.as_bytes())
            .await
            .unwrap();
    }

    /// Waits for `text` in the log, and returns the rest of its line.
    async fn logged(&mut self, text: &str) -> String {
        loop {
            if let Some((_, rest)) = self.log.split_once(text) {
                return rest.lines().next().unwrap().to_owned();
            }
            assert_ne!(
                or_hang(self.stderr.read_line(&mut self.log)).await.unwrap(),
                0,
                "{}",
                self.log
            );
        }
    }

    async fn address(&mut self) -> SocketAddr {
        self.logged("listening on http://").await.parse().unwrap()
    }

    async fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.child.id().unwrap());
        assert!(
            Command::new("sh")
                .args(["-c", &command])
                .status()
                .await
                .unwrap()
                .success()
        );
    }

    async fn exit(mut self) -> Exit {
        let both = async {
            tokio::join!(
                self.child.wait_with_output(),
                self.stderr.read_to_string(&mut self.log)
            )
        };
        let output = or_hang(both).await.0.unwrap();
        let lines = str::from_utf8(&output.stdout).unwrap().lines();
        Exit {
            code: output.status.code(),
            answers: lines
                .map(|line| serde_json::from_str(line).unwrap())
                .collect(),
            log: self.log,
        }
    }
}

#[tokio::test]
async fn one_piped_call_prints_one_answer_logs_to_stderr_and_exits_0() {
    let mut process = Process::start(&[], "");
    process
        .write(&format!("{}\n", slow(1, "wait", "a", 50)))
        .await;
    process.stdin = None;
    let exit = process.exit().await;
    assert_eq!((exit.code, exit.answers.len()), (Some(0), 1));
    assert_eq!(Outcome::of(&exit.answers[0]).text(), "a");
    assert_mentions(&exit.log, &["a finished"]);
}

#[tokio::test]
async fn piped_calls_take_effect_and_are_answered_in_order_on_many_threads() {
    let mut process = Process::start(&[], "");
    let pair = |n: u64| {
        format!(
            "{}\n{}\n",
            slow(2 * n, "select", &n.to_string(), 0),
            call(2 * n + 1, "inspect", json!({}))
        )
    };
    process.write(&(0..100).map(pair).collect::<String>()).await;
    process.stdin = None;
    let answers = process.exit().await.answers;
    assert_eq!(answers.len(), 200);
    for (n, pair) in answers.chunks(2).enumerate() {
        assert_eq!(Outcome::of(&pair[1]).json()["selected"], n.to_string());
    }
}

#[tokio::test]
async fn a_signal_lets_a_stdio_call_finish_and_exits_0_though_stdin_is_open() {
    for signal in ["INT", "TERM"] {
        let mut process = Process::start(&[], "");
        process
            .write(&format!("{}\n", slow(1, "wait", "a", 300)))
            .await;
        process.logged("a started").await;
        process.signal(signal).await;
        let exit = process.exit().await;
        assert_eq!(exit.code, Some(0));
        assert_eq!(Outcome::of(&exit.answers[0]).text(), "a");
    }
}

#[tokio::test]
async fn a_signal_lets_http_calls_finish_and_exits_0() {
    let mut process = Process::start(&["--listen", "127.0.0.1:0"], "");
    let address = process.address().await;
    let mut sse = SseClient::connect(address).await;
    sse.send(slow(1, "wait", "a", 300)).await;
    let stream = post("/mcp", slow(1, "wait", "b", 300)).start(address).await;
    process.logged("b started").await;
    process.signal("TERM").await;
    assert_eq!(
        Outcome::of(&sse.stream.message().await.unwrap()).text(),
        "a"
    );
    assert_eq!(Response::read(stream).await.outcome().await.text(), "b");
    drop(sse);
    let exit = process.exit().await;
    assert_eq!((exit.code, exit.answers.len()), (Some(0), 0));
}

#[tokio::test]
async fn no_token_or_argument_reaches_the_log_at_any_level() {
    let token = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&token, "s3cret-token").unwrap();
    let flags = [
        "--listen",
        "127.0.0.1:0",
        "--token-file",
        token.path().to_str().unwrap(),
    ];
    let mut process = Process::start(&flags, "trace");
    let address = process.address().await;
    for (header, status) in [("Bearer s3cret-token", 200), ("Bearer s3cret-guess", 401)] {
        let request = post(
            "/mcp",
            call(1, "echo", json!({ "target": "s3cret-argument" })),
        );
        assert_eq!(
            request
                .header("Authorization", header)
                .send(address)
                .await
                .status,
            status
        );
    }
    process.signal("TERM").await;
    let log = process.exit().await.log;
    assert!(!log.contains("s3cret"), "{log}");
}
