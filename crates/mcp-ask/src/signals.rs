//! Signals as cancellation, so that every way out closes the servers.

use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub(crate) struct Signals(Arc<Mutex<State>>);

struct State {
    everything: CancellationToken,
    task: CancellationToken,
    /// The signal that ends the process, once there is one.
    fatal: Option<SignalKind>,
}

impl Signals {
    /// Ctrl-C stops the running task. SIGTERM, SIGHUP and SIGQUIT stop every task.
    pub(crate) fn catch() -> Result<Self> {
        let signals = Self(Arc::new(Mutex::new(State {
            everything: CancellationToken::new(),
            task: CancellationToken::new(),
            fatal: None,
        })));
        let interrupt = SignalKind::interrupt();
        for kind in [
            interrupt,
            SignalKind::terminate(),
            SignalKind::hangup(),
            SignalKind::quit(),
        ] {
            let mut arrivals = signal(kind).context("cannot catch signals")?;
            let Self(state) = signals.clone();
            tokio::spawn(async move {
                while arrivals.recv().await.is_some() {
                    let mut state = state.lock();
                    state.task.cancel();
                    if kind != interrupt {
                        state.fatal = Some(kind);
                        state.everything.cancel();
                    }
                }
            });
        }
        Ok(signals)
    }

    pub(crate) fn next_task(&self) -> CancellationToken {
        let mut state = self.0.lock();
        state.task = state.everything.child_token();
        state.task.clone()
    }

    /// What a shell reports for a process that the signal ended.
    pub(crate) fn exit_code(&self) -> u8 {
        let kind = self.0.lock().fatal.unwrap_or(SignalKind::interrupt());
        128 + kind.as_raw_value() as u8
    }
}
