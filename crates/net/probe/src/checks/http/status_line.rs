//! Some appliances put several spaces after the version in their status line, which hyper refuses.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};

/// A reader that passes on what it reads, but for the spaces that follow the first one directly.
pub(super) struct SingleSpaced<R> {
    reader: R,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Version,
    Gap,
    Rest,
}

impl<R> SingleSpaced<R> {
    pub(super) fn new(reader: R) -> SingleSpaced<R> {
        let place = Place::Version;
        SingleSpaced { reader, place }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for SingleSpaced<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        loop {
            ready!(Pin::new(&mut self.reader).poll_read(context, buffer))?;
            if self.place == Place::Rest || buffer.filled().len() == start {
                return Poll::Ready(Ok(()));
            }
            let mut bytes = buffer.filled()[start..].to_vec();
            bytes.retain(|&byte| {
                match (self.place, byte) {
                    (Place::Version, b' ') => self.place = Place::Gap,
                    (Place::Gap, b' ') => return false,
                    (Place::Gap, _) => self.place = Place::Rest,
                    _ => {}
                }
                true
            });
            buffer.set_filled(start);
            buffer.put_slice(&bytes);
            // An empty read would be the end of the stream.
            if !bytes.is_empty() {
                return Poll::Ready(Ok(()));
            }
        }
    }
}
