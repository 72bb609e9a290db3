//! Tags, numbers and lengths, without a schema.

use prost::encoding::{WireType, decode_varint};

use crate::MAX_DEPTH;

const SHOWN_BYTES: usize = 40;

/// The error of each method is a clause that says what is wrong.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'b> {
    pub(super) rest: &'b [u8],
    /// The offset at which `rest` ends, in all the input.
    end: usize,
}

impl<'b> Cursor<'b> {
    pub(super) fn new(bytes: &'b [u8], offset: usize) -> Cursor<'b> {
        Cursor {
            rest: bytes,
            end: offset + bytes.len(),
        }
    }

    pub(super) fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    fn varint(&mut self) -> Result<u64, String> {
        let is_short = self.rest.len() < 10;
        decode_varint(&mut self.rest).map_err(|_| match is_short {
            true => "the bytes end within a number".into(),
            false => "a number has more than 64 bits".into(),
        })
    }

    pub(super) fn tag(&mut self) -> Result<(u32, WireType), String> {
        let tag = u32::try_from(self.varint()?).map_err(|_| "a tag has more than 32 bits")?;
        match (tag >> 3, WireType::try_from(u64::from(tag & 7))) {
            (0, _) => Err("a tag has the field number 0".into()),
            (_, Err(_)) => Err(format!(
                "a tag has the wire type {}, which does not exist",
                tag & 7
            )),
            (number, Ok(wire_type)) => Ok((number, wire_type)),
        }
    }

    /// The bits of a varint or a number of fixed size.
    pub(super) fn bits(&mut self, wire_type: WireType) -> Result<u64, String> {
        let size = match wire_type {
            WireType::SixtyFourBit => 8,
            WireType::ThirtyTwoBit => 4,
            _ => return self.varint(),
        };
        let bytes = (self.rest.split_off(..size)).ok_or("the bytes end within a number")?;
        Ok((bytes.iter().rev()).fold(0, |bits, byte| bits << 8 | u64::from(*byte)))
    }

    /// What follows a length. If that is cut short: as much as there is, and the error.
    pub(super) fn prefixed(&mut self) -> Result<(Cursor<'b>, Option<String>), String> {
        let (length, left) = (self.varint()?, self.rest.len());
        let cut = (length > left as u64)
            .then(|| format!("its length is {length} bytes, but only {left} follow"));
        let offset = self.offset();
        let (body, rest) = self.rest.split_at(length.min(left as u64) as usize);
        self.rest = rest;
        Ok((Cursor::new(body, offset), cut))
    }

    pub(super) fn whole(&mut self) -> Result<Cursor<'b>, String> {
        let (body, cut) = self.prefixed()?;
        cut.map_or(Ok(body), Err)
    }

    /// Passes over the value of the field whose tag was just read.
    pub(super) fn skip(&mut self, number: u32, wire_type: WireType) -> Result<(), String> {
        let (mut groups, mut tag) = (Vec::new(), (number, wire_type));
        loop {
            match tag {
                (_, WireType::LengthDelimited) => drop(self.whole()?),
                (_, WireType::StartGroup) if groups.len() == MAX_DEPTH => return Err(too_deep()),
                (number, WireType::StartGroup) => groups.push(number),
                (number, WireType::EndGroup) if groups.pop() == Some(number) => {}
                (number, WireType::EndGroup) => {
                    return Err(format!(
                        "a group of number {number} ends that did not begin"
                    ));
                }
                (_, wire_type) => drop(self.bits(wire_type)?),
            }
            if groups.is_empty() {
                return Ok(());
            }
            if self.rest.is_empty() {
                return Err("the bytes end within a group".into());
            }
            tag = self.tag()?;
        }
    }

    /// Shows the value that comes next, which is known to be whole.
    pub(super) fn describe(mut self, wire_type: WireType) -> String {
        let name = match wire_type {
            WireType::Varint => "varint",
            WireType::SixtyFourBit => "fixed64",
            WireType::ThirtyTwoBit => "fixed32",
            WireType::StartGroup | WireType::EndGroup => return "group".into(),
            WireType::LengthDelimited => return describe(self.whole().map_or(&[], |it| it.rest)),
        };
        format!("{name} {}", self.bits(wire_type).unwrap_or_default())
    }
}

/// The size of a varint in front that gives the length of all the rest.
pub(crate) fn length_prefix(bytes: &[u8]) -> Option<usize> {
    let mut cursor = Cursor::new(bytes, 0);
    let body = cursor.whole().ok()?;
    cursor.rest.is_empty().then(|| body.offset())
}

/// Whether a string is more likely a message, which has the same wire type.
pub(super) fn looks_like_message(bytes: &[u8]) -> bool {
    let is_binary = |it: &u8| *it < b' ' && !b"\t\n\r\x1b".contains(it);
    // A line feed is also the tag of the field 1.
    if !bytes.starts_with(b"\n") && !bytes.iter().take(SHOWN_BYTES).any(is_binary) {
        return false;
    }
    let mut cursor = Cursor::new(bytes, 0);
    while !cursor.rest.is_empty() {
        let field = cursor
            .tag()
            .and_then(|(number, kind)| cursor.skip(number, kind));
        if field.is_err() {
            return false;
        }
    }
    true
}

pub(super) fn too_deep() -> String {
    format!("messages nest more than the limit of {MAX_DEPTH} deep")
}

fn describe(bytes: &[u8]) -> String {
    let text = str::from_utf8(bytes).ok();
    let (shown, length) = match text.filter(|it| !it.contains(char::is_control)) {
        Some(text) => {
            let start = &text[..text.floor_char_boundary(SHOWN_BYTES)];
            (format!("'{start}'"), start.len())
        }
        None => {
            let start = &bytes[..bytes.len().min(SHOWN_BYTES / 2)];
            let hex = start.iter().map(|it| format!("{it:02x}"));
            (hex.collect(), start.len())
        }
    };
    let more = if length < bytes.len() { "..." } else { "" };
    format!("{} bytes {shown}{more}", bytes.len())
}
