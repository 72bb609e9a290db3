//! What one validation rule allows, in a form that is the same for protovalidate and for
//! protoc-gen-validate, so that two versions can be compared by meaning.

use std::cmp::Ordering;

use serde_json::Value as Json;

use crate::schema::options::{Constant, Entries, Entry};

/// The formats that accept all that those after them do.
const WIDER_FORMATS: [(&str, &[&str]); 7] = [
    ("address", &["hostname", "ip", "ipv4", "ipv6"]),
    ("ip", &["ipv4", "ipv6"]),
    ("ip_prefix", &["ipv4_prefix", "ipv6_prefix"]),
    (
        "ip_with_prefixlen",
        &["ipv4_with_prefixlen", "ipv6_with_prefixlen", "ip_prefix"],
    ),
    ("ipv4_with_prefixlen", &["ipv4_prefix"]),
    ("ipv6_with_prefixlen", &["ipv6_prefix"]),
    ("uri_ref", &["uri"]),
];

/// A duration or a time is in nanoseconds.
#[derive(Clone, Copy)]
enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    fn of(value: &Constant, is_float: bool) -> Option<Number> {
        Some(match value {
            Constant::Float(number) => Number::Float(*number),
            Constant::Integer(number) if is_float => Number::Float(*number as f64),
            Constant::Message(time) => {
                let part = |name| time.get(name).and_then(Constant::as_integer).unwrap_or(0);
                Number::Integer(part("seconds") * 1_000_000_000 + part("nanos"))
            }
            other => Number::Integer(other.as_integer()?),
        })
    }

    /// The next number above, or below if `step` is -1.
    fn next(self, step: i8) -> Number {
        match self {
            Number::Integer(number) => Number::Integer(number + i128::from(step)),
            Number::Float(number) if step > 0 => Number::Float(number.next_up()),
            Number::Float(number) => Number::Float(number.next_down()),
        }
    }

    fn compare(self, other: Number) -> Ordering {
        let float = |number| match number {
            Number::Integer(number) => number as f64,
            Number::Float(number) => number,
        };
        match (self, other) {
            (Number::Integer(a), Number::Integer(b)) => a.cmp(&b),
            _ => float(self)
                .partial_cmp(&float(other))
                .unwrap_or(Ordering::Equal),
        }
    }
}

/// Every bound is inclusive.
enum Allows {
    AtLeast(Number),
    AtMost(Number),
    /// At least the first number, or at most the second.
    Outside(Number, Number),
    OneOf(Vec<Json>),
    NoneOf(Vec<Json>),
    /// No two of these fields are set.
    Exclusive(Vec<String>),
    /// One of these fields is set.
    AnyOf(Vec<String>),
    /// What the rule of this name accepts with this argument.
    Named(String, Json),
}

pub(super) struct Constraint {
    /// Such as `items.len`. The type is left out, since `int32` may become `int64`.
    subject: String,
    allows: Allows,
    /// Such as `string.min_len = 3`.
    pub(super) written: String,
}

