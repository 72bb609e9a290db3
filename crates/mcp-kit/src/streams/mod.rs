//! This process's stdin and stdout, for the runtime.

#[cfg(target_os = "linux")]
mod linux;

use std::io::{self, BufRead};

use axum::body::Bytes;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio_util::io::StreamReader;

pub(crate) fn input() -> Box<dyn AsyncRead + Send + Unpin> {
    #[cfg(target_os = "linux")]
    if let Some(pipe) = linux::Pipe::new(io::stdin(), tokio::io::Interest::READABLE) {
        return Box::new(pipe);
    }
    Box::new(detached_stdin())
}

pub(crate) fn output() -> Box<dyn AsyncWrite + Send + Unpin> {
    #[cfg(target_os = "linux")]
    if let Some(pipe) = linux::Pipe::new(io::stdout(), tokio::io::Interest::WRITABLE) {
        return Box::new(pipe);
    }
    Box::new(tokio::io::stdout())
}

/// Stdin, read by a thread that nothing waits for. A read cannot be interrupted, so with
/// `tokio::io::stdin` the runtime could not shut down on a signal until another line came.
fn detached_stdin() -> impl AsyncRead + Unpin {
    let (sender, mut chunks) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        loop {
            let chunk = match stdin.fill_buf() {
                Ok([]) => return,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                chunk => chunk.map(Bytes::copy_from_slice),
            };
            stdin.consume(chunk.as_ref().map_or(0, Bytes::len));
            if sender.blocking_send(chunk).is_err() {
                return;
            }
        }
    });
    StreamReader::new(futures::stream::poll_fn(move |context| {
        chunks.poll_recv(context)
    }))
}
