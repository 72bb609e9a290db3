//! The values of number and string literals.

use std::num::IntErrorKind;

use crate::lexer::Lexer;

pub(crate) enum Number {
    Integer(u64),
    Float(f64),
}

pub(crate) fn number(text: &str) -> Option<Number> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'0'..=b'9', ..] => (text, 8),
        _ => (text, 10),
    };
    match u64::from_str_radix(digits, radix) {
        Ok(integer) => Some(Number::Integer(integer)),
        // A decimal integer too large for 64 bits is still a valid double.
        Err(error) if radix == 10 && *error.kind() != IntErrorKind::Empty => {
            text.parse().ok().map(Number::Float)
        }
        Err(_) => None,
    }
}

pub(crate) enum Escaped {
    Byte(u8),
    CodePoint(u32),
}

/// Reads what follows a backslash, and says how many bytes that took.
pub(crate) fn escape(text: &[u8]) -> Option<(Escaped, usize)> {
    let byte = match *text.first()? {
        b'a' => 0x07,
        b'b' => 0x08,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        same @ (b'\\' | b'?' | b'\'' | b'"') => same,
        b'0'..=b'7' => {
            let (value, length) = digits(text, 8, 3);
            return Some((Escaped::Byte(value as u8), length));
        }
        b'x' | b'X' => {
            let (value, length) = digits(&text[1..], 16, 2);
            return (length > 0).then_some((Escaped::Byte(value as u8), 1 + length));
        }
        b'u' | b'U' => return unicode_escape(text),
        _ => return None,
    };
    Some((Escaped::Byte(byte), 1))
}

fn unicode_escape(text: &[u8]) -> Option<(Escaped, usize)> {
    let wanted = if text[0] == b'u' { 4 } else { 8 };
    let (code, length) = digits(&text[1..], 16, wanted);
    if length != wanted || code > 0x1f_ffff {
        return None;
    }
    if let (0xd800..0xdc00, [b'\\', b'u', next @ ..]) = (code, &text[1 + length..])
        && let (low @ 0xdc00..0xe000, 4) = digits(next, 16, 4)
    {
        let joined = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
        return Some((Escaped::CodePoint(joined), 1 + length + 6));
    }
    Some((Escaped::CodePoint(code), 1 + length))
}

/// The value of up to `most` leading digits, and how many there were.
fn digits(text: &[u8], radix: u32, most: usize) -> (u32, usize) {
    text.iter()
        .take(most)
        .map_while(|&byte| char::from(byte).to_digit(radix))
        .fold((0, 0), |(value, length), digit| {
            (value * radix + digit, length + 1)
        })
}

/// Joins and unescapes the adjacent string literals in `text`.
pub(crate) fn string_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for token in Lexer::new(text) {
        let [quote, rest @ ..] = token.span.text(text).as_bytes() else {
            continue;
        };
        let mut rest = rest;
        while let Some(stop) = memchr::memchr2(*quote, b'\\', rest) {
            bytes.extend_from_slice(&rest[..stop]);
            let is_escape = rest[stop] == b'\\';
            rest = &rest[stop + 1..];
            if is_escape && let Some((escaped, length)) = escape(rest) {
                push_escaped(&mut bytes, escaped);
                rest = &rest[length..];
            }
        }
        bytes.extend_from_slice(rest);
    }
    bytes
}

fn push_escaped(bytes: &mut Vec<u8>, escaped: Escaped) {
    match escaped {
        Escaped::Byte(byte) => bytes.push(byte),
        Escaped::CodePoint(code) => {
            let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
}
