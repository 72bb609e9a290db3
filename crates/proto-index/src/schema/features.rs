//! Editions features, which a declaration inherits from the messages around it and its file.

use proto_syntax::{Edition, File, MessageId, NamePart, OptionSetting, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    FieldPresence,
    MessageEncoding,
    EnumType,
    RepeatedFieldEncoding,
    Utf8Validation,
    JsonFormat,
}

impl Feature {
    /// Its name in `FeatureSet`, and its values by number from 1.
    fn definition(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Feature::FieldPresence => (
                "field_presence",
                &["EXPLICIT", "IMPLICIT", "LEGACY_REQUIRED"],
            ),
            Feature::MessageEncoding => ("message_encoding", &["LENGTH_PREFIXED", "DELIMITED"]),
            Feature::EnumType => ("enum_type", &["OPEN", "CLOSED"]),
            Feature::RepeatedFieldEncoding => ("repeated_field_encoding", &["PACKED", "EXPANDED"]),
            Feature::Utf8Validation => ("utf8_validation", &["", "VERIFY", "NONE"]),
            Feature::JsonFormat => ("json_format", &["ALLOW", "LEGACY_BEST_EFFORT"]),
        }
    }

    fn default_in(self, edition: Edition) -> &'static str {
        match (self, edition) {
            (Feature::FieldPresence, Edition::Proto3) => "IMPLICIT",
            (Feature::FieldPresence, _) => "EXPLICIT",
            (Feature::MessageEncoding, _) => "LENGTH_PREFIXED",
            (Feature::EnumType, Edition::Proto2) => "CLOSED",
            (Feature::EnumType, _) => "OPEN",
            (Feature::RepeatedFieldEncoding, Edition::Proto2) => "EXPANDED",
            (Feature::RepeatedFieldEncoding, _) => "PACKED",
            (Feature::Utf8Validation, Edition::Proto2) => "NONE",
            (Feature::Utf8Validation, _) => "VERIFY",
            (Feature::JsonFormat, Edition::Proto2) => "LEGACY_BEST_EFFORT",
            (Feature::JsonFormat, _) => "ALLOW",
        }
    }

    /// The name of its value for a declaration with the options `own`, inside the message `parent`.
    /// Labels and `packed`, by which proto2 and proto3 say the same, are not looked at.
    pub(crate) fn of<'a>(
        self,
        file: &'a File,
        own: &'a [OptionSetting],
        parent: Option<MessageId>,
    ) -> &'a str {
        let tree = file.tree();
        if tree.edition < Edition::Edition2023 {
            return self.default_in(tree.edition);
        }
        let (name, values) = self.definition();
        let message = |id: MessageId| &tree.messages[id as usize];
        let messages =
            std::iter::successors(parent.map(message), |inner| inner.parent.map(message));
        let mut settings = own
            .iter()
            .chain(messages.flat_map(|it| &it.options))
            .chain(&tree.options);
        let value = settings.find_map(|setting| match stated(file, setting, name)? {
            Value::Word { word, .. } => Some(file.text(*word)),
            // The text format lets a number stand for an enum value.
            Value::Integer { magnitude, .. } => {
                values.get((*magnitude as usize).checked_sub(1)?).copied()
            }
            _ => None,
        });
        value.unwrap_or(self.default_in(tree.edition))
    }
}

/// Reads both `features.name = X` and `features = { name: X }`.
pub(crate) fn stated<'a>(
    file: &File,
    setting: &'a OptionSetting,
    feature: &str,
) -> Option<&'a Value> {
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
