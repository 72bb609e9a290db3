//! Takes frames from a body as it arrives: a byte of flags, four of length, and the content.

use std::io::Read;

use bytes::{Buf, Bytes, BytesMut};
use flate2::Compression;
use flate2::read::{GzEncoder, MultiGzDecoder, ZlibDecoder};
use hyper::header::HeaderValue;

use super::Fault;

const PREFIX_BYTES: usize = 5;
const COMPRESSED: u8 = 1;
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
        let Some(&[flags, ref length @ ..]) = self.buffer.first_chunk::<PREFIX_BYTES>() else {
            return Ok(None);
        };
        let length = u32::from_be_bytes(*length) as usize;
        let (frame, room): (fn(Bytes) -> Frame, _) = match flags & !COMPRESSED {
            0 => (Frame::Message, room),
            flag if Some(flag) == self.status_flag => (Frame::Status, MOST_STATUS_BYTES),
            _ => return Err(Fault::malformed("the reply has bytes that are no frame")),
        };
        if length > room {
            return Err(Fault::TooManyBytes);
        }
        if self.buffer.len() < PREFIX_BYTES + length {
            return Ok(None);
        }
        self.buffer.advance(PREFIX_BYTES);
        let content = self.buffer.split_to(length).freeze();
        Ok(Some(frame(match self.encoding {
            _ if flags & COMPRESSED == 0 => content,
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
    let reader: Box<dyn Read> = match encoding.map(HeaderValue::as_bytes) {
        _ if content.is_empty() => return Ok(content),
        None | Some(b"identity") => return Ok(content),
        Some(b"gzip") => Box::new(MultiGzDecoder::new(&content[..])),
        Some(b"deflate") => Box::new(ZlibDecoder::new(&content[..])),
        Some(other) => {
            let name = String::from_utf8_lossy(other);
            let problem = format!("the reply is compressed with {name}, and only gzip was offered");
            return Err(Fault::malformed(problem));
        }
    };
    let mut plain = Vec::new();
    match reader.take(room as u64 + 1).read_to_end(&mut plain) {
        Ok(length) if length > room => Err(Fault::TooManyBytes),
        Ok(_) => Ok(plain.into()),
        Err(error) => Err(Fault::malformed(format!(
            "the reply cannot be decompressed: {error}"
        ))),
    }
}

pub(super) fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    GzEncoder::new(plain, Compression::fast())
        .read_to_end(&mut compressed)
        .expect("memory can be read");
    compressed
}
