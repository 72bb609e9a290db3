//! The values to try in a field that is written as one JSON value, the most telling first.

use chrono::{DateTime, TimeDelta, Utc};
use proto_syntax::Scalar;

use super::hints::Hints;
use super::place::Place;
use super::text::Text;
use crate::schema::{Enum, Item, Type};
use crate::search::OptionFilter;
use crate::validation::{Fields, Value, ValueType};

const SECOND: i128 = 1_000_000_000;
const HOUR: i128 = 3600 * SECOND;
const DAY: i128 = 24 * HOUR;
/// 2025-01-01.
const USUAL_TIME: i128 = 20_089 * DAY;
/// JSON has forms for the years 1 to 9999, and for durations of 10,000 years.
const TIMES: std::ops::Range<i128> = -719_162 * DAY..2_932_897 * DAY;
const LONGEST: i128 = 3_652_500 * DAY;

/// Whether [`Candidates`] has values for it. Other types are put together from their parts.
pub(super) fn is_leaf(value_type: &ValueType) -> bool {
    let has_own_form = matches!(
        value_type.well_known(),
        Some("Any" | "Duration" | "FieldMask" | "ListValue" | "Struct" | "Timestamp" | "Value")
    );
    has_own_form
        || value_type.scalar().is_some()
        || matches!(value_type, ValueType::Single(Type::Enum(_)))
}

pub(super) struct Candidates<'c> {
    pub(super) place: Place<'c, 'c>,
    pub(super) hints: &'c Hints,
    /// A value that is to be improved on.
    pub(super) current: Option<&'c Value>,
    pub(super) now: DateTime<Utc>,
}

