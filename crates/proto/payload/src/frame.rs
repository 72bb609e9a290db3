//! The frames that gRPC, gRPC-Web and Connect's streams put around messages: a byte of flags, and
//! a length in four bytes.

use std::borrow::Cow;
use std::io::Read;

use flate2::read::{MultiGzDecoder, ZlibDecoder};

use crate::MAX_BYTES;

pub(crate) const HEADER_BYTES: usize = 5;
const GZIP: [u8; 2] = [0x1f, 0x8b];
const COMPRESSED: u8 = 1;
/// gRPC-Web's trailers have the high bit, and the end of a Connect stream has the second.
const TRAILERS: u8 = 0x82;
const MOST_FRAMES: usize = 100_000;

#[derive(Default)]
pub(crate) struct Frames<'b> {
    pub(crate) messages: Vec<Frame<'b>>,
    /// gRPC-Web's lines of headers, or Connect's JSON.
    pub(crate) trailers: Option<String>,
}

pub(crate) struct Frame<'b> {
    /// Where its header is.
    pub(crate) offset: usize,
    /// After decompression.
    pub(crate) bytes: Cow<'b, [u8]>,
    pub(crate) is_compressed: bool,
}

pub(crate) struct FrameError {
    pub(crate) offset: usize,
    pub(crate) problem: String,
}

/// No message begins as a frame does, since the flags would be a tag with the field number 0.
pub(crate) fn is_framed(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0..=3, _, _, _, _, ..] | [0x80 | 0x81, 0, _, _, _, ..]
    )
}

impl<'b> Frame<'b> {
    /// A message that has no frame. It may be gzipped, whose signature is no tag either.
    pub(crate) fn bare(bytes: &'b [u8]) -> Result<Frame<'b>, FrameError> {
        let (offset, is_compressed) = (0, bytes.starts_with(&GZIP));
        let inflated = is_compressed.then(|| inflate(bytes, MAX_BYTES)).transpose();
        let inflated = inflated.map_err(|problem| FrameError { offset, problem })?;
        Ok(Frame {
            offset,
            bytes: inflated.map_or(bytes.into(), Cow::Owned),
            is_compressed,
        })
    }
}

impl<'b> Frames<'b> {
    /// After an error it has the frames before it, and as much of a cut one as is readable.
    pub(crate) fn read(&mut self, bytes: &'b [u8]) -> Result<(), FrameError> {
        let (mut rest, mut room) = (bytes, MAX_BYTES);
        while !rest.is_empty() {
            let offset = bytes.len() - rest.len();
            let fail = |problem: String| Err(FrameError { offset, problem });
            let Some(([flags, length @ ..], after)) = rest.split_first_chunk::<HEADER_BYTES>()
            else {
                return fail("the bytes end within a frame's header".into());
            };
            if self.trailers.is_some() {
                return fail("bytes follow the trailers".into());
            } else if flags & !(COMPRESSED | TRAILERS) != 0 {
                return fail(format!("no frame begins with the byte {flags:#04x}"));
            } else if self.messages.len() == MOST_FRAMES {
                return fail(format!(
                    "there are more than the limit of {MOST_FRAMES} frames"
                ));
            }
            let length = u32::from_be_bytes(*length) as usize;
            let mut frame = Frame {
                offset,
                bytes: after[..length.min(after.len())].into(),
                is_compressed: flags & COMPRESSED != 0,
            };
            if length > after.len() {
                self.messages.extend((*flags == 0).then_some(frame));
                let left = after.len();
                return fail(format!(
                    "a frame's length is {length} bytes, but only {left} follow"
                ));
            }
            if frame.is_compressed {
                let inflated = inflate(&frame.bytes, room);
                frame.bytes = inflated
                    .map_err(|problem| FrameError { offset, problem })?
                    .into();
            }
            (rest, room) = (&after[length..], room.saturating_sub(frame.bytes.len()));
            match flags & TRAILERS {
                0 => self.messages.push(frame),
                _ => self.trailers = Some(String::from_utf8_lossy(&frame.bytes).into()),
            }
        }
        Ok(())
    }
}

/// A frame does not name its compression, but gzip and zlib each have a signature.
fn inflate(bytes: &[u8], room: usize) -> Result<Vec<u8>, String> {
    let decoder: Box<dyn Read> = match bytes {
        [] => return Ok(Vec::new()),
        _ if bytes.starts_with(&GZIP) => Box::new(MultiGzDecoder::new(bytes)),
        [method, ..] if method & 0x8f == 8 => Box::new(ZlibDecoder::new(bytes)),
        _ => return Err("a frame is compressed, but with neither gzip nor deflate".into()),
    };
    let mut inflated = Vec::new();
    match decoder.take(room as u64 + 1).read_to_end(&mut inflated) {
        Ok(length) if length > room => Err(format!(
            "the bytes decompress to more than the limit of {} MiB",
            MAX_BYTES >> 20
        )),
        Ok(_) => Ok(inflated),
        Err(error) => Err(format!("the bytes do not decompress: {error}")),
    }
}

/// Appends `message` in a frame that is not compressed.
pub(crate) fn push_frame(message: &[u8], out: &mut Vec<u8>) {
    out.push(0);
    out.extend((message.len() as u32).to_be_bytes());
    out.extend(message);
}
