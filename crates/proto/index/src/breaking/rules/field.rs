//! Two fields or extensions that have one number.

use proto_syntax::Label;

use super::{default, languages, types};
use crate::breaking::Level;
use crate::breaking::member::{Cardinality, Holds, Member};
use crate::breaking::report::{Report, Rule, Site, start};
use crate::schema::{Field, Item};

const TYPE: [&str; 3] = [
    "FIELD_WIRE_COMPATIBLE_TYPE",
    "FIELD_WIRE_JSON_COMPATIBLE_TYPE",
    "FIELD_SAME_TYPE",
];

pub(in crate::breaking) const CARDINALITY: [&str; 3] = [
    "FIELD_WIRE_COMPATIBLE_CARDINALITY",
    "FIELD_WIRE_JSON_COMPATIBLE_CARDINALITY",
    "FIELD_SAME_CARDINALITY",
];

pub(in crate::breaking) fn compare<'a>(
    report: &mut Report<'a>,
    old: &Member<'a>,
    new: &Member<'a>,
) {
    let (members, site) = ([old, new], Site::changed(old.item(), new.item()));
    if let Some(level) = types::breaks_at(report, &old.holds, &new.holds) {
        let (rule, site) = (Rule::graded(level, TYPE), site.at(type_start(new.field)));
        report.changed(rule, site, aspect("type", new), [&old.holds, &new.holds]);
    }
    if old.part.is_none() || new.part.is_none() {
        compare_cardinalities(report, site, members);
    }

    let at_name = site.at(new.whole().map(|field| field.syntax.name.start));
    let what = format_args!("name of field {}", new.number());
    report.same(
        Rule::json("FIELD_SAME_NAME"),
        at_name,
        what,
        members.map(Member::name),
    );
    if !old.field.is_extension() {
        let names = members.map(|it| {
            it.whole()
                .map_or_else(|| it.name().into(), Field::json_name)
        });
        let at_option = site.at(new.offset_of(&["json_name"]));
        report.same(
            Rule::json("FIELD_SAME_JSON_NAME"),
            at_option,
            "JSON name",
            names,
        );
        let oneofs = members.map(|it| it.whole().and_then(Field::oneof).unwrap_or_default());
        report.same(Rule::wire("FIELD_SAME_ONEOF"), site, "oneof", oneofs);
    }
    if let [Some(old), Some(new)] = members.map(default::of)
        && !old.equals(&new)
    {
        let site = site.at(members[1].offset_of(&["default"]));
        report.changed(
            Rule::wire("FIELD_SAME_DEFAULT"),
            site,
            "default",
            [old, new],
        );
    }
    if let [Some(old), Some(new)] = members.map(Member::whole)
        && old.is_repeated()
        && new.is_repeated()
        && members[0].holds.name() == members[1].holds.name()
    {
        let forms = [old, new].map(|it| if it.is_packed() { "packed" } else { "expanded" });
        report.same(Rule::data("FIELD_SAME_PACKED"), site, "encoding", forms);
    }
    languages::compare(report, site, members);
}

/// Such as `type`, or `type of the map's key`.
pub(super) fn aspect(name: &str, member: &Member) -> String {
    match member.part {
        Some(_) => format!("{name} of the map's {}", member.name()),
        None => name.to_owned(),
    }
}

fn type_start(field: Field) -> Option<u32> {
    let mut tokens = field.file.syntax().token_starts(start(Item::Field(field)));
    tokens.nth(usize::from(field.syntax.label != Label::Unstated))
}

fn compare_cardinalities<'a>(report: &mut Report<'a>, site: Site<'a>, members: [&Member; 2]) {
    use Cardinality::*;
    let cardinalities = members.map(Member::cardinality);
    let is_unresolved = members
        .iter()
        .any(|it| matches!(it.holds, Holds::Unresolved(_)));
    let level = match cardinalities {
        [old, new] if old == new => return,
        // Presence depends on whether the type is a message.
        [Implicit | Explicit, Implicit | Explicit] if is_unresolved => return,
        [Implicit | Explicit, Implicit | Explicit] => Level::Source,
        [Repeated | Map, Repeated | Map] => Level::Json,
        _ => Level::Wire,
    };
    let words = cardinalities.map(|cardinality| match cardinality {
        Implicit => "singular without presence",
        Explicit => "singular with presence",
        Required => "required",
        Repeated => "repeated",
        Map => "a map",
    });
    report.changed(Rule::graded(level, CARDINALITY), site, "field", words);
}
