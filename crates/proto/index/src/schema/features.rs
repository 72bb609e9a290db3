//! Editions features, which a declaration inherits from the messages around it and its file.

use proto_syntax::{Edition, File, MessageId, OptionSetting};

use super::options::settings::Settings;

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
        let outer = messages.map(|it| &it.options[..]);
        let mut levels = [own].into_iter().chain(outer).chain([&tree.options[..]]);
        let value = levels.find_map(|all| Settings { file, all }.feature(name, values));
        value.unwrap_or(self.default_in(tree.edition))
    }
}
