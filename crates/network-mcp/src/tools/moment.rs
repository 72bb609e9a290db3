//! Times as people and models write them in arguments.

use jiff::{Span, Timestamp, Zoned};
use mcp_kit::ToolError;

const FORMS: &str =
    "give a time such as `-12h`, `yesterday`, `2026/12/25 09:00` or `2026-12-25T09:00:00+09:00`";

/// A duration counts back from `now`, with or without a minus sign. A time with no offset is in
/// the zone of `now`.
pub(super) fn parse(argument: &str, text: &str, now: &Zoned) -> Result<Timestamp, ToolError> {
    let text = text.trim().to_lowercase();
    let refuse = |problem: &str| ToolError::argument(argument, format!("{problem}{FORMS}"));
    if could_be_day_or_month_first(&text) {
        return Err(refuse(
            "put the year first, since the day and the month could be either; ",
        ));
    }
    let time = if let Ok(span) = text.parse::<Span>() {
        now.checked_add(if text.starts_with('+') {
            span
        } else {
            -span.abs()
        })
        .ok()
    } else if text == "yesterday" {
        now.yesterday().and_then(|day| day.start_of_day()).ok()
    } else if text == "today" {
        now.start_of_day().ok()
    } else if text.len() > 100
        || text
            .trim_start_matches(['-', '+'])
            .bytes()
            .all(|byte| byte.is_ascii_digit())
    {
        // A bare number could be an hour, a date, or seconds since anything.
        None
    } else {
        let text = text
            .replace(['年', '月'], "-")
            .replace('日', " ")
            .replace('/', "-");
        parse_datetime::parse_datetime_at_date(now.clone(), text)
            .ok()
            .and_then(|parsed| parsed.into_zoned())
    };
    time.map(|time| time.timestamp()).ok_or_else(|| refuse(""))
}

fn could_be_day_or_month_first(text: &str) -> bool {
    text.split_whitespace().any(|word| {
        let digits = word.bytes().take_while(u8::is_ascii_digit).count();
        let is_duration = word.parse::<Span>().is_ok();
        (1..=2).contains(&digits) && word[digits..].starts_with(['/', '-', '.']) && !is_duration
    })
}
