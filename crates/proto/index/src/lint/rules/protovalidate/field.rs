//! `(buf.validate.field)`: whether rules suit the field, or the part of it, that they are on.

use std::cell::LazyCell;

use foldhash::HashSet;
use proto_syntax::Edition;

use super::rules::Rules;
use super::{bounds, examples, expressions, lengths};
use crate::cel::check::{self as cel, Names};
use crate::schema::features::Feature;
use crate::schema::options::Constant;
use crate::schema::{Field, Shape, Type};
use crate::validation::{Validator, ignore};

const IGNORE_IF_ZERO_VALUE: Option<i128> = Some(1);
const IGNORE_ALWAYS: Option<i128> = Some(3);

/// What rules are on: a field, or each item, key or value of it.
pub(super) struct Subject<'a> {
    pub(super) field: Field<'a>,
    /// `items`, `keys` or `values`.
    pub(super) part: Option<&'static str>,
    /// For a whole list or map, this is the type of its items or values.
    value: Type<'a>,
}

pub(super) fn check<'a>(
    field: Field<'a>,
    rules: &Rules<'_, 'a>,
    names: &Names<'a>,
    validator: &LazyCell<Validator<'a>>,
) {
    let value = match field.shape() {
        Shape::Plain(value) | Shape::Map { value, .. } => value,
        Shape::Group(message) => Type::Message(message),
    };
    let whole = Subject {
        field,
        part: None,
        value,
    };
    let mut subjects = whole.parts(rules);
    subjects.insert(0, (whole, rules.clone()));
    let is_run = |rules: &Rules| ignore::number(rules) != IGNORE_ALWAYS;
    let mut all_compile = true;
    for (subject, rules) in &subjects {
        all_compile &= subject.check(rules, names) || !is_run(rules);
    }
    // protovalidate compiles the rules of a field together, and runs none if any fails.
    if !all_compile || !is_run(rules) {
        return;
    }
    subjects.retain(|(_, rules)| is_run(rules));
    for (subject, rules) in &subjects {
        if let Some(holder) = examples::holder(subject, rules)
            && (subjects.iter()).all(|(it, rules)| examples::predefined_compile(it, rules))
        {
            examples::check(subject, &holder, validator);
        }
    }
}

