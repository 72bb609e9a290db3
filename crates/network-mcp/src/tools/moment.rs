//! Times as people and models write them in arguments.

use jiff::civil::{Date, Time};
use jiff::{Span, Timestamp, Zoned};
use mcp_kit::ToolError;

/// A date that starts with its day or its month is not among these, since it could be either.
const DATES: [&str; 4] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"];
const TIMES: [&str; 2] = ["%H:%M:%S%.f", "%H:%M"];

/// A duration counts back from `now` unless it has a plus sign. A time with no offset is in the
/// zone of `now`.
pub(super) fn parse(argument: &str, text: &str, now: &Zoned) -> Result<Timestamp, ToolError> {
    let text = text.trim().to_lowercase();
    let time = match text.parse::<Span>() {
        Ok(span) if text.starts_with('+') => now.checked_add(span).ok(),
        Ok(span) => now.checked_sub(span.abs()).ok(),
        Err(_) if text == "now" => Some(now.clone()),
        Err(_) => local(&text, now),
    };
    time.map(|time| time.timestamp())
        .or_else(|| text.replace(" +", "+").replace(" -", "-").parse().ok())
        .ok_or_else(|| {
            let forms = "give a time such as `-12h`, `yesterday` or, with the year first, \
            `2026/12/25 09:00` or `2026-12-25T09:00:00+09:00`";
            ToolError::argument(argument, forms)
        })
}

/// A day, a time of today, or both.
fn local(text: &str, now: &Zoned) -> Option<Zoned> {
    let clock = |text: &str| {
        TIMES
            .iter()
            .find_map(|form| Time::strptime(form, text.trim()).ok())
    };
    let day = |text: &str| match text {
        "today" => Some(now.date()),
        "yesterday" => now.date().yesterday().ok(),
        // `%Y` would take the `1` of `1/2/25`.
        _ if !text.bytes().take(4).all(|byte| byte.is_ascii_digit()) => None,
        _ => DATES
            .iter()
            .find_map(|form| Date::strptime(form, text).ok()),
    };
    let both = || {
        let (date, time) = text.rsplit_once([' ', 't'])?;
        Some(day(date.trim())?.to_datetime(clock(time)?))
    };
    let civil = day(text)
        .map(Into::into)
        .or_else(|| Some(now.date().to_datetime(clock(text)?)))
        .or_else(both)?;
    civil.to_zoned(now.time_zone().clone()).ok()
}
