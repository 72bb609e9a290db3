//! `since` and `until` of something that has happened.

use std::ops::Range;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, Zoned};
use net_text::{Text, catalogue};

use super::written::{Written, plain};
use crate::Invalid;

/// One end of a range, if it was given, with the name of its argument.
type End<'a> = (&'static str, Option<&'a str>);

/// A duration counts back from `now` unless it has a plus sign. A time of day is today's, unless
/// the other end or `now` shows that another day is meant.
pub fn between(
    since: End<'_>,
    until: End<'_>,
    now: &Zoned,
) -> Result<(Option<Timestamp>, Option<Timestamp>), Invalid> {
    let unreadable = |argument| Invalid::new(argument, catalogue::give_time());
    let read = |(argument, text): End<'_>| {
        let read = |text| {
            let written = Written::read(text, now)?;
            Some((alone(&written, now)?, written))
        };
        text.map(|text| read(text).ok_or_else(|| unreadable(argument)))
            .transpose()
    };
    let (mut start, first) = read(since)?.unzip();
    let (mut end, last) = read(until)?.unzip();
    match (first, last) {
        (Some(Written::Clock(first)), Some(Written::Clock(last))) => {
            // At 09:00, from 22:00 until 06:00 is last night, and from 10:00 until 11:00 is yesterday.
            for days in [0, -1] {
                end = last.on(now, days);
                start = end.as_ref().and_then(|end| first.last_before(end));
                if start.as_ref().is_some_and(|start| start < now) {
                    break;
                }
            }
        }
        (Some(Written::Clock(first)), _) => {
            start = first.last_before(end.as_ref().map_or(now, |end| end.min(now)));
        }
        (Some(Written::Exact(start)), Some(Written::Clock(last))) => end = last.first_after(&start),
        _ => {}
    }
    let [start, end] = [start, end].map(|time| Some(time?.timestamp()));
    Ok((start, end))
}

fn alone(written: &Written, now: &Zoned) -> Option<Zoned> {
    match written {
        Written::Duration { span, has_plus } if *has_plus => now.checked_add(*span).ok(),
        Written::Duration { span, .. } => now.checked_sub(span.abs()).ok(),
        Written::Clock(clock) => clock.on(now, 0),
        Written::Day(time) | Written::Exact(time) => Some(time.clone()),
    }
}

/// Works like [`between`], but `since` may name a whole week or month, and it ends no later than `now`.
pub fn past(since: &str, until: Option<&str>, now: &Zoned) -> Result<Range<Timestamp>, Invalid> {
    let midnight = |date: Date| {
        date.to_zoned(now.time_zone().clone())
            .map(|it| it.timestamp())
            .map_err(|error| Invalid::new("since", Text::verbatim(error)))
    };
    let days = whole(since, now.date());
    let since = days.is_none().then_some(since);
    let (mut start, mut end) = between(("since", since), ("until", until), now)?;
    if let Some(days) = days {
        (start, end) = (
            Some(midnight(days.start)?),
            end.or(Some(midnight(days.end)?)),
        );
    }
    let start = start.unwrap_or(Timestamp::MIN);
    let end = end.unwrap_or(Timestamp::MAX).min(now.timestamp());
    if start >= end {
        return Err(Invalid::new("since", catalogue::give_past_time()));
    }
    Ok(start..end)
}

