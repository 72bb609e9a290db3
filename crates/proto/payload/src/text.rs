//! Bytes as people paste them.

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

const ANY_PADDING: GeneralPurposeConfig =
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
/// protobuf's parsers ignore the spare bits of the last digit. In pasted text they show a cut.
const IN_JSON: [GeneralPurpose; 2] = alphabets(ANY_PADDING.with_decode_allow_trailing_bits(true));
const PASTED: [GeneralPurpose; 2] = alphabets(ANY_PADDING);
const DUMP_COLUMNS: usize = 16;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    #[error("The {0} has {1:?}, which is not one of its digits.")]
    Character(&'static str, char),
    #[error("The base64 ends within a byte, so it is cut short or has lost a character.")]
    Base64Length,
    #[error("The hex has an odd number of digits in `{0:.40}`.")]
    HexLength(String),
    #[error("The hex dump has a line for offset {stated:x} after {read} bytes. Give every line.")]
    DumpOffset { stated: usize, read: usize },
}

const fn alphabets(config: GeneralPurposeConfig) -> [GeneralPurpose; 2] {
    [
        GeneralPurpose::new(&STANDARD, config),
        GeneralPurpose::new(&URL_SAFE, config),
    ]
}

/// Either alphabet, padded or not, and nothing else.
fn decode(text: &str, alphabets: &[GeneralPurpose]) -> Option<Vec<u8>> {
    alphabets.iter().find_map(|it| it.decode(text).ok())
}

pub(crate) fn json_base64(text: &str) -> Option<Vec<u8>> {
    decode(text, &IN_JSON)
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(|it: char| it.is_whitespace() || "\u{feff}\"'`".contains(it))
}

/// It may be wrapped, quoted, after a header's name, or in padded pieces as gRPC-Web sends it.
pub fn from_base64(text: &str) -> Result<Vec<u8>, TextError> {
    let text = unquoted(text);
    let text = text
        .split_once("-bin:")
        .map_or(text, |(_, it)| unquoted(it));
    let digits: String = text.split_whitespace().collect();
    let is_digit = |it: &char| it.is_ascii_alphanumeric() || "+/-_=".contains(*it);
    if let Some(other) = digits.chars().find(|it| !is_digit(it)) {
        return Err(TextError::Character("base64", other));
    }
    let pieces: Option<Vec<_>> = digits.split('=').map(|it| decode(it, &PASTED)).collect();
    Ok(pieces.ok_or(TextError::Base64Length)?.concat())
}

/// The digits may be grouped in any usual way, or be a dump by xxd, hexdump -C or Wireshark.
pub fn from_hex(text: &str) -> Result<Vec<u8>, TextError> {
    let (text, mut bytes) = (unquoted(text), Vec::new());
    let after_offset = text.trim_start_matches('0');
    let is_dump = text.len() - after_offset.len() >= 4
        && (after_offset.starts_with(": ") || after_offset.starts_with("  "));
    if !is_dump {
        return push_hex(text, &mut bytes).map(|()| bytes);
    }
    for line in text.lines().map(str::trim).filter(|it| !it.is_empty()) {
        let (offset, rest) = line.split_once(' ').unwrap_or((line, ""));
        let read = bytes.len();
        match usize::from_str_radix(offset.trim_end_matches(':'), 16) {
            Ok(stated) if stated != read => return Err(TextError::DumpOffset { stated, read }),
            Ok(_) => {}
            // A `*` stands for lines that are left out, which the next offset shows.
            Err(_) if line == "*" => continue,
            Err(_) => push_hex(offset, &mut Vec::new())?,
        }
        // The column of characters follows a gap that is wider than any between the digits.
        let gap = if offset.ends_with(':') { "  " } else { "   " };
        let digits = rest.trim_start().split(gap).next().unwrap_or_default();
        for group in digits.split_whitespace() {
            if bytes.len() - read < DUMP_COLUMNS || offset.ends_with(':') {
                push_hex(group, &mut bytes)?;
            }
        }
    }
    Ok(bytes)
}

fn push_hex(text: &str, bytes: &mut Vec<u8>) -> Result<(), TextError> {
    let groups = text.split(|it: char| it.is_whitespace() || ",:-[]{}\\".contains(it));
    for group in groups {
        let bare = ["0x", "0X", "x"]
            .iter()
            .find_map(|it| group.strip_prefix(it));
        let digit = |it: char| it.to_digit(16).ok_or(TextError::Character("hex", it));
        let digits: Result<Vec<_>, _> = bare.unwrap_or(group).chars().map(digit).collect();
        match (&digits?[..], bare) {
            ([digit], Some(_)) => bytes.push(*digit as u8),
            (digits, _) if digits.len() % 2 == 1 => return Err(TextError::HexLength(group.into())),
            (digits, _) => bytes.extend(digits.chunks(2).map(|it| (it[0] << 4 | it[1]) as u8)),
        }
    }
    Ok(())
}
