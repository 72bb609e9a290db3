//! Resumes a holder that was suspended, as with its client by Ctrl-Z.
//!
//! Taking over from it would not be safe: it keeps its ports and its locks on the store, and would
//! go on with a half-made write whenever it ran again. Its client stays suspended.

use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tokio::net::UnixStream;
use tokio::time::timeout;

use super::socket;
use crate::data_directory::DataDirectory;

/// The signal does nothing to a holder that is only slow.
const GREETING_TIME: Duration = Duration::from_millis(250);

pub(crate) async fn wake_holder(directory: &DataDirectory) {
    if let Ok(stream) = socket::connect(directory).await {
        unless_it_greets(&stream).await;
    }
}

/// The socket names its listener truly. The number in a lock file may be from another container.
pub(super) async fn unless_it_greets(stream: &UnixStream) {
    if timeout(GREETING_TIME, stream.readable()).await.is_err()
        && let Ok(Some(id @ 1..)) = stream.peer_cred().map(|holder| holder.pid())
        && let Err(error) = kill(Pid::from_raw(id), Signal::SIGCONT)
    {
        tracing::debug!("cannot resume process {id}: {error}");
    }
}
