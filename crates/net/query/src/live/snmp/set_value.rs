//! From a type and a text to an SNMP value. No message repeats the value.

use std::str::FromStr;

use net_mib::{BaseType, Mibs, Syntax, Value};
use net_model::Charset;
use schemars::JsonSchema;
use serde::Deserialize;

/// This is far more named bits than any MIB has. It bounds the string that a bit's number asks for.
const MAX_BIT: usize = 4095;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum ValueType {
    Integer,
    String,
    Hex,
    Oid,
    IpAddress,
    Counter32,
    Counter64,
    Gauge32,
    Unsigned32,
    TimeTicks,
    Opaque,
    Bits,
}

impl ValueType {
    /// The type that the MIB gives, or without one a string.
    pub(super) fn of(syntax: Option<Syntax>) -> ValueType {
        let Some(syntax) = syntax else {
            return ValueType::String;
        };
        match syntax.base() {
            BaseType::Integer => ValueType::Integer,
            BaseType::Unsigned32 | BaseType::Gauge32 => ValueType::Gauge32,
            BaseType::Counter32 => ValueType::Counter32,
            BaseType::Counter64 => ValueType::Counter64,
            BaseType::TimeTicks => ValueType::TimeTicks,
            BaseType::IpAddress => ValueType::IpAddress,
            BaseType::OctetString if syntax.hint().starts_with("1x") => ValueType::Hex,
            BaseType::OctetString => ValueType::String,
            BaseType::ObjectIdentifier => ValueType::Oid,
            BaseType::Bits => ValueType::Bits,
            BaseType::Opaque => ValueType::Opaque,
        }
    }

    pub(super) fn parse(
        self,
        text: &str,
        syntax: Option<Syntax>,
        mibs: &Mibs,
        charset: Charset,
    ) -> Result<Value, String> {
        const UNSIGNED: &str = "a whole number from 0 to 4294967295";
        let trimmed = text.trim();
        match self {
            ValueType::Integer => labelled(trimmed, syntax).map(Value::Integer),
            ValueType::String => match charset.0.encode(text) {
                (bytes, _, false) => Ok(Value::OctetString(bytes.into_owned())),
                (_, _, true) => Err(format!(
                    "the device's charset, {}, lacks one of these characters",
                    charset.name()
                )),
            },
            ValueType::Hex => hex(trimmed).map(Value::OctetString),
            ValueType::Opaque => hex(trimmed).map(Value::Opaque),
            ValueType::Oid => mibs
                .resolve(trimmed)
                .map(Value::ObjectIdentifier)
                .map_err(|_| "give a known MIB name, or an OID such as .1.3.6.1".to_owned()),
            ValueType::IpAddress => parsed(trimmed, "an IPv4 address").map(Value::IpAddress),
            ValueType::Counter32 => parsed(trimmed, UNSIGNED).map(Value::Counter32),
            ValueType::Counter64 => {
                parsed(trimmed, "a whole number from 0 to 18446744073709551615")
                    .map(Value::Counter64)
            }
            ValueType::Gauge32 | ValueType::Unsigned32 => {
                parsed(trimmed, UNSIGNED).map(Value::Gauge32)
            }
            ValueType::TimeTicks => {
                parsed(trimmed, "a whole number of hundredths of a second").map(Value::TimeTicks)
            }
            ValueType::Bits => bits(trimmed, syntax).map(Value::OctetString),
        }
    }
}

fn parsed<T: FromStr>(text: &str, expected: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("give {expected}"))
}

/// Parses `2`, `down`, or `2(down)` as a walk shows it.
fn labelled(text: &str, syntax: Option<Syntax>) -> Result<i32, String> {
    let labels = || syntax.into_iter().flat_map(Syntax::labels);
    let found = labels().find(|(number, label)| {
        label.eq_ignore_ascii_case(text) || text == format!("{number}({label})")
    });
    let number = found.map(|(number, _)| number).or(text.parse().ok());
    number.ok_or_else(|| {
        let names: Vec<&str> = labels().map(|(_, label)| label).collect();
        match names[..] {
            [] => "give a whole number from -2147483648 to 2147483647".to_owned(),
            _ => format!("give a number, or one of {}", names.join(", ")),
        }
    })
}

fn hex(text: &str) -> Result<Vec<u8>, String> {
    let digits = text.strip_prefix("0x").unwrap_or(text);
    let groups = digits.split([' ', ':', '-', '.']);
    let byte = |pair: &[u8]| match *pair {
        [high, low] => {
            Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
        }
        _ => None,
    };
    let pairs = groups.flat_map(|group| group.as_bytes().chunks(2));
    let bytes: Option<Vec<u8>> = pairs.map(byte).collect();
    bytes.ok_or_else(|| "give pairs of hexadecimal digits, such as 00:1B:21".to_owned())
}

/// Encodes named bits as RFC 3417, section 8 says: bit 0 is the top bit of the first byte, and every
/// named bit has its place.
fn bits(text: &str, syntax: Option<Syntax>) -> Result<Vec<u8>, String> {
    let in_range = |bit: i32| usize::try_from(bit).ok().filter(|bit| *bit <= MAX_BIT);
    let labels = syntax.into_iter().flat_map(Syntax::labels);
    let last_named = labels.filter_map(|(bit, _)| in_range(bit)).max();
    let mut bytes = vec![0; last_named.map_or(0, |bit| bit / 8 + 1)];
    for name in text.split([',', ' ']).filter(|name| !name.is_empty()) {
        let bit = in_range(labelled(name, syntax)?)
            .ok_or_else(|| format!("a bit's number is from 0 to {MAX_BIT}"))?;
        bytes.resize(bytes.len().max(bit / 8 + 1), 0);
        bytes[bit / 8] |= 0x80 >> (bit % 8);
    }
    Ok(bytes)
}
