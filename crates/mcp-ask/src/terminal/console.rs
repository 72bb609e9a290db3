//! The user at a terminal or behind a pipe: answers on stdout, all else on stderr.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use terminal_size::{Width, terminal_size_of};
use tokio_util::sync::CancellationToken;

use super::clean::clean;
use super::keyboard::{Keyboard, Typed};
use super::markdown;
use super::progress::{self, Progress};
use crate::agent::ports::{Event, Outcome, Permission, User};

const TRANSCRIPT_VERSION: u32 = 1;

pub(crate) struct Console {
    as_json: bool,
    may_write: bool,
    progress: Progress,
    keyboard: Keyboard,
    /// Whether anything has been shown since the question.
    shows_work: bool,
    failed_output: Option<anyhow::Error>,
}

impl Console {
    pub(crate) fn new(as_json: bool, may_write: bool) -> Self {
        Self {
            as_json,
            may_write,
            progress: Progress::default(),
            keyboard: Keyboard::new(),
            shows_work: false,
            failed_output: None,
        }
    }

    pub(crate) fn is_attended(&self) -> bool {
        self.keyboard.is_attended()
    }

    pub(crate) async fn question(&mut self) -> Result<Typed> {
        progress::gap();
        self.keyboard.question().await
    }

    /// Fails if something could not be written to stdout.
    pub(crate) fn check_output(&mut self) -> Result<()> {
        self.failed_output.take().map_or(Ok(()), Err)
    }

    /// Writes a line of the transcript, if one is wanted. Returns whether it is.
    pub(crate) fn record(&mut self, entry: &impl Serialize) -> bool {
        if self.as_json
            && let Ok(Value::Object(fields)) = serde_json::to_value(entry)
        {
            let version = ("version".to_owned(), TRANSCRIPT_VERSION.into());
            let mut line: Value = [version].into_iter().chain(fields).collect();
            if let Some(Value::String(text)) = line.get_mut("text") {
                *text = clean(text);
            }
            self.output(print(&line.to_string()));
        }
        self.as_json
    }

    fn output(&mut self, written: Result<()>) {
        self.failed_output = self.failed_output.take().or(written.err());
    }

    fn answer(&mut self, text: &str) {
        if self.shows_work {
            progress::gap();
        }
        let written = if io::stdout().is_terminal() {
            let width = terminal_size_of(io::stdout()).map_or(80, |(Width(columns), _)| columns);
            write(&markdown::render(&clean(text), width.into()))
        } else {
            print(text)
        };
        self.output(written);
    }
}

impl User for Console {
    fn see(&mut self, event: Event<'_>) {
        if let Event::Streamed(piece) = event {
            return self.progress.stream(piece);
        }
        self.progress.settle();
        let is_recorded = self.record(&event);
        match event {
            Event::Remark { text } => progress::remark(text),
            Event::ToolCall(call) => progress::call(call),
            Event::ToolResult { result, .. } => progress::result(result),
            Event::Notice { text } => progress::notice(text),
            Event::Error { text } => complain(text),
            Event::Answer { text } if !is_recorded => self.answer(text),
            Event::End {
                outcome: Outcome::Interrupted,
                ..
            } => progress::notice("interrupted"),
            _ => {}
        }
        self.shows_work = !matches!(event, Event::Question { .. });
    }

    async fn permit(&mut self, tool: &str, stop: &CancellationToken) -> Permission {
        if self.may_write {
            return Permission::Granted;
        }
        if !self.is_attended() {
            return Permission::NobodyToAsk;
        }
        let prompt = format!("{tool} may change something. Run it? [y/N] ");
        match stop.run_until_cancelled(self.keyboard.reply(prompt)).await {
            Some(Ok(Typed::Line(reply))) if is_yes(&reply) => Permission::Granted,
            Some(Ok(Typed::Interrupt)) => {
                stop.cancel();
                Permission::Declined
            }
            Some(Err(_)) => Permission::NobodyToAsk,
            _ => Permission::Declined,
        }
    }
}

/// Also as typed with a Japanese input method left on.
fn is_yes(reply: &str) -> bool {
    ["y", "yes", "ｙ", "はい"].contains(&reply.trim().to_lowercase().as_str())
}

/// One line on stderr.
fn complain(text: &str) {
    writeln!(io::stderr(), "mcp-ask: {}", clean(text).replace('\n', " ")).ok();
}

/// Plain text on stdout, ending in one newline.
pub(crate) fn print(text: &str) -> Result<()> {
    write(&format!("{}\n", clean(text).trim_end_matches('\n')))
}

fn write(text: &str) -> Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        // As with `| head`: the reader has what it wanted.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}
