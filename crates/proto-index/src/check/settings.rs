//! Reads the standard options that rules depend on. Whether they are well formed is for `options`.

use proto_syntax::{File, NamePart, OptionSetting, Value};

use crate::schema::{Item, Message, SchemaFile, features};

/// The options of one declaration.
#[derive(Clone, Copy)]
pub(super) struct Settings<'a> {
    pub(super) file: &'a File,
    pub(super) all: &'a [OptionSetting],
}

impl<'a> Settings<'a> {
    pub(super) fn of(item: Item<'a>) -> Settings<'a> {
        Settings {
            file: item.file().syntax(),
            all: item.settings(),
        }
    }

    pub(super) fn each(self, name: &str) -> impl Iterator<Item = &'a OptionSetting> {
        (self.all.iter())
            .filter(move |it| matches!(*it.name, [part] if is_field(self.file, part, name)))
    }

    pub(super) fn get(self, name: &str) -> Option<&'a OptionSetting> {
        self.each(name).next()
    }

    pub(super) fn word(self, name: &str) -> Option<&'a str> {
        word(self.file, &self.get(name)?.value)
    }

    pub(super) fn is_true(self, name: &str) -> bool {
        self.word(name) == Some("true")
    }

    /// Reads both `option.member = x` and `option = { member: x }`.
    pub(super) fn member(self, option: &str, member: &str) -> Option<&'a Value> {
        self.all.iter().find_map(|setting| match *setting.name {
            [outer, inner]
                if is_field(self.file, outer, option) && is_field(self.file, inner, member) =>
            {
                Some(&setting.value)
            }
            [outer] if is_field(self.file, outer, option) => {
                entry(self.file, &setting.value, member)
            }
            _ => None,
        })
    }

    /// The value of a feature that is stated here. `values` has their names, by number from 1.
    pub(super) fn feature(self, name: &str, values: &[&'static str]) -> Option<&'a str> {
        match self
            .all
            .iter()
            .find_map(|setting| features::stated(self.file, setting, name))?
        {
            Value::Integer { magnitude, .. } => {
                values.get((*magnitude as usize).checked_sub(1)?).copied()
            }
            value => word(self.file, value),
        }
    }
}

pub(super) fn is_field(file: &File, part: NamePart, name: &str) -> bool {
    matches!(part, NamePart::Field(span) if file.text(span) == name)
}

pub(super) fn word<'a>(file: &'a File, value: &Value) -> Option<&'a str> {
    match *value {
        Value::Word {
            negative: false,
            word,
        } => Some(file.text(word)),
        _ => None,
    }
}

pub(super) fn integer(value: &Value) -> Option<i128> {
    match *value {
        Value::Integer {
            negative,
            magnitude,
        } => Some(i128::from(magnitude) * if negative { -1 } else { 1 }),
        _ => None,
    }
}

pub(super) fn string(file: &File, value: &Value) -> Option<String> {
    match *value {
        Value::String(string) => Some(file.string(string)),
        _ => None,
    }
}

/// The field `name` of a message value.
pub(super) fn entry<'a>(file: &File, message: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Message(entries) = message else {
        return None;
    };
    entries
        .iter()
        .find(|(part, _)| is_field(file, *part, name))
        .map(|(_, value)| value)
}

pub(super) fn is_lite(file: SchemaFile) -> bool {
    Settings::of(Item::File(file)).word("optimize_for") == Some("LITE_RUNTIME")
}

pub(super) fn is_message_set(message: Message) -> bool {
    Settings::of(Item::Message(message)).is_true("message_set_wire_format")
}
