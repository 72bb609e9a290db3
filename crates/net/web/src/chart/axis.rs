//! Where the lines of a grid go.

use std::ops::Range;

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan};

const MOST_STEPS: f64 = 4.0;
const MOST_TIMES: i64 = 8;
const DAY: i64 = 86_400;
const MINUTES: [i64; 10] = [1, 2, 5, 10, 15, 30, 60, 180, 360, 720];
const DAYS: [i64; 5] = [1, 2, 4, 7, 14];

/// Returns at least two round numbers, in even steps, that span both values and zero.
pub(super) fn levels(least: f64, most: f64) -> Vec<f64> {
    let (least, most) = (least.min(0.0), most.max(0.0));
    let rough = (most - least) / MOST_STEPS;
    if !rough.is_normal() {
        return vec![0.0, 1.0];
    }
    let power = 10_f64.powf(rough.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|it| it * power);
    let step = steps.find(|step| *step >= rough).unwrap_or(10.0 * power);
    let numbers = (least / step).floor() as i32..=(most / step).ceil() as i32;
    numbers.map(|it| f64::from(it) * step).collect()
}

/// Returns round times of the zone within the window, with their labels.
pub(super) fn times(window: &Range<Timestamp>, zone: &TimeZone) -> Vec<(Timestamp, String)> {
    let least = (window.end.as_second() - window.start.as_second()) / MOST_TIMES;
    let start = zone.to_datetime(window.start);
    let minutes = MINUTES.into_iter().find(|it| it * 60 >= least);
    let days = DAYS.into_iter().find(|it| it * DAY >= least);
    let (first, step, date_form): (_, Span, _) = match (minutes, days) {
        (Some(minutes), _) => (start.date(), minutes.minutes(), "%-m/%-d"),
        (_, Some(days)) => (start.date(), days.days(), "%-m/%-d"),
        _ => (
            start.date().first_of_month(),
            (least / (30 * DAY) + 1).months(),
            "%Y/%-m",
        ),
    };
    // By the clock on the wall, so that they stay round when summer time begins.
    let on_the_wall = first.to_datetime(Time::midnight()).series(step);
    on_the_wall
        .map_while(|civil| Some((zone.to_timestamp(civil).ok()?, civil)))
        .skip_while(|(time, _)| *time < window.start)
        .take_while(|(time, _)| *time <= window.end)
        .map(|(time, civil)| {
            let form = if civil.time() == Time::midnight() {
                date_form
            } else {
                "%R"
            };
            (time, civil.strftime(form).to_string())
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_round_and_span_the_values_and_zero() {
        assert_eq!(levels(12.0, 31.0), [0.0, 10.0, 20.0, 30.0, 40.0]);
        assert_eq!(levels(-3.0, 4.0), [-4.0, -2.0, 0.0, 2.0, 4.0]);
        assert_eq!(levels(0.0, 0.0), [0.0, 1.0]);
        assert_eq!(levels(f64::INFINITY, f64::NEG_INFINITY), [0.0, 1.0]);
    }

    #[test]
    fn times_are_round_on_the_wall_clock_and_midnight_is_a_date() {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        for (from, until, expected) in [
            (
                "2026-03-28T19:10Z",
                "2026-03-29T11:10Z",
                "21:00 3/29 03:00 06:00 09:00 12:00",
            ),
            (
                "2026-03-27T12:00Z",
                "2026-04-01T12:00Z",
                "3/28 3/29 3/30 3/31 4/1",
            ),
            (
                "2026-01-15T00:00Z",
                "2026-12-15T00:00Z",
                "2026/3 2026/5 2026/7 2026/9 2026/11",
            ),
        ] {
            let window = from.parse().unwrap()..until.parse().unwrap();
            let labels = Vec::from_iter(times(&window, &zone).into_iter().map(|it| it.1));
            assert_eq!(labels.join(" "), expected);
        }
    }
}
