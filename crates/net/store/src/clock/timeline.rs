//! What a monitor has seen of its clock, and what follows from that. It is pure.
//!
//! A span is a stretch of running during which the clock agreed with a timer that nobody can set.
//! A restart or a step of the clock begins the next.

use std::ops::{Range, RangeInclusive};

use jiff::{SignedDuration, Timestamp};

/// A smaller difference between the clock and the timer is no step.
pub(super) const LEAST_STEP: SignedDuration = SignedDuration::from_secs(5);
/// A pause of up to a long weekend counts towards the age of data, once the next span has lasted.
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(4 * 24);
const LASTING: SignedDuration = SignedDuration::from_mins(10);
/// How far a row's time may lie outside its span: a poll is dated by its start, and a crash loses a span's end.
const MARGIN: SignedDuration = SignedDuration::from_mins(5);
/// How many restarts a wrong clock may last, and still be put right.
const MOST_SPANS_MOVED: usize = 32;
/// Up to this age, a store may have known nothing but a wrong clock.
const YOUNG: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    /// The numbers up to 0 stand for what the store held before the first span was noted.
    pub(super) number: i64,
    pub(super) starts: Timestamp,
    pub(super) ends: Timestamp,
    /// The greatest IDs of its events, syslog and traps, once it has ended.
    pub(super) last_ids: [i64; 3],
}

impl Span {
    /// Whether it only records what the clock said when the store was new.
    pub(super) fn is_origin(&self) -> bool {
        self.number == 0 && self.starts == self.ends
    }
}

/// The times that a wrong clock gave, and what to add to them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Correction {
    pub(crate) wrong: RangeInclusive<Timestamp>,
    pub(crate) by: SignedDuration,
}

impl Correction {
    /// Any other time stays as it is.
    pub fn apply(&self, time: Timestamp) -> Timestamp {
        if self.wrong.contains(&time) {
            add(time, self.by)
        } else {
            time
        }
    }

    /// Moves a window of maintenance that began at once under the wrong clock. That starts at a reading
    /// of the clock, while a time that someone named is a whole second and means what it says.
    pub fn moved_window(&self, window: Range<Timestamp>) -> Option<Range<Timestamp>> {
        (window.start.subsec_nanosecond() != 0 && self.wrong.contains(&window.start))
            .then(|| add(window.start, self.by)..add(window.end, self.by))
    }
}

pub(super) fn add(time: Timestamp, duration: SignedDuration) -> Timestamp {
    time.saturating_add(duration).expect("it has no days")
}

/// The spans are in the order in which they happened, whatever their times.
#[derive(Debug, Default)]
pub(super) struct Timeline(pub(super) Vec<Span>);

impl Timeline {
    /// Whatever is dated earlier has reached `age` by the timer as well as by the clock.
    pub(super) fn expired_before(&self, now: Timestamp, age: SignedDuration) -> Timestamp {
        let (mut horizon, mut left) = (add(now, -age), age);
        for (place, span) in self.0.iter().enumerate().rev() {
            let length = span.ends.duration_since(span.starts);
            if length >= left || place == 0 {
                return horizon.min(add(span.ends, -left));
            }
            left -= length;
            let pause = span.starts.duration_since(self.0[place - 1].ends);
            let is_believed = length >= LASTING && pause <= LONGEST_PAUSE.min(age / 4);
            if is_believed && pause >= left {
                return horizon.min(add(span.starts, -left));
            } else if is_believed && pause.is_positive() {
                left -= pause;
            }
            horizon = horizon.min(span.starts);
        }
        horizon
    }

    /// Finds the last spans to be wrong if the clock before them and the clock of `now` agree against
    /// them, and gives the place of the first. A step that nothing confirms may itself be the mistake.
    pub(super) fn find_wrong(&self, now: Timestamp, is_step: bool) -> Option<(usize, Correction)> {
        let ends = self.0.last()?.ends;
        for first in (1..self.0.len()).rev().take(MOST_SPANS_MOVED) {
            let (before, starts) = (self.0[first - 1].ends, self.0[first].starts);
            let (away, back) = (starts.duration_since(before), now.duration_since(ends));
            let (length, slack) = (ends.duration_since(starts), away + back);
            let is_undone = slack <= away.abs() / 10 + LEAST_STEP;
            let is_far_off = if away.is_positive() {
                now < starts
            } else {
                away.abs() > length + LONGEST_PAUSE
            };
            let distance = away.abs().min(back.abs());
            if away.is_positive() != back.is_positive()
                && distance >= LEAST_STEP
                && slack >= -LEAST_STEP
                && (is_undone || is_far_off)
            {
                let margin = MARGIN.min(distance / 2);
                let wrong = add(starts, -margin)..=add(ends, margin);
                // Only a step tells how long ago the spans ended.
                let by = if is_step { back } else { -away };
                return Some((first, Correction { wrong, by }));
            }
            if away.is_negative() {
                break;
            }
        }
        is_step.then(|| self.find_wrong_from_origin(now)).flatten()
    }

