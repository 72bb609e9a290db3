//! `Timestamp` and `Duration`, as seconds and nanoseconds.

use std::ops::RangeInclusive;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};

/// The years 1 to 9999.
const TIMESTAMP_SECONDS: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;
const MOST_DURATION_SECONDS: u64 = 315_576_000_000;
const NANOS: u32 = 1_000_000_000;

/// `None` if the fields are outside what the type allows.
pub(crate) fn timestamp(seconds: i64, nanos: i64) -> Option<DateTime<Utc>> {
    let nanos = u32::try_from(nanos).ok().filter(|it| *it < NANOS)?;
    DateTime::from_timestamp(seconds, nanos).filter(|_| TIMESTAMP_SECONDS.contains(&seconds))
}

/// As [`timestamp`].
pub(crate) fn duration(seconds: i64, nanos: i64) -> Option<TimeDelta> {
    let is_valid = seconds.unsigned_abs() <= MOST_DURATION_SECONDS
        && nanos.unsigned_abs() < NANOS.into()
        && seconds.signum() * nanos.signum() >= 0;
    is_valid.then(|| TimeDelta::seconds(seconds) + TimeDelta::nanoseconds(nanos))
}

pub(super) fn timestamp_text(seconds: i64, nanos: i64) -> Option<String> {
    Some(timestamp(seconds, nanos)?.to_rfc3339_opts(SecondsFormat::AutoSi, true))
}

pub(super) fn duration_text(seconds: i64, nanos: i64) -> Option<String> {
    let sign = if duration(seconds, nanos)? < TimeDelta::zero() {
        "-"
    } else {
        ""
    };
    let fraction = format!(".{:09}", nanos.abs());
    let fraction = fraction.trim_end_matches("000").trim_end_matches('.');
    Some(format!("{sign}{}{fraction}s", seconds.abs()))
}

pub(super) fn parse_timestamp(text: &str) -> Option<(i64, i64)> {
    // chrono would take a space for the `T`, and drop digits past the ninth.
    let fraction = text.split_once('.').map_or("", |(_, rest)| rest);
    let digits = fraction.bytes().take_while(u8::is_ascii_digit).count();
    let is_strict = digits <= 9 && !text.contains([' ', 't', 'z']);
    let time = DateTime::parse_from_rfc3339(text)
        .ok()
        .filter(|_| is_strict)?;
    let (seconds, nanos) = (time.timestamp(), time.timestamp_subsec_nanos().into());
    timestamp(seconds, nanos).map(|_| (seconds, nanos))
}

pub(super) fn parse_duration(text: &str) -> Option<(i64, i64)> {
    let text = text.strip_suffix('s')?;
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let mut digits = whole.bytes().chain(fraction.bytes());
    if fraction.len() > 9 || !digits.all(|it| it.is_ascii_digit()) {
        return None;
    }
    let seconds = sign * whole.parse::<i64>().ok()?;
    let nanos = sign * format!("{fraction:0<9}").parse::<i64>().ok()?;
    duration(seconds, nanos).map(|_| (seconds, nanos))
}
