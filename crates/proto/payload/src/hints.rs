//! What else some bytes could be, when they are not plainly of the type that was named.

use crate::codec::Codec;
use crate::schema::MessageType;
use crate::wire::length_prefix;
use crate::{from_base64, from_hex, parse_json};

/// Each hint costs another reading, so a large payload gets none.
const MOST_BYTES: usize = 1 << 20;

impl Codec<'_> {
    pub(crate) fn reads_cleanly(&self, id: MessageType, bytes: &[u8]) -> bool {
        !bytes.is_empty() && self.decode(id, bytes).is_ok_and(|it| it.is_clean())
    }

    pub(crate) fn hint(&self, id: MessageType, bytes: &[u8]) -> Option<String> {
        if bytes.len() > MOST_BYTES {
            return None;
        }
        let text = str::from_utf8(bytes).unwrap_or_default().trim();
        let is_status = || {
            let status = self.status(bytes);
            status.is_ok_and(|it| it.unknown_count == 0 && it.json["details"].is_array())
        };
        let is_any = || {
            let any = self.decode(self.built_in("google.protobuf.Any"), bytes);
            any.is_ok_and(|it| it.is_clean() && it.json["@type"].is_string())
        };
        let name = &self.types.layout(id).name;
        let what = if text.starts_with(['{', '[']) && parse_json(text).is_ok() {
            "are JSON text".into()
        } else if from_hex(text).is_ok_and(|it| self.reads_cleanly(id, &it)) {
            "are text, which reads cleanly as hex".into()
        } else if from_base64(text).is_ok_and(|it| self.reads_cleanly(id, &it)) {
            "are text, which reads cleanly as base64".into()
        } else if let Some(size) = length_prefix(bytes)
            && self.reads_cleanly(id, &bytes[size..])
        {
            format!("read cleanly from offset {size}, after what looks like their length")
        } else if name != "google.rpc.Status" && is_status() {
            "read as a google.rpc.Status".into()
        } else if is_any() {
            "read cleanly as a google.protobuf.Any".into()
        } else {
            return None;
        };
        Some(format!("the bytes {what}"))
    }
}
