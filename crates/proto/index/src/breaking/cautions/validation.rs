//! Fields that have become required, and validation rules that accept less than they did.

use std::collections::BTreeMap;

use foldhash::HashMap;
use proto_syntax::Label;

use super::constraint::{self, Constraint};
use super::extension;
use crate::breaking::report::{Report, Rule, Site};
use crate::schema::options::{Constant, Entries};
use crate::schema::{Field, Item, Message, Shape, Type};
use crate::validation::Validator;

const REQUIRED: &str = "FIELD_NOW_REQUIRED";
const TIGHTENED: &str = "VALIDATION_TIGHTENED";

/// When the rules of a field, or of its items, keys or values, are not applied.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Skip {
    #[default]
    Never,
    IfZero,
    Always,
}

/// What a server asks of a field or a message.
#[derive(Default)]
struct Demands {
    /// The option that makes it required.
    required: Option<&'static str>,
    /// A validator requires it, and it has no presence, so it is never empty.
    has_content: bool,
    constraints: Vec<Constraint>,
    /// By part, as in [`Constraint::read`].
    skips: BTreeMap<String, Skip>,
}

impl Demands {
    fn of_field(field: Field) -> Demands {
        let (options, mut demands) = (Item::Field(field).typed_options(), Demands::default());
        for name in ["buf.validate.field", "validate.rules"] {
            for rules in extension(&options, name).filter_map(Constant::as_message) {
                demands.read(name, "", "", rules);
            }
        }
        demands.has_content = demands.required.is_some() && !field.has_presence();
        let is_required =
            |it: &Constant| it.as_str() == Some("REQUIRED") || it.as_integer() == Some(2);
        if extension(&options, "google.api.field_behavior").any(is_required) {
            demands.required = Some("google.api.field_behavior");
        } else if field.is_required() {
            demands.required = Some("its presence");
        }
        demands
    }

    fn of_message(message: Message) -> Demands {
        let (options, mut demands) = (Item::Message(message).typed_options(), Demands::default());
        for rules in extension(&options, "buf.validate.message").filter_map(Constant::as_message) {
            demands.read("buf.validate.message", "", "", rules);
        }
        if is_set(&options, ["validate.disabled", "validate.ignored"]) {
            demands.skips.insert(String::new(), Skip::Always);
        }
        demands
    }

    fn read(&mut self, option: &'static str, part: &str, kind: &str, rules: &Entries) {
        let skip = |entries: &Entries| {
            let skips = entries
                .iter()
                .map(|entry| match (&*entry.name, entry.value.as_str()) {
                    ("ignore", Some("IGNORE_ALWAYS")) => Skip::Always,
                    ("ignore", Some(word)) if word != "IGNORE_UNSPECIFIED" => Skip::IfZero,
                    ("skip" | "skipped" | "disabled", _) if entry.value.is_true() => Skip::Always,
                    ("ignore_empty", _) if entry.value.is_true() => Skip::IfZero,
                    _ => Skip::Never,
                });
            skips.max_by_key(|it| *it as u8).unwrap_or_default()
        };
        if skip(rules) > Skip::Never {
            self.skips.insert(part.to_owned(), skip(rules));
        }
        if skip(rules) == Skip::Always {
            return;
        }
        for entry in rules.iter() {
            match (&*entry.name, entry.value.as_message()) {
                ("ignore" | "ignore_empty" | "skip", _) => {}
                ("required", _) if part.is_empty() && entry.value.is_true() => {
                    self.required = Some(option)
                }
                ("items" | "keys" | "values", Some(inner)) => {
                    self.read(option, &format!("{}.", entry.name), "", inner)
                }
                ("oneof", _) => {
                    let rules = entry
                        .value
                        .elements()
                        .iter()
                        .filter_map(Constant::as_message);
                    self.constraints.extend(rules.flat_map(constraint::oneof));
                }
                (name, Some(inner)) if kind.is_empty() && name != "cel" => {
                    self.read(option, part, name, inner)
                }
                _ => self
                    .constraints
                    .extend(Constraint::read(part, kind, rules, entry)),
            }
        }
    }

    fn skip(&self, part: &str) -> Skip {
        self.skips.get(part).copied().unwrap_or_default()
    }

    /// Why `field` must be sent. A rule that refuses its zero value is such a reason too.
    fn requirement(&self, field: Field) -> Option<String> {
        if self.required.is_some() || field.has_presence() || self.skip("") != Skip::Never {
            return self.required.map(str::to_owned);
        }
        match self.constraints.iter().find(|it| it.refuses_zero()) {
            Some(refusal) => Some(refusal.written.clone()),
            None if self.constraints.is_empty() => None,
            None => broken_if_unsent(field),
        }
    }

    /// The rules that may refuse what `earlier` accepted.
    fn beyond(&self, earlier: &Demands) -> Vec<&str> {
        let is_exposed = |it: &Constraint| {
            earlier
                .skips
                .iter()
                .any(|(part, was)| it.is_on(part) && self.skip(part) < *was)
        };
        let is_new = |it: &&Constraint| {
            let is_implied = earlier.has_content && it.refuses_only_empty()
                || earlier.constraints.iter().any(|old| old.implies(it));
            is_exposed(it) || !is_implied
        };
        written(self.constraints.iter().filter(is_new))
    }
}

