//! Resumes a holder that was suspended, as with its client by Ctrl-Z.
//!
//! Taking over from it would not be safe: it keeps its ports and its locks on the store, and would
//! go on with a half-made write whenever it ran again. Its client stays suspended.

use std::time::Duration;

use net_system::{ipc, process};
use tokio::time::timeout;

use crate::data_directory::DataDirectory;

/// The signal does nothing to a holder that is only slow.
const GREETING_TIME: Duration = Duration::from_millis(250);

pub(crate) async fn wake_holder(directory: &DataDirectory) {
    if let Ok(stream) = ipc::connect(&directory.relay_socket()).await {
        unless_it_greets(&stream).await;
    }
}

/// The socket names its listener truly. The number in a lock file may be from another container.
pub(super) async fn unless_it_greets(stream: &ipc::Stream) {
    if timeout(GREETING_TIME, stream.readable()).await.is_err()
        && let Some(id) = ipc::peer_process(stream)
        && let Err(error) = process::resume(id)
    {
        tracing::debug!("cannot resume process {id}: {error}");
    }
}