impl Constraint {
    /// `part` is empty for the field itself, and else such as `items.`. `kind` is the type whose
    /// `rules` have the entry, and is empty for a rule that any type can have.
    pub(super) fn read(part: &str, kind: &str, rules: &Entries, entry: &Entry) -> Vec<Constraint> {
        let (name, is_float) = (&*entry.name, matches!(kind, "float" | "double"));
        let number = Number::of(&entry.value, is_float);
        let bound = |strict, inclusive, step| match rules.get(strict) {
            Some(value) => Some(Number::of(value, is_float)?.next(step)),
            None => Number::of(rules.get(inclusive)?, is_float),
        };
        let values = || rules.all(name).map(comparable).collect();
        let is_unsigned = kind.starts_with("uint") || kind.starts_with("fixed");
        let allowed = match (name, number, name.split_once('_')) {
            ("example" | "strict", ..) => Vec::new(),
            ("const" | "in", ..) => vec![("", Allows::OneOf(values()))],
            ("not_in", ..) => vec![("", Allows::NoneOf(values()))],
            ("gt" | "gte" | "lt" | "lte", ..) => {
                match (bound("gt", "gte", 1), bound("lt", "lte", -1)) {
                    (Some(low), Some(high)) if low.compare(high).is_gt() => {
                        vec![("", Allows::Outside(low, high))]
                    }
                    (Some(Number::Integer(0)), _) if is_unsigned && name == "gte" => Vec::new(),
                    (Some(low), _) if name.starts_with('g') => vec![("", Allows::AtLeast(low))],
                    (_, high) => high
                        .map(|high| ("", Allows::AtMost(high)))
                        .into_iter()
                        .collect(),
                }
            }
            ("len" | "len_bytes", Some(length), parts) => {
                let measure = parts.map_or("len", |(_, measure)| measure);
                vec![
                    (measure, Allows::AtLeast(length)),
                    (measure, Allows::AtMost(length)),
                ]
            }
            ("within", Some(span), _) => vec![(name, Allows::AtMost(span))],
            (_, Some(Number::Integer(0)), Some(("min", _))) => Vec::new(),
            (_, Some(least), Some(("min", measure))) => vec![(measure, Allows::AtLeast(least))],
            (_, Some(most), Some(("max", measure))) => vec![(measure, Allows::AtMost(most))],
            _ if matches!(entry.value, Constant::Bool(false)) => Vec::new(),
            _ => return named(part, kind, entry),
        };
        let shown: Json = match name {
            "in" | "not_in" => rules.all(name).map(Constant::to_json).collect(),
            _ => entry.value.to_json(),
        };
        let constraint = |(measure, allows)| Constraint {
            subject: format!("{part}{measure}"),
            allows,
            written: written(part, kind, name, &shown),
        };
        allowed.into_iter().map(constraint).collect()
    }

    /// Whether all that `self` accepts is accepted by `other` too.
    pub(super) fn implies(&self, other: &Constraint) -> bool {
        use Allows::*;
        if let OneOf(values) = &self.allows
            && let Some(measure @ ("len" | "bytes")) = other.subject.strip_prefix(&self.subject)
        {
            let length = |text: &str| {
                if measure == "len" {
                    text.chars().count()
                } else {
                    text.len()
                }
            };
            let fits = |text| other.allows.accepts(&length(text).into()) == Some(true);
            return values.iter().all(|it| it.as_str().is_some_and(fits));
        }
        self.subject == other.subject
            && match (&self.allows, &other.allows) {
                (OneOf(values), other) => values.iter().all(|it| other.accepts(it) == Some(true)),
                (AtLeast(a), AtLeast(b) | Outside(b, _)) => a.compare(*b).is_ge(),
                (AtMost(a), AtMost(b) | Outside(_, b)) => a.compare(*b).is_le(),
                (Outside(a, c), Outside(b, d)) => a.compare(*b).is_ge() && c.compare(*d).is_le(),
                (Exclusive(more), Exclusive(fewer)) | (AnyOf(fewer), AnyOf(more)) => {
                    fewer.iter().all(|it| more.contains(it))
                }
                (own, NoneOf(values)) => values.iter().all(|it| own.accepts(it) == Some(false)),
                (Named(a, given), Named(b, wanted)) => {
                    match (a.as_str(), given.as_str(), wanted.as_str()) {
                        _ if a != b => (WIDER_FORMATS.iter())
                            .any(|(wider, narrower)| wider == b && narrower.contains(&a.as_str())),
                        ("prefix", Some(given), Some(wanted)) => given.starts_with(wanted),
                        ("suffix", Some(given), Some(wanted)) => given.ends_with(wanted),
                        ("contains", Some(given), Some(wanted)) => given.contains(wanted),
                        ("not_contains", Some(given), Some(wanted)) => wanted.contains(given),
                        _ => given == wanted,
                    }
                }
                _ => false,
            }
    }

    /// Whether a field without presence is sure to fail it when it is not sent.
    pub(super) fn refuses_zero(&self) -> bool {
        match &self.allows {
            _ if self.subject.contains('.') => false,
            Allows::Named(name, argument) => match name.as_str() {
                "prefix" | "suffix" | "contains" => argument != "",
                "defined_only" | "finite" | "unique" | "no_sparse" | "uri_ref" => false,
                _ => argument == true,
            },
            Allows::NoneOf(values) => values.iter().any(is_zero),
            Allows::OneOf(values) => !values.iter().any(is_zero),
            bound => bound.accepts(&0.into()) == Some(false),
        }
    }

