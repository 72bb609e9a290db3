//! Options as JSON.

use proto_syntax::OptionSetting;
use serde_json::{Map, Value as Json};

use super::{Constant, Entries, Site};
use crate::schema::{Item, literal};

/// One `name = value`. A repeated option has one for each time that it is set.
#[derive(Clone, Debug, PartialEq)]
pub struct OptionValue {
    /// Such as `deprecated` or `(buf.validate.field).string.min_len`, with extensions in full.
    pub name: String,
    pub value: Json,
    /// False if its extension is not declared in any file that can be seen.
    pub resolved: bool,
}

pub(crate) fn interpret<'a>(owner: Item<'a>, setting: &'a OptionSetting) -> OptionValue {
    let outermost = Site::of(owner).read(setting);
    let path: Vec<_> = outermost.path().collect();
    let names: Vec<_> = (path.iter())
        .map(|entry| match entry.is_extension {
            true => format!("({})", entry.name),
            false => entry.name.to_string(),
        })
        .collect();
    OptionValue {
        name: names.join("."),
        value: path.last().map_or(Json::Null, |last| last.value.to_json()),
        resolved: (path.iter()).all(|entry| !entry.is_extension || entry.field.is_some()),
    }
}

impl Constant<'_> {
    pub(crate) fn to_json(&self) -> Json {
        match self {
            Constant::Bool(flag) => (*flag).into(),
            Constant::Integer(number) => serde_json::Number::from_i128(*number)
                .map_or_else(|| (*number as f64).into(), Json::Number),
            Constant::Float(number) if number.is_finite() => (*number).into(),
            // JSON has no numbers for `inf` and `nan`, so those are strings.
            Constant::Float(number) => literal::non_finite(*number).into(),
            Constant::String(text) | Constant::Word(text) => text.as_str().into(),
            Constant::Bytes(bytes) => literal::escape_bytes(bytes).into(),
            Constant::Enum(value) => value.name().into(),
            Constant::Message(entries) => object(entries),
            Constant::List(elements) => elements.iter().map(Constant::to_json).collect(),
        }
    }
}

fn object(entries: &Entries) -> Json {
    let mut object = Map::new();
    for entry in entries.iter() {
        let key = match entry.is_extension {
            true => format!("[{}]", entry.name),
            false => entry.name.to_string(),
        };
        let value = entry.value.to_json();
        // Where the type is unknown, a name that comes twice shows that it is repeated.
        if entry.field.is_some_and(|field| field.is_repeated()) || object.contains_key(&key) {
            let slot = object.entry(key).or_insert(Json::Array(Vec::new()));
            let mut items = into_items(slot.take());
            items.extend(into_items(value));
            *slot = Json::Array(items);
        } else {
            object.insert(key, value);
        }
    }
    Json::Object(object)
}

fn into_items(value: Json) -> Vec<Json> {
    match value {
        Json::Array(items) => items,
        single => vec![single],
    }
}
