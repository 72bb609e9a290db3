//! The value of a standard option, and where it is set.

use std::borrow::Cow;

use proto_syntax::{File, OptionSetting};

use crate::schema::Item;
use crate::schema::options::{Constant, Entries, Entry};

pub(super) struct Setting<'a> {
    /// The `name = value` that it is part of.
    pub(super) written: &'a OptionSetting,
    value: Constant<'a>,
    pub(super) offset: u32,
}

impl<'a> Setting<'a> {
    /// Finds `a.b.c` in any spelling, such as `a.(b).c = 1` or `a = { [b] { c: 1 } }`.
    pub(super) fn find(owner: Item<'a>, path: &[&str]) -> Option<Setting<'a>> {
        let file = owner.file().syntax();
        // Only the option that is asked for is read, since the others can be long.
        let is_asked = |it: &&OptionSetting| {
            path[0].ends_with(file.text(it.name[0].span()).trim_start_matches('.'))
        };
        owner
            .settings()
            .iter()
            .filter(is_asked)
            .find_map(|written| {
                let options = owner.read_options(std::slice::from_ref(written));
                let entry = descend(&options, path)?;
                Some(Setting {
                    written,
                    value: entry.value.clone(),
                    offset: match written.name.len() == path.len() {
                        true => statement_start(file, written.name[0].span().start, "option"),
                        false => entry.span.start,
                    },
                })
            })
    }

    /// A string's content, or a word such as `true` or the name of an enum value.
    pub(super) fn text(self) -> Cow<'a, str> {
        match self.value.as_str() {
            Some(text) => text.to_owned().into(),
            None => self.value.to_json().to_string().into(),
        }
    }
}

fn descend<'e, 'a>(entries: &'e Entries<'a>, path: &[&str]) -> Option<&'e Entry<'a>> {
    let (name, rest) = path.split_first()?;
    // Only the names of extensions have a dot.
    let is_named = |it: &&Entry| {
        it.name.trim_start_matches('.') == *name && it.is_extension == name.contains('.')
    };
    entries
        .iter()
        .filter(is_named)
        .find_map(|entry| match rest {
            [] => Some(entry),
            _ => descend(entry.value.as_message()?, rest),
        })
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
