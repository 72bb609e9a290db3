//! The binary format: <https://protobuf.dev/programming-guides/encoding/>

mod cursor;
mod occurrence;
mod read;
mod scalar;
mod write;

use std::fmt;

use prost::encoding::WireType;
use proto_index::Scalar;

pub(crate) use self::cursor::length_prefix;
pub(crate) use self::read::Reader;
pub(crate) use self::write::write;
use crate::schema::Kind;

/// Bytes that are no message of the type.
#[derive(Debug)]
pub struct WireError {
    /// Where the field that cannot be read begins.
    pub offset: usize,
    /// That field, or the message that it is in.
    pub path: String,
    pub problem: String,
    /// What was read before it.
    pub partial: Box<serde_json::Value>,
}

impl fmt::Display for WireError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "at offset {}", self.offset)?;
        if !self.path.is_empty() {
            write!(formatter, ", in {:.1000}", self.path)?;
        }
        write!(formatter, ": {}", self.problem)
    }
}

impl std::error::Error for WireError {}

impl Kind {
    /// That of one value. A type that is missing has none.
    fn wire_type(&self) -> Option<WireType> {
        use Scalar::*;
        Some(match self {
            Kind::Scalar(String | Bytes) | Kind::Message(_) => WireType::LengthDelimited,
            Kind::Scalar(Double | Fixed64 | Sfixed64) => WireType::SixtyFourBit,
            Kind::Scalar(Float | Fixed32 | Sfixed32) => WireType::ThirtyTwoBit,
            Kind::Scalar(_) | Kind::Enum(_) => WireType::Varint,
            Kind::Group(_) => WireType::StartGroup,
            Kind::Missing(_) => return None,
        })
    }

    fn is_packable(&self) -> bool {
        use WireType::*;
        matches!(self.wire_type(), Some(Varint | SixtyFourBit | ThirtyTwoBit))
    }
}
