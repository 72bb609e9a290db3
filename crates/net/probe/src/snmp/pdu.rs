//! Reads as much of a PDU as can be read. async-snmp refuses a whole message for one odd field.

use async_snmp::ber::{Decoder, decode_length, tag};
use async_snmp::{DecodeConfig, Oid, Value, VarBind};
use bytes::Bytes;

/// The `version` field of an SNMPv3 message.
const VERSION_3: i64 = 3;

/// One BER tag with its content.
pub(super) struct Element {
    pub(super) tag: u8,
    pub(super) content: Bytes,
    pub(super) encoded: Bytes,
}

/// Ends at the first length that cannot be read. A length that overruns `bytes` is cut to fit.
pub(super) fn elements(mut bytes: Bytes) -> impl Iterator<Item = Element> {
    std::iter::from_fn(move || {
        let (&tag, rest) = bytes.split_first()?;
        let (length, length_bytes) = decode_length(rest, 0, None).ok()?;
        let start = 1 + length_bytes;
        let encoded = bytes.split_to(start.saturating_add(length).min(bytes.len()));
        Some(Element {
            tag,
            content: encoded.slice(start..),
            encoded,
        })
    })
}

impl Element {
    /// The content, if the element has this tag.
    pub(super) fn of_type(self, tag: u8) -> Option<Bytes> {
        (self.tag == tag).then_some(self.content)
    }

    /// A value that is malformed for its type is kept as its bytes, in an `Opaque`.
    pub(super) fn value(&self) -> Value {
        let mut config = DecodeConfig::DEFAULT;
        config.malformed_exception_payloads = true;
        Value::decode(&mut Decoder::new(self.encoded.clone()).with_decode_config(config))
            .unwrap_or_else(|_| Value::Opaque(self.content.clone()))
    }

    /// The number, whichever of the 32-bit types carries it.
    pub(super) fn number(&self) -> Option<i64> {
        match self.value() {
            Value::Integer(number) => Some(number.into()),
            Value::Counter32(number) | Value::Gauge32(number) | Value::TimeTicks(number) => {
                Some(number.into())
            }
            _ => None,
        }
    }

    pub(super) fn oid(&self) -> Option<Oid> {
        Oid::from_ber(&self.content)
            .ok()
            .filter(|oid| self.tag == tag::universal::OBJECT_IDENTIFIER && !oid.is_empty())
    }
}

pub(super) enum Message {
    Community {
        version: i32,
        community: Bytes,
        pdu: Pdu,
    },
    /// The message as it was signed, without any bytes that follow it.
    V3(Bytes),
}

impl Message {
    pub(super) fn read(datagram: Bytes) -> Option<Message> {
        let message = elements(datagram)
            .next()
            .filter(|it| it.tag == tag::universal::SEQUENCE)?;
        let mut parts = elements(message.content);
        match parts.next()?.number()? {
            VERSION_3 => Some(Message::V3(message.encoded)),
            version @ (0 | 1) => Some(Message::Community {
                version: version as i32,
                community: parts.next()?.of_type(tag::universal::OCTET_STRING)?,
                pdu: Pdu::read(parts.next()?)?,
            }),
            _ => None,
        }
    }
}

pub(super) struct Pdu {
    pub(super) tag: u8,
    /// What stands before the variables: the request ID and the error fields, or a v1 trap's header.
    pub(super) header: Vec<Element>,
    /// The content of the list of variables.
    pub(super) list: Bytes,
}

impl Pdu {
    pub(super) fn read(pdu: Element) -> Option<Pdu> {
        /// A v1 trap has the longest header.
        const MOST_FIELDS: usize = 5;
        if !(tag::pdu::GET_REQUEST..=tag::pdu::REPORT).contains(&pdu.tag) {
            return None;
        }
        let mut header = Vec::from_iter(elements(pdu.content).take(MOST_FIELDS + 1));
        let list = (header.iter())
            .position(|it| it.tag == tag::universal::SEQUENCE)
            .and_then(|position| header.drain(position..).next());
        Some(Pdu {
            tag: pdu.tag,
            header,
            list: list.map(|list| list.content).unwrap_or_default(),
        })
    }

    /// Only a variable whose name cannot be read is left out.
    pub(super) fn variables(&self) -> Vec<VarBind> {
        let variable = |variable: Element| {
            let mut parts = elements(variable.of_type(tag::universal::SEQUENCE)?);
            let oid = parts.next()?.oid()?;
            let value = parts.next().map_or(Value::Null, |value| value.value());
            Some(VarBind::new(oid, value))
        };
        elements(self.list.clone()).filter_map(variable).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A response whose three values are an IpAddress of 2 bytes, nothing, and the integer 7.
    const RESPONSE: &[u8] = b"\x30\x2e\x02\x01\x01\x04\x01c\xa2\x26\x02\x01\x09\x02\x01\x00\x02\x01\x00\x30\x1b\
        \x30\x08\x06\x02\x2b\x01\x40\x02\xab\xcd\x30\x06\x06\x02\x2b\x02\x02\x00\x30\x07\x06\x02\x2b\x03\x02\x01\x07";

    fn values(datagram: &[u8]) -> Vec<Value> {
        match Message::read(Bytes::copy_from_slice(datagram)) {
            Some(Message::Community { pdu, .. }) => {
                pdu.variables().into_iter().map(|it| it.value).collect()
            }
            _ => Vec::new(),
        }
    }

    #[test]
    fn malformed_values_are_kept_as_bytes_and_hide_no_other() {
        let opaque = |bytes| Value::Opaque(Bytes::from_static(bytes));
        assert_eq!(
            values(RESPONSE),
            [opaque(b"\xab\xcd"), opaque(b""), Value::Integer(7)]
        );
    }

    proptest! {
        #[test]
        fn no_damage_makes_it_panic(
            damage in prop::collection::vec((0..RESPONSE.len(), any::<u8>()), 0..6),
            length in 0..=RESPONSE.len(),
        ) {
            let mut datagram = RESPONSE.to_vec();
            for (position, byte) in damage {
                datagram[position] = byte;
            }
            values(&datagram[..length]);
        }
    }
}
