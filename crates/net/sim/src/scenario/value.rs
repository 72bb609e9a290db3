//! How a scenario writes OIDs and values.

use std::net::Ipv4Addr;
use std::str::FromStr;

use async_snmp::{Oid, Value};
use serde::Deserialize;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct NumericOid(pub(crate) Oid);

impl FromStr for NumericOid {
    type Err = String;

    fn from_str(text: &str) -> Result<NumericOid, String> {
        let oid = Oid::parse(text.strip_prefix('.').unwrap_or(text)).ok();
        let oid = oid.filter(|oid| oid.validate_for_wire().is_ok());
        oid.map(NumericOid).ok_or_else(|| {
            format!("`{text}` is not an OID; write it in quotes, as \"1.3.6.1.2.1.1.5.0\"")
        })
    }
}

impl TryFrom<String> for NumericOid {
    type Error = String;

    fn try_from(text: String) -> Result<NumericOid, String> {
        text.parse()
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Hex(pub(crate) Vec<u8>);

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Hex, String> {
        let digits = text.chars().filter(|digit| !matches!(digit, ' ' | ':'));
        let digits: Option<Vec<u32>> = digits.map(|digit| digit.to_digit(16)).collect();
        match digits {
            Some(digits) if digits.len() % 2 == 0 => Ok(Hex(digits
                .chunks(2)
                .map(|pair| (pair[0] * 16 + pair[1]) as u8)
                .collect())),
            _ => Err(format!(
                "`{text}` is not pairs of hexadecimal digits, as \"00:1B:21\""
            )),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) enum ValueSpec {
    Text(String),
    Fixed(Value),
    /// A `Counter32` or a `Counter64`.
    Counter {
        wide: bool,
        start: u64,
        per_minute: u64,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Typed {
    Hex(Hex),
    Opaque(Hex),
    Oid(NumericOid),
    Ip(Ipv4Addr),
    Gauge(u32),
    Ticks(u32),
    Counter32(u32),
    Counter64(u64),
}

impl TryFrom<toml::Value> for ValueSpec {
    type Error = String;

    fn try_from(written: toml::Value) -> Result<ValueSpec, String> {
        let problem = |error: toml::de::Error| error.message().to_owned();
        let mut table = match written {
            toml::Value::String(text) => return Ok(ValueSpec::Text(text)),
            toml::Value::Table(table) => table,
            other => {
                return Ok(ValueSpec::Fixed(Value::Integer(
                    other.try_into().map_err(problem)?,
                )));
            }
        };
        let per_minute: Option<u64> = table
            .remove("per_minute")
            .map(toml::Value::try_into)
            .transpose()
            .map_err(problem)?;
        let typed: Typed = toml::Value::Table(table).try_into().map_err(problem)?;
        if let Some(per_minute) = per_minute {
            let (wide, start) = match typed {
                Typed::Counter32(start) => (false, start.into()),
                Typed::Counter64(start) => (true, start),
                _ => return Err("only `counter32` and `counter64` take `per_minute`".to_owned()),
            };
            return Ok(ValueSpec::Counter {
                wide,
                start,
                per_minute,
            });
        }
        Ok(ValueSpec::Fixed(match typed {
            Typed::Hex(bytes) => Value::OctetString(bytes.0.into()),
            Typed::Opaque(bytes) => Value::Opaque(bytes.0.into()),
            Typed::Oid(oid) => Value::ObjectIdentifier(oid.0),
            Typed::Ip(address) => address.into(),
            Typed::Gauge(number) => Value::Gauge32(number),
            Typed::Ticks(number) => Value::TimeTicks(number),
            Typed::Counter32(number) => Value::Counter32(number),
            Typed::Counter64(number) => Value::Counter64(number),
        }))
    }
}
