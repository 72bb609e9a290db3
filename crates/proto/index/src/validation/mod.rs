//! Checks a value against the rules of protovalidate, or those of protoc-gen-validate.
//!
//! A violation has protovalidate's id and field path. Whether the rules themselves make sense is
//! left to `lint`.

mod binding;
mod expression;
pub(crate) mod ignore;
mod rules;
mod standard;
mod value;
mod verdict;

use std::cell::RefCell;
use std::rc::Rc;

use ::cel::Context;
use chrono::{DateTime, Utc};
use foldhash::HashMap;

use self::expression::Expression;
use self::rules::{Ignore, Oneof};
pub(crate) use self::rules::{MessageRules, Rules};
pub use self::value::Value;
pub(crate) use self::value::{Fields, ValueType};
use crate::cel;
use crate::schema::{Item, ItemId, Message};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Such as `books[0].isbn`, from the value that was checked. It is empty for that value itself.
    pub path: String,
    /// The rule's id, such as `string.min_len`.
    pub rule: String,
    pub message: String,
    /// The rule could not be evaluated, so the value may be valid.
    pub is_undecided: bool,
    /// The path ends in a map's key, and the rule is about that key and not its value.
    pub is_for_key: bool,
}

/// Reads the rules of each message once.
pub struct Validator<'a> {
    pub(crate) now: DateTime<Utc>,
    /// Its findings go to a user, and do not steer a search for a value.
    gives_verdicts: bool,
    context: Context<'a, 'a>,
    messages: RefCell<HashMap<ItemId, Rc<MessageRules<'a>>>>,
    /// [`Rules::declared`], by the address of rules that `messages` keeps in place.
    declared: RefCell<HashMap<usize, Vec<Expression<'a>>>>,
}

impl Violation {
    fn new(rule: &str, message: String) -> Violation {
        Violation {
            path: String::new(),
            rule: rule.to_owned(),
            message,
            is_undecided: false,
            is_for_key: false,
        }
    }

    fn undecided(rule: &str, reason: String) -> Violation {
        Violation {
            is_undecided: true,
            ..Violation::new(rule, reason)
        }
    }

    fn unread(rule: &str) -> Violation {
        Violation::undecided(rule, "is not a rule that can be read".into())
    }

    /// `step` is a field's name or a subscript.
    fn within(self, step: &str) -> Violation {
        let is_joined = self.path.is_empty() || self.path.starts_with('[');
        let dot = if is_joined { "" } else { "." };
        Violation {
            path: format!("{step}{dot}{}", self.path),
            ..self
        }
    }
}

