//! The frames that gRPC, gRPC-Web and Connect's streams put around messages: a byte of flags, and
//! a length in four bytes.

use std::borrow::Cow;
use std::io::Read;

use flate2::read::{MultiGzDecoder, ZlibDecoder};

use crate::MAX_BYTES;

pub const HEADER_BYTES: usize = 5;
const GZIP: [u8; 2] = [0x1f, 0x8b];
const COMPRESSED: u8 = 1;
pub const MESSAGE: u8 = 0;
pub const CONNECT_END_STREAM: u8 = 0x02;
pub const GRPC_WEB_TRAILERS: u8 = 0x80;
const MOST_FRAMES: usize = 100_000;

pub struct Header {
    /// The flags but for compression, such as [`MESSAGE`].
    pub kind: u8,
    pub is_compressed: bool,
    pub length: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum InflateError {
    #[error("a frame is compressed, but with neither gzip nor deflate")]
    Unknown,
    #[error("the bytes decompress to more than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the bytes do not decompress: {0}")]
    Damaged(std::io::Error),
}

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

impl Header {
    /// `None` if `bytes` end within it.
    pub fn read(bytes: &[u8]) -> Option<Header> {
        let [flags, length @ ..] = *bytes.first_chunk::<HEADER_BYTES>()?;
        Some(Header {
            kind: flags & !COMPRESSED,
            is_compressed: flags & COMPRESSED != 0,
            length: u32::from_be_bytes(length) as usize,
        })
    }
}

impl InflateError {
    fn at(self, offset: usize) -> FrameError {
        let problem = self.to_string();
        FrameError { offset, problem }
    }
}

impl<'b> Frame<'b> {
    /// A message that has no frame. It may be gzipped, whose signature is no tag either.
    pub(crate) fn bare(bytes: &'b [u8]) -> Result<Frame<'b>, FrameError> {
        let (offset, is_compressed) = (0, bytes.starts_with(&GZIP));
        let inflated = is_compressed.then(|| inflate(bytes, MAX_BYTES)).transpose();
        let inflated = inflated.map_err(|it| it.at(offset))?;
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
            let Some(Header {
                kind,
                is_compressed,
                length,
            }) = Header::read(rest)
            else {
                return fail("the bytes end within a frame's header".into());
            };
            if self.trailers.is_some() {
                return fail("bytes follow the trailers".into());
            } else if !matches!(kind, MESSAGE | CONNECT_END_STREAM | GRPC_WEB_TRAILERS) {
                return fail(format!("no frame begins with the byte {:#04x}", rest[0]));
            } else if self.messages.len() == MOST_FRAMES {
                return fail(format!(
                    "there are more than the limit of {MOST_FRAMES} frames"
                ));
            }
            let after = &rest[HEADER_BYTES..];
            let mut frame = Frame {
                offset,
                bytes: after[..length.min(after.len())].into(),
                is_compressed,
            };
            if length > after.len() {
                self.messages
                    .extend((kind == MESSAGE && !is_compressed).then_some(frame));
                let left = after.len();
                return fail(format!(
                    "a frame's length is {length} bytes, but only {left} follow"
                ));
            }
            if frame.is_compressed {
                let inflated = inflate(&frame.bytes, room);
                frame.bytes = inflated.map_err(|it| it.at(offset))?.into();
            }
            (rest, room) = (&after[length..], room.saturating_sub(frame.bytes.len()));
            match kind {
                MESSAGE => self.messages.push(frame),
                _ => self.trailers = Some(String::from_utf8_lossy(&frame.bytes).into()),
            }
        }
        Ok(())
    }
}

/// A frame does not name its compression, but gzip and zlib each have a signature.
pub fn inflate(bytes: &[u8], room: usize) -> Result<Vec<u8>, InflateError> {
    let decoder: Box<dyn Read> = match bytes {
        [] => return Ok(Vec::new()),
        _ if bytes.starts_with(&GZIP) => Box::new(MultiGzDecoder::new(bytes)),
        [method, ..] if method & 0x8f == 8 => Box::new(ZlibDecoder::new(bytes)),
        _ => return Err(InflateError::Unknown),
    };
    let mut inflated = Vec::new();
    match decoder.take(room as u64 + 1).read_to_end(&mut inflated) {
        Ok(length) if length > room => Err(InflateError::TooLarge),
        Ok(_) => Ok(inflated),
        Err(error) => Err(InflateError::Damaged(error)),
    }
}

/// The names and values in gRPC-Web's trailers, which are written as HTTP/1 headers are.
pub fn trailer_lines(trailers: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = trailers.lines().filter_map(|it| it.split_once(':'));
    lines.map(|(name, value)| (name, value.trim()))
}

/// Appends `content` in a frame.
pub fn push_frame(content: &[u8], is_compressed: bool, out: &mut Vec<u8>) {
    out.push(if is_compressed { COMPRESSED } else { MESSAGE });
    out.extend((content.len() as u32).to_be_bytes());
    out.extend(content);
}
