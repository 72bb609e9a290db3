//! A pipe or a socket that the runtime uses directly, since the way through a thread and back
//! takes as long as a small answer.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use nix::libc::PIPE_BUF;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};

/// It stays in blocking mode, because stderr and other processes may share the mode. So it is read
/// or written only when `poll` has just said that this will not wait.
pub(super) struct Pipe(AsyncFd<File>);

impl Pipe {
    /// `None` for a terminal or a file.
    #[expect(
        deprecated,
        reason = "the successor is `unsafe`, for a type that could lose its descriptor"
    )]
    pub(super) fn new(stream: impl AsFd, interest: Interest) -> Option<Pipe> {
        let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
        let kind = file.metadata().ok()?.file_type();
        let file = (kind.is_fifo() || kind.is_socket()).then_some(file)?;
        AsyncFd::with_interest(file, interest).ok().map(Pipe)
    }

    fn transfer(
        &self,
        context: &mut Context<'_>,
        direction: PollFlags,
        mut transfer: impl FnMut(&File) -> io::Result<usize>,
    ) -> Poll<io::Result<usize>> {
        loop {
            let mut guard = ready!(match direction {
                PollFlags::POLLIN => self.0.poll_read_ready(context),
                _ => self.0.poll_write_ready(context),
            })?;
            let attempt = guard.try_io(|file| {
                match poll(
                    &mut [PollFd::new(file.as_fd(), direction)],
                    PollTimeout::ZERO,
                )? {
                    0 => Err(io::ErrorKind::WouldBlock.into()),
                    _ => transfer(file.get_ref()),
                }
            });
            match attempt {
                Ok(Err(error)) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(outcome) => return Poll::Ready(outcome),
                Err(_not_ready) => {}
            }
        }
    }
}

impl AsyncRead for Pipe {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let read = self.transfer(context, PollFlags::POLLIN, |mut file| {
            file.read(buffer.initialize_unfilled())
        });
        read.map_ok(|count| buffer.advance(count))
    }
}

impl AsyncWrite for Pipe {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        // A ready pipe is sure to have only this much room.
        let bytes = &bytes[..bytes.len().min(PIPE_BUF)];
        self.transfer(context, PollFlags::POLLOUT, |mut file| file.write(bytes))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
