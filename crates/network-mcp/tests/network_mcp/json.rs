//! Reading and building the JSON of calls.

use serde_json::Value;

#[track_caller]
pub(crate) fn rows(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// The text that each row has under `key`.
pub(crate) fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    Vec::from_iter(rows(list).iter().map(|row| row[key].as_str().unwrap()))
}

/// The values of an object under `keys`, as an array.
pub(crate) fn fields(object: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| object[key].clone()).collect()
}

pub(crate) fn merged(mut base: Value, more: Value) -> Value {
    let more = more.as_object().unwrap().clone();
    base.as_object_mut().unwrap().extend(more);
    base
}

/// Takes a string, or a JSON value that must be one.
#[track_caller]
pub(crate) fn assert_holds(text: impl serde::Serialize, part: &str) {
    let value = serde_json::json!(text);
    let text = value.as_str().unwrap();
    assert!(text.contains(part), "no `{part}` in: {text}");
}