impl Candidates<'_> {
    /// Each round has other values where there are more. The zero value is left to the caller.
    pub(super) fn round(&self, round: usize) -> Vec<Value> {
        let (rules, value_type) = (self.place.rules, &self.place.rules.value_type);
        let text = |is_bytes, word| Text {
            is_bytes,
            word,
            rules,
            hints: self.hints,
        };
        let word = |text: &str| Value::String(text.to_owned());
        let listed = rules.values("in").iter();
        let strings = self
            .hints
            .values
            .iter()
            .filter(|it| matches!(it, Value::String(_)));
        let holding = |name: &str, value| Value::Message(Fields::from([(name.to_owned(), value)]));
        let made = match (
            value_type.scalar(),
            value_type.well_known(),
            value_type.element(),
        ) {
            (Some(Scalar::Bool), ..) => vec![Value::Bool(true)],
            (Some(Scalar::String), ..) => {
                text(false, self.place.word).candidates(self.current, round)
            }
            (Some(Scalar::Bytes), ..) => text(true, "bytes").candidates(self.current, round),
            (Some(Scalar::Float | Scalar::Double), ..) => self.floats(round),
            (Some(_), ..) => self.integers(round),
            (_, Some("Duration"), _) => self.durations(round),
            (_, Some("Timestamp"), _) => self.timestamps(round),
            // Any other packed type could be one that the server does not know.
            (_, Some("Any"), _) => listed.map(|it| holding("type_url", it.clone())).collect(),
            (_, Some("FieldMask"), _) => (self.place.paths.iter().map(|it| word(it)))
                .chain(listed.chain(strings).cloned())
                .map(|path| holding("paths", Value::List(vec![path])))
                .collect(),
            (_, Some("Struct"), _) => {
                let or_known = |usual| [word(usual)].into_iter().chain(strings.clone().cloned());
                let pairs = or_known("value")
                    .flat_map(|value| or_known("key").map(move |key| (key, value.clone())));
                pairs.map(|pair| Value::Map(vec![pair])).collect()
            }
            (_, Some("ListValue"), _) => vec![Value::List(vec![word("value"); round + 1])],
            (.., Type::Enum(enumeration)) => self.enum_values(*enumeration),
            _ => [word("value")]
                .into_iter()
                .chain(strings.cloned())
                .collect(),
        };
        let kind = std::mem::discriminant(&value_type.zero());
        let stated = ["example", "const", "in"]
            .into_iter()
            .flat_map(|it| rules.values(it));
        let stated = stated
            .filter(|it| std::mem::discriminant(*it) == kind)
            .cloned();
        let may_be_sent = |value: &Value| match value_type.element() {
            Type::Enum(enumeration) => !enumeration.is_closed() || declares(*enumeration, value),
            _ => true,
        };
        stated
            .chain(made)
            .filter(|it| !it.is_zero() && may_be_sent(it))
            .collect()
    }

    /// The values that rules compare with.
    fn pivots(&self) -> impl Iterator<Item = &Value> {
        let bounds = ["gt", "gte", "lt", "lte", "within"].into_iter();
        let bounds = bounds.flat_map(|it| self.place.rules.values(it));
        bounds.chain(&self.hints.values)
    }

    fn integers(&self, round: usize) -> Vec<Value> {
        let pivots: Vec<_> = self.pivots().filter_map(integer).collect();
        let mut numbers = vec![1 + round as i128];
        numbers.extend(around(&pivots, &[round as i128, 1]));
        if let Some(current) = self.current.and_then(integer) {
            let gaps = self.hints.gaps.iter().map(|it| *it as i64 as i128);
            let closed: Vec<_> = gaps
                .flat_map(|gap| [current + gap, current - gap])
                .collect();
            numbers.extend(around(&closed, &[0, 1]));
        }
        numbers.extend(pivots.iter().map(|it| it * (round as i128 + 2)));
        numbers.extend(between(&pivots, round).chain([-1 - round as i128]));
        let value_type = &self.place.rules.value_type;
        numbers
            .into_iter()
            .filter_map(|it| value_type.integer(it))
            .collect()
    }

    fn floats(&self, round: usize) -> Vec<Value> {
        let pivots: Vec<_> = self.pivots().filter_map(float).collect();
        let (step, mut numbers) = (round as f64 + 1.0, vec![1.5 + round as f64]);
        for (at, pivot) in pivots.iter().enumerate() {
            numbers.extend(
                pivots[..at]
                    .iter()
                    .map(|it| it + (pivot - it) / (step + 1.0)),
            );
        }
        for it in &pivots {
            numbers.extend([
                *it,
                it + step,
                it - step,
                it * (step + 1.0),
                it / (step + 1.0),
            ]);
        }
        if let Some(current) = self.current.and_then(float) {
            numbers.extend(
                self.hints
                    .gaps
                    .iter()
                    .flat_map(|gap| [current + gap, current - gap]),
            );
        }
        numbers.push(-step);
        let value_type = &self.place.rules.value_type;
        numbers
            .into_iter()
            .filter_map(|it| value_type.float(it))
            .collect()
    }

    /// The spans that a rule means where it compares a part of a time, such as its hours, with a number.
    fn clock_spans(&self) -> Vec<i128> {
        let units = [
            ("getHours", HOUR),
            ("getMinutes", 60 * SECOND),
            ("getSeconds", SECOND),
        ];
        let read = units
            .into_iter()
            .filter(|(name, _)| self.hints.calls_any(&[name]));
        let counts: Vec<_> = self.hints.values.iter().filter_map(integer).collect();
        read.flat_map(|(_, unit)| around(&counts, &[0, 1]).map(move |it| it * unit))
            .collect()
    }

    fn durations(&self, round: usize) -> Vec<Value> {
        let pivots: Vec<_> = self.pivots().filter_map(duration).collect();
        let step = (round as i128 + 1) * SECOND;
        let mut spans = vec![60 * step];
        spans.extend(around(&pivots, &[0, step]).chain(self.clock_spans()));
        spans.extend(between(&[&pivots[..], &[0]].concat(), round).chain([-step]));
        let spans = spans.into_iter().filter(|it| it.abs() <= LONGEST);
        spans.filter_map(time_delta).map(Value::Duration).collect()
    }

    /// A time is taken well inside its bounds, since one that depends on the clock must last
    /// until the request is sent.
    fn timestamps(&self, round: usize) -> Vec<Value> {
        let now = Value::Timestamp(self.now);
        let mut pivots: Vec<_> = self.pivots().chain([&now]).filter_map(timestamp).collect();
        let spans: Vec<_> = [0]
            .into_iter()
            .chain(self.pivots().filter_map(duration))
            .collect();
        let step = (round as i128 + 1) * DAY;
        let mut times = vec![USUAL_TIME + step - DAY];
        times.extend(around(&pivots, &[step]));
        let midnights: Vec<_> = times
            .iter()
            .map(|it| it - it.rem_euclid(DAY) + DAY)
            .collect();
        times.extend(around(&midnights, &self.clock_spans()));
        pivots = around(&pivots, &spans).collect();
        times.extend(between(&pivots, round).chain(around(&pivots, &[step])));
        let whole: Vec<_> = times.iter().map(|it| it - it.rem_euclid(SECOND)).collect();
        let times = [whole, pivots, times]
            .concat()
            .into_iter()
            .filter(|it| TIMES.contains(it));
        let times = times.filter_map(|it| DateTime::UNIX_EPOCH.checked_add_signed(time_delta(it)?));
        times.map(Value::Timestamp).collect()
    }

    /// Zero usually means "unspecified", which servers refuse.
    fn enum_values(&self, enumeration: Enum) -> Vec<Value> {
        let deprecated = OptionFilter::new("deprecated");
        let mut values: Vec<_> = enumeration.values().collect();
        values.sort_by_cached_key(|it| deprecated.matches(Item::Value(*it)));
        values
            .iter()
            .map(|it| Value::Int(it.number().into()))
            .collect()
    }
}