impl<'a> Subject<'a> {
    /// The name of the rules that suit it. Most messages have none.
    pub(super) fn kind(&self) -> Option<&'static str> {
        match (self.part, self.field.shape()) {
            (None, Shape::Map { .. }) => Some("map"),
            (None, _) if self.field.is_repeated() => Some("repeated"),
            _ => kind_of(&self.value),
        }
    }

    fn parts<'r>(&self, rules: &Rules<'r, 'a>) -> Vec<(Subject<'a>, Rules<'r, 'a>)> {
        let parts = match self.field.shape() {
            Shape::Map { key, value } => vec![("keys", key), ("values", value)],
            _ => vec![("items", self.value.clone())],
        };
        let own = self.kind().and_then(|kind| rules.child(kind));
        let with_rules = |(name, value)| {
            let part = Subject {
                field: self.field,
                part: Some(name),
                value,
            };
            Some((part, own.as_ref()?.child(name)?))
        };
        parts.into_iter().filter_map(with_rules).collect()
    }

    /// Tells whether the rules compile.
    fn check(&self, rules: &Rules, names: &Names<'a>) -> bool {
        self.check_flags(rules);
        let this = match self.part {
            None => cel::Type::of_field(self.field),
            Some(_) => cel::Type::of(&self.value),
        };
        expressions::check(rules, &[("this", this)], names) & self.check_standard(rules)
    }

    /// An unresolved type may be an enum, so it is not known to have presence.
    fn has_presence(&self) -> bool {
        let is_explicit = || match self.field.file.syntax().tree().edition {
            Edition::Proto2 => true,
            Edition::Proto3 => false,
            _ => self.field.feature(Feature::FieldPresence) != "IMPLICIT",
        };
        match (self.part, &self.value) {
            (Some("items"), _) | (_, Type::Unresolved(_)) => false,
            (None, _) => self.field.has_presence(),
            (_, value) => matches!(value, Type::Message(_)) || is_explicit(),
        }
    }

    fn check_flags(&self, rules: &Rules) {
        let report =
            |name, fault: &str| rules.report(name, format!("{} {fault}", rules.quoted(name)));
        let (is_required, ignore) = (rules.is_on("required"), ignore::number(rules));
        if is_required {
            if let Some(part) = self.part {
                report(
                    "required",
                    &format!("has no effect, since {part} are always set"),
                );
            }
            if self.field.is_extension() {
                report("required", "cannot be on an extension");
            }
            if let Some(oneof) = self.field.oneof() {
                let fault = format!(
                    "leaves no choice in oneof `{oneof}`; give that `(buf.validate.oneof).required`"
                );
                report("required", &fault);
            }
        }
        if ignore == IGNORE_ALWAYS && rules.has_more_than("ignore") {
            report("ignore", "turns off the rules beside it; remove it or them");
        }
        if ignore == IGNORE_IF_ZERO_VALUE {
            if is_required {
                rules.report_both(
                    ["required", "ignore"],
                    "disagree on whether it may be empty",
                );
            }
            if self.field.is_extension() {
                report("ignore", "cannot be IGNORE_IF_ZERO_VALUE on an extension");
            } else if self.has_presence() {
                report(
                    "ignore",
                    "changes nothing where presence is tracked; remove it",
                );
            }
        }
    }

    /// Checks the rules of a type, such as `string`, and tells whether they compile.
    fn check_standard(&self, all: &Rules) -> bool {
        let entry = all
            .iter()
            .find(|it| it.field.is_some_and(|it| it.oneof().is_some()));
        let Some((kind, rules)) = entry.and_then(|it| Some((&*it.name, all.child(&it.name)?)))
        else {
            return true;
        };
        // buf lets `repeated.items.repeated` pass.
        if self.kind() != Some(kind) && (self.part, kind) != (Some("items"), "repeated") {
            self.report_mismatch(all, kind);
            return false;
        }
        match kind {
            "string" | "bytes" => return lengths::check(&rules),
            "map" => rules.check_order("min_pairs", "max_pairs"),
            "repeated" => self.check_list(&rules),
            "field_mask" => check_mask(&rules),
            "enum" => rules.check_const(),
            "bool" | "any" => {}
            _ => bounds::check(kind, &rules),
        }
        true
    }

    fn report_mismatch(&self, rules: &Rules, kind: &str) {
        let name = self.value.name();
        let fault = match (self.kind(), &self.value) {
            (Some("map"), _) => "a map; use `map`, or its `keys` or `values`".into(),
            (Some("repeated"), _) => "a repeated field; use `repeated`, or its `items`".into(),
            (Some(right), _) => format!("`{name}`; use `{right}`"),
            (None, Type::Unresolved(_)) if !matches!(kind, "map" | "repeated") => return,
            (None, _) => format!("`{name}`, which takes only `required`, `ignore` and CEL"),
        };
        rules.report(
            kind,
            format!("{} rules do not apply to {fault}", rules.quoted(kind)),
        );
    }

    fn check_list(&self, rules: &Rules) {
        rules.check_order("min_items", "max_items");
        let is_wrapper = matches!(cel::Type::of(&self.value), cel::Type::Wrapper(_));
        if rules.is_on("unique") && matches!(self.value, Type::Message(_)) && !is_wrapper {
            let fault = format!(
                "{} compares only scalars, enums and wrappers",
                rules.quoted("unique")
            );
            rules.report("unique", fault);
        }
    }
}

fn kind_of(value: &Type) -> Option<&'static str> {
    Some(match value {
        Type::Scalar(scalar) => scalar.keyword(),
        Type::Enum(_) => "enum",
        _ => match value.name().strip_prefix("google.protobuf.")? {
            "Any" => "any",
            "Duration" => "duration",
            "FieldMask" => "field_mask",
            "Timestamp" => "timestamp",
            "BoolValue" => "bool",
            "BytesValue" => "bytes",
            "StringValue" => "string",
            "DoubleValue" => "double",
            "FloatValue" => "float",
            "Int32Value" => "int32",
            "Int64Value" => "int64",
            "UInt32Value" => "uint32",
            "UInt64Value" => "uint64",
            _ => return None,
        },
    })
}

fn check_mask(rules: &Rules) {
    rules.check_const();
    let paths = |list| rules.all(list).filter_map(Constant::as_str);
    let banned: HashSet<_> = paths("not_in").collect();
    for path in paths("in").filter(|path| banned.contains(path)) {
        rules.report(
            "in",
            format!("`{path}` is in both {} and `not_in`", rules.quoted("in")),
        );
    }
}
