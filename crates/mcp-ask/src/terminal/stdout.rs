//! Writing to stdout, whose reader may stall or leave.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::signal::unix::SignalKind;

use crate::signals::Signals;

/// How long a write is still waited for after a signal.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct Stdout {
    signals: Signals,
    is_abandoned: bool,
    failure: Option<io::Error>,
}

impl Stdout {
    pub(super) fn new(signals: Signals) -> Self {
        Self {
            signals,
            is_abandoned: false,
            failure: None,
        }
    }

    pub(super) fn write(&mut self, text: String) {
        if self.is_abandoned {
            return;
        }
        // A write to a full pipe cannot be cancelled, so it gets a thread that can be left behind.
        let (sender, written) = mpsc::channel();
        thread::spawn(move || sender.send(anstream::stdout().write_all(text.as_bytes())));
        loop {
            let was_stopped = self.signals.is_stopped();
            match written.recv_timeout(PATIENCE) {
                Err(RecvTimeoutError::Timeout) if !was_stopped => continue,
                Err(_) => {
                    self.is_abandoned = true;
                    self.signals.stop_everything(SignalKind::interrupt());
                }
                // As with `| head`: the reader has what it wanted, so more work is for nobody.
                Ok(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
                    self.signals.stop_everything(SignalKind::pipe());
                }
                Ok(written) => self.failure = self.failure.take().or(written.err()),
            }
            return;
        }
    }

    /// Whether a signal cut the output short.
    pub(super) fn is_abandoned(&self) -> bool {
        self.is_abandoned
    }

    pub(super) fn check(&mut self) -> Result<()> {
        (self.failure.take().map_or(Ok(()), Err)).context("cannot write to stdout")
    }
}
