//! Cursors: a position, with a checksum that ties it to one query.
//!
//! The server keeps nothing, so a cursor survives a restart. The checksum catches mistakes; it is
//! no secret, since a forged position shows nothing that paging would not reach.

use std::hash::{DefaultHasher, Hash, Hasher};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::ToolError;

const CHECKSUM_BYTES: usize = 6;

/// Where the next page starts.
#[derive(Clone, Debug, Default)]
pub(super) struct Position {
    /// In a keyed list, the key that the sequence starts after. In a changing one, the digest.
    pub(super) after: Option<Value>,
    /// How many items of the sequence to pass over.
    pub(super) skip: usize,
    /// How many elements of the next item's inner lists were already returned.
    pub(super) inner: usize,
}

/// Writes and reads the cursors of one query.
#[derive(Debug)]
pub(super) struct Seal(u64);

impl Seal {
    pub(super) fn new(query: impl Hash) -> Self {
        Self(hash(query))
    }

    pub(super) fn close(&self, position: &Position) -> String {
        let payload = json!([position.skip, position.inner, position.after]).to_string();
        URL_SAFE_NO_PAD.encode([&self.checksum(payload.as_bytes()), payload.as_bytes()].concat())
    }

    pub(super) fn open(&self, cursor: &str) -> Result<Position, ToolError> {
        let bytes = URL_SAFE_NO_PAD.decode(cursor).map_err(|_| refusal())?;
        let (checksum, payload) = bytes.split_first_chunk().ok_or_else(refusal)?;
        if *checksum != self.checksum(payload) {
            return Err(refusal());
        }
        let (skip, inner, after) = serde_json::from_slice(payload).map_err(|_| refusal())?;
        Ok(Position { after, skip, inner })
    }

    fn checksum(&self, payload: &[u8]) -> [u8; CHECKSUM_BYTES] {
        let bytes = hash((self.0, payload)).to_le_bytes();
        std::array::from_fn(|index| bytes[index])
    }
}

pub(super) fn refusal() -> ToolError {
    ToolError::argument(
        "cursor",
        "it is garbled or belongs to another query; pass `next_cursor` unchanged, \
         with the same other arguments, or leave it out to start again",
    )
}

/// Identifies a query by its checked arguments. `limit` may change from page to page.
pub(crate) fn query_hash(tool: &str, arguments: &JsonObject) -> u64 {
    let selecting = arguments
        .iter()
        .filter(|(name, _)| !matches!(name.as_str(), "limit" | "cursor"));
    hash((tool, selecting.collect::<Vec<_>>()))
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    // Unlike a map's hasher, this one has fixed keys.
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
