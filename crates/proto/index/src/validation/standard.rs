//! <https://protovalidate.com/reference/rules/>

use std::cmp::Ordering;

use chrono::{DateTime, Utc};

use super::rules::Rules;
use super::value::Value;
use crate::cel::{formats, is_unique, re2};
use crate::schema::Type;

/// The last part of a rule's id, and what the rule asks of a value, to follow "must".
type Breach = (String, String);

pub(super) fn breaches(rules: &Rules, value: &Value, now: DateTime<Utc>) -> Vec<Breach> {
    let standard = rules.standard.iter();
    let standard = standard.filter(|(name, rule)| **rule != Value::Bool(false) || *name == "const");
    let breaches = standard.filter_map(|(name, rule)| {
        let demand = (membership(rules, name, rule, value))
            .or_else(|| size(name, rule, value))
            .or_else(|| content(name, rule, value))
            .or_else(|| time(name, rule, value, now));
        (demand.map(|demand| (name.clone(), demand))).or_else(|| format(rules, name, rule, value))
    });
    breaches.chain(range(rules, value)).collect()
}

fn membership(rules: &Rules, name: &str, rule: &Value, value: &Value) -> Option<String> {
    let is_listed = |it: &Value| match &*rules.kind {
        "field_mask" => (rule.items().iter().filter_map(Value::as_str)).any(|listed| {
            let rest = it.as_str().and_then(|path| path.strip_prefix(listed));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        }),
        _ => rule.items().contains(it),
    };
    let no_type = [Value::String(String::new())];
    let members = match (&*rules.kind, value.field("type_url")) {
        ("any", []) => &no_type,
        ("any", url) => url,
        ("field_mask", _) => value.field("paths"),
        _ => value.items(),
    };
    match (name, rules.value_type.element()) {
        ("const", _) => (value != rule).then(|| format!("equal {rule}")),
        ("in", _) => (!members.iter().all(is_listed)).then(|| format!("be in {rule}")),
        ("not_in", _) => (members.iter().any(is_listed)).then(|| format!("not be in {rule}")),
        ("unique", _) => {
            let key = |it: &Value| match it {
                // The two zeros are equal.
                Value::Float(number) => (number + 0.0).to_string(),
                _ => it.to_string(),
            };
            (!is_unique(members, key)).then(|| "have no item twice".into())
        }
        ("defined_only", Type::Enum(enumeration)) => (enumeration.values())
            .all(|it| Value::Int(it.number().into()) != *value)
            .then(|| "be a value that the enum declares".into()),
        ("finite", _) => {
            matches!(value, Value::Float(it) if !it.is_finite()).then(|| "be finite".into())
        }
        _ => None,
    }
}

fn size(name: &str, rule: &Value, value: &Value) -> Option<String> {
    let Value::Uint(limit) = *rule else {
        return None;
    };
    let (bound, unit) = name.split_once('_').unwrap_or((name, name));
    let (size, unit) = match (unit, value) {
        ("len", Value::String(_)) => (value.size()?, "characters"),
        ("len" | "bytes", _) => (value.as_bytes()?.len(), "bytes"),
        ("items" | "pairs", _) => (value.size()?, unit),
        _ => return None,
    };
    let relation = match (bound, (size as u64).cmp(&limit)) {
        ("min", Ordering::Less) => "at least",
        ("max", Ordering::Greater) => "at most",
        ("len", Ordering::Less | Ordering::Greater) => "exactly",
        _ => return None,
    };
    let unit = &unit[..unit.len() - usize::from(limit == 1)];
    Some(format!("have {relation} {limit} {unit}"))
}

fn content(name: &str, rule: &Value, value: &Value) -> Option<String> {
    let (whole, part) = (value.as_bytes()?, rule.as_bytes()?);
    let contains = || memchr::memmem::find(whole, part).is_some();
    let (holds, verb) = match name {
        "prefix" => (whole.starts_with(part), "start with"),
        "suffix" => (whole.ends_with(part), "end with"),
        "contains" => (contains(), "contain"),
        "not_contains" => (!contains(), "not contain"),
        "pattern" => {
            let pattern = rule.as_str()?;
            return match value
                .as_str()
                .map_or(Some(false), |text| re2::is_match(pattern, text))
            {
                Some(true) => None,
                Some(false) => Some(format!("match `{pattern}`")),
                None => Some(format!("match `{pattern}`, which does not compile")),
            };
        }
        _ => return None,
    };
    (!holds).then(|| format!("{verb} {rule}"))
}

fn matches(pattern: &str, text: &str) -> bool {
    re2::is_match(pattern, text) == Some(true)
}