fn declares(enumeration: Enum, value: &Value) -> bool {
    enumeration
        .values()
        .any(|it| Value::Int(it.number().into()) == *value)
}

/// The zero value, unless it is not one of a closed enum.
pub(super) fn zero(value_type: &ValueType) -> Option<Value> {
    Some(value_type.zero()).filter(|zero| match value_type.element() {
        Type::Enum(enumeration) => declares(*enumeration, zero),
        _ => true,
    })
}

fn around(pivots: &[i128], steps: &[i128]) -> impl Iterator<Item = i128> {
    let either_side = |pivot| {
        steps
            .iter()
            .flat_map(move |step| [pivot + step, pivot - step])
    };
    pivots.iter().copied().flat_map(either_side)
}

/// A point between each pivot and the next above it.
fn between(pivots: &[i128], round: usize) -> impl Iterator<Item = i128> {
    pivots.iter().filter_map(move |low| {
        let high = pivots.iter().filter(|it| *it > low).min()?;
        Some(low + (high - low) / (round as i128 + 2))
    })
}

fn integer(value: &Value) -> Option<i128> {
    match *value {
        Value::Int(number) => Some(number.into()),
        Value::Uint(number) => Some(number.into()),
        Value::Float(number) => Some((number as i64).into()),
        _ => None,
    }
}

pub(super) fn float(value: &Value) -> Option<f64> {
    match *value {
        Value::Float(number) => Some(number),
        _ => integer(value).map(|it| it as f64),
    }
}

/// In nanoseconds.
fn duration(value: &Value) -> Option<i128> {
    let Value::Duration(span) = value else {
        return None;
    };
    Some(i128::from(span.num_seconds()) * SECOND + i128::from(span.subsec_nanos()))
}

fn timestamp(value: &Value) -> Option<i128> {
    let Value::Timestamp(time) = value else {
        return None;
    };
    duration(&Value::Duration(*time - DateTime::UNIX_EPOCH))
}

fn time_delta(nanos: i128) -> Option<TimeDelta> {
    TimeDelta::new(
        nanos.div_euclid(SECOND).try_into().ok()?,
        nanos.rem_euclid(SECOND) as u32,
    )
}
