//! What an executable sets up once: logging and signals.

use tracing::Level;
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::prelude::*;

use crate::ServeError;

/// Sends logs to stderr, at the levels that `RUST_LOG` names (default `info`).
pub fn log_to_stderr() {
    // Below `error`, rmcp logs whole messages, and a tool's arguments may hold a password.
    log_crates_to_stderr(|target| !target.starts_with("rmcp"));
}

/// The same, but a module for whose path `is_trusted` is false logs only its errors.
pub fn log_crates_to_stderr(is_trusted: fn(&str) -> bool) {
    let levels = std::env::var("RUST_LOG")
        .ok()
        .filter(|levels| !levels.is_empty())
        .and_then(|levels| levels.parse().ok())
        .unwrap_or_else(|| Targets::new().with_default(Level::INFO));
    let no_payloads =
        filter_fn(move |event| is_trusted(event.target()) || *event.level() == Level::ERROR);
    let output = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false);
    tracing_subscriber::registry()
        .with(levels)
        .with(no_payloads)
        .with(output)
        .init();
}

/// Catches SIGINT and SIGTERM from now on. The future completes at the first of them.
#[cfg(unix)]
pub fn shutdown_signal() -> Result<impl Future<Output = ()> + Send + 'static, ServeError> {
    use tokio::signal::unix::{SignalKind, signal};

    let catch = |kind| signal(kind).map_err(ServeError::io("catch signals"));
    let mut interrupt = catch(SignalKind::interrupt())?;
    let mut terminate = catch(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Catches Ctrl-C from now on. The future completes at the first one.
#[cfg(windows)]
pub fn shutdown_signal() -> Result<impl Future<Output = ()> + Send + 'static, ServeError> {
    let mut interrupt = tokio::signal::windows::ctrl_c().map_err(ServeError::io("catch Ctrl-C"))?;
    Ok(async move {
        interrupt.recv().await;
    })
}
