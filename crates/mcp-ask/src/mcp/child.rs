//! A server's process, which ends with everything that it started.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::watch;
use tokio::time::timeout;

use super::config::Command;
use crate::http::excerpt;
use crate::model::Provider;

/// After the end of input, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(2);
const KEPT_LOG_BYTES: usize = 4096;

pub(super) struct Child {
    process: tokio::process::Child,
    group: Pid,
    log: watch::Receiver<Vec<u8>>,
}

impl Child {
    pub(super) fn start(command: &Command) -> Result<(Self, (ChildStdout, ChildStdin))> {
        let mut builder = tokio::process::Command::new(&command.program);
        // The model's keys are no server's business, unless its `env` passes them.
        for provider in Provider::value_variants() {
            builder.env_remove(provider.key_variable());
        }
        for (name, value) in &command.environment {
            match value {
                Some(value) => builder.env(name, value),
                None => builder.env_remove(name),
            };
        }
        builder
            .args(&command.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // In a group of its own, it outlives the Ctrl-C that stops one question of a chat.
            .process_group(0);
        if let Some(directory) = &command.directory {
            anyhow::ensure!(
                directory.is_dir(),
                "its `cwd` {} is not a directory",
                directory.display()
            );
            builder.current_dir(directory);
        }
        let mut process = builder.spawn().map_err(|error| {
            anyhow::anyhow!("{error}; install it, or give the whole path of the executable")
        })?;
        let group = Pid::from_raw(process.id().context("it has no process id")?.try_into()?);
        let pipes = process.stdout.take().zip(process.stdin.take());
        let (sender, log) = watch::channel(Vec::new());
        tokio::spawn(keep_tail(
            process.stderr.take().context("it has no stderr")?,
            sender,
        ));
        Ok((
            Self {
                process,
                group,
                log,
            },
            pipes.context("it has no pipes")?,
        ))
    }

    /// How a server whose output has closed ended, and what it last wrote to stderr.
    pub(super) async fn exit_report(&mut self) -> String {
        let status = match timeout(GRACE, self.process.wait()).await {
            Ok(Ok(status)) => format!("it ended with {status}"),
            _ => "it closed its output".to_owned(),
        };
        let all_read = self.log.wait_for(|_| false);
        timeout(Duration::from_millis(200), all_read).await.ok();
        let log = String::from_utf8_lossy(&self.log.borrow()).into_owned();
        // A command-line error is followed by its usage, and a stack trace by its cause.
        let mut lines = log.lines().filter(|line| !line.trim().is_empty()).rev();
        let error = lines
            .clone()
            .find(|line| line.to_lowercase().contains("error"));
        match error.or(lines.next()) {
            Some(line) => format!("{status}, saying \"{}\"", excerpt(line)),
            None => status,
        }
    }

    /// Its input must be closed by now.
    pub(super) async fn stop(mut self) {
        if timeout(GRACE, self.process.wait()).await.is_err() {
            killpg(self.group, Signal::SIGTERM).ok();
            timeout(GRACE, self.process.wait()).await.ok();
        }
        killpg(self.group, Signal::SIGKILL).ok();
        timeout(GRACE, self.process.wait()).await.ok();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.process.id().is_some() {
            killpg(self.group, Signal::SIGKILL).ok();
        }
    }
}

async fn keep_tail(mut stderr: ChildStderr, log: watch::Sender<Vec<u8>>) {
    let mut chunk = [0; KEPT_LOG_BYTES];
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        log.send_modify(|log| {
            log.extend(&chunk[..length]);
            log.drain(..log.len().saturating_sub(KEPT_LOG_BYTES));
        });
    }
}
