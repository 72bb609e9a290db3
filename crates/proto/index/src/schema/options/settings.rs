//! Reads the options of `descriptor.proto` as they are written. Their names are fixed, so nothing is
//! resolved, and resolving may itself depend on them.

use proto_syntax::{File, NamePart, OptionSetting, Value};

use crate::schema::{Item, Message, SchemaFile};

/// The options of one declaration.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub(crate) file: &'a File,
    pub(crate) all: &'a [OptionSetting],
}

impl<'a> Settings<'a> {
    pub(crate) fn of(item: Item<'a>) -> Settings<'a> {
        Settings {
            file: item.file().syntax(),
            all: item.settings(),
        }
    }

    pub(crate) fn each(self, name: &str) -> impl Iterator<Item = &'a OptionSetting> {
        (self.all.iter()).filter(move |it| sets(self.file, it, name))
    }

    pub(crate) fn get(self, name: &str) -> Option<&'a OptionSetting> {
        self.each(name).next()
    }

    pub(crate) fn word(self, name: &str) -> Option<&'a str> {
        word(self.file, &self.get(name)?.value)
    }

    pub(crate) fn is_true(self, name: &str) -> bool {
        self.word(name) == Some("true")
    }

    /// Reads both `option.member = x` and `option = { member: x }`.
    pub(crate) fn member(self, option: &str, member: &str) -> Option<&'a Value> {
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
    pub(crate) fn feature(self, name: &str, values: &[&'static str]) -> Option<&'a str> {
        match self.member("features", name)? {
            // The text format lets a number stand for an enum value.
            Value::Integer { magnitude, .. } => {
                values.get((*magnitude as usize).checked_sub(1)?).copied()
            }
            value => word(self.file, value),
        }
    }
}

/// Whether `setting` gives the whole value of the option `name`.
pub(crate) fn sets(file: &File, setting: &OptionSetting, name: &str) -> bool {
    matches!(*setting.name, [part] if is_field(file, part, name))
}

pub(crate) fn is_field(file: &File, part: NamePart, name: &str) -> bool {
    matches!(part, NamePart::Field(span) if file.text(span) == name)
}

pub(crate) fn word<'a>(file: &'a File, value: &Value) -> Option<&'a str> {
    match *value {
        Value::Word {
            negative: false,
            word,
        } => Some(file.text(word)),
        _ => None,
    }
}

pub(crate) fn integer(value: &Value) -> Option<i128> {
    match *value {
        Value::Integer {
            negative,
            magnitude,
        } => Some(i128::from(magnitude) * if negative { -1 } else { 1 }),
        _ => None,
    }
}

pub(crate) fn string(file: &File, value: &Value) -> Option<String> {
    match *value {
        Value::String(string) => Some(file.string(string)),
        _ => None,
    }
}

/// The field `name` of a message value.
pub(crate) fn entry<'a>(file: &File, message: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Message(entries) = message else {
        return None;
    };
    entries
        .iter()
        .find(|(part, _)| is_field(file, *part, name))
        .map(|(_, value)| value)
}

pub(crate) fn is_lite(file: SchemaFile) -> bool {
    Settings::of(Item::File(file)).word("optimize_for") == Some("LITE_RUNTIME")
}

pub fn is_message_set(message: Message) -> bool {
    Settings::of(Item::Message(message)).is_true("message_set_wire_format")
}
