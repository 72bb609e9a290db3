//! Takes frames from a body as it arrives.

use bytes::{Buf, Bytes, BytesMut};
use hyper::header::HeaderValue;
use proto_payload::frame::{HEADER_BYTES, Header, InflateError, MESSAGE, inflate};

use super::Fault;

/// The frame that holds the status has room of its own.
const MOST_STATUS_BYTES: usize = 1 << 20;

pub(super) enum Frame {
    Message(Bytes),
    Status(Bytes),
}

pub(super) struct Frames<'a> {
    pub(super) buffer: BytesMut,
    pub(super) encoding: Option<&'a HeaderValue>,
    /// The flag of the frame that holds the status, in a protocol that has one.
    pub(super) status_flag: Option<u8>,
}

impl Frames<'_> {
    /// `None` until a whole frame is there. A message may take `room` bytes.
    pub(super) fn next(&mut self, room: usize) -> Result<Option<Frame>, Fault> {
        let Some(Header {
            kind,
            is_compressed,
            length,
        }) = Header::read(&self.buffer)
        else {
            return Ok(None);
        };
        let (frame, room): (fn(Bytes) -> Frame, _) = match kind {
            MESSAGE => (Frame::Message, room),
            flag if Some(flag) == self.status_flag => (Frame::Status, MOST_STATUS_BYTES),
            _ => return Err(Fault::malformed("the reply has bytes that are no frame")),
        };
        if length > room {
            return Err(Fault::TooManyBytes);
        }
        if self.buffer.len() < HEADER_BYTES + length {
            return Ok(None);
        }
        self.buffer.advance(HEADER_BYTES);
        let content = self.buffer.split_to(length).freeze();
        Ok(Some(frame(match self.encoding {
            _ if !is_compressed => content,
            None => return Err(Fault::malformed("a compressed frame names no encoding")),
            encoding => decompress(content, encoding, room)?,
        })))
    }
}

pub(super) fn decompress(
    content: Bytes,
    encoding: Option<&HeaderValue>,
    room: usize,
) -> Result<Bytes, Fault> {
    match encoding.map(HeaderValue::as_bytes) {
        _ if content.is_empty() => Ok(content),
        None | Some(b"identity") => Ok(content),
        Some(b"gzip" | b"deflate") => match inflate(&content, room) {
            Ok(plain) => Ok(plain.into()),
            Err(InflateError::TooLarge) => Err(Fault::TooManyBytes),
            Err(error) => Err(Fault::malformed(format!(
                "the reply cannot be decompressed, since {error}"
            ))),
        },
        Some(other) => {
            let name = String::from_utf8_lossy(other);
            let problem = format!("the reply is compressed with {name}, and only gzip was offered");
            Err(Fault::malformed(problem))
        }
    }
}
