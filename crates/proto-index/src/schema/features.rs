//! Editions features, which a field inherits from its file.
//!
//! The two that change what a field is, `field_presence` and `message_encoding`, may be set on a
//! field or a file and nowhere between: see their `targets` in `descriptor.proto`.

use proto_syntax::{Edition, File, NamePart, OptionSetting, Value};

use super::Field;

/// The enum value that is set for `feature`, or `None` where the edition's default holds.
pub(super) fn of<'a>(field: Field<'a>, feature: &str) -> Option<&'a str> {
    let file = field.file.syntax();
    if file.tree().edition < Edition::Edition2023 {
        return None;
    }
    let value = field
        .syntax
        .options
        .iter()
        .chain(&file.tree().options)
        .find_map(|setting| stated(file, setting, feature))?;
    match (value, feature) {
        (Value::Word { word, .. }, _) => Some(file.text(*word)),
        // The text format lets a number stand for an enum value.
        (Value::Integer { magnitude: 2, .. }, "message_encoding") => Some("DELIMITED"),
        (Value::Integer { magnitude: 2, .. }, "field_presence") => Some("IMPLICIT"),
        (Value::Integer { magnitude: 3, .. }, "field_presence") => Some("LEGACY_REQUIRED"),
        _ => None,
    }
}

/// Reads both `features.name = X` and `features = { name: X }`.
fn stated<'a>(file: &File, setting: &'a OptionSetting, feature: &str) -> Option<&'a Value> {
    let is = |part: &NamePart, name: &str| matches!(part, NamePart::Field(span) if file.text(*span) == name);
    match (&*setting.name, &setting.value) {
        ([features, name], value) if is(features, "features") && is(name, feature) => Some(value),
        ([features], Value::Message(entries)) if is(features, "features") => entries
            .iter()
            .find(|(name, _)| is(name, feature))
            .map(|(_, value)| value),
        _ => None,
    }
}
