//! The rules of what has an order: numbers, durations and timestamps.

use super::rules::Rules;
use crate::cel::check::TIMESTAMP_SECONDS;
use crate::schema::options::Constant;

const NANOS_PER_SECOND: i128 = 1_000_000_000;
/// buf's limit, which is a little under the most that Go's durations hold.
const LONGEST_NANOS: i128 = 9_223_372_036_854_775_428;

#[derive(PartialEq)]
enum Bound {
    /// A time is in nanoseconds.
    Integer(i128),
    Float(f64),
}

/// `kind` is the name of the rules, such as `int32`.
pub(super) fn check(kind: &str, rules: &Rules) {
    let [constant, gt, gte, lt, lte] =
        ["const", "gt", "gte", "lt", "lte"].map(|name| Some((name, read(kind, rules, name)?)));
    if constant.is_some() {
        rules.check_const();
    }
    // A lower bound above the upper one is valid, and means what lies outside them.
    if let (Some((low, least)), Some((high, most))) = (gt.or(gte), lt.or(lte))
        && least == most
    {
        let fault = match (low, high) {
            ("gte", "lte") => "are equal; use `const`",
            _ => "are equal, so no value is valid",
        };
        rules.report_both([low, high], fault);
    }
    for list in ["in", "not_in"] {
        for (at, value) in rules.all(list).enumerate() {
            if matches!(value, Constant::Float(number) if number.is_nan()) {
                let fault = format!("{} has NaN, which equals nothing", rules.quoted(list));
                rules.report(&format!("{list}.{at}"), fault);
            }
        }
    }
    if rules.is_on("gt_now") && rules.is_on("lt_now") {
        rules.report_both(["gt_now", "lt_now"], "cannot both hold");
    }
    if matches!(
        read("duration", rules, "within"),
        Some(Bound::Integer(..=0))
    ) {
        rules.report(
            "within",
            format!("{} must be positive", rules.quoted("within")),
        );
    }
}

/// Reports a value that is not valid. NaN is still a value.
fn read(kind: &str, rules: &Rules, name: &str) -> Option<Bound> {
    let report = |fault: &str| rules.report(name, format!("{} {fault}", rules.quoted(name)));
    match rules.get(name)? {
        Constant::Integer(number) => Some(Bound::Integer(*number)),
        Constant::Float(number) => {
            if number.is_nan() {
                report("is NaN, with which every comparison fails");
            }
            Some(Bound::Float(if kind == "float" {
                f64::from(*number as f32)
            } else {
                *number
            }))
        }
        _ => {
            let time = rules.child(name)?;
            let [seconds, nanos] = ["seconds", "nanos"].map(|it| time.integer(it).unwrap_or(0));
            let fault = time_fault(kind, seconds, nanos).map(report);
            fault
                .is_none()
                .then_some(Bound::Integer(seconds * NANOS_PER_SECOND + nanos))
        }
    }
}

fn time_fault(kind: &str, seconds: i128, nanos: i128) -> Option<&'static str> {
    let is_in_years = i64::try_from(seconds).is_ok_and(|it| TIMESTAMP_SECONDS.contains(&it));
    match kind {
        _ if nanos.abs() >= NANOS_PER_SECOND => Some("has `nanos` of a second or more"),
        "timestamp" if nanos < 0 => Some("has negative `nanos`"),
        "timestamp" => (!is_in_years).then_some("is outside the years 1 to 9999"),
        _ if seconds * nanos < 0 => Some("has `seconds` and `nanos` of different signs"),
        _ => ((seconds * NANOS_PER_SECOND + nanos).abs() > LONGEST_NANOS)
            .then_some("is longer than protovalidate can hold, which is 292 years"),
    }
}
