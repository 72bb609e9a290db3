//! `(buf.validate.message)`: expressions, and groups of fields of which one may be set.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::expressions;
use super::rules::Rules;
use crate::cel::check::{Names, Type};
use crate::schema::options::Constant;
use crate::schema::{self, Message};

pub(super) fn check<'a>(message: Message<'a>, rules: &Rules<'_, 'a>, names: &Names<'a>) {
    let this = Type::of(&schema::Type::Message(message));
    expressions::check(rules, &[("this", this)], names);
    check_oneofs(message, rules);
}

fn check_oneofs(message: Message, rules: &Rules) {
    let declared: HashSet<_> = message.fields().map(|field| field.name()).collect();
    let mut holders = BTreeMap::<_, Vec<_>>::new();
    for (at, oneof) in (rules.all("oneof").filter_map(Constant::as_message)).enumerate() {
        let mut seen = HashSet::default();
        for (position, name) in oneof.all("fields").filter_map(Constant::as_str).enumerate() {
            let place = format!("oneof.{at}.fields.{position}");
            if !seen.insert(name) {
                rules.report(&place, format!("a `oneof` rule names `{name}` twice"));
            } else if declared.contains(name) {
                holders.entry(name).or_default().push(at);
            } else if !message.file.has_syntax_error() {
                rules.report(
                    &place,
                    format!("a `oneof` rule names `{name}`, which is no field here"),
                );
            }
        }
        if seen.is_empty() {
            rules.report(
                &format!("oneof.{at}"),
                "a `oneof` rule has no `fields`".into(),
            );
        }
    }
    for (name, oneofs) in holders.iter().filter(|it| it.1.len() > 1) {
        for at in oneofs {
            let fault = format!("field `{name}` is in several `oneof` rules; keep it in one");
            rules.report(&format!("oneof.{at}"), fault);
        }
    }
}
