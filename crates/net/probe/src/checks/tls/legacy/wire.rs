//! The numbers and vectors that TLS messages are made of (RFC 5246, section 4).

use super::{Error, MALFORMED};

pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..length).ok_or(MALFORMED)
    }

    pub(super) fn number(&mut self, width: usize) -> Result<usize, Error> {
        let bytes = self.take(width)?.iter();
        Ok(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    pub(super) fn code(&mut self) -> Result<u16, Error> {
        Ok(self.number(2)? as u16)
    }

    /// A vector's length comes first, in `width` bytes.
    pub(super) fn vector(&mut self, width: usize) -> Result<&'a [u8], Error> {
        let length = self.number(width)?;
        self.take(length)
    }
}

pub(super) fn vector(width: usize, content: &[u8]) -> Vec<u8> {
    [&(content.len() as u32).to_be_bytes()[4 - width..], content].concat()
}

pub(super) fn codes(codes: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let bytes: Vec<_> = codes.into_iter().flat_map(u16::to_be_bytes).collect();
    vector(2, &bytes)
}
