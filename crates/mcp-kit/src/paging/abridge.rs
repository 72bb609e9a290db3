//! Shortens text and JSON that cannot be paged.

use serde_json::Value;

/// Names and other short strings stay whole, however tight the room.
const MIN_TEXT_BYTES: usize = 96;
/// Likewise the members of an ordinary object.
const MIN_MEMBERS: usize = 32;
pub(super) const MARK: &str = "…[cut]";

/// The size of `value` as compact JSON.
pub(super) fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// `text` in at most `room` bytes.
pub(crate) fn text(text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }
    let kept = text.floor_char_boundary(room.saturating_sub(MARK.len()));
    format!("{}{MARK}", &text[..kept])
}

/// As much of `value` as fits in `room` bytes, taking from its longest strings and lists first.
pub(crate) fn to_fit(value: &Value, room: usize) -> Option<Value> {
    if size(value) <= room {
        return Some(value.clone());
    }
    let mut best = None;
    let (mut low, mut high) = (0, room);
    while low < high {
        let cap = low.midpoint(high);
        let candidate = capped(value, cap);
        if size(&candidate) <= room {
            best = Some(candidate);
            low = cap + 1;
        } else {
            high = cap;
        }
    }
    best
}

/// The least that `to_fit` would leave of `value`.
pub(super) fn shortest(value: &Value) -> Value {
    capped(value, 0)
}

fn capped(value: &Value, cap: usize) -> Value {
    match value {
        Value::String(string) => text(string, cap.max(MIN_TEXT_BYTES)).into(),
        Value::Array(items) => items
            .iter()
            .take(cap)
            .map(|item| capped(item, cap))
            .collect(),
        Value::Object(members) => members
            .iter()
            .take(cap.max(MIN_MEMBERS))
            .map(|(name, member)| (name.clone(), capped(member, cap)))
            .collect(),
        scalar => scalar.clone(),
    }
}