/// A week starts on Monday.
fn whole(text: &str, today: Date) -> Option<Range<Date>> {
    let monday = today - today.weekday().to_monday_zero_offset().days();
    let (start, length) = match plain(text).replace('_', " ").as_str() {
        "this week" | "今週" => (monday, 1.week()),
        "last week" | "先週" => (monday - 1.week(), 1.week()),
        "this month" | "今月" => (today.first_of_month(), 1.month()),
        "last month" | "先月" => (today.first_of_month() - 1.month(), 1.month()),
        text => {
            let (year, month) = text.trim_end_matches('月').split_once(['-', '/', '年'])?;
            let year = year.parse().ok().filter(|year| *year >= 1000)?;
            (Date::new(year, month.parse().ok()?, 1).ok()?, 1.month())
        }
    };
    Some(start..start.checked_add(length).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(now: &str, since: &str, until: Option<&str>, expected: &str) {
        let now: Zoned = format!("2026-12-10T{now}[+09:00]").parse().unwrap();
        let Range { start, end } = past(since, until, &now).unwrap();
        let shown = [start, end].map(|time| {
            let time = time.to_zoned(now.time_zone().clone());
            time.strftime("%d %T").to_string()
        });
        assert_eq!(shown.join(" "), expected, "{since} {until:?}");
    }

    #[test]
    fn a_time_with_seconds_is_no_duration_unless_it_has_a_sign_or_a_word() {
        check("18:00", "17:54:00", None, "10 17:54:00 10 18:00:00");
        check("18:00", "-1h", Some("17:54:30"), "10 17:00:00 10 17:54:30");
        check("18:00", "today 5:54:30 PM", None, "10 17:54:30 10 18:00:00");
        check("18:00", "-01:30:00", None, "10 16:30:00 10 18:00:00");
        check("18:00", "1:30:00 ago", None, "10 16:30:00 10 18:00:00");
    }

    #[test]
    fn days_and_weeks_may_have_a_fraction() {
        check("18:00", "-1.5d", None, "09 06:00:00 10 18:00:00");
        check("18:00", "0.5 weeks ago", None, "07 06:00:00 10 18:00:00");
    }

    #[test]
    fn full_width_letters_are_read_as_ascii() {
        check("18:00", "－１２ｈ", None, "10 06:00:00 10 18:00:00");
        check("18:00", "昨日　１７：５４", None, "09 17:54:00 10 18:00:00");
        check("18:00", "２０２６年１２月", None, "01 00:00:00 10 18:00:00");
    }

    #[test]
    fn times_of_day_reach_across_midnight() {
        check("09:00", "22:00", Some("06:00"), "09 22:00:00 10 06:00:00");
        check("02:00", "22:00", Some("06:00"), "09 22:00:00 10 02:00:00");
        check("09:00", "22:00", None, "09 22:00:00 10 09:00:00");
        check("09:00", "10:00", Some("11:00"), "09 10:00:00 09 11:00:00");
        check(
            "09:00",
            "2026/12/01 22:00",
            Some("06:00"),
            "01 22:00:00 02 06:00:00",
        );
        check(
            "09:00",
            "22:00",
            Some("2026/12/02 06:00"),
            "01 22:00:00 02 06:00:00",
        );
        check("09:00", "-2d", Some("06:00"), "08 09:00:00 10 06:00:00");
    }

    #[test]
    fn a_month_in_words_and_the_names_of_utc_and_jst_are_understood() {
        let now = "2026-12-26T12:00:00-05:00[-05:00]".parse().unwrap();
        for (text, expected) in [
            ("2026-12-26 09:00:00 UTC", "2026-12-26T09:00:00Z"),
            ("2026/12/26 09:00 JST", "2026-12-26T00:00:00Z"),
            ("Dec 25, 2026", "2026-12-25T05:00:00Z"),
            ("25 December 2026 09:00", "2026-12-25T14:00:00Z"),
            ("20261225", "2026-12-25T05:00:00Z"),
        ] {
            assert_eq!(past(text, None, &now).unwrap().start.to_string(), expected);
        }
        for text in ["1 Dec 25", "25:00:00", "1.5 months", "1.5d12h", "1e9d", ""] {
            assert!(past(text, None, &now).is_err(), "{text}");
        }
    }

    #[test]
    fn a_named_week_or_month_is_whole_as_far_as_it_has_come() {
        let now: Zoned = "2027-01-06T12:00[+09:00]".parse().unwrap();
        for (since, expected) in [
            ("Last month", "12-01 00 01-01 00"),
            ("2026-11", "11-01 00 12-01 00"),
            ("2026年2月", "02-01 00 03-01 00"),
            ("last week", "12-28 00 01-04 00"),
            ("this month", "01-01 00 01-06 12"),
            ("2026-11-05", "11-05 00 01-06 12"),
        ] {
            let Range { start, end } = past(since, None, &now).unwrap();
            let shown = [start, end].map(|time| {
                time.to_zoned(now.time_zone().clone())
                    .strftime("%m-%d %H")
                    .to_string()
            });
            assert_eq!(shown.join(" "), expected, "{since}");
        }
        assert!(past("tomorrow", None, &now).is_err());
    }
}
