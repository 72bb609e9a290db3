//! The user at a terminal or behind a pipe: answers on stdout, all else on stderr.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use terminal_size::{Width, terminal_size_of};
use tokio_util::sync::CancellationToken;

use super::clean::clean;
use super::keyboard::{Keyboard, Typed};
use super::markdown;
use super::progress::{self, Progress};
use super::stdout::Stdout;
use crate::agent::ports::{Call, Event, Outcome, Permission, User};
use crate::signals::Signals;

const TRANSCRIPT_VERSION: u32 = 1;

pub(crate) struct Console {
    as_json: bool,
    may_write: bool,
    progress: Progress,
    keyboard: Keyboard,
    /// Whether anything has been shown since the question.
    shows_work: bool,
    stdout: Stdout,
}

impl Console {
    pub(crate) fn new(as_json: bool, may_write: bool, signals: Signals) -> Self {
        Self {
            as_json,
            may_write,
            progress: Progress::default(),
            keyboard: Keyboard::new(),
            shows_work: false,
            stdout: Stdout::new(signals),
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
        self.stdout.check()
    }

    /// Whether a signal came while stdout's reader was stalled.
    pub(crate) fn was_cut_short(&self) -> bool {
        self.stdout.is_abandoned()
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
            self.print(&line.to_string());
        }
        self.as_json
    }

    /// Plain text on stdout, ending in one newline.
    pub(crate) fn print(&mut self, text: &str) {
        self.stdout
            .write(format!("{}\n", clean(text).trim_end_matches('\n')));
    }

    fn answer(&mut self, text: &str) {
        if self.shows_work {
            progress::gap();
        }
        if io::stdout().is_terminal() {
            let width = terminal_size_of(io::stdout()).map_or(80, |(Width(columns), _)| columns);
            self.stdout
                .write(markdown::render(&clean(text), width.into()));
        } else {
            self.print(text);
        }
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

    async fn permit(&mut self, call: &Call, stop: &CancellationToken) -> Permission {
        if self.may_write {
            return Permission::Granted;
        }
        if !self.is_attended() {
            return Permission::NobodyToAsk;
        }
        let mut prompt = format!("{} may change something. Run it? [y/N] ", call.name);
        // The call went to stderr, while the prompt goes to the terminal itself.
        if !io::stderr().is_terminal() {
            prompt = format!("{}\n{prompt}", progress::call_line(call));
        }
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
