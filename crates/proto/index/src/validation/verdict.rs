//! Judges a payload for a user: in protovalidate's words, and with every rule accounted for.

use std::{ptr, slice};

use super::{Rules, Validator, Value, Violation};
use crate::cel::re2;
use crate::schema::Message;

impl Message<'_> {
    /// If not, neither it nor its fields have a rule. It is much quicker than reading the rules.
    pub fn may_have_rules(self) -> bool {
        self.file.syntax().source().contains("validate")
    }
}

impl<'a> Validator<'a> {
    pub fn for_payloads() -> Validator<'a> {
        Validator {
            gives_verdicts: true,
            ..Validator::new()
        }
    }

    /// The violations of `value`, which is a `message`.
    pub fn validate(&self, message: Message<'a>, value: &Value) -> Vec<Violation> {
        self.check(&Rules::of_message(message), Some(value))
    }

    /// What is to be said of the standard rules, of which `breaches` were found broken.
    pub(super) fn verdicts(
        &self,
        rules: &Rules<'a>,
        value: &Value,
        breaches: impl Iterator<Item = Violation>,
    ) -> Vec<Violation> {
        let unread = rules.unread.iter().map(|it| Violation::unread(it));
        if !applies(&rules.kind, value) {
            let reason = "does not apply to a value of this type or range".into();
            return unread
                .chain([Violation::undecided(&rules.kind, reason)])
                .collect();
        }
        let worded = breaches.filter_map(|breach| {
            if let Some(reason) = pattern_fault(rules, value, &breach) {
                return Some(Violation::undecided(&breach.rule, reason.into()));
            }
            match self.as_declared(rules, value, &breach).as_deref() {
                // `validate.proto` allows a comma in a header's name, and buf's linter does not.
                Some([]) if breach.rule.ends_with(".header_name") => None,
                Some([worded]) if !worded.is_undecided => Some(worded.clone()),
                _ => Some(breach),
            }
        });
        unread.chain(worded).collect()
    }

    /// `validate.proto` has most standard rules in CEL too, and with that their messages.
    fn as_declared(
        &self,
        rules: &Rules<'a>,
        value: &Value,
        breach: &Violation,
    ) -> Option<Vec<Violation>> {
        let mut known = self.declared.borrow_mut();
        let all = (known.entry(ptr::from_ref(rules).addr())).or_insert_with(|| rules.declared());
        let declared = all.iter().find(|it| it.id == breach.rule)?;
        Some(self.evaluate_all(slice::from_ref(declared), value, &rules.value_type))
    }
}

fn pattern_fault(rules: &Rules, value: &Value, breach: &Violation) -> Option<&'static str> {
    let pattern = rules.standard.get("pattern")?.as_str()?;
    match value.as_str() {
        _ if !breach.rule.ends_with(".pattern") => None,
        None => Some("needs bytes that are UTF-8"),
        Some(_) => {
            (re2::is_match(pattern, "").is_none()).then_some("has a pattern that does not compile")
        }
    }
}

fn applies(kind: &str, value: &Value) -> bool {
    match value {
        _ if kind.is_empty() => true,
        Value::Null => false,
        Value::Bool(_) => kind == "bool",
        Value::Int(_) => matches!(
            kind,
            "int32" | "int64" | "sint32" | "sint64" | "sfixed32" | "sfixed64" | "enum"
        ),
        Value::Uint(_) => matches!(kind, "uint32" | "uint64" | "fixed32" | "fixed64"),
        Value::Float(_) => matches!(kind, "float" | "double"),
        Value::String(_) => kind == "string",
        Value::Bytes(_) => kind == "bytes",
        Value::Duration(_) => kind == "duration",
        Value::Timestamp(_) => kind == "timestamp",
        Value::Message(_) => matches!(kind, "any" | "field_mask"),
        Value::List(_) => kind == "repeated",
        Value::Map(_) => kind == "map",
    }
}
