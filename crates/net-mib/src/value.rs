//! What an agent holds at one OID.

use std::net::Ipv4Addr;

/// An SNMP value, or one of the three exceptions that stand in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Integer(i32),
    /// Also BITS, which is the same on the wire.
    OctetString(Vec<u8>),
    Null,
    ObjectIdentifier(Vec<u32>),
    IpAddress(Ipv4Addr),
    Counter32(u32),
    /// Also Unsigned32, which is the same on the wire.
    Gauge32(u32),
    TimeTicks(u32),
    Opaque(Vec<u8>),
    Counter64(u64),
    NoSuchObject,
    NoSuchInstance,
    EndOfMibView,
}

impl Value {
    /// Whether the agent said that it has no value.
    pub fn is_exception(&self) -> bool {
        matches!(
            self,
            Value::NoSuchObject | Value::NoSuchInstance | Value::EndOfMibView
        )
    }

    /// The number, whichever of the integer types carries it.
    pub fn number(&self) -> Option<i128> {
        match *self {
            Value::Integer(number) => Some(number.into()),
            Value::Counter32(number) | Value::Gauge32(number) | Value::TimeTicks(number) => {
                Some(number.into())
            }
            Value::Counter64(number) => Some(number.into()),
            _ => None,
        }
    }
}
