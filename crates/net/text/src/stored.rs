//! The form in which a [`Text`] is stored: `["key", argument, ...]`, or a string if it is verbatim.
//!
//! A field is written in that form with `#[serde(serialize_with = "net_text::stored::serialize")]`.

use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::text::Argument;
use crate::{Text, catalogue};

pub struct Stored<'a>(pub &'a Text);

pub fn serialize<S: Serializer>(text: &Text, serializer: S) -> Result<S::Ok, S::Error> {
    Stored(text).serialize(serializer)
}

pub fn serialize_option<S: Serializer>(
    text: &Option<Text>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    text.as_ref().map(Stored).serialize(serializer)
}

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(words) = self.0.as_verbatim() {
            return serializer.serialize_str(words);
        }
        let mut items = serializer.serialize_seq(None)?;
        items.serialize_element(self.0.key())?;
        for argument in self.0.arguments() {
            match argument {
                Argument::Words(words) => items.serialize_element(words.as_str())?,
                Argument::Nested(text) => items.serialize_element(&Stored(text))?,
            }
        }
        items.end()
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Form {
    Words(String),
    Entry(Vec<Text>),
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
        let items = match Form::deserialize(deserializer)? {
            Form::Words(words) => return Ok(Text::verbatim(words)),
            Form::Entry(items) => items,
        };
        let key = items.first().and_then(Text::as_verbatim);
        Ok(match key.and_then(catalogue::entry) {
            Some(entry) if entry.parameters.len() + 1 == items.len() => {
                let arguments = items.into_iter().skip(1).map(Argument::nested);
                Text::new(entry, arguments.collect())
            }
            // A newer monitor on the same database may have written it. Its parts still say much.
            _ => Text::list(items),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::catalogue::*;

    #[test]
    fn a_text_is_stored_as_its_key_and_arguments() {
        let text = labelled(Text::verbatim("PING"), no_ping_reply("10.0.0.1", 1));
        let stored = json!(["labelled", "PING", ["no_ping_reply", "10.0.0.1", "1"]]);
        assert_eq!(json!(Stored(&text)), stored);
        assert_eq!(from_value::<Text>(stored).unwrap(), text);
        assert_eq!(json!(text), "PING: no ping reply from 10.0.0.1 in 1 s");
    }

    #[test]
    fn an_old_string_and_an_unknown_key_can_be_read() {
        let read = |stored| from_value::<Text>(stored).unwrap();
        assert_eq!(read(json!("it is down")), Text::verbatim("it is down"));
        assert_eq!(
            read(json!(["fan_stopped", "2"])).to_string(),
            "fan_stopped, 2"
        );
    }
}