impl<'a> Validator<'a> {
    pub(crate) fn new() -> Validator<'a> {
        let (now, mut context) = (Utc::now(), cel::context());
        context.add_variable_from_value("now", ::cel::Value::Timestamp(now.fixed_offset()));
        Validator {
            now,
            gives_verdicts: false,
            context,
            messages: RefCell::default(),
            declared: RefCell::default(),
        }
    }

    pub(crate) fn rules(&self, message: Message<'a>) -> Rc<MessageRules<'a>> {
        let mut messages = self.messages.borrow_mut();
        let entry = messages.entry(Item::Message(message).id());
        Rc::clone(entry.or_insert_with(|| Rc::new(MessageRules::of(message))))
    }

    /// The violations of `rules`, and of all rules within the value. `None` is a field that is not
    /// set.
    pub(crate) fn check(&self, rules: &Rules<'a>, value: Option<&Value>) -> Vec<Violation> {
        let value = value.filter(|it| rules.counts_as_set(it));
        match (value, rules.ignore) {
            (_, Ignore::Always) => Vec::new(),
            (Some(value), _) => self.check_value(rules, value),
            (None, _) if rules.is_required => {
                vec![Violation::new("required", "must be set".into())]
            }
            (None, ignore) if rules.has_presence || ignore == Ignore::IfZero => Vec::new(),
            (None, _) => self.check_value(rules, &rules.value_type.zero()),
        }
    }

    /// As [`Validator::check`], for an item, a key or a map's value.
    pub(crate) fn check_element(&self, rules: &Rules<'a>, value: &Value) -> Vec<Violation> {
        match rules.ignore {
            Ignore::IfZero if value.is_zero() => Vec::new(),
            _ => self.check(rules, Some(value)),
        }
    }

    fn check_value(&self, rules: &Rules<'a>, value: &Value) -> Vec<Violation> {
        let mut found = self.evaluate_all(&rules.expressions, value, &rules.value_type);
        let breaches = standard::breaches(rules, value, self.now).into_iter();
        let breaches = breaches.map(|(name, demand)| {
            Violation::new(&format!("{}.{name}", rules.kind), format!("must {demand}"))
        });
        match self.gives_verdicts {
            true => found.extend(self.verdicts(rules, value, breaches)),
            false => found.extend(breaches),
        }
        let mut descend = |part: &Option<Box<Rules<'a>>>, value, key: &Value, is_key: bool| {
            let inner = part.iter().flat_map(|it| self.check_element(it, value));
            found.extend(inner.map(|it| Violation {
                is_for_key: it.is_for_key || is_key,
                ..it.within(&format!("[{key}]"))
            }));
        };
        match (value, rules.value_type.message()) {
            (Value::List(items), _) => (0..).zip(items).for_each(|(at, item)| {
                descend(&rules.elements, item, &Value::Int(at), false);
            }),
            (Value::Map(pairs), _) => pairs.iter().for_each(|(key, value)| {
                descend(&rules.keys, key, key, true);
                descend(&rules.elements, value, key, false);
            }),
            (Value::Message(fields), Some(message)) if rules.ignore != Ignore::Contents => {
                let own = self.rules(message);
                if self.gives_verdicts {
                    found.extend(own.unread.iter().map(|it| Violation::unread(it)));
                }
                found.extend(self.evaluate_all(&own.expressions, value, &rules.value_type));
                found.extend(
                    own.oneofs
                        .iter()
                        .filter_map(|it| check_oneof(it, &own, fields)),
                );
                for (field, rules) in &own.fields {
                    let inner = self.check(rules, fields.get(&*field.name()));
                    found.extend(inner.into_iter().map(|it| it.within(&field.name())));
                }
            }
            _ => {}
        }
        found
    }

    /// The variables that a rule is evaluated with.
    pub(crate) fn scope(
        &self,
        expression: &Expression<'a>,
        this: &Value,
        value_type: &ValueType<'a>,
    ) -> Context<'_, 'a> {
        let mut scope = self.context.new_inner_scope();
        scope.add_variable_as_val("this", binding::bind(this, value_type));
        for (name, value, value_type) in &*expression.variables {
            scope.add_variable_as_val(*name, binding::bind(value, value_type));
        }
        scope
    }

    fn evaluate_all(
        &self,
        expressions: &[Expression<'a>],
        this: &Value,
        value_type: &ValueType<'a>,
    ) -> Vec<Violation> {
        let evaluate = |rule: &Expression<'a>| {
            let undecided = |reason: String| Violation::undecided(&rule.id, reason);
            let program = match rule.program() {
                Ok(program) => program,
                Err(reason) => return Some(undecided(reason.into())),
            };
            let message = match self.scope(rule, this, value_type).resolve(program) {
                Ok(::cel::Value::Bool(true)) => return None,
                Ok(::cel::Value::String(text)) if text.is_empty() => return None,
                Ok(::cel::Value::String(text)) => text.to_string(),
                Ok(::cel::Value::Bool(_)) if !rule.message.is_empty() => rule.message.clone(),
                Ok(::cel::Value::Bool(_)) => format!("must make `{}` true", rule.source.as_ref()?),
                Ok(_) => return Some(undecided("gives neither a bool nor a string".into())),
                Err(error) => return Some(undecided(format!("fails to evaluate: {error}"))),
            };
            Some(Violation::new(&rule.id, message))
        };
        expressions.iter().filter_map(evaluate).collect()
    }
}

fn check_oneof(oneof: &Oneof, rules: &MessageRules, fields: &Fields) -> Option<Violation> {
    let set = oneof.fields.iter().filter(|it| rules.is_set(fields, it));
    let demand = match set.count() {
        0 if oneof.is_required => "one",
        0 | 1 => return None,
        _ => "only one",
    };
    let message = format!("must have {demand} of {}", oneof.fields.join(", "));
    Some(match &oneof.name {
        Some(name) => Violation::new("required", message).within(name),
        None => Violation::new("message.oneof", message),
    })
}
