//! The value of a standard option, and where it is set.

use std::borrow::Cow;

use proto_syntax::{File, NamePart, Value};

use crate::schema::Item;

#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    file: &'a File,
    pub(super) value: &'a Value,
    pub(super) offset: u32,
}

impl<'a> Setting<'a> {
    /// Finds `a.b.c` in any spelling, such as `a.(b).c = 1` or `a = { [b] { c: 1 } }`.
    pub(super) fn find(owner: Item<'a>, path: &[&str]) -> Option<Setting<'a>> {
        let file = owner.file().syntax();
        owner.settings().iter().find_map(|setting| {
            let (named, rest) = path.split_at_checked(setting.name.len())?;
            let mut parts = setting.name.iter().zip(named);
            parts
                .all(|(part, name)| is(file, *part, name))
                .then_some(())?;
            let offset = statement_start(file, start(setting.name[0]), "option");
            let value = &setting.value;
            Setting {
                file,
                value,
                offset,
            }
            .descend(rest)
        })
    }

    fn descend(self, path: &[&str]) -> Option<Setting<'a>> {
        let Some((name, rest)) = path.split_first() else {
            return Some(self);
        };
        let Value::Message(entries) = self.value else {
            return None;
        };
        let mut named = entries
            .iter()
            .filter(|(part, _)| is(self.file, *part, name));
        named.find_map(|(part, value)| {
            let offset = start(*part);
            Setting {
                value,
                offset,
                ..self
            }
            .descend(rest)
        })
    }

    /// A string's content, or a word such as `true` or the name of an enum value.
    pub(super) fn text(self) -> Cow<'a, str> {
        match self.value {
            Value::String(string) => self.file.string(*string).into(),
            Value::Word { word, .. } => self.file.text(*word).into(),
            Value::Integer { magnitude, .. } => magnitude.to_string().into(),
            _ => "".into(),
        }
    }
}

pub(super) fn text<'a>(owner: Item<'a>, path: &[&str]) -> Option<Cow<'a, str>> {
    Setting::find(owner, path).map(Setting::text)
}

pub(super) fn offset(owner: Item, path: &[&str]) -> Option<u32> {
    Setting::find(owner, path).map(|setting| setting.offset)
}

/// Where `keyword` begins if it stands just before `offset`, and else `offset`.
pub(super) fn statement_start(file: &File, offset: u32, keyword: &str) -> u32 {
    let before = file.source()[..offset as usize]
        .trim_end()
        .strip_suffix(keyword);
    // The word may be the last of a comment on the line above.
    let is_code = |before: &&str| {
        !before
            .rsplit(['\n', ';'])
            .next()
            .is_some_and(|it| it.contains("//"))
    };
    before
        .filter(is_code)
        .map_or(offset, |before| before.len() as u32)
}

fn is(file: &File, part: NamePart, name: &str) -> bool {
    match part {
        NamePart::Field(span) => file.text(span) == name,
        // Only the names of extensions have a dot.
        NamePart::Extension(written) => {
            name.contains('.') && file.name(written).trim_start_matches('.') == name
        }
    }
}

fn start(part: NamePart) -> u32 {
    match part {
        NamePart::Field(span) => span.start,
        NamePart::Extension(name) => name.0.start,
    }
}
