//! Two enums that have one name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::reserved::{Deletion, Reservations};
use crate::breaking::report::{Report, Rule, Site};
use crate::breaking::settings;
use crate::schema::features::Feature;
use crate::schema::{Enum, EnumValue, Item};

const JSON_NAME: &[&str] = &["pb.enumvalue.json", "string"];

const DELETION: Deletion = Deletion {
    noun: "Value",
    any: "ENUM_VALUE_NO_DELETE",
    unless_number_reserved: "ENUM_VALUE_NO_DELETE_UNLESS_NUMBER_RESERVED",
    unless_name_reserved: "ENUM_VALUE_NO_DELETE_UNLESS_NAME_RESERVED",
};

pub(in crate::breaking) fn compare<'a>(report: &mut Report<'a>, old: Enum<'a>, new: Enum<'a>) {
    let (enums, items) = ([old, new], [old, new].map(Item::Enum));
    let site = Site::changed(items[0], items[1]);
    let [was_reserved, reserved] = enums.map(|it| Reservations::new(it.reserved(), i32::MAX));
    was_reserved.compare(report, "RESERVED_ENUM_NO_DELETE", site, &reserved);

    let [earlier, current] = enums.map(by_number);
    for (number, aliases) in &earlier {
        if let Some(current) = current.get(number) {
            compare_names(report, [aliases, current]);
            compare_json_names(report, [aliases, current]);
        } else {
            let site = Site::deleted(Item::Value(aliases[0]), items[1]);
            reserved.judge(report, &DELETION, site, *number, &names(aliases));
        }
    }

    let feature = |feature: Feature| {
        enums.map(|it| feature.of(it.file.syntax(), &it.syntax.options, it.syntax.parent))
    };
    let site = site.at(settings::offset(items[1], &["features", "enum_type"]));
    report.same(
        Rule::source("ENUM_SAME_TYPE"),
        site,
        "enum",
        feature(Feature::EnumType),
    );
    super::compare_json_format(
        report,
        "ENUM_SAME_JSON_FORMAT",
        items,
        feature(Feature::JsonFormat),
    );
}

fn by_number(enumeration: Enum<'_>) -> BTreeMap<i32, Vec<EnumValue<'_>>> {
    let mut aliases = BTreeMap::<_, Vec<_>>::new();
    for value in enumeration.values() {
        aliases.entry(value.number()).or_default().push(value);
    }
    aliases
}

fn names<'a>(aliases: &[EnumValue<'a>]) -> Vec<&'a str> {
    aliases.iter().map(|value| value.name()).collect()
}

/// A number may gain names, but not lose one.
fn compare_names<'a>(report: &mut Report<'a>, [old, new]: [&[EnumValue<'a>]; 2]) {
    let current: HashSet<_> = names(new).into_iter().collect();
    let Some(lost) = old.iter().find(|value| !current.contains(value.name())) else {
        return;
    };
    for value in new {
        let mut after_name = value
            .parent
            .file
            .syntax()
            .token_starts(value.syntax.name.end);
        let site = Site::changed(Item::Value(*lost), Item::Value(*value)).at(after_name.nth(1));
        let site = site.added_if(old.iter().all(|it| it.name() != value.name()));
        let what = format_args!("name of value {}", value.number());
        report.changed(
            Rule::json("ENUM_VALUE_SAME_NAME"),
            site,
            what,
            [lost.name(), value.name()],
        );
    }
}

/// Only where one is stated: any other follows from the name.
fn compare_json_names<'a>(report: &mut Report<'a>, aliases: [&[EnumValue<'a>]; 2]) {
    let items = aliases.map(|aliases| Item::Value(aliases[0]));
    if items
        .iter()
        .any(|it| settings::offset(*it, JSON_NAME).is_some())
    {
        let names: [Cow<str>; 2] =
            items.map(|it| settings::text(it, JSON_NAME).unwrap_or(it.name()));
        let site = Site::changed(items[0], items[1]).at(settings::offset(items[1], JSON_NAME));
        report.same(
            Rule::json("ENUM_VALUE_SAME_JSON_NAME"),
            site,
            "JSON name",
            names,
        );
    }
}
