//! Two messages that have one name.

use foldhash::{HashMap, HashSet};
use proto_syntax::Label;

use super::field;
use super::reserved::{Deletion, Numbers, Reservations};
use crate::breaking::member::{Body, Member};
use crate::breaking::report::{Report, Rule, Site};
use crate::breaking::settings;
use crate::schema::Message;
use crate::schema::features::Feature;
use crate::schema::numbers::MAX_FIELD_NUMBER;

const NO_ACCESSOR: &[&str] = &["no_standard_descriptor_accessor"];

const DELETION: Deletion = Deletion {
    noun: "Field",
    any: "FIELD_NO_DELETE",
    unless_number_reserved: "FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED",
    unless_name_reserved: "FIELD_NO_DELETE_UNLESS_NAME_RESERVED",
};

pub(in crate::breaking) fn compare<'a>(report: &mut Report<'a>, old: Body<'a>, new: Body<'a>) {
    let (bodies, items) = ([old, new], [old.item(), new.item()]);
    let site = Site::changed(items[0], items[1]);
    let [was_reserved, reserved] = bodies.map(|body| {
        Reservations::new(
            body.declared().into_iter().flat_map(Message::reserved),
            MAX_FIELD_NUMBER,
        )
    });
    compare_fields(report, bodies, &reserved);
    was_reserved.compare(report, "RESERVED_MESSAGE_NO_DELETE", site, &reserved);

    let [had_extensions, extensions] = bodies.map(|body| {
        let statements = body
            .declared()
            .into_iter()
            .flat_map(|it| &it.syntax().extension_ranges);
        let ranges = statements.flat_map(|it| &it.ranges);
        Numbers::new(
            ranges.map(|range| (range.first, range.last)),
            MAX_FIELD_NUMBER,
        )
    });
    for lost in had_extensions.lost_in(&extensions) {
        let message = format!("`extensions {lost}` was removed or narrowed.");
        report.add(Rule::source("EXTENSION_MESSAGE_NO_DELETE"), site, message);
    }

    let current: HashSet<_> = oneofs(new).collect();
    for name in oneofs(old).filter(|name| !current.contains(name)) {
        let message = format!("The oneof {name} was deleted or renamed.");
        report.add(Rule::source("ONEOF_NO_DELETE"), site, message);
    }

    let lacks_accessor =
        items.map(|it| settings::text(it, NO_ACCESSOR).is_some_and(|it| it == "true"));
    if lacks_accessor == [false, true] {
        let rule = Rule::source("MESSAGE_NO_REMOVE_STANDARD_DESCRIPTOR_ACCESSOR");
        let site = site.at_option(NO_ACCESSOR);
        report.changed(
            rule,
            site,
            format_args!("option {}", NO_ACCESSOR[0]),
            lacks_accessor,
        );
    }

    let formats = bodies.map(|body| match body {
        Body::Declared(message) => {
            Feature::JsonFormat.of(message.file.syntax(), &[], Some(message.id))
        }
        Body::Entry(map) => map.feature(Feature::JsonFormat),
    });
    super::compare_json_format(report, "MESSAGE_SAME_JSON_FORMAT", items, formats);
}

fn oneofs(body: Body<'_>) -> impl Iterator<Item = &str> {
    body.declared().into_iter().flat_map(|message| {
        let oneofs = message.syntax().oneofs.iter();
        oneofs.map(move |oneof| message.file.syntax().text(oneof.name))
    })
}

fn compare_fields<'a>(report: &mut Report<'a>, [old, new]: [Body<'a>; 2], reserved: &Reservations) {
    let members = [old, new].map(Body::members);
    let [earlier, current]: [HashMap<_, _>; 2] = members.each_ref().map(|members| {
        // Of two with one number, the first wins.
        members.iter().rev().map(|it| (it.number(), it)).collect()
    });
    let is_required =
        |member: Option<&&Member>| member.is_some_and(|it| it.has_label(Label::Required));
    let required = Rule::wire("MESSAGE_SAME_REQUIRED_FIELDS");
    for member in &members[0] {
        let (number, site) = (member.number(), Site::deleted(member.item(), new.item()));
        // A later field with the same number was not renamed to the first.
        if !std::ptr::eq(earlier[&number], member) {
            continue;
        }
        match current.get(&number) {
            Some(current) => field::compare(report, member, current),
            None => reserved.judge(report, &DELETION, site, number, &[&member.name()]),
        }
        if member.has_label(Label::Required) && !is_required(current.get(&number)) {
            let message =
                format!("Field {number} is no longer required, but old readers demand it.");
            report.add(required, site, message);
        }
    }
    for member in &members[1] {
        let number = member.number();
        if member.has_label(Label::Required) && !is_required(earlier.get(&number)) {
            let message =
                format!("Field {number} is now required, but old writers may leave it out.");
            report.add(
                required,
                Site::changed(old.item(), member.item()).added_if(true),
                message,
            );
        }
    }
}
