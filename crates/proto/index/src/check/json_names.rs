//! The names that fields have in JSON.

use foldhash::{HashMap, HashMapExt};
use proto_syntax::{Severity, Value};

use super::checker::Checker;
use super::places::name_offset;
use crate::schema::features::Feature;
use crate::schema::field::camel_case;
use crate::schema::options::settings::Settings;
use crate::schema::{Field, Item, Message};

impl<'a> Checker<'a, '_> {
    pub(super) fn check_json_names(&mut self, message: Message<'a>) {
        if Settings::of(Item::Message(message)).is_true("deprecated_legacy_json_field_conflicts") {
            return;
        }
        let is_lenient =
            Feature::JsonFormat.of(self.syntax, &[], Some(message.id)) == "LEGACY_BEST_EFFORT";
        let of_default_name = if is_lenient {
            Severity::Warning
        } else {
            Severity::Error
        };

        // Field masks go by the default names, so these must differ even where `json_name` is set.
        let mut by_name = HashMap::with_capacity(message.fields().len());
        for field in message.fields() {
            let first = *by_name.entry(default_name(field)).or_insert(field);
            if first.name() != field.name() {
                self.report(
                    "JSON_NAME_CONFLICT",
                    of_default_name,
                    field.syntax.name.start,
                    format_args!(
                        "`{}` and `{}` both have the default JSON name \"{}\"; rename one of them",
                        first.name(),
                        field.name(),
                        default_name(field)
                    ),
                );
            }
        }
        if !message
            .fields()
            .any(|field| Settings::of(Item::Field(field)).get("json_name").is_some())
        {
            return;
        }
        by_name.clear();
        for field in message.fields() {
            let (name, offset) = (field.json_name(), field.syntax.name.start);
            if name.starts_with('[') && name.ends_with(']') {
                self.error(
                    "OPTION_VALUE_INVALID",
                    offset,
                    format_args!(
                        "the JSON name \"{name}\" looks like an extension's; remove its brackets"
                    ),
                );
                continue;
            }
            let first = *by_name.entry(name.clone()).or_insert(field);
            let severity = match [first, field].map(|it| name != default_name(it)) {
                _ if first.syntax.name == field.syntax.name => continue,
                [false, false] => continue,
                [true, true] => Severity::Error,
                _ => of_default_name,
            };
            self.report(
                "JSON_NAME_CONFLICT",
                severity,
                offset,
                format_args!(
                    "`{}` and `{}` both have the JSON name \"{name}\"; change the `json_name`",
                    first.name(),
                    field.name()
                ),
            );
        }
    }

    pub(super) fn check_json_name_option(&mut self, field: Field<'a>) {
        for (position, setting) in Settings::of(Item::Field(field))
            .each("json_name")
            .enumerate()
        {
            let offset = name_offset(setting);
            match setting.value {
                _ if position > 0 => self.error(
                    "OPTION_DUPLICATE",
                    offset,
                    "`json_name` is already set; remove one",
                ),
                Value::String(name) if self.syntax.bytes(name).contains(&0) => self.error(
                    "OPTION_VALUE_INVALID",
                    offset,
                    "`json_name` cannot hold a NUL character",
                ),
                Value::String(_)
                    if field.is_extension() && field.json_name() != default_name(field) =>
                {
                    self.error(
                        "OPTION_NOT_ALLOWED",
                        offset,
                        "an extension cannot have a `json_name`; remove it",
                    );
                }
                Value::String(_) => {}
                _ => self.error(
                    "OPTION_VALUE_INVALID",
                    self.value_offset(setting),
                    "`json_name` takes a quoted string",
                ),
            }
        }
    }
}

fn default_name(field: Field) -> String {
    camel_case(&field.name(), false)
}
