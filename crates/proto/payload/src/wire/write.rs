//! Writes a message with its fields in order of number.

use prost::encoding::{WireType, encode_varint};

use super::scalar::to_bits;
use crate::record::{Datum, Record};
use crate::schema::{Field, Kind, Label};

pub(crate) fn write(record: &Record) -> Vec<u8> {
    let mut out = Vec::new();
    message(record, &mut out);
    out
}

fn message(record: &Record, out: &mut Vec<u8>) {
    for (field, datum) in record.fields() {
        let items = datum.items().iter();
        if field.label == (Label::List { is_packed: true }) {
            tag(field, WireType::LengthDelimited, out);
            prefixed(out, |out| items.for_each(|it| number(&field.kind, it, out)));
        } else {
            items.for_each(|it| single(field, it, out));
        }
    }
}

fn single(field: &Field, datum: &Datum, out: &mut Vec<u8>) {
    let wire_type = field.kind.wire_type();
    tag(field, wire_type.expect("no value has a missing type"), out);
    match (datum, &field.kind) {
        (Datum::Message(record), Kind::Group(_)) => {
            message(record, out);
            tag(field, WireType::EndGroup, out);
        }
        (Datum::Message(record), _) => prefixed(out, |out| message(record, out)),
        (Datum::String(text), _) => bytes(text.as_bytes(), out),
        (Datum::Bytes(raw), _) => bytes(raw, out),
        (_, kind) => number(kind, datum, out),
    }
}

fn tag(field: &Field, wire_type: WireType, out: &mut Vec<u8>) {
    encode_varint(u64::from(field.number) << 3 | wire_type as u64, out);
}

fn bytes(bytes: &[u8], out: &mut Vec<u8>) {
    encode_varint(bytes.len() as u64, out);
    out.extend(bytes);
}

fn number(kind: &Kind, datum: &Datum, out: &mut Vec<u8>) {
    let bits = to_bits(kind, datum);
    match kind.wire_type() {
        Some(WireType::SixtyFourBit) => out.extend(bits.to_le_bytes()),
        Some(WireType::ThirtyTwoBit) => out.extend((bits as u32).to_le_bytes()),
        _ => encode_varint(bits, out),
    }
}

/// The length is known only after the body, so it is written there and turned to the front.
fn prefixed(out: &mut Vec<u8>, body: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    body(out);
    let end = out.len();
    encode_varint((end - start) as u64, out);
    let prefix = out.len() - end;
    out[start..].rotate_right(prefix);
}
