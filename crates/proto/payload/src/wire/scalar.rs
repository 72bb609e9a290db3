//! A number and its bits on the wire.

use proto_index::Scalar::*;

use crate::record::Datum;
use crate::schema::Kind;

/// Drops the bits that the type has no room for, as every parser does.
pub(super) fn from_bits(kind: &Kind, bits: u64) -> Datum {
    let unzigzag = |bits: u64| (bits >> 1).cast_signed() ^ -(bits & 1).cast_signed();
    let low = bits as u32;
    match kind {
        Kind::Scalar(Bool) => Datum::Bool(bits != 0),
        Kind::Scalar(Double) => Datum::Float(f64::from_bits(bits)),
        Kind::Scalar(Float) => Datum::Float(f32::from_bits(low).into()),
        Kind::Scalar(Int64 | Sfixed64) => Datum::Int(bits.cast_signed()),
        Kind::Scalar(Uint64 | Fixed64) => Datum::Uint(bits),
        Kind::Scalar(Uint32 | Fixed32) => Datum::Uint(low.into()),
        Kind::Scalar(Sint64) => Datum::Int(unzigzag(bits)),
        Kind::Scalar(Sint32) => Datum::Int(unzigzag(low.into())),
        _ => Datum::Int(low.cast_signed().into()),
    }
}

/// Whether a writer of this type could have sent these bits.
pub(super) fn fits(kind: &Kind, bits: u64) -> bool {
    let is_narrow = u32::try_from(bits).is_ok();
    match kind {
        Kind::Scalar(Bool) => bits <= 1,
        Kind::Scalar(Uint32 | Sint32) => is_narrow,
        // Some writers do not extend the sign of a negative number.
        Kind::Scalar(Int32) | Kind::Enum(_) => {
            is_narrow || i32::try_from(bits.cast_signed()).is_ok()
        }
        _ => true,
    }
}

pub(super) fn to_bits(kind: &Kind, datum: &Datum) -> u64 {
    match (datum, kind) {
        (Datum::Bool(flag), _) => u64::from(*flag),
        (Datum::Int(number), Kind::Scalar(Sint32 | Sint64)) => {
            ((number << 1) ^ (number >> 63)).cast_unsigned()
        }
        (Datum::Int(number), _) => number.cast_unsigned(),
        (Datum::Uint(number), _) => *number,
        (Datum::Float(number), Kind::Scalar(Float)) => (*number as f32).to_bits().into(),
        (Datum::Float(number), _) => number.to_bits(),
        _ => unreachable!("only a number has bits"),
    }
}
