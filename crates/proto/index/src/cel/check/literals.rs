//! Literal arguments that would fail at run time: patterns, durations, timestamps and formats.

use ::cel::IdedExpr;
use ::cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue};
use chrono::{DateTime, Timelike};
use foldhash::HashMap;

use super::types::Type;
use crate::cel::re2_syntax;

const MOST_PRECISION: u32 = 100;
const UNITS: [(&str, f64); 8] = [
    ("ns", 1.0),
    ("us", 1e3),
    ("µs", 1e3),
    ("μs", 1e3),
    ("ms", 1e6),
    ("s", 1e9),
    ("m", 60e9),
    ("h", 3600e9),
];

/// The seconds of the years 1 to 9999.
pub(crate) const TIMESTAMP_SECONDS: std::ops::RangeInclusive<i64> =
    -62_135_596_800..=253_402_300_799;

/// The types of an expression's parts, by their ids.
pub(super) type Types<'a> = HashMap<u64, Type<'a>>;

pub(super) fn check(call: &CallExpr, types: &Types) -> Result<(), String> {
    // Like cel-go, this takes the first argument for the pattern even in `matches(text, pattern)`.
    let first = call.args.first().map(|it| &it.expr);
    match (&*call.func_name, first) {
        ("matches", Some(Expr::Literal(LiteralValue::String(pattern)))) => {
            re2_syntax::check(pattern).map_err(|why| format!("the pattern is invalid: {why}"))
        }
        (name @ ("duration" | "timestamp"), Some(Expr::Literal(LiteralValue::Null))) => {
            Err(format!("null is no {name}"))
        }
        ("duration", Some(Expr::Literal(LiteralValue::String(text)))) if !is_duration(text) => {
            Err("a duration is written like '1h30m' or '0.5s', and is under 292 years".into())
        }
        ("timestamp", Some(Expr::Literal(literal))) if !is_timestamp(literal) => {
            Err("a timestamp is written like '2030-01-31T09:00:00Z', in the years 1 to 9999".into())
        }
        ("format", Some(Expr::List(list))) => match call.target.as_ref().map(|it| &it.expr) {
            Some(Expr::Literal(LiteralValue::String(text))) => format(text, &list.elements, types),
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

/// By Go's `time.ParseDuration`.
fn is_duration(text: &str) -> bool {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_numeric = |it: char| it.is_ascii_digit() || it == '.';
    let numbers = unsigned
        .split(|it| !is_numeric(it))
        .filter(|it| !it.is_empty());
    let mut units = unsigned.split(is_numeric).filter(|it| !it.is_empty());
    let nanoseconds = numbers.map(|number| {
        let unit = units.next()?;
        Some(number.parse::<f64>().ok()? * UNITS.iter().find(|it| it.0 == unit)?.1)
    });
    let total = nanoseconds.sum::<Option<f64>>();
    unsigned == "0"
        || unsigned.starts_with(is_numeric) && total.is_some_and(|it| it <= i64::MAX as f64)
}

fn is_timestamp(literal: &LiteralValue) -> bool {
    let seconds = match literal {
        LiteralValue::Int(seconds) => Some(*seconds.inner()),
        // Go takes no leap second, and only the capital `T` and `Z`.
        LiteralValue::String(text) => (DateTime::parse_from_rfc3339(text).ok())
            .filter(|time| time.nanosecond() < 1_000_000_000 && !text.contains([' ', 't', 'z']))
            .map(|time| time.timestamp()),
        _ => return true,
    };
    seconds.is_some_and(|it| TIMESTAMP_SECONDS.contains(&it))
}

fn format(text: &str, arguments: &[IdedExpr], types: &Types) -> Result<(), String> {
    let (mut rest, mut used) = (text, 0);
    while let Some((_, clause)) = rest.split_once('%') {
        if let Some(after) = clause.strip_prefix('%') {
            rest = after;
            continue;
        }
        let verb;
        (verb, rest) = verb_of(clause).ok_or(
            "a clause of `format` is %s, %d, %f, %e, %b, %o, %x, %X or %%, with a precision as in %.2f",
        )?;
        let argument = (arguments.get(used))
            .ok_or_else(|| format!("`format` has no argument for clause {}", used + 1))?;
        if let Some(refused) = refused_by(verb, argument, types) {
            return Err(format!("`%{verb}` cannot format {refused}"));
        }
        used += 1;
    }
    match arguments.len() {
        given if given > used => Err(format!("`format` uses {used} of its {given} arguments")),
        _ => Ok(()),
    }
}

/// The letter of the clause that follows a `%`, and the text after it.
fn verb_of(mut clause: &str) -> Option<(char, &str)> {
    if let Some(precise) = clause.strip_prefix('.') {
        let digits;
        (digits, clause) = precise.split_at(precise.find(|it: char| !it.is_ascii_digit())?);
        digits
            .parse()
            .ok()
            .filter(|it: &u32| *it <= MOST_PRECISION)?;
    }
    let verb = clause
        .chars()
        .next()
        .filter(|it| "sdfeboxX".contains(*it))?;
    Some((verb, &clause[1..]))
}

/// The type in `argument` that the clause cannot format.
fn refused_by<'t>(verb: char, argument: &IdedExpr, types: &'t Types) -> Option<&'t Type<'t>> {
    let given = types.get(&argument.id)?;
    let is_taken = match (verb, given.simple_name()) {
        _ if matches!(given, Type::Dyn | Type::Free) => true,
        ('s', _) => !matches!(given, Type::Message(_) | Type::Any),
        (_, Some("int" | "uint"))
        | ('d' | 'f' | 'e', Some("double"))
        | ('b', Some("bool"))
        | ('x' | 'X', Some("string" | "bytes")) => true,
        _ => false,
    };
    let inner = |part| refused_by(verb, part, types);
    match &argument.expr {
        _ if !is_taken => Some(given),
        Expr::List(list) => list.elements.iter().find_map(inner),
        Expr::Map(map) => map.entries.iter().find_map(|entry| match &entry.expr {
            EntryExpr::MapEntry(it) => inner(&it.key).or_else(|| inner(&it.value)),
            EntryExpr::StructField(_) => None,
        }),
        _ => None,
    }
}