    /// Finds all of a young store to be wrong if the clock is set back to before its start. The origin
    /// keeps its time, so that `find_wrong` undoes this if the step proves to be the mistake.
    fn find_wrong_from_origin(&self, now: Timestamp) -> Option<(usize, Correction)> {
        let [origin, spans @ ..] = &self.0[..] else {
            return None;
        };
        let (starts, ends) = (spans.first()?.starts, spans.last()?.ends);
        let is_wrong = origin.is_origin()
            && starts == origin.ends
            && now < starts
            && ends.duration_since(starts) <= YOUNG
            && spans.len() < MOST_SPANS_MOVED
            && spans.is_sorted_by(|span, next| span.ends <= next.starts);
        let margin = MARGIN.min(starts.duration_since(now) / 2);
        let wrong = add(starts, -margin)..=add(ends, margin);
        let by = now.duration_since(ends);
        is_wrong.then_some((1, Correction { wrong, by }))
    }

    pub(super) fn correct(&mut self, first: usize, by: SignedDuration) {
        let earliest = match self.0[first - 1] {
            span if span.is_origin() => Timestamp::MIN,
            span => span.ends,
        };
        for span in &mut self.0[first..] {
            span.starts = add(span.starts, by).max(earliest);
            span.ends = add(span.ends, by).max(span.starts);
        }
    }

    /// The last span after which the clock was set back into `window`, and the size of that step.
    pub(super) fn set_back_within(
        &self,
        window: &RangeInclusive<Timestamp>,
    ) -> Option<(Span, SignedDuration)> {
        self.0.array_windows().rev().find_map(|[span, next]| {
            let step = next.starts.duration_since(span.ends);
            let touches = next.starts <= *window.end() && *window.start() <= span.ends;
            (span.number > 0 && step <= -LEAST_STEP && touches).then_some((*span, step))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: i64 = 3600;
    const DAY: i64 = 24 * HOUR;
    const YEAR: i64 = 365 * DAY;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn timeline(spans: &[(i64, i64)]) -> Timeline {
        let span = |(&(starts, length), number)| Span {
            number,
            starts: at(starts),
            ends: at(starts + length),
            last_ids: [0; 3],
        };
        Timeline(spans.iter().zip(1..).map(span).collect())
    }

    /// The horizon for an age of 14 days, at the end of the last span.
    fn horizon(spans: &[(i64, i64)]) -> i64 {
        let timeline = timeline(spans);
        let (now, age) = (timeline.0.last().unwrap().ends, 14 * DAY);
        let horizon = timeline.expired_before(now, SignedDuration::from_secs(age));
        horizon.as_second()
    }

    fn correction(spans: &[(i64, i64)], now: i64, is_step: bool) -> Option<(usize, i64)> {
        let (first, correction) = timeline(spans).find_wrong(at(now), is_step)?;
        Some((first, correction.by.as_secs()))
    }

    #[test]
    fn a_clock_that_is_ahead_ages_nothing_however_long_it_stays() {
        for length in [10, HOUR, 13 * DAY] {
            let found = horizon(&[(0, 20 * DAY), (YEAR, length)]);
            assert_eq!(found, 6 * DAY + length);
        }
    }

    #[test]
    fn after_months_off_the_old_expires_within_its_age_and_the_new_on_time() {
        let found = horizon(&[(0, 20 * DAY), (200 * DAY, 15 * DAY)]);
        assert_eq!(found, 201 * DAY);
    }

    #[test]
    fn nights_and_weekends_off_count_towards_age() {
        let workdays = (0..26).filter(|day| day % 7 < 5);
        let spans = Vec::from_iter(workdays.map(|day| (day * DAY, 8 * HOUR)));
        assert_eq!(horizon(&spans), 11 * DAY + 8 * HOUR);
    }

    #[test]
    fn what_was_written_under_a_clock_that_was_behind_is_not_old() {
        assert_eq!(
            horizon(&[(0, 20 * DAY), (-YEAR, 60), (21 * DAY, 60)]),
            -YEAR
        );
    }

    #[test]
    fn a_step_that_is_undone_is_corrected_either_way() {
        for step in [YEAR, HOUR, 30, -30, -HOUR, -YEAR] {
            let spans = [(0, DAY), (DAY + step, 600)];
            assert_eq!(correction(&spans, DAY + 600, true), Some((1, -step)));
        }
    }

    #[test]
    fn runs_that_began_with_a_wrong_clock_are_corrected_together() {
        let spans = [(0, DAY), (YEAR, 60), (YEAR + 100, 60)];
        assert_eq!(correction(&spans, 2 * DAY, false), Some((1, DAY - YEAR)));
    }

    #[test]
    fn a_step_that_nothing_confirms_corrects_nothing() {
        let restarted = [(0, DAY), (DAY + HOUR, 30 * DAY)];
        for step in [YEAR, 30, -30, -2 * HOUR, -YEAR] {
            assert_eq!(correction(&restarted, 31 * DAY + HOUR + step, true), None);
        }
        let set_right = [(0, DAY), (DAY - HOUR, 600)];
        assert_eq!(correction(&set_right, 2 * DAY, false), None);
    }
}
