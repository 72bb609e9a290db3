//! How generated code holds and checks a field's value.

use std::borrow::Cow;

use proto_syntax::{Edition, Scalar};

use super::field::aspect;
use crate::breaking::member::Member;
use crate::breaking::report::{Report, Rule, Site};
use crate::breaking::settings;
use crate::schema::Item;
use crate::schema::features::Feature;

const UTF8: &[&str] = &["features", "utf8_validation"];
const JAVA_UTF8: &[&str] = &["features", "pb.java", "utf8_validation"];
const JAVA_FILE_UTF8: &[&str] = &["java_string_check_utf8"];
const CPP_STRING: &[&str] = &["features", "pb.cpp", "string_type"];
const CTYPE: &[&str] = &["ctype"];
const JSTYPE: &[&str] = &["jstype"];

pub(super) fn compare<'a>(report: &mut Report<'a>, site: Site<'a>, members: [&Member<'a>; 2]) {
    use Scalar::*;
    let [old, new] = members;
    let both_are = |types: &[Scalar]| {
        members
            .iter()
            .all(|it| it.scalar().is_some_and(|it| types.contains(&it)))
    };

    if both_are(&[Int64, Uint64, Sint64, Fixed64, Sfixed64]) {
        let types = members.map(|it| {
            it.setting(JSTYPE)
                .map_or("JS_NORMAL".into(), |it| it.text())
        });
        report.same(
            Rule::source("FIELD_SAME_JSTYPE"),
            site.at(new.offset_of(JSTYPE)),
            "option jstype",
            types,
        );
    }
    if both_are(&[String, Bytes]) && (old.part.is_none() || new.part.is_none()) {
        let types = members.map(cpp_string_type);
        // Open-source C++ has always made a plain string of a STRING_PIECE.
        if types != ["STRING_PIECE", "STRING"] {
            let site = site.at(new.offset_of(CTYPE).or(new.offset_of(CPP_STRING)));
            report.same(
                Rule::source("FIELD_SAME_CPP_STRING_TYPE"),
                site,
                "C++ string type",
                types,
            );
        }
    }
    if both_are(&[String]) {
        let checks = members.map(|it| it.field.feature(Feature::Utf8Validation));
        let what = aspect("UTF-8 validation", new);
        report.same(
            Rule::source("FIELD_SAME_UTF8_VALIDATION"),
            site.at(new.offset_of(UTF8)),
            &what,
            checks,
        );

        let in_file = settings::offset(Item::File(new.field.file), JAVA_FILE_UTF8);
        let site = site.at(in_file.or(new.offset_of(JAVA_UTF8)));
        let rule = Rule::source("FIELD_SAME_JAVA_UTF8_VALIDATION");
        report.same(
            rule,
            site,
            format_args!("{what} in Java"),
            members.map(java_validation),
        );
    }
}

/// The features of a language are set on a field or on its file.
fn feature<'a>(member: &Member<'a>, path: &[&str]) -> Option<Cow<'a, str>> {
    settings::text(member.item(), path)
        .or_else(|| settings::text(Item::File(member.field.file), path))
}

fn cpp_string_type<'a>(member: &Member<'a>) -> Cow<'a, str> {
    let stated = member.setting(CTYPE).map(|it| it.text());
    let has_views = member.field.file.syntax().tree().edition >= Edition::Edition2024;
    (stated.or_else(|| feature(member, CPP_STRING)))
        .unwrap_or(if has_views { "VIEW" } else { "STRING" }.into())
}

fn java_validation<'a>(member: &Member<'a>) -> &'a str {
    let stated = settings::text(Item::File(member.field.file), JAVA_FILE_UTF8);
    match stated.or_else(|| feature(member, JAVA_UTF8)).as_deref() {
        Some("true" | "VERIFY") => "VERIFY",
        _ => member.field.feature(Feature::Utf8Validation),
    }
}
