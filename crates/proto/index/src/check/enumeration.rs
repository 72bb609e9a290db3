//! Enums and their values.

use std::cell::LazyCell;

use foldhash::{HashMap, HashMapExt};
use proto_syntax::{Edition, Severity};

use super::checker::Checker;
use super::damage::is_intact;
use super::places::name_offset;
use super::ranges::Reservations;
use crate::schema::field::camel_case;
use crate::schema::options::Site;
use crate::schema::options::settings::Settings;
use crate::schema::{Enum, Item};

const MAX_NUMBER: i64 = i32::MAX as i64;

impl<'a> Checker<'a, '_> {
    pub(super) fn check_enum(&mut self, enumeration: Enum<'a>) {
        let item = Item::Enum(enumeration);
        self.check_options(Site::of(item));
        self.check_visibility_keyword(item);
        for value in item.members() {
            self.check_options(Site::of(value));
        }
        let reserved = self.check_reserved(
            &enumeration.syntax.reserved,
            item.offset(),
            i32::MIN.into()..=MAX_NUMBER,
            MAX_NUMBER,
        );
        let has_alias = self.check_value_numbers(enumeration, &reserved);
        self.check_stripped_names(enumeration);
        if !is_intact(self.file) {
            return;
        }
        match enumeration.values().next() {
            None => self.error(
                "BLOCK_EMPTY",
                item.offset(),
                "an enum needs at least one value",
            ),
            Some(first) if first.number() != 0 && !enumeration.is_closed() => {
                self.error("ENUM_FIRST_VALUE_NOT_ZERO", self.after_equals(first.syntax.name), "the first value of an open enum must be 0; put one such as `…_UNSPECIFIED = 0;` first");
            }
            Some(_) => {}
        }
        let useless = match Settings::of(item).word("allow_alias") {
            Some("false") => "has no effect",
            Some("true") if !has_alias => "is set, but no two values share a number",
            _ => return,
        };
        self.error(
            "ENUM_ALIAS_UNUSED",
            self.after_block(enumeration.syntax.name),
            format_args!(
                "`allow_alias` in `{}` on line {} {useless}; remove the option",
                item.name(),
                item.line()
            ),
        );
        if let Some(setting) = Settings::of(item).get("allow_alias") {
            self.offer_removal(item.offset(), name_offset(setting));
        }
    }

    /// Returns whether two values share a number.
    fn check_value_numbers(&mut self, enumeration: Enum<'a>, reserved: &Reservations) -> bool {
        let survey = self.survey;
        let free = LazyCell::new(|| survey.advise(&enumeration.next_free_number()));
        let allows_alias = Settings::of(Item::Enum(enumeration)).is_true("allow_alias")
            || self.may_be_lost("allow_alias");
        let mut by_number = HashMap::with_capacity(enumeration.values().len());
        for value in enumeration.values() {
            let (name, span, number) = (value.name(), value.syntax.name, value.number());
            let first = *by_number.entry(number).or_insert(value);
            if first.syntax.name != span && !allows_alias {
                self.error("NUMBER_DUPLICATE", self.after_equals(span), format_args!("the number {number} is already used by `{}`; {}, or set `option allow_alias = true;`", first.name(), *free));
            }
            if let Some(range) = reserved.numbers.containing(number.into()) {
                self.error(
                    "NUMBER_RESERVED",
                    range.offset,
                    format_args!(
                        "value `{name}` on line {} uses the number {number}, which is reserved; {}",
                        self.line(span.start),
                        *free
                    ),
                );
            }
            if let Some(&offset) = reserved.names.get(name) {
                self.error(
                    "NAME_RESERVED",
                    span.start,
                    format_args!(
                        "the name `{name}` is reserved on line {}; choose another",
                        self.line(offset)
                    ),
                );
            }
        }
        by_number.len() < enumeration.values().len()
    }

    /// Generators may drop the enum's name from each value, and change its case.
    fn check_stripped_names(&mut self, enumeration: Enum<'a>) {
        let item = Item::Enum(enumeration);
        let is_lenient = self.edition == Edition::Proto2
            && Settings::of(item).is_true("deprecated_legacy_json_field_conflicts");
        let severity = if is_lenient {
            Severity::Warning
        } else {
            Severity::Error
        };
        let prefix = item.name().replace('_', "").to_ascii_lowercase();
        let mut by_name = HashMap::with_capacity(enumeration.values().len());
        for value in enumeration.values() {
            let lowercase = value.name().to_ascii_lowercase();
            let stripped = camel_case(
                without_prefix(&lowercase, &prefix).unwrap_or(&lowercase),
                true,
            );
            let first = *by_name.entry(stripped).or_insert(value);
            if first.name() != value.name() && first.number() != value.number() {
                self.report("JSON_NAME_CONFLICT", severity, value.syntax.name.start, format_args!("`{}` and `{}` are the same apart from case and the enum's name as a prefix; rename one of them", first.name(), value.name()));
            }
        }
    }
}

/// Underscores do not count. `None` if `name` does not have the prefix, or is nothing more.
fn without_prefix<'a>(name: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = prefix.chars().try_fold(name, |rest, letter| {
        rest.trim_start_matches('_').strip_prefix(letter)
    })?;
    Some(rest.trim_start_matches('_')).filter(|rest| !rest.is_empty())
}
