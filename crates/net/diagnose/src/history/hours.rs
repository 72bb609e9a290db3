//! Which hours are worth reading sample by sample.

use std::cmp::Reverse;
use std::ops::Range;

use jiff::SignedDuration;
use net_model::SeriesId;
use net_store::{Rollup, Sample, Store, StoreError};

use super::timeline::{Health, reach};
use super::{HOUR, Question, at};

/// Hours are read together up to a day of UTC, if they have no more polls than this each.
const FEW_POLLS: u64 = 720;

pub(super) struct Hour {
    pub(super) rollup: Rollup,
    pub(super) is_exact: bool,
}

impl Hour {
    pub(super) fn span(&self) -> Range<i64> {
        let start = self.rollup.start.as_second();
        start..start + HOUR
    }

    pub(super) fn polls(&self) -> u64 {
        self.rollup.states.values().map(|share| share.polls).sum()
    }

    /// Returns the hour's polls and seconds of that health.
    pub(super) fn share(&self, health: Health) -> (i64, i64) {
        let (mut polls, mut seconds) = (0, 0);
        for (state, share) in &self.rollup.states {
            if Health::of(*state) == health {
                polls += share.polls as i64;
                seconds += share.time.as_secs_f64().round() as i64;
            }
        }
        (polls, seconds)
    }

    pub(super) fn is_read_with(&self, next: &Hour) -> bool {
        let day = |hour: &Hour| hour.span().start.div_euclid(24 * HOUR);
        self.is_exact == next.is_exact
            && day(self) == day(next)
            && self.polls().max(next.polls()) <= FEW_POLLS
    }
}

/// The hours that bear on the window, oldest first. The effort goes first to those at its ends,
/// then to those in which something changed, and then to the newest.
pub(super) async fn plan(
    store: &Store,
    question: &Question<'_>,
    muted: &[Range<i64>],
) -> Result<Vec<Hour>, StoreError> {
    let (series, window) = (question.series, question.seconds());
    let margin = reach(series, series.interval, Health::Down);
    let reached = at(window.start - margin)..=at(window.end + margin);
    let rollups = store.rollups(series.id, reached).await?;
    let kept_since = store.samples_kept_since(series.id).await?;
    let mut hours: Vec<_> = rollups
        .into_iter()
        .map(|rollup| Hour {
            rollup,
            is_exact: false,
        })
        .collect();

    let mut wanted: Vec<_> = hours
        .iter_mut()
        .filter(|hour| hour.rollup.start >= kept_since)
        .collect();
    wanted.sort_by_cached_key(|hour| {
        let span = hour.span();
        let is_inner = window.start < span.start && span.end < window.end;
        let longest = hour.share(Health::Up).1.max(hour.share(Health::Down).1);
        let is_steady = hour.rollup.states.len() == 1
            && longest + series.interval.as_secs() as i64 >= HOUR
            && !muted
                .iter()
                .any(|it| span.contains(&it.start) || span.contains(&it.end));
        (is_inner, is_steady, Reverse(span.start))
    });
    let mut effort = question.effort;
    for hour in wanted {
        let cost = hour.polls() * (1 + hour.rollup.values.len() as u64);
        hour.is_exact = effort > 0;
        effort = effort.saturating_sub(cost);
    }
    Ok(hours)
}

/// Gives the samples of at least one hour, oldest first, and none unless the hours are to be exact.
pub(super) async fn samples(
    store: &Store,
    series: SeriesId,
    run: &[Hour],
) -> Result<Vec<Sample>, StoreError> {
    let (first, last) = (&run[0], &run[run.len() - 1]);
    if !first.is_exact {
        return Ok(Vec::new());
    }
    let end = at(last.span().end) - SignedDuration::from_nanos(1);
    let mut samples = store
        .samples(series, first.rollup.start..=end, usize::MAX)
        .await?;
    samples.reverse();
    Ok(samples)
}