/// What a pattern or a CEL expression makes of the zero value is known only by running it.
fn broken_if_unsent(field: Field) -> Option<String> {
    let (file, validator) = (field.file, Validator::new());
    let rules = validator.rules(Message {
        file,
        id: field.parent?,
    });
    let (_, own) = (rules.fields.iter()).find(|it| it.0.number() == field.number())?;
    let mut violations = validator.check(own, None).into_iter();
    let broken = violations.find(|it| !it.is_undecided)?;
    Some(format!(
        "the rule that says {:?}",
        format!("{:.120}", broken.message)
    ))
}

fn written<'c>(constraints: impl Iterator<Item = &'c Constraint>) -> Vec<&'c str> {
    let mut written: Vec<_> = constraints.map(|it| it.written.as_str()).collect();
    written.dedup();
    written
}

fn is_set(options: &Entries, names: [&'static str; 2]) -> bool {
    names
        .into_iter()
        .flat_map(|name| extension(options, name))
        .any(|value| {
            let inner = value.as_message().and_then(|it| it.get("required"));
            inner.unwrap_or(value).is_true()
        })
}

pub(in crate::breaking) fn compare<'a>(
    report: &mut Report<'a>,
    old: Message<'a>,
    new: Message<'a>,
) {
    let site = Site::changed(Item::Message(old), Item::Message(new));
    let mut own = [old, new].map(Demands::of_message);
    let is_sent = |name: &str| old.fields().any(|it| it.name() == name);
    own[1].constraints.retain_mut(|it| it.narrow_to(is_sent));
    let is_validated = own.each_ref().map(|it| it.skip("") != Skip::Always);
    if is_validated == [false, true] {
        let message = "Validation is no longer turned off for this message.".to_owned();
        report.add(Rule::caution(TIGHTENED), site, message);
    }
    report_tightened(report, site, &own);

    let earlier: HashMap<_, _> = old.fields().map(|it| (it.number(), it)).collect();
    // buf reports the label `required` itself.
    for field in new.fields().filter(|it| it.syntax.label != Label::Required) {
        let mut demands = Demands::of_field(field);
        if !is_validated[1] {
            demands.constraints.clear();
            demands
                .required
                .take_if(|option| option.contains("validate"));
        }
        match earlier.get(&field.number()) {
            Some(&old) => compare_fields(report, [old, field], demands),
            None => judge_new_field(
                report,
                Site::changed(Item::Message(old), Item::Field(field)),
                field,
                &demands,
            ),
        }
    }

    let were_required = required_oneofs(old);
    for (name, offset) in required_oneofs(new) {
        // A oneof may have another name, but its fields have their numbers.
        let mut members = new.fields().filter(|it| it.oneof() == Some(name));
        let was_required = members.any(|member| {
            let was = earlier.get(&member.number()).and_then(|it| it.oneof());
            were_required.iter().any(|(old, _)| Some(*old) == was)
        });
        if !was_required {
            let message =
                format!("The oneof {name} is now required, and old clients may leave it out.");
            report.add(Rule::caution(REQUIRED), site.at(offset), message);
        }
    }
}

fn compare_fields<'a>(report: &mut Report<'a>, [old, new]: [Field<'a>; 2], demands: Demands) {
    let site = Site::changed(Item::Field(old), Item::Field(new));
    let demands = [Demands::of_field(old), demands];
    // Rules pass over a field that is not set only while it has presence.
    let cause = match old.has_presence() {
        true => demands[1].requirement(new),
        false => demands[1].required.map(str::to_owned),
    };
    if let Some(cause) = cause
        && !new.is_required()
        && demands[0].requirement(old).is_none()
    {
        let message =
            format!("The field is now required, by {cause}, and old clients may leave it out.");
        report.add(Rule::caution(REQUIRED), site, message);
    }
    report_tightened(report, site, &demands);
    let holds_message = matches!(new.shape(), Shape::Plain(Type::Message(_)));
    if holds_message && demands[0].skip("") == Skip::Always && demands[1].skip("") != Skip::Always {
        let message = "The message in this field is no longer exempt from validation.".to_owned();
        report.add(Rule::caution(TIGHTENED), site, message);
    }
}

fn judge_new_field<'a>(report: &mut Report<'a>, site: Site<'a>, field: Field, demands: &Demands) {
    if let Some(cause) = demands.requirement(field) {
        let message =
            format!("The field is new and required, by {cause}, and old clients do not send it.");
        report.add(Rule::caution(REQUIRED), site, message);
    }
}

fn report_tightened<'a>(report: &mut Report<'a>, site: Site<'a>, [old, new]: &[Demands; 2]) {
    let stricter = new.beyond(old);
    if stricter.is_empty() {
        return;
    }
    let is_replaced =
        |it: &&Constraint| !new.constraints.iter().any(|new| new.written == it.written);
    let was = match written(old.constraints.iter().filter(is_replaced)).join(", ") {
        replaced if replaced.is_empty() => replaced,
        replaced => format!(" (was {replaced:.300})"),
    };
    let message = format!(
        "Values that were valid may now be refused by {:.300}{was}.",
        stricter.join(", ")
    );
    report.add(Rule::caution(TIGHTENED), site, message);
}

/// Each comes with where its name is written.
fn required_oneofs(message: Message<'_>) -> Vec<(&str, u32)> {
    let required = message.syntax().oneofs.iter().filter(|oneof| {
        let options = Item::Message(message).read_options(&oneof.options);
        is_set(&options, ["buf.validate.oneof", "validate.required"])
    });
    required
        .map(|it| (message.file.syntax().text(it.name), it.name.start))
        .collect()
}