fn time(name: &str, rule: &Value, value: &Value, now: DateTime<Utc>) -> Option<String> {
    let Value::Timestamp(time) = *value else {
        return None;
    };
    match (name, rule) {
        ("lt_now", _) if time > now => Some("be in the past".into()),
        ("gt_now", _) if time < now => Some("be in the future".into()),
        ("within", Value::Duration(span)) if (time - now).abs() > *span => {
            Some(format!("be within {rule} of now"))
        }
        _ => None,
    }
}

/// An upper bound below the lower one excludes what is between them.
fn range(rules: &Rules, value: &Value) -> Option<Breach> {
    let bound = |names: [(&'static str, &'static str); 2]| {
        names.into_iter().find_map(|(name, relation)| {
            let limit = rules.standard.get(name)?;
            let is_broken = match name {
                _ if matches!(value, Value::Float(it) if it.is_nan()) => true,
                "gt" => value <= limit,
                "gte" => value < limit,
                "lt" => value >= limit,
                _ => value > limit,
            };
            Some((name, format!("{relation} {limit}"), limit, is_broken))
        })
    };
    let lower = bound([("gt", "above"), ("gte", "at least")]);
    let upper = bound([("lt", "below"), ("lte", "at most")]);
    let (is_broken, id, demand) = match (lower, upper) {
        (Some((low, from, least, is_low)), Some((high, to, most, is_high))) => {
            match most.partial_cmp(least)? {
                Ordering::Less => (
                    is_low && is_high,
                    format!("{low}_{high}_exclusive"),
                    format!("{from} or {to}"),
                ),
                _ => (
                    is_low || is_high,
                    format!("{low}_{high}"),
                    format!("{from} and {to}"),
                ),
            }
        }
        (lower, upper) => {
            let (name, demand, _, is_broken) = lower.or(upper)?;
            (is_broken, name.to_owned(), demand)
        }
    };
    is_broken.then(|| (id, format!("be {demand}")))
}

fn format(rules: &Rules, name: &str, rule: &Value, value: &Value) -> Option<Breach> {
    let is_strict = rules.values("strict") != [Value::Bool(false)];
    let name = match (name, rule) {
        ("well_known_regex", Value::Int(1)) => "well_known_regex.header_name",
        ("well_known_regex", Value::Int(2)) => "well_known_regex.header_value",
        _ => name,
    };
    let holds = match (value, name) {
        (Value::String(text), _) => has_format(name, text, is_strict)?,
        (Value::Bytes(bytes), "ip") => matches!(bytes.len(), 4 | 16),
        (Value::Bytes(bytes), "ipv4") => bytes.len() == 4,
        (Value::Bytes(bytes), "ipv6" | "uuid") => bytes.len() == 16,
        _ => return None,
    };
    let suffix = if value.is_zero() { "_empty" } else { "" };
    let word = name.trim_start_matches("well_known_regex.");
    (!holds).then(|| (format!("{name}{suffix}"), format!("be a valid {word}")))
}

/// `None` if `name` is not that of a format.
fn has_format(name: &str, text: &str, is_strict: bool) -> Option<bool> {
    let version = match name.get(..4) {
        Some("ipv4") => 4,
        Some("ipv6") => 6,
        _ => 0,
    };
    let is_name = |text| matches(r"^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$", text);
    let is_one_line = || !text.contains(['\0', '\n', '\r']);
    Some(match name {
        "email" => formats::is_email(text),
        "hostname" => formats::is_hostname(text),
        "address" => formats::is_hostname(text) || formats::is_ip(text, 0),
        "host_and_port" => formats::is_host_and_port(text, true),
        "ip" | "ipv4" | "ipv6" => formats::is_ip(text, version),
        "ip_prefix" | "ipv4_prefix" | "ipv6_prefix" => formats::is_ip_prefix(text, version, true),
        "ip_with_prefixlen" | "ipv4_with_prefixlen" | "ipv6_with_prefixlen" => {
            formats::is_ip_prefix(text, version, false)
        }
        "uri" => formats::is_uri(text),
        "uri_ref" => formats::is_uri_ref(text),
        "uuid" => matches(
            "^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$",
            text,
        ),
        "tuuid" => matches("^[[:xdigit:]]{32}$", text),
        "ulid" => matches("^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$", text),
        "protobuf_fqn" => is_name(text),
        "protobuf_dot_fqn" => text.strip_prefix('.').is_some_and(is_name),
        "well_known_regex.header_name" if is_strict => matches(r"^:?[\w!#$%&'*+.^|~`-]+$", text),
        "well_known_regex.header_name" => is_one_line() && !text.is_empty(),
        "well_known_regex.header_value" if is_strict => {
            !text.contains(|it: char| it.is_ascii_control() && it != '\t')
        }
        "well_known_regex.header_value" => is_one_line(),
        _ => return None,
    })
}
