//! Ctrl-Z, for a `stdio` that reads a terminal.
//!
//! Others could not resume it, since reading from the background would suspend it again. So it
//! gives up the monitor first.

use std::future::pending;
use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use nix::sys::signal::{Signal, raise};
use tokio::signal::unix::{self, SignalKind};

pub(super) struct Suspension(Option<unix::Signal>);

impl Suspension {
    pub(super) fn catch() -> Result<Self> {
        let catch = || unix::signal(SignalKind::from_raw(Signal::SIGTSTP as i32));
        let signal = io::stdin().is_terminal().then(catch).transpose();
        Ok(Self(signal.context("cannot catch Ctrl-Z")?))
    }

    pub(super) async fn asked(&mut self) {
        match &mut self.0 {
            Some(signal) => _ = signal.recv().await,
            None => pending().await,
        }
    }

    /// It returns when the process is resumed.
    pub(super) fn suspend(&self) {
        raise(Signal::SIGSTOP).ok();
    }
}