    pub(super) fn refuses_only_empty(&self) -> bool {
        matches!(&*self.subject, "len" | "bytes" | "items" | "pairs")
            && matches!(self.allows, Allows::AtLeast(Number::Integer(1)))
    }

    /// Drops the fields that old clients cannot send, and returns whether it can still refuse them.
    pub(super) fn narrow_to(&mut self, is_sent: impl Fn(&str) -> bool) -> bool {
        let Allows::Exclusive(fields) = &mut self.allows else {
            return true;
        };
        fields.retain(|name| is_sent(name));
        fields.len() > 1
    }

    pub(super) fn is_on(&self, part: &str) -> bool {
        self.subject.starts_with(part)
    }
}

impl Allows {
    /// `None` if that cannot be told.
    fn accepts(&self, value: &Json) -> Option<bool> {
        let integer = value
            .as_number()
            .and_then(|it| it.as_i128())
            .map(Number::Integer);
        let number = integer.or(value.as_f64().map(Number::Float));
        Some(match self {
            Allows::AtLeast(low) => number?.compare(*low).is_ge(),
            Allows::AtMost(high) => number?.compare(*high).is_le(),
            Allows::Outside(low, high) => {
                number?.compare(*low).is_ge() || number?.compare(*high).is_le()
            }
            Allows::OneOf(values) => values.contains(value),
            Allows::NoneOf(values) => !values.contains(value),
            Allows::Exclusive(_) | Allows::AnyOf(_) | Allows::Named(..) => return None,
        })
    }
}

fn is_zero(value: &Json) -> bool {
    value == 0 || value == "" || value == false
}

/// A value reads the same whether or not its declaration was found.
fn comparable(value: &Constant) -> Json {
    match value {
        Constant::Float(number) if number.fract() == 0.0 => {
            Constant::Integer(*number as i128).to_json()
        }
        Constant::Message(time)
            if time.get("paths").is_none()
                && let Some(Number::Integer(nanos)) = Number::of(value, false) =>
        {
            Constant::Integer(nanos).to_json()
        }
        other => other.to_json(),
    }
}

fn named(part: &str, kind: &str, entry: &Entry) -> Vec<Constraint> {
    let constraint = |value: &Constant| {
        // A CEL rule is its expression, whatever its id, its message and its layout.
        let expression = match (&*entry.name, value.as_message()) {
            ("cel", Some(rule)) => rule.get("expression").and_then(Constant::as_str),
            ("cel_expression", _) => value.as_str(),
            _ => None,
        };
        let (name, argument, shown) = match expression {
            Some(text) => (
                "cel",
                text.split_whitespace().collect::<String>().into(),
                text.into(),
            ),
            None => (&*entry.name, value.to_json(), value.to_json()),
        };
        Constraint {
            subject: part.to_owned(),
            written: written(part, kind, name, &shown),
            allows: Allows::Named(name.to_owned(), argument),
        }
    };
    entry.value.elements().iter().map(constraint).collect()
}

fn written(part: &str, kind: &str, name: &str, value: &Json) -> String {
    let dot = if kind.is_empty() { "" } else { "." };
    format!("{part}{kind}{dot}{name} = {:.120}", value.to_string())
}

/// A rule of a message, by which at most one of `fields` is set, or exactly one if it is `required`.
pub(super) fn oneof(rule: &Entries) -> Vec<Constraint> {
    let names = rule.all("fields").filter_map(Constant::as_str);
    let fields: Vec<_> = names.map(str::to_owned).collect();
    let constraint = |name, allows: fn(_) -> _| Constraint {
        subject: String::new(),
        allows: allows(fields.clone()),
        written: written("", "", name, &fields.clone().into()),
    };
    let mut constraints = vec![constraint("oneof", Allows::Exclusive)];
    if rule.get("required").is_some_and(Constant::is_true) {
        constraints.push(constraint("oneof.required", Allows::AnyOf));
    }
    constraints
}
