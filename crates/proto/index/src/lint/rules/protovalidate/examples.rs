//! `example` values that break the rules beside them.

use super::field::Subject;
use super::rules::{Faults, Rules};
use super::{PREDEFINED, expressions};
use crate::cel::check::Names;
use crate::schema::{Item, Message};
use crate::validation::Validator;

/// The rules of the subject's type, if they have examples that buf tries. It tries none where
/// `required` or a `cel_expression` is the only other rule.
pub(super) fn holder<'r, 'a>(subject: &Subject, all: &Rules<'r, 'a>) -> Option<Rules<'r, 'a>> {
    let rules = all.child(subject.kind()?)?;
    let is_predefined = rules.iter().any(|it| it.is_extension);
    let has_rule = is_predefined || rules.has_more_than("example") || all.get("cel").is_some();
    (has_rule && rules.get("example").is_some()).then_some(rules)
}

/// Whether each predefined rule that the subject uses compiles. A fault is reported where the rule
/// is defined, and not here.
pub(super) fn predefined_compile(subject: &Subject, all: &Rules) -> bool {
    let Some(rules) = subject.kind().and_then(|kind| all.child(kind)) else {
        return true;
    };
    let mut used = (rules.iter().filter(|it| it.is_extension)).filter_map(|it| it.field);
    used.all(|rule| {
        let (options, faults) = (Item::Field(rule).typed_options(), Faults::default());
        options.message(PREDEFINED).is_none_or(|definition| {
            let definition = Rules::new(definition, &faults);
            expressions::check_predefined(rule, &definition, &Names::new(rule.file))
        })
    })
}

/// `holder` has the examples.
pub(super) fn check<'a>(subject: &Subject<'a>, holder: &Rules, validator: &Validator<'a>) {
    let field = subject.field;
    // protovalidate runs no rule of an extension.
    let Some(id) = field.parent.filter(|_| !field.is_extension()) else {
        return;
    };
    // A message's `oneof` rule changes how its fields are checked.
    let message = validator.rules(Message {
        file: field.file,
        id,
    });
    let whole = (message.fields.iter()).find(|it| it.0.name() == field.name());
    let Some(rules) = whole.and_then(|(_, whole)| match subject.part {
        None => Some(whole),
        Some("keys") => whole.keys.as_deref(),
        Some(_) => whole.elements.as_deref(),
    }) else {
        return;
    };
    for (at, value) in rules.values("example").iter().enumerate() {
        let violations = match subject.part {
            None => validator.check(rules, Some(value)),
            Some(_) => validator.check_element(rules, value),
        };
        for it in violations.iter().filter(|it| !it.is_undecided) {
            let fault = format!(
                "the example {value} breaks the rule `{}`: {}",
                it.rule, it.message
            );
            holder.report(&format!("example.{at}"), fault);
        }
    }
}
